import pytest

from tests.stores.conftest import new_server  # noqa: F401

CODE = """
CREATE TABLE dbo.Person (PersonID int PRIMARY KEY, Email nvarchar(99), Born date)
CREATE TABLE dw.Contact (
    ContactKey int IDENTITY,
    PersonID int,
    Address nvarchar(99),
    Domain nvarchar(50),
    IsAdult bit
)
ADD SENSITIVITY CLASSIFICATION TO dbo.Person.Email WITH (LABEL = 'Personal')
EXEC sp_addextendedproperty 'MS_Description', '=1+1', 'SCHEMA', 'dw', 'TABLE', 'Contact', 'COLUMN', 'Address'
GO
CREATE VIEW stg.Person AS SELECT PersonID, Email AS Mail, Born FROM dbo.Person
GO
CREATE PROCEDURE dw.Fill AS
INSERT dw.Contact (PersonID, Address, Domain, IsAdult)
SELECT PersonID, ISNULL(Mail, ''), RIGHT(Mail, 9), CASE WHEN Born < '2000' THEN 1 ELSE 0 END
FROM stg.Person WHERE Mail <> ''
GO
CREATE PROCEDURE dw.Show AS SELECT Address AS Shown FROM dw.Contact
"""


@pytest.fixture
def people(run, folder, request, monkeypatch):
    """`run`, with the code loaded; into the SQL Server store's stand-in if the parameter is "server"."""
    if getattr(request, "param", "") == "server":
        monkeypatch.setenv("LINEAGE_STORE", request.getfixturevalue("new_server")())
    (folder / "people.sql").write_text(CODE)
    assert run("load", "people.sql", "--system", "S", "--database", "D").code == 0
    return run

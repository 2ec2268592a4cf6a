"""What can be run of the SQL Server side with no server. tests/live/ has the rest."""

import socket
import sys
from types import SimpleNamespace

import pytest

from mssql_lineage.base.errors import BadInput, StoreError
from mssql_lineage.server import connection, install, statements
from mssql_lineage.server.connection_string import values_of
from mssql_lineage.server.faults import explain
from mssql_lineage.server.url import Address, parse

SECRET = "s3cr}t;Pw"
IN_URL = "s3cr%7Dt%3BPw"


def test_a_url_becomes_a_connection_string_whose_values_stay_values():
    address = parse(f"mssql://etl:{IN_URL}@sql01:1444/Data%20Lineage")
    values = values_of(address.connection_string("D"))
    assert (values["server"], values["database"], values["pwd"]) == ("sql01,1444", "Data Lineage", SECRET)
    assert (values["encrypt"], values["trustservercertificate"]) == ("yes", "no")
    assert str(address) == "mssql://etl@sql01:1444/Data%20Lineage" and SECRET not in repr(address)


def test_no_user_is_integrated_security_and_trust_is_asked_for():
    address = parse("mssql://sql01\\dw?trust_server_certificate=yes")
    values = values_of(address.connection_string("D", "master"))
    assert (values["server"], values["database"]) == ("sql01\\dw", "master")
    assert (values["trusted_connection"], values["trustservercertificate"]) == ("yes", "yes")
    assert parse(str(address)) == address


def test_a_raw_odbc_string_is_kept_and_its_password_hidden():
    address = parse("odbc:Driver={X};Server=a;Database=L;PWD={s3cr}}t;Pw};Authentication=Y")
    values = values_of(address.connection_string("", "master"))
    assert values == {
        "driver": "X",
        "server": "a",
        "pwd": SECRET,
        "authentication": "Y",
        "database": "master",
    }
    assert str(address) == "odbc:Server=a;Database=L"


@pytest.mark.parametrize(
    "url", ["mssql://u:hunter2@h:port/d", "mssql://u:hunter2/x@h/d", "pg://u:hunter2@h/d"]
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(BadInput) as refusal:
        parse(url)
    assert "hunter2" not in str(refusal.value)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def drivers():
    try:
        return connection.odbc().drivers()
    except connection.NoDriver as error:
        pytest.skip(str(error))


def test_a_missing_driver_says_what_to_install(run, closed_port, drivers):
    result = run("impact", "x", "--store", f"mssql://u:{IN_URL}@127.0.0.1:{closed_port}/d?driver=None+Such")
    assert result.code == 1 and "ODBC Driver 18" in result.err and "s3cr" not in result.err


@pytest.mark.parametrize("task", ["export", "install", "enable-scripts", "doctor"])
def test_a_closed_port_says_what_to_check(run, closed_port, drivers, task):
    real = [name for name in drivers if name == "FreeTDS" or name.endswith("for SQL Server")]
    if not real:
        pytest.skip("No ODBC driver for SQL Server is installed; Debian's tdsodbc will do.")
    result = run(task, "--store", f"mssql://u:{IN_URL}@127.0.0.1:{closed_port}/d?driver={real[0]}")
    said = result.out + result.err
    assert result.code == 1 and "Check the host and port" in said and "s3cr" not in said


def test_an_r_failure_comes_with_its_own_text_and_a_cure():
    prefix = "[42000] [Microsoft][ODBC Driver 18 for SQL Server][SQL Server]"
    error = explain(
        "there", "42000", [f"{prefix}A script error (39004) (SQLExecDirectW)", "no [x] (39019)"], ""
    )
    assert str(error).startswith("Cannot use there: A script error (39004) no [x] (39019)\nR failed")
    assert error.numbers == {39004, 39019}


@pytest.mark.parametrize(
    ("state", "said", "statement", "cure", "in_r"),
    [
        ("HYT00", "Login timeout expired", "", "Check the host and port", False),
        ("HYT00", "Query timeout expired", "SELECT 1", "busy, or blocked", False),
        ("HYT00", "Query timeout expired", statements.TRY_R, "R did not answer in time", True),
        ("42000", "No permission (297)", "SELECT * FROM sys.dm_xe_sessions", "VIEW SERVER STATE", False),
        ("42000", "No permission (297)", statements.TRY_R, "EXECUTE ANY EXTERNAL SCRIPT", False),
        ("42000", "No runtime (39012)", statements.TRY_R, "missing or broken", True),
    ],
)
def test_the_cure_fits_the_statement_that_failed(state, said, statement, cure, in_r):
    fault = explain("there", state, [said], "", statement)
    assert cure in str(fault)
    assert fault.in_r is in_r


def test_pooling_is_off_before_pyodbc_is_first_used(monkeypatch):
    pyodbc = SimpleNamespace(pooling=True)
    pyodbc.drivers = lambda: ["ODBC Driver 18 for SQL Server"] if pyodbc.pooling is False else []
    monkeypatch.setitem(sys.modules, "pyodbc", pyodbc)
    assert connection.require_driver() == "ODBC Driver 18 for SQL Server"


@pytest.mark.parametrize(("number", "expected"), [(4060, True), (18456, True), (258, False)])
def test_either_error_of_a_missing_database_is_enough_to_try_master(number, expected):
    fault = explain("there", "28000", [f"Refused. ({number}) (SQLDriverConnect)"], "")
    assert fault.may_lack_database is expected


def test_install_stops_at_objects_that_it_did_not_make():
    install.refuse_others_objects(["Invoices"], Address("h"))
    with pytest.raises(StoreError, match=r"dbo\.dataentity, which `install` did not create"):
        install.refuse_others_objects(["Invoices", "dataentity"], Address("h"))


def test_an_old_server_is_refused_and_azure_is_not():
    assert install.require_version("12.0.2000.8", 5, 160) == "12.0.2000.8"
    with pytest.raises(StoreError, match="2019 or later"):
        install.require_version("14.0.1000.169", 3, 140)

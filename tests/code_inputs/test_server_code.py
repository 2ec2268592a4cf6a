"""A server feed, on rows such as its queries give. tests/live runs the queries."""

import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.config.settings import FeedSettings, with_secrets
from mssql_lineage.model.flows import Evidence
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql import live_code, live_queries
from mssql_lineage.readers.sql.live_code import Snapshot, scripts_of
from mssql_lineage.server.url import parse
from tests.code_inputs.inputs import INT, write
from tests.helpers import flow
from tests.tsql_check import findings

COLUMNS = [
    ("dbo", "T]1", 0, "Id", True, False, 0, "", *INT[:-1], False),
    ("dbo", "T]1", 0, "a b", False, False, 0, "", *INT),
    ("dbo", "T]1", 0, "Next", False, False, 0, "([Id]+(1))", *INT),
    ("dbo", "T]1", 0, "Stamp", False, False, 1, "", "", "timestamp", 8, 0, 0, False),
    ("dbo", "Ids", 1, "Id", False, False, 0, "", *INT),
]
MODULES = [
    ("dbo", "New", "-- proc Old\r\ncreate proc Old as select 1", 0, None, None),
    ("dbo", "Tr", "CREATE TRIGGER Tr ON OldTable AFTER INSERT AS RETURN", 0, "dbo", "T]1"),
    ("dbo", "Secret", None, 1, None, None),
]
SNAPSHOT = Snapshot("DW", True, MODULES, COLUMNS, [("dbo", "S", "[dbo].[T]]1]")])


def kept(notes):
    names = ("dbo.New", "dbo.Secret", "dbo.Unlisted")
    return [
        name for name in names if notes.keeps(flow("a.x", "b.x", evidence=Evidence("code", f"DW/{name}")))
    ]


@pytest.mark.slow
def test_the_queries_and_the_definitions_made_from_their_rows_pass_the_check():
    queries = {str(at): each for at, each in enumerate((live_queries.ACCESS, *live_queries.LISTS))}
    made = {script.file: script.text for script in scripts_of(SNAPSHOT, "S")[0]}
    assert findings(queries | made) == []


def test_a_renamed_module_is_read_under_its_present_name():
    assert [script.text for script in scripts_of(SNAPSHOT, "S")[0][-2:]] == [
        "-- proc Old\r\ncreate proc [dbo].[New] as select 1",
        "CREATE TRIGGER [dbo].[Tr] ON [dbo].[T]]1] AFTER INSERT AS RETURN",
    ]


def test_what_cannot_be_seen_is_a_problem_and_keeps_its_flows():
    notes = scripts_of(SNAPSHOT, "S")[1]
    assert list(map(str, notes.problems)) == ["DW/dbo.Secret: it is encrypted. Load its source code."]
    assert kept(notes) == ["dbo.Secret"]
    notes = scripts_of(SNAPSHOT._replace(sees_all=False), "S")[1]
    assert kept(notes) == ["dbo.Secret", "dbo.Unlisted"]
    with pytest.raises(BadInput, match="VIEW DEFINITION"):
        scripts_of(Snapshot("DW", False, [], COLUMNS, []), "S")


def test_a_server_feed_needs_a_database():
    with pytest.raises(BadInput, match="Name the database"):
        live_code.prepare_server("mssql://me@host.invalid", ReadOptions())


@pytest.mark.parametrize(
    "server",
    [
        "mssql://me:hunter2@h/db",
        "mssql://me:${A}hunter2@h/db",
        "mssql://me:a/b@hunter2@h/db",
        "mssql://me@h/db?password=hunter2",
        "odbc:Server=h;Pwd={hunter2}",
        "me:hunter2@h/db",
    ],
)
def test_a_written_password_is_refused_and_not_repeated(server):
    with pytest.raises(BadInput) as refusal:
        FeedSettings(server=server)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("server", ["mssql://me:${P}@h:1433/db", "odbc:Server=h;Database=db;PWD=${P}"])
def test_a_password_from_the_environment_stays_one_value(monkeypatch, server):
    monkeypatch.setenv("P", "a@b/c;d}%41#")
    address = parse(with_secrets(FeedSettings(server=server).server))
    assert (address.host, address.database, address.password) == ("h", "db", "a@b/c;d}%41#")


def test_a_server_feed_that_fails_is_noted(run):
    write({"lineage.toml": "[feeds.dw]\nserver = 'mssql://me@host.invalid:${NOT_SET_ANYWHERE}/db'"})
    assert "'dw' failed" in run("refresh").err
    assert "NOT_SET_ANYWHERE is not set" in run("feeds").out

"""What the capture tasks send. tests/live/test_capture.py has them on a real server."""

import pytest

from mssql_lineage.base.errors import StoreError
from mssql_lineage.readers.runtime import event_session
from mssql_lineage.readers.runtime import statements as sql
from mssql_lineage.readers.runtime.events import EXPORT
from tests.tsql_check import findings

URL = "mssql://sql01/DW"
AZURE = [(5, "DW")]


def created(server):
    return [text for text, *_ in server.sent if text.startswith("CREATE")]


@pytest.mark.slow
def test_all_the_capture_and_query_store_statements_pass_the_tsql_check():
    scripts = {
        "all": event_session.definition(False, [], "x.xel"),
        "some": event_session.definition(False, ["DW", "it's ]日本 --"], "D:\\it's.xel"),
        "export": EXPORT,
        "azure": event_session.definition(True, [], ""),
        "blob": event_session.definition(True, [], "https://a.blob.core.windows.net/c/x.xel"),
    }
    for name, value in vars(sql).items():
        if name.isupper() and name != "SESSION":
            for at, text in enumerate(value if isinstance(value, tuple) else [value]):
                scripts[f"{name} {at}"] = text.replace("= ?", "= NULL")
    assert len(scripts) > 15
    assert findings(scripts) == []


def test_start_captures_the_database_of_the_url_to_a_file(run, server):
    assert "Capturing DW until" in run("capture-start", URL).err
    (text,) = created(server)
    assert "ON SERVER" in text and "database_name = N'DW'" in text and "N'mssql_lineage.xel'" in text
    assert server.sent[-1] == (sql.START[0],)


def test_start_spells_databases_as_the_server_does(run, server):
    assert run("capture-start", "mssql://sql01", "--databases", "dw, o'hare").code == 0
    assert "N'DW'" in created(server)[0] and "N'O''Hare'" in created(server)[0]
    assert server.database == "master"


def test_start_can_capture_every_database(run, server):
    assert "all databases" in run("capture-start", URL, "--all-databases").err
    assert "database_name =" not in created(server)[0]


def test_on_azure_the_session_is_the_databases_own_and_in_memory(run, server):
    server.answers[sql.EDITION] = AZURE
    assert run("capture-start", URL).code == 0
    assert "ON DATABASE" in created(server)[0] and "ring_buffer" in created(server)[0]
    assert server.sent[-1] == (sql.START[1],)


@pytest.mark.parametrize(
    ("words", "answers", "cause"),
    [
        (["mssql://sql01"], {}, "Name the database"),
        (["nightly"], {}, "by its feed in lineage.toml"),
        (["mssql://u:hunter2@sql01/DW"], {}, "keep the password in the environment"),
        ([URL, "--databases", "Nope"], {}, "no database 'Nope'"),
        ([URL, "--databases", "DW", "--all-databases"], {}, "not both"),
        ([URL, "--file", "x.txt"], {}, "must end in .xel"),
        ([URL, "--file", "x\\\n.xel"], {}, "control character"),
        ([URL], {sql.DEFINED[0]: [("mssql_lineage",)]}, "has a capture already"),
        ([URL, "--all-databases"], {sql.EDITION: AZURE}, "only the database in the URL"),
        ([URL, "--file", "x.xel"], {sql.EDITION: [(8, "DW")]}, "address of a blob"),
    ],
)
def test_a_mistake_is_named_and_creates_nothing(run, server, words, answers, cause):
    server.answers |= answers
    result = run("capture-start", *words)
    assert (result.code, created(server)) == (1, [])
    assert cause in result.err and "hunter2" not in result.err


def test_a_session_that_cannot_start_is_not_left_behind(run, server):
    server.answers[sql.START[0]] = StoreError("The path is not valid.")
    assert "The path is not valid." in run("capture-start", URL).err
    assert server.sent[-1] == (sql.DROP[0],)


@pytest.mark.parametrize("azure", [False, True])
def test_stop_drops_the_session_if_there_is_one(run, server, azure):
    server.answers[sql.EDITION] = AZURE if azure else [(3, "DW")]
    assert "no capture" in run("capture-stop", URL).err and (sql.DROP[azure],) not in server.sent
    server.answers[sql.DEFINED[azure]] = [("mssql_lineage",)]
    assert "is stopped" in run("capture-stop", URL).err and server.sent[-1] == (sql.DROP[azure],)


def test_reading_with_no_capture_says_how_to_start_one(run, server, folder):
    result = run("capture-read", URL)
    assert result.code == 1 and "Run `capture-start`" in result.err
    assert not (folder / "lineage.db").exists()


@pytest.mark.parametrize(
    ("current", "path"),
    [
        ("D:\\Log\\run7_0_133850000000000000.xel", "D:\\Log\\run7_0_*.xel"),
        ("https://a.blob.core.windows.net/c/x_0_1338.xel", "https://a.blob.core.windows.net/c/x_0_"),
    ],
)
def test_a_sessions_older_files_are_read_too(current, path):
    assert event_session.all_files(current) == path

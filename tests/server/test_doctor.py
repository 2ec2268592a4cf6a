"""What `doctor` and `render` tell of a failing R, through Microsoft's driver and against a stub."""

import pytest

from mssql_lineage.base.errors import RenderError
from mssql_lineage.render import in_database
from mssql_lineage.render.picture import Picture
from mssql_lineage.server import probes, statements
from tests.server.tds.listener import SILENCE
from tests.server.tds.tokens import Error, Rows

NO_RUNTIME = Error(39012, "Unable to communicate with the runtime for 'R' script.")
LOG = "launchpadd: libR.so is missing, for Hush-4-now"


@pytest.fixture
def server(stub, docker):
    """A server in our container, that has all but R."""
    stub.answer(statements.VERSION, Rows(("17.0.5005.3", 3, 170)))
    stub.answer(statements.IS_INSTALLED, Rows((4,)))
    stub.answer(statements.FORMAT, Rows((2,)))
    stub.answer(statements.TRY_GRAPH)
    stub.answer(statements.SCRIPTS_ENABLED, Rows((1,)))
    docker.answer(port=f"127.0.0.1:{stub.port}", logs=LOG)
    return stub


def test_the_cause_that_the_driver_loses_comes_from_the_containers_log(server, connected, docker, folder):
    server.answer("sp_execute_external_script", NO_RUNTIME)
    with pytest.raises(RenderError, match=r"(?s)39012.*libR\.so is missing, for \*\*\*"):
        in_database.draw(connected, Picture(), folder)
    docker.answer(port="127.0.0.1:1")
    with pytest.raises(RenderError) as another_servers:
        in_database.draw(connected, Picture(), folder)
    assert "libR" not in str(another_servers.value)


def test_a_hung_probe_blames_r_and_not_the_network(run, server, stub_url, monkeypatch):
    monkeypatch.setattr(probes, "PROBE_SECONDS", 1)
    server.answer("sp_execute_external_script", SILENCE)
    result = run("doctor", "--store", stub_url())
    assert "R did not answer in time" in result.out and "libR.so" in result.out
    assert "host and port" not in result.out
    assert server.cancels == 1


def test_an_empty_parameter_and_a_large_string_are_sent(run, server, stub_url):
    server.answer("sp_execute_external_script", Rows(("ok fine",)))
    result = run("doctor", "--store", stub_url())
    assert "ok      empty parameter: fine\nFAILED  large string: R sent 4,000,000" in result.out
    sent = [query.values for query in server.queries if "sp_execute_external_script" in query.sql]
    assert [len(text) for _, text in sent[1:3]] == [0, 1_000_000]


@pytest.mark.parametrize("raw", [False, True])
def test_the_report_has_the_findings_and_the_log_and_no_secret(
    run, server, stub_url, microsoft_driver, folder, raw
):
    server.answer("sp_execute_external_script", Error(39004, "R saw Hush-4-now."))
    odbc = f"Driver={microsoft_driver};Server=127.0.0.1,{server.port};TrustServerCertificate=yes"
    store = f"odbc:{odbc};UID=a;PWD=Hush-4-now" if raw else stub_url(login="a:Hush-4-now")
    assert run("doctor", "--store", store, "--report", "bug.txt").code == 1
    report = (folder / "bug.txt").read_text()
    assert "pyodbc" in report and "ok      version: 17.0.5005.3" in report and "R saw ***" in report
    assert ("libR.so" in report) != raw
    assert "Hush" not in report

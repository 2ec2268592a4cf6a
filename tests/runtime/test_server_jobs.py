"""The jobs of a live server, on rows such as msdb gives."""

import pytest

from mssql_lineage import Lineage
from mssql_lineage.readers.sql import live_jobs, live_queries
from mssql_lineage.server.connection import ServerFault
from tests.code_inputs.inputs import write
from tests.tsql_check import findings

JOBS = [("Night's", 1, None, 1)]
STEPS = [
    ("Night's", "Copy", 1, "TSQL", "DW", 3, 0, 2, 0, "PRINT 'a'\r\nGO\r\nINSERT b (x) SELECT x FROM a"),
    ("Night's", "Idle", 2, "CmdExec", None, 1, 0, 2, 0, None),
]
SCHEDULES = [("Night's", "n", 1, 4, 1, 1, 0, 0, 0, 20240101, 99991231, 20000, 235959)]


@pytest.fixture
def agent(server, folder):
    server.answers |= dict(zip(live_queries.JOB_LISTS, (JOBS, STEPS, SCHEDULES), strict=True))
    write({"lineage.toml": "".join(f"[feeds.{n}]\nserver = 'mssql://sql01/{n}'\n" for n in ("DW", "Stage"))})
    return server


def flows():
    return [(str(f.target), f.process, *f.evidence[1:3]) for f in Lineage().flows()]


COPIED = [("sql01.DW.dbo.b.x", "Night's / Copy", "msdb/jobs/Night's/Copy", 3)]


@pytest.mark.slow
def test_the_queries_and_the_scripts_made_from_their_rows_pass_the_check():
    made = {each.file: each.text for each in live_jobs.scripts_of(JOBS, STEPS, SCHEDULES, "S")}
    assert findings({str(at): each for at, each in enumerate(live_queries.JOB_LISTS)} | made) == []


def test_a_servers_first_feed_has_its_jobs(agent, run):
    assert run("refresh", "--feed", "Stage").code == run("refresh").code == 0
    assert flows() == COPIED
    assert {feed.name: feed.flows for feed in Lineage().feeds()} == {"DW": 1, "Stage": 0}
    (job,) = Lineage().objects(kind="job")
    assert (job.schedules, job.steps[1].after) == (("Every day at 02:00",), ("Night's / Copy",))


@pytest.mark.parametrize(
    ("number", "said"), [(229, "Ask for SELECT on sysjobs"), (40515, "has no SQL Agent"), (1222, "Timed out")]
)
def test_jobs_that_cannot_be_read_stay(agent, run, number, said):
    run("refresh")
    agent.answers[live_queries.JOB_STEPS] = ServerFault("Timed out.", [number])
    result = run("refresh")
    assert (result.code, said in result.err, flows()) == (0, True, COPIED)
    assert len(Lineage().objects(kind="job")) == 1


def test_a_dropped_step_loses_its_flows_although_the_login_sees_only_some_code(agent, run):
    agent.answers[live_queries.ACCESS] = [("DW", 0)]
    agent.answers[live_queries.MODULES] = [("dbo", "V", "CREATE VIEW V AS SELECT x FROM a", 0, None, None)]
    run("refresh")
    agent.answers[live_queries.JOB_STEPS] = []
    run("refresh")
    assert {process for _, process, *_ in flows()} == {"dbo.V"}

"""The jobs that scripts make."""

import pytest

from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.workspace import Workspace
from tests.jobs.building import COPY, call, calls, causes, job, jobs, moved, order, step
from tests.tsql.cases import read

OTHER = "INSERT dst (y) SELECT b FROM src"
SSMS = """USE [msdb]
GO
BEGIN TRANSACTION
DECLARE @ReturnCode INT, @jobId BINARY(16)
EXEC @ReturnCode = msdb.dbo.sp_add_job @job_name=N'Night''s load', @enabled=1,
    @description=N'No description available.', @job_id = @jobId OUTPUT
IF (@@ERROR <> 0 OR @ReturnCode <> 0) GOTO QuitWithRollback
EXEC @ReturnCode = msdb.dbo.sp_add_jobstep @job_id=@jobId, @step_name=N'Copy', @step_id=1,
    @on_success_action=3, @subsystem=N'TSQL', @command=N'SELECT a INTO #t FROM src WHERE b = ''x''
GO
DECLARE @id uniqueidentifier = $(ESCAPE_NONE(JOBID)), @s sysname = ''$(ESCAPE_SQUOTE(SRVR))''
INSERT dst (x) SELECT a FROM #t', @database_name=N'db'
IF (@@ERROR <> 0 OR @ReturnCode <> 0) GOTO QuitWithRollback
EXEC @ReturnCode = msdb.dbo.sp_add_jobstep @job_id=@jobId, @step_name=N'Fill', @step_id=2,
    @command=N'EXEC db.dbo.Fill'
EXEC @ReturnCode = msdb.dbo.sp_add_jobschedule @job_id=@jobId, @name=N'n', @freq_type=4, @freq_interval=1,
    @active_start_time=20000
GOTO EndSave
QuitWithRollback:
    IF (@@TRANCOUNT > 0) ROLLBACK TRANSACTION
EndSave:
"""


def test_a_job_as_ssms_scripts_it():
    reading = read(SSMS, f"CREATE PROC Fill AS {OTHER}")
    copy, fill = "Night's load / Copy", "Night's load / Fill"
    assert moved(reading) == {("a", "x", copy), ("b", "y", "dbo.Fill")}
    assert {f.evidence.line for f in reading.flows if f.process == copy} == {12}
    assert calls(reading) == {(fill, "here.db.dbo.Fill")}
    found = jobs(reading)["Night's load"]
    assert (found.name[:3], found.description, found.line) == (("here", "msdb", "jobs"), "", 5)
    assert [(each.process, each.after, each.line) for each in found.steps] == [
        (copy, (), 8),
        (fill, (copy,), 14),
    ]
    assert found.schedules == ("Every day at 02:00",)
    assert {(u.process, u.line) for u in reading.usages if u.name.table == "src" and u.file == "0.sql"} == {
        (copy, 9)
    }
    assert reading.problems == reading.remarks == []


@pytest.mark.parametrize(
    "sql",
    [
        f"EXEC sp_add_job 'J'; EXEC sp_add_jobstep NULL, 'J', 1, 'S', 'TSQL', 'USE db {COPY}'",
        "DECLARE @j sysname = 'J', @c varchar(99) = 'INSERT dst (x) ' + 'SELECT a FROM src'\n"
        + step(command="@c", job_name="@j"),
        "DECLARE @i binary(16) SELECT @i = job_id FROM msdb.dbo.sysjobs WHERE (name = N'J')\n"
        + step(job_id="@i"),
        "DECLARE @i binary(16) = (SELECT j.job_id FROM msdb..sysjobs j WHERE j.[name] = 'J')\n"
        + step(job_id="@i"),
        "CREATE PROC Install AS " + job() + step(),
        "EXEC ('" + step().replace("'", "''") + "')",
        "IF 1 = @x " + step() + "ELSE " + step(),
        call("delete_job", job_name="J")
        + job()
        + step()
        + "IF @@ERROR <> 0 "
        + call("delete_job", job_name="J"),
        job() + step() + call("start_job", job_name="J") + call("delete_job", job_name="J"),
        job("K") + step(job_name="K") + call("update_job", job_name="K", new_name="J"),
        job() + step(command=OTHER) + call("update_jobstep", job_name="J", step_id=1, command=COPY),
        job() + step("Old", OTHER) + step() + call("delete_jobstep", job_name="J", step_id=1),
    ],
)
def test_other_ways_to_write_one_step(sql):
    reading = read(sql)
    assert (moved(reading), list(jobs(reading)), reading.problems) == ({("a", "x", "J / S")}, ["J"], [])


def test_a_step_runs_in_master_unless_it_says():
    (flow,) = read(call("add_jobstep", job_name="J", step_name="S", command=COPY)).flows
    assert flow.target.database == "master"


def test_a_built_command_points_at_its_strings():
    sql = "DECLARE @c varchar(99) = 'PRINT 123456' + CHAR(10)\n+ 'INSERT dst (x) SELECT a FROM ' + 'src'\n\n"
    assert [flow.evidence.line for flow in read(sql + step(command="@c")).flows] == [2]


def test_each_seeded_row_makes_its_own_job():
    reading = read(
        f"""DECLARE @t TABLE (j sysname, c varchar(99)); DECLARE @j sysname, @c varchar(99), @i binary(16)
        INSERT @t VALUES ('A', '{COPY}'),
            ('B', '{OTHER}')
        DECLARE k CURSOR FOR SELECT j, c FROM @t; OPEN k; FETCH k INTO @j, @c
        WHILE @@FETCH_STATUS = 0 BEGIN
        {job("@j", job_id="@i OUTPUT")} {step(command="@c", job_id="@i")} FETCH k INTO @j, @c END"""
    )
    assert moved(reading) == {("a", "x", "A / S"), ("b", "y", "B / S")}
    assert ([flow.evidence.line for flow in reading.flows], reading.problems) == ([2, 3], [])


def test_a_procedure_makes_the_jobs_that_its_callers_name():
    maker = "CREATE PROC Make @j sysname, @c varchar(99) AS " + job("@j") + step(command="@c", job_name="@j")
    reading = read(maker, f"EXEC Make 'A', '{COPY}'\nEXEC Make 'B', '{OTHER}'")
    assert moved(reading) == {("a", "x", "A / S"), ("b", "y", "B / S")}
    assert {flow.evidence[1:3] for flow in reading.flows} == {("1.sql", 1), ("1.sql", 2)}
    assert list(jobs(reading)) == ["A", "B"]


def test_a_step_of_an_unknown_job_is_still_followed():
    reading = read("CREATE PROC p @i binary(16) AS " + step(job_id="@i"))
    assert (moved(reading), jobs(reading)) == ({("a", "x", "dbo.p")}, {})
    assert causes(reading) == ["EXEC: the job of this step is known only at run time"]


def test_a_job_may_be_spread_over_files_in_any_order():
    files = [
        call("update_job", job_name="J", start_step_id=2),
        step("B", step_id=2, on_success_action=4, on_success_step_id=1),
        step("A", step_id=1),
        job(),
    ]
    assert order(*files) == order(*files[::-1]) == {"B": "", "A": "B"}


def test_only_a_migration_deletes_another_files_job():
    texts = [job() + step(), "IF EXISTS (SELECT 1) " + call("delete_job", job_name="J")]
    assert list(jobs(read(*texts))) == ["J"]
    workspace = Workspace()
    number = workspace.add(Script(f"V{at}", text, "S", "db", migration=True) for at, text in enumerate(texts))
    assert workspace.read(number).objects == []


def test_of_two_definitions_the_last_counts_and_the_first_is_a_problem():
    reading = read(job() + step(command="EXEC Old"), job() + step())
    assert (moved(reading), calls(reading)) == ({("a", "x", "J / S")}, set())
    assert [(each.file, each.mentions) for each in reading.problems] == [("0.sql", ("old",))]


def test_order_follows_success_failure_and_no_loop():
    steps = [
        step("A", on_success_action=4, on_success_step_id=3, on_fail_action=3),
        step("B"),
        step("C", on_success_action=3),
        step("D", on_fail_action=4, on_fail_step_id=1),
        step("E"),
    ]
    assert order(job() + "".join(steps)) == {"A": "", "B": "A", "C": "A", "D": "C", "E": ""}
    assert read(job() + "".join(steps)).remarks == ["No step of the job 'J' leads to: E."]


def test_an_inserted_step_moves_later_ones_and_the_jumps_to_them():
    first = step("A", on_success_action=4, on_success_step_id=2) + step("B")
    assert order(job() + first + step("N", step_id=1, on_success_action=3)) == {"N": "", "A": "N", "B": "A"}


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (
            {"freq_type": 1, "active_start_date": 20240131, "active_start_time": 93005},
            "Once on 2024-01-31 at 09:30:05",
        ),
        ({"freq_type": 4, "freq_interval": 2, "enabled": 0}, "Every 2 days at 00:00 (disabled)"),
        (
            {"freq_type": 8, "freq_interval": 66, "freq_recurrence_factor": 1},
            "Every week on Monday, Saturday at 00:00",
        ),
        (
            {"freq_type": 16, "freq_interval": 5, "active_end_date": 20301231},
            "Every month on day 5 at 00:00, until 2030-12-31",
        ),
        (
            {"freq_type": 32, "freq_interval": 9, "freq_relative_interval": 16},
            "Every month on the last weekday at 00:00",
        ),
        (
            {"freq_type": 4, "freq_subday_type": 4, "freq_subday_interval": 15, "active_end_time": 180000},
            "Every day, every 15 minutes from 00:00 to 18:00",
        ),
        ({"freq_type": 64}, "When SQL Server Agent starts"),
        ({"freq_type": 4, "active_start_time": "@t"}, "On the schedule 'n', whose times are not known"),
    ],
)
def test_a_schedule_in_words(values, words):
    by_name = (
        call("add_schedule", schedule_name="n", **values),
        job() + call("attach_schedule", job_name="J", schedule_name="n"),
    )
    by_id = (
        call("add_schedule", schedule_name="n", schedule_id="@s OUTPUT", **values)
        + job()
        + call("attach_schedule", job_name="J", schedule_id="@s")
    )
    assert jobs(read(*by_name))["J"].schedules == jobs(read(by_id))["J"].schedules == (words,)


def test_a_disabled_job_says_so_unless_a_procedure_disables_it_for_a_while():
    made = job(description="Loads.") + call("add_jobschedule", job_name="J", name="n", freq_type=64)
    off = call("update_job", job_name="J", enabled=0)
    found = jobs(read(made, off))["J"]
    assert (found.description, found.schedules) == (
        "Disabled. Loads.",
        ("When SQL Server Agent starts (job disabled)",),
    )
    assert jobs(read(made, f"CREATE PROC p AS {off}"))["J"].description == "Loads."


def test_starting_a_job_calls_it():
    reading = read(
        "CREATE PROC p @j sysname AS EXEC msdb.dbo.sp_start_job 'J' EXEC msdb.dbo.sp_start_job @j",
        step(command="EXEC far.msdb.dbo.sp_start_job K"),
    )
    assert calls(reading) == {("dbo.p", "here.msdb.jobs.J"), ("J / S", "far.msdb.jobs.K")}
    assert [each.procedures[0][2:4] for each in reading.problems] == [("jobs", "*")]


def test_a_step_whose_database_is_not_known_may_be_in_that_of_its_script():
    sql = step(command=f"{COPY}; EXEC Fill", database_name="@unknown")
    reading = read(sql)
    assert [(flow.target.database, flow.evidence.uncertain) for flow in reading.flows] == [("db", True)]
    assert causes(reading) == ["JOB STEP: its database is known only at run time, and is taken to be db"]
    reading = read("USE msdb " + step(command="EXEC Fill", database_name="@unknown"))
    assert (calls(reading), [each.mentions for each in reading.problems]) == (set(), [("fill",)])


def test_each_row_of_a_seeded_table_makes_its_own_step():
    seed = f"""CREATE TABLE work (n int, s sysname, c varchar(99))
        INSERT work VALUES (1, 'A', '{COPY}'), (2, 'B', '{OTHER}')"""
    loop = f"""DECLARE @n int = 1, @s sysname, @c varchar(99) WHILE @n < 3 BEGIN
        SELECT @s = s, @c = c FROM work WHERE n = @n
        {step("@s", "@c", on_success_action=3)} SET @n += 1 END"""
    assert moved(read(seed, job() + loop)) == {("a", "x", "J / A"), ("b", "y", "J / B")}
    assert order(seed, job() + loop) == {"A": "", "B": "A"}


def test_a_script_that_ends_before_the_name_of_a_step_is_a_problem():
    reading = read(job() + step() + call("add_jobstep", job_name="J"))
    assert causes(reading) == ["EXEC: it adds a step with no @step_name, which SQL Server refuses"]

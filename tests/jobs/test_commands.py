"""What the steps of each subsystem run."""

from pathlib import Path

import pytest

from mssql_lineage import Lineage
from mssql_lineage.stores import open_store
from tests.code_inputs.inputs import write
from tests.jobs.building import COPY, calls, causes, job, moved, step
from tests.ssis.building import package, sql
from tests.tsql.cases import read

pytestmark = pytest.mark.usefixtures("folder")

LOAD = package(sql("Count", "SELECT COUNT(a) FROM src"))
IN_CATALOG = r'/ISSERVER "\"\SSISDB\Folder\My project\Load.dtsx\"" /SERVER "\"s\"" /Par "\"a\"";1'


@pytest.mark.parametrize(
    ("subsystem", "command"),
    [
        ("SSIS", IN_CATALOG),
        ("SSIS", r'/DECRYPT "a /F b" /FILE "D:\My project\Load.dtsx" /CHECKPOINTING OFF'),
        ("SSIS", r'/SQL "\"\My project\Load\"" /SERVER s'),
        ("ssis", r'/DTS "\MSDB\My project\Load"'),
        ("CmdExec", r'"C:\Program Files\DTExec.exe" /F "D:\My project\Load.DTSX"'),
        ("PowerShell", r"& dtexec -f 'D:\My project\Load.dtsx'"),
        ("TSQL", "EXEC SSISDB.catalog.create_execution 'Folder', 'My project', 'Load.dtsx'"),
    ],
)
def test_a_step_calls_its_package(subsystem, command):
    reading = read(step(command=command, subsystem=subsystem))
    assert [each.name[:4] for each in reading.usages if each.name.system == "SSIS"] == [
        ("SSIS", "My project", "", "Load")
    ]
    assert reading.problems == []


@pytest.mark.parametrize(
    ("subsystem", "command"),
    [
        ("CmdExec", f'sqlcmd -E -S $(ESCAPE_SQUOTE(SRVR)) -d db -Q "{COPY}" -b'),
        ("CmdExec", f'cmd /c sqlcmd.exe -S. -ddb -Q"{COPY}"'),
        ("PowerShell", f"# copy\nInvoke-Sqlcmd -Database db `\n -Query '{COPY}'"),
        ("PowerShell", f'Invoke-Sqlcmd "{COPY}" -Database "db" -ErrorAction Stop'),
        ("PowerShell", f"Invoke-Sqlcmd -Password 'p' -Database 'db' -Verbose '{COPY}'"),
        ("PowerShell", f"$rows = Invoke-Sqlcmd -Database db -Query '{COPY}'"),
        ("PowerShell", f"try {{ Invoke-Sqlcmd -Database db -Query '{COPY}' }}"),
    ],
)
def test_the_query_of_sqlcmd_is_followed(subsystem, command):
    reading = read(step(command=command, subsystem=subsystem, database_name="master"))
    assert [(str(f.target), f.process) for f in reading.flows] == [("here.db.dbo.dst.x", "J / S")]
    assert reading.problems == []


@pytest.mark.parametrize(
    ("subsystem", "command", "cause"),
    [
        ("CmdExec", "bcp db.dbo.src out a.txt", "what bcp does is not followed"),
        ("CmdExec", "sqlcmd -i src.sql", "the script that it gives to sqlcmd is not followed"),
        ("PowerShell", "Copy-Table src", "its PowerShell command is not followed"),
        (
            "ANALYSISCOMMAND",
            "<Process>src</Process>",
            "a step of the subsystem ANALYSISCOMMAND is not followed",
        ),
        ("SSIS", "/SERVER src", "its command names no package by /ISSERVER, /FILE, /SQL or /DTS"),
    ],
)
def test_any_other_command_is_a_problem_of_its_step(subsystem, command, cause):
    (problem,) = read(step(command=command, subsystem=subsystem)).problems
    assert (problem.cause, problem.process) == (f"JOB STEP: {cause}", "J / S")
    assert "src" in problem.mentions


def test_each_program_of_a_command_counts():
    reading = read(step(command=f'run.bat && sqlcmd -d db -Q "{COPY}"', subsystem="CmdExec"))
    assert (moved(reading), causes(reading)) == (
        {("a", "x", "J / S")},
        ["JOB STEP: what run.bat does is not followed"],
    )


def test_a_name_with_a_token_is_known_only_at_run_time():
    reading = read(step(command="INSERT dst (x) SELECT a FROM src_$(ESCAPE_NONE(DATE))"))
    assert [pattern.table for each in reading.problems for pattern in each.tables] == ["src_*"]


def test_a_view_that_a_step_makes_has_flows():
    assert moved(read(step(command="CREATE OR ALTER VIEW v AS SELECT a FROM src"))) == {("a", "a", "J / S")}


def test_a_broken_batch_costs_only_itself():
    reading = read(step(command=f"{COPY}\nGO\nSELECT [open FROM src"))
    assert (moved(reading), [each.place for each in reading.problems]) == ({("a", "x", "J / S")}, ["line 2"])
    assert calls(reading) == set()


def started():
    return sorted(
        (each.name.database, each.certain) for each in Lineage().usages("SSIS") if each.use == "call"
    )


@pytest.mark.parametrize(
    ("homes", "found", "said"),
    [
        (["etl"], [("etl", True)], ""),
        (["etl", "My project"], [("My project", True)], ""),
        (
            ["a", "b"],
            [("a", False), ("b", False)],
            "it starts the package Load, which may be the one in a or b",
        ),
        ([], [("My project", True)], "it starts the package Load, which is not loaded"),
    ],
)
def test_the_package_is_found_among_those_loaded(homes, found, said):
    write(
        {f"all/{home}/Load.dtsx": LOAD for home in homes}
        | {"all/j.sql": step(command=IN_CATALOG, subsystem="SSIS")}
    )
    assert "".join(causes(Lineage().load("all"))) == said
    assert started() == found


@pytest.mark.parametrize("in_settings", [False, True])
def test_the_package_may_be_in_another_feed(in_settings):
    write({"etl/Load.dtsx": LOAD, "j.sql": step(command=IN_CATALOG, subsystem="SSIS")})
    if in_settings:
        write({"lineage.toml": "[feeds.j]\npath = 'j.sql'\n[feeds.etl]\npath = 'etl'"})
    else:
        Lineage().load("etl")
    assert (Lineage().load("j.sql").problems, started()) == ([], [("etl", True)])


def test_a_job_that_was_loaded_first_finds_its_package():
    write({"etl/Load.dtsx": LOAD, "j.sql": step(command=IN_CATALOG, subsystem="SSIS")})
    assert causes(Lineage().load("j.sql")) == ["it starts the package Load, which is not loaded"]
    Lineage().load("etl")
    assert started() == [("etl", True)]
    with open_store("lineage.db") as store:
        assert [each.problems for each in store.feeds()] == [[], []]


#: Commands that hold the secret `sesame`.
SECRETS = [
    ("SSIS", r'/FILE a.dtsx /DECRYPT sesame /CONNECTION c;"\"Password=sesame\"" /Par Key;sesame'),
    ("CmdExec", f'sqlcmd -U sa -P "open sesame" -d db -Q "{COPY}"'),
    ("CmdExec", "tool.exe /Password sesame --key sesame"),
    ("CmdExec", "sesame"),
    ("PowerShell", "$p = 'sesame'; Invoke-Sqlcmd -Password sesame -Query 'SELECT a FROM src'"),
    ("Distribution", "-Publisher p -PublisherPassword sesame"),
    ("TSQL", "INSERT dst (x) SELECT p FROM OPENROWSET('x', 'Server=s;PWD=sesame', 'SELECT p FROM d.dbo.t')"),
    ("TSQL", "EXEC xp_cmdshell 'dtexec /F a.dtsx /De sesame /Password \"open sesame\"'"),
]


def test_no_secret_is_printed_or_stored(run):
    steps = (step(str(at), command, subsystem=kind) for at, (kind, command) in enumerate(SECRETS))
    write({"j.sql": job(description="pwd=sesame") + "".join(steps)})
    result = run("load", "j.sql")
    assert "tool.exe" in result.err
    assert b"sesame" not in (result.out + result.err).encode() + Path("lineage.db").read_bytes()


def test_a_users_procedure_may_be_named_as_the_systems_are():
    command = "EXEC dbo.sp_Load; EXEC sp_updatestats; EXEC sys.sp_who; EXEC msdb.dbo.sp_purge_jobhistory"
    assert calls(read(step(command=command))) == {("J / S", "here.db.dbo.sp_Load")}

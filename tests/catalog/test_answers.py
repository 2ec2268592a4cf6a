"""What the tasks print from the catalog."""

import json
import sys

import pytest

from tests.code_inputs.inputs import write

CODE = {
    "tables": """CREATE TABLE a (x int, y int, k int, spare int); CREATE TABLE b (z int);
        CREATE TABLE c (z int); CREATE TABLE Dyn_1 (x int); CREATE TABLE d (passed int, kept int)""",
    "Get": "CREATE PROC Get AS\nSELECT x + y AS z FROM a WHERE k = 1",
    "Fill": "CREATE PROC Fill AS\nINSERT b EXEC Get",
    "Other": "CREATE PROC Other AS\nINSERT b SELECT x FROM a",
    "Copy": "CREATE PROC Copy AS\nINSERT c SELECT z FROM b",
    "Report": "CREATE PROC Report AS\nSELECT z FROM c",
    "Yearly": "CREATE PROC Yearly @y char(4) AS EXEC ('SELECT x FROM dbo.Dyn_' + @y)",
    "Hazy": """CREATE PROC Hazy @t sysname AS SELECT passed INTO #w FROM d;
        EXEC ('INSERT arc.Old_' + @t + ' SELECT * FROM #w')""",
}


@pytest.fixture
def ask(run):
    write({f"dw/{name}.sql": text for name, text in CODE.items()})
    assert run("load", "dw").code == 0
    return run


def test_impact_ends_with_the_code_that_only_reads_and_keeps_it_out_of_a_pipe(ask):
    result = ask("impact", "a.x")
    assert result.out == ask("impact", "a.x", "--format", "table").out
    assert "dbo.Report" in result.err and "Report" not in result.out


def test_a_terminal_gets_the_tree(ask, monkeypatch):
    tree = ask("origin", "c.z", "--format", "tree").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "120")
    assert ask("origin", "c.z").out.startswith(tree)


def test_a_tree_shows_each_writer_with_its_place_and_counts_indirect_flows(ask):
    said = ask("explain", "c.z").out
    for part in ("Copy.sql:2", "dbo.Fill", "Other.sql:2", "dbo.Get", "Get.sql:2", "x + y"):
        assert part in said
    assert "a.k" not in said and "--indirect" in said
    assert "a.k" in ask("explain", "c.z", "--indirect").out


def test_a_result_set_can_be_explained(ask):
    assert "x + y" in ask("explain", "Get.z").out


def test_a_branch_is_printed_once(run):
    write(
        {"v.sql": "INSERT b (x) SELECT x FROM a; INSERT c (x) SELECT x FROM b; INSERT d (x) SELECT x FROM b;"}
    )
    write({"w.sql": "INSERT e (x) SELECT c.x + d.x FROM c, d"})
    run("load", ".")
    assert run("explain", "e.x").out.count("a.x") == 1


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("a.spare", "exists, and nothing loaded uses it"),
        ("c.z", "But this code uses it"),
        ("Dyn_1.x", "by a name made at run time"),
        ("d.passed", "through a #table or variable"),
        ("d.kept", "exists, and nothing loaded uses it"),
    ],
)
def test_an_empty_impact_says_how_sure_it_is(ask, name, said):
    result = ask("impact", name)
    assert result.code == 0 and said in result.err


def test_a_name_that_nothing_has_is_an_error(ask):
    assert ask("impact", "a.none").code == ask("usages", "a.none").code != 0


def test_usages_downstream_adds_the_readers_of_what_it_feeds(ask):
    def processes(*flags):
        return {each["process"] for each in json.loads(ask("usages", "a.y", "--format", "json", *flags).out)}

    assert "dbo.Get" in processes() and "dbo.Report" in processes("--downstream") - processes()


def test_a_procedure_with_no_flow_is_a_process(ask):
    result = ask("process", "Get", "--format", "json")
    said = [(each["access"], each["name"]["column"]) for each in json.loads(result.out)]
    assert said == [("reads", "k"), ("reads", "x"), ("reads", "y")] and "called by dbo.Fill" in result.err


def test_check_names_what_no_definition_has_and_no_cycle_of_code(run):
    code = """CREATE TABLE a (x int); CREATE TABLE b (x int);
        INSERT a SELECT x FROM b; INSERT b SELECT x FROM a; SELECT gone FROM a; EXEC dbo.Lost; EXEC sp_who"""
    write({"a.sql": code})
    run("load", "a.sql")
    found = json.loads(run("check", "--format", "json").out)
    assert [(each["check"], each["message"].split(".dbo.")[1].split(". ")[0]) for each in found] == [
        ("undefined", "Lost"),
        ("undefined", "a.gone"),
    ]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("EXEC msdb.dbo.sp_send_dbmail @query = 'SELECT x FROM dbo.t'", "t.x"),
        ("EXEC msdb.dbo.sp_add_jobstep @command = N'EXEC dbo.Nightly'", "Nightly"),
        ("""EXEC xp_cmdshell 'bcp "SELECT x FROM dbo.t" queryout a.txt'""", "t.x"),
        ("SELECT c.x FROM CHANGETABLE(CHANGES dbo.t, 0) c", "t.x"),
        ("CREATE TABLE #w (n int); INSERT #w EXEC Nightly", "Nightly.n"),
        ("DECLARE @l List; SELECT v FROM @l", "List.v"),
        ("DECLARE @p Phone", "Phone"),
        ("CREATE TABLE person (p dbo.Phone)", "Phone"),
    ],
)
def test_what_is_used_in_a_roundabout_way_is_not_called_unused(run, code, name):
    types = "CREATE TYPE List AS TABLE (v int); CREATE TYPE Phone FROM char(9); CREATE TABLE t (x int)"
    write({"dw/t.sql": types, "dw/n.sql": "CREATE PROC Nightly AS SELECT 1 AS n"})
    run("load", "dw")
    assert "nothing loaded uses it" in run("usages", name).err
    write({"dw/p.sql": f"CREATE PROC User_ AS {code}"})
    run("load", "dw")
    result = run("usages", name)
    assert "dbo.User_" in result.out + result.err and "nothing loaded uses it" not in result.err


def test_a_synonym_of_another_feed_leads_to_its_table(run):
    write({"t.sql": "CREATE TABLE t (a int, b int); CREATE SYNONYM s FOR dbo.t"})
    write({"p.sql": "CREATE PROC p AS SELECT b FROM s"})
    for file in ("t.sql", "p.sql"):
        run("load", file, "--database", "D")
    assert "dbo.p" in run("usages", "t.b").out and "dbo.p" not in run("usages", "t.a").out


def test_explain_shows_every_step_and_a_case_that_gives_constants(run):
    code = """SELECT x + y AS s INTO #w FROM a; UPDATE #w SET s = s * 2; INSERT b (v) SELECT s FROM #w;
        INSERT b (w) SELECT CASE WHEN g = 'F' THEN 'Female' END FROM a"""
    write({"a.sql": code})
    run("load", "a.sql")
    assert "x + y → s * 2" in run("explain", "b.v").out
    assert "a.g: CASE WHEN" in run("explain", "b.w").out


def test_check_names_a_column_that_no_table_of_its_query_has(run):
    write({"a.sql": "CREATE TABLE a (x int); CREATE TABLE b (y int); SELECT gone FROM a JOIN b ON x = y"})
    run("load", "a.sql")
    assert "a.gone" in run("check").out

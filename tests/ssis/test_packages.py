import json
from zipfile import ZipFile

import pytest

from mssql_lineage.readers.ssis.formulas import text_of
from mssql_lineage.tsql.syntax.words import HOLE
from tests.ssis.building import (
    DTS,
    data_flow,
    destination,
    expressions,
    in_turn,
    manager,
    own,
    package,
    source,
    sql,
    table,
    tag,
    task,
    variable,
)
from tests.tsql.cases import pairs

COPY = "INSERT log SELECT a FROM src"


def test_containers_and_handlers_are_followed_and_disabled_tasks_are_not(read):
    off = sql("Never", "INSERT log SELECT b FROM src")
    handler = tag(
        "DTS_EventHandler", in_turn(sql("Log", "INSERT log SELECT c FROM other")), DTS_EventName="OnError"
    )
    reading = read(
        task("Outer", in_turn(task("Inner", in_turn(sql("Copy", COPY))))),
        task("Off", in_turn(off), DTS_Disabled="True"),
        more=tag("DTS_EventHandlers", handler),
    )
    assert {(flow.source.column, flow.process) for flow in reading.flows} == {
        ("a", "Load / Outer / Inner / Copy"),
        ("c", "Load / OnError / Log"),
    }


def test_a_value_goes_from_task_to_task_in_the_order_of_the_constraints(read):
    get = sql(
        "Get",
        "SELECT MAX(a) AS top_ FROM src",
        tag("ResultBinding", ResultName="0", DtsVariableName="User::v"),
    )
    put = sql(
        "Put", "INSERT log VALUES (?)", tag("ParameterBinding", ParameterName="0", DtsVariableName="User::v")
    )
    after = tag("DTS_PrecedenceConstraints", tag("DTS_PrecedenceConstraint", DTS_From="Get", DTS_To="Put"))
    assert pairs(read(put, get, variables=[variable("v")], more=after)) == {("src.a", "log.v")}


def test_a_loop_over_rows_and_one_over_files(read):
    def loop(name, enumerator, body):
        mapping = tag("DTS_ForEachVariableMapping", DTS_ValueIndex=0, DTS_VariableName="User::each")
        over = tag("DTS_ForEachEnumerator", tag("DTS_ObjectData", enumerator))
        return task(name, over, tag("DTS_ForEachVariableMappings", mapping), in_turn(body))

    binding = tag("ResultBinding", ResultName="0", DtsVariableName="User::rows")
    put = sql(
        "Put",
        "INSERT log VALUES (?)",
        tag("ParameterBinding", ParameterName="0", DtsVariableName="User::each"),
    )
    flow = data_flow(source("s", "n", "FlatFileSource", own("text")), destination("s", x="s.n"))
    reading = read(
        sql("Get", "SELECT b FROM src", binding, ResultType="ResultSetType_Rowset"),
        loop("Rows", tag("FEEADO", VarName="User::rows"), put),
        loop(
            "Files",
            tag("All", tag("FEFEProperty", Folder="D:\\in"), tag("FEFEProperty", FileSpec="*.csv")),
            flow,
        ),
        variables=[variable("rows"), variable("each", "D:\\test.csv")],
        managers=[manager("text", "D:\\test.csv", "FLATFILE", ConnectionString="@[User::each]")],
    )
    assert pairs(reading) == {("src.b", "log.v"), ("file.D:.in.[*.csv].n", "dst.x")}


def test_what_a_task_defines_counts_for_the_tasks_before_it(read):
    reading = read(
        sql("Use", "INSERT log SELECT * FROM v"), sql("Make", "CREATE VIEW v AS SELECT a FROM src")
    )
    assert (pairs(reading), reading.problems) == ({("src.a", "v.a"), ("v.a", "log.v")}, [])


def test_a_temporary_table_lasts_from_task_to_task(read):
    reading = read(
        sql("Make", "CREATE TABLE #t (n int)"),
        data_flow(table("s", "src", "a"), destination("s", "#t", n="s.a")),
        sql("Use", "INSERT log SELECT n FROM #t"),
    )
    assert (pairs(reading), reading.problems) == ({("src.a", "log.v")}, [])


def test_sql_in_a_variable_a_file_or_an_expression(read, tmp_path):
    (tmp_path / "step.txt").write_text("INSERT log SELECT c FROM other")
    reading = read(
        sql("Variable", "User::q", SqlStmtSourceType="Variable"),
        sql("File", "script", SqlStmtSourceType="FileConnection"),
        sql("Expression", "stale", more=expressions(SqlStatementSource='REPLACE(@[User::q], " a ", " b ")')),
        variables=[variable("q", COPY)],
        managers=[manager("script", "C:\\etl\\Step.txt", "FILE")],
    )
    assert pairs(reading) == {("src.a", "log.v"), ("src.b", "log.v"), ("other.c", "log.v")}


def test_sql_that_a_script_sets_is_read_as_saved_and_reported(read):
    script = task("Script", data=tag("ScriptProject", ReadWriteVariables="User::q"))
    reading = read(
        script, sql("Run", "User::q", SqlStmtSourceType="Variable"), variables=[variable("q", COPY)]
    )
    assert pairs(reading) == {("src.a", "log.v")}
    assert "set at run time" in reading.problems[0].cause


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (r'"a\\b\"" + (DT_WSTR, 4) 12 + TRIM(" c ")', 'a\\b"12c'),
        ('"a" + (1 + 2) + "b"', f"a{HOLE}b"),
        ('"a" + (@x == "1" ? "b" : "c") + @[User::x]', f"a{HOLE}x"),
        ('"a" + (', HOLE),
    ],
)
def test_the_text_of_an_expression(expression, text):
    assert text_of(expression, lambda name: name[-1]) == text


@pytest.fixture
def project():
    """Its files by name. A parameter gives the server, and the connection holds a password."""
    far = manager(
        "far",
        'Password="a;Data Source=hunter2";Data Source=dev01;Initial Catalog=Sales',
        ServerName="@[$Project::Server]",
    )
    value = tag("Properties", tag("Property", "sql01.corp,1433", Name="Value"))
    rows = source("s", "a", connection="Project.ConnectionManagers[far]", AccessMode=0, OpenRowset="src")
    return {
        "Far away.conmgr": far.replace("<DTS:ConnectionManager", f"<DTS:ConnectionManager {DTS}", 1),
        "Project.params": tag("Parameters", tag("Parameter", value, Name="Server")),
        "Load.dtsx": package(data_flow(rows, destination("s", x="s.a"))),
    }


@pytest.mark.parametrize("path", ["etl", "etl/Load.dtsx", "etl.ispac"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_folder_a_package_and_an_ispac_give_the_same_flow_and_no_secret(
    run, folder, project, path, encoding
):
    (folder / "etl").mkdir()
    (folder / "lineage.toml").write_text("[aliases]\nFinance = ['sql01.corp']")
    with ZipFile(folder / "etl.ispac", "w") as archive:
        for name, text in project.items():
            (folder / "etl" / name).write_text(text, encoding=encoding)
            archive.writestr(name.replace(" ", "%20"), text.encode(encoding))
    loaded = run("load", path, "--system", "Ours")
    ((flow),) = json.loads(run("export", "--format", "json").out)
    assert [".".join(flow[end].values()) for end in ("source", "target")] == [
        "Finance.Sales.dbo.src.a",
        "Ours.db.dbo.dst.x",
    ]
    assert b"hunter2" not in (folder / "lineage.db").read_bytes() + loaded.err.encode()


def test_a_missing_connection_is_a_problem_and_stands_for_its_system(run, folder, project):
    (folder / "Load.dtsx").write_text(project["Load.dtsx"])
    assert "its connection far is missing" in run("load", "Load.dtsx").err
    assert "far,(default),dbo,src,a" in run("export").out


@pytest.mark.parametrize("damage", [None, "", "<Error><Code>AccessDenied</Code></Error>"])
@pytest.mark.parametrize("file", ["Load.dtsx", "Far away.conmgr", "Project.params"])
def test_a_damaged_or_missing_file_of_a_project_changes_no_flow(run, folder, project, file, damage):
    listed = '<Packages><Package Name="Load.dtsx"/></Packages><ConnectionManagers>'
    listed += '<ConnectionManager Name="Far away.conmgr"/></ConnectionManagers>'
    (etl := folder / "etl").mkdir()
    for name, text in (project | {"Etl.dtproj": f"<Project>{listed}</Project>"}).items():
        (etl / name).write_text(text)
    run("load", "etl")
    before = run("export").out
    (etl / file).unlink() if damage is None else (etl / file).write_text(damage)
    assert file in run("load", "etl").err
    assert run("export").out == before


def test_missing_project_parameters_are_named_as_the_cause(run, folder, project):
    for name in ("Load.dtsx", "Far away.conmgr"):
        (folder / name).write_text(project[name])
    assert "the connection far needs Project.params, which is missing" in run("load", "Load.dtsx").err
    assert "dev01,Sales,dbo,src,a" in run("export").out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<EncryptedData xmlns="http://www.w3.org/2001/04/xmlenc#"/>', "is encrypted"),
        (package().replace(">8<", ">3<"), "older than SQL Server 2012"),
        ('<!DOCTYPE a [<!ENTITY e "text">]><a>&e;</a>', "DOCTYPE"),
        (package()[:-30], "not well-formed"),
        ("<a>" * 5000, "nested"),
        ("<html/>", "not an SSIS package"),
    ],
    ids=lambda each: each[:12],
)
def test_a_package_that_cannot_be_read_is_a_problem_and_keeps_its_flows(run, folder, text, cause):
    (folder / "etl").mkdir()
    (folder / "etl" / "Load.dtsx").write_text(package(sql("Copy", "INSERT log (v) SELECT a FROM src")))
    run("load", "etl")
    (folder / "etl" / "Load.dtsx").write_text(text)
    loaded = run("load", "etl")
    assert cause in loaded.err
    assert "Loaded 1 flow " in loaded.err

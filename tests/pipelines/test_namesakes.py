"""Code that is loaded with no system, beside a pipeline or package that names its server."""

from mssql_lineage.model.names import Name
from tests.pipelines.building import copy, on_sql, pipeline, read_path, save, table
from tests.ssis.building import manager, package, tag, task

CODE = "CREATE PROC Tidy AS DELETE b\nGO\nCREATE PROC Spare AS DELETE c"


def factory(root):
    tidy = on_sql("SqlServerStoredProcedure", "Tidy", storedProcedureName="dbo.Tidy")
    return save(root, {"pipeline/Load": pipeline(copy(table("a"), table("b")), tidy)}, CODE)


def unjoined(reading):
    return [each for each in reading.problems if "is not joined" in each.cause]


def test_what_a_pipeline_uses_on_its_server_may_be_the_loaded_code(tmp_path):
    (problem,) = unjoined(read_path(factory(tmp_path), system=""))
    assert '--system "here"' in problem.cause
    assert problem.procedures == (Name("sql server", "db", "dbo", "tidy"),)
    assert [each.table for each in problem.tables] == ["a", "b"]


def test_code_whose_system_is_named_is_not_in_doubt(tmp_path):
    assert [unjoined(read_path(factory(tmp_path), system=each)) for each in ("here", "other")] == [[], []]


def test_a_procedure_that_a_package_calls_on_its_server_does_not_surely_go_unused(tmp_path, run):
    call = task("Tidy", data=tag("SqlTaskData", Connection="{far}", SqlStatementSource="EXEC dbo.Tidy"))
    far = manager("far", "Data Source=far;Initial Catalog=db")
    (folder := tmp_path / "etl").mkdir()
    (folder / "Load.dtsx").write_text(package(call, managers=[far]), encoding="utf-8")
    (folder / "code.sql").write_text(CODE)
    run("load", str(folder), "--database", "db")
    lines = run("unused", "--kind", "procedure").out.splitlines()[1:]
    assert {("Tidy" in each, "never called?" in each) for each in lines} == {(True, True), (False, False)}

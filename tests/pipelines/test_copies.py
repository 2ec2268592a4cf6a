import json

import pytest

from mssql_lineage.model.names import Name
from tests.pipelines.building import (
    calls,
    causes,
    copy,
    csv,
    dataset,
    expression,
    file,
    flows,
    mapped,
    read,
    reference,
    service,
    table,
)

BY_NAME = {"a.x > b.x", "a.y > b.y"}


def test_a_copy_by_name_joins_the_tables_of_the_code(tmp_path):
    reading = read(tmp_path, copy(table("a"), table("b")))
    assert (flows(reading), causes(reading)) == (BY_NAME, [])
    first = reading.flows[0]
    assert (first.source, first.process) == (Name("here", "db", "dbo", "a", "x"), "Load / Copy")
    lines = (tmp_path / first.evidence.file).read_text().splitlines()
    assert '"name": "Copy"' in lines[first.evidence.line]


@pytest.mark.parametrize(
    "translator",
    [
        mapped(z="x", x="y"),
        mapped(z={"ordinal": 1}, x={"ordinal": "2"}),
        {"columnMappings": "x: z, y: x"},
        {"columnMappings": {"x": "z", "y": "x"}},
        {"schemaMapping": {"$.x": "z", "$['y']": "x"}},
        expression(f"@json('{json.dumps(mapped(z='x', x='y'))}')"),
    ],
)
def test_each_form_of_mapping_is_read(tmp_path, translator):
    reading = read(tmp_path, copy(table("a"), table("b"), translator=translator))
    assert (flows(reading), causes(reading)) == ({"a.x > b.z", "a.y > b.x"}, [])


def test_a_mapping_known_only_at_run_time_joins_the_tables(tmp_path):
    translator = expression("@json(pipeline().parameters.map)")
    reading = read(tmp_path, copy(table("a"), table("b"), translator=translator), map=None)
    assert (flows(reading), causes(reading)) == ({"a > b"}, ["Copy: its mapping is known only at run time"])


def test_paths_name_the_columns_of_a_rest_resource(tmp_path):
    more = {
        "linkedService/Api": service("RestService", url="https://api.example.com/v1/"),
        "dataset/Orders": dataset("RestResource", "Api", relativeUrl="orders?page=1"),
    }
    translator = mapped(x={"path": "$['head']['id']"}, y={"path": "['price']"})
    translator["collectionReference"] = "$['lines']"
    reading = read(tmp_path, copy(reference("Orders"), table("b"), translator=translator), more=more)
    assert flows(reading) == {"orders.head.id > b.x", "orders.lines.price > b.y"}
    assert reading.flows[0].source[:2] == ("api.example.com", "v1")


def test_a_file_and_its_saved_columns_are_objects(tmp_path):
    reading = read(tmp_path, copy(reference("F"), table("b")), more={"dataset/F": csv("f.csv", ["x", "z"])})
    assert flows(reading) == {"f.csv.x > b.x", "f.csv.z > b.z"}
    found = {(each.kind, each.name) for each in reading.objects if each.file == "dataset/F.json"}
    name = Name("lake.dfs.core.windows.net", "raw", "in", "f.csv")
    assert found == {("file", name), ("column", name.with_column("x")), ("column", name.with_column("z"))}


def test_a_file_has_the_columns_that_another_copy_writes_there(tmp_path):
    reading = read(tmp_path, copy(file("f.csv"), table("b"), "In"), copy(table("a"), file("f.csv"), "Out"))
    assert flows(reading) == {"a.x > f.csv.x", "a.y > f.csv.y", "f.csv.x > b.x", "f.csv.y > b.y"}


def test_a_source_of_unknown_columns_has_those_of_the_sink(tmp_path):
    assert flows(read(tmp_path, copy(file("f.csv"), table("c")))) == {"f.csv.x > c.x", "f.csv.y > c.y"}


def test_with_no_columns_at_either_end_the_tables_are_joined(tmp_path):
    reading = read(tmp_path, copy(file("f.csv"), table("new")))
    assert flows(reading) == {"f.csv > new"}
    assert "the columns of f.csv are not known" in causes(reading)[0]


def test_the_saved_schema_of_a_file_that_is_written_names_no_source(tmp_path):
    reading = read(tmp_path, copy(table("new"), reference("F")), more={"dataset/F": csv("f.csv", ["old"])})
    assert flows(reading) == {"new > f.csv"}


def test_the_saved_schema_of_a_generic_dataset_is_not_given_to_every_file(tmp_path):
    more = {"dataset/Csv": csv(expression("@dataset().name"), ["x"], ["name"])}
    first, second = copy(file("f.csv"), table("new")), copy(file("g.csv"), table("other"), "Next")
    assert flows(read(tmp_path, first, more=more)) == {"f.csv.x > new.x"}
    assert flows(read(tmp_path, first, second, more=more)) == {"f.csv > new", "g.csv > other"}


def test_a_table_that_the_copy_makes_has_the_columns_of_the_source(tmp_path):
    made = copy(table("a"), table("new"), sink={"tableOption": "autoCreate"})
    reading = read(tmp_path, made, copy(table("new"), file("f.csv"), "Next"))
    assert flows(reading) == {"a.x > new.x", "a.y > new.y", "new.x > f.csv.x", "new.y > f.csv.y"}


def test_a_run_time_part_of_a_path_is_a_star(tmp_path):
    reading = read(tmp_path, copy(table("a"), file("f_@{utcNow()}.csv")))
    assert flows(reading) == {"a.x > f_*.csv.x", "a.y > f_*.csv.y"}
    assert reading.problems[0].tables == (Name("lake.dfs.core.windows.net", "raw", "in", "f_*.csv"),)


def test_a_query_and_additional_columns(tmp_path):
    source = {
        "sqlReaderQuery": "SELECT x + 1 AS y FROM a WHERE y > 0 AND ?AdfDynamicRangePartitionCondition",
        "additionalColumns": [{"name": "z", "value": "$$COLUMN:y"}, {"name": "x", "value": "$$FILEPATH"}],
    }
    reading = read(tmp_path, copy(table("c"), table("b"), source=source))
    assert (flows(reading), causes(reading)) == ({"a.x > b.y", "a.x > b.z", "a.y ~ b"}, [])


def test_a_procedure_as_the_source(tmp_path):
    source = {"sqlReaderStoredProcedureName": "[dbo].[p]", "storedProcedureParameters": {"n": {"value": 1}}}
    code = "CREATE PROC p @n int AS SELECT y AS z FROM a"
    reading = read(tmp_path, copy(table("c"), table("b"), source=source), code=code)
    assert (flows(reading), calls(reading)) == ({"a.y > b.z"}, {("Load / Copy", "here.db.dbo.p")})


def test_a_procedure_with_a_table_type_as_the_sink(tmp_path):
    code = """CREATE TYPE t AS TABLE (k int, v int)
    GO
    CREATE PROC p @rows t READONLY AS INSERT b (x, z) SELECT * FROM @rows"""
    sink = {
        "sqlWriterStoredProcedureName": "p",
        "sqlWriterTableType": "t",
        "storedProcedureTableTypeParameterName": "rows",
    }
    reading = read(
        tmp_path, copy(table("a"), table("c"), sink=sink, translator=mapped(v="x", k="y")), code=code
    )
    assert (flows(reading), causes(reading)) == ({"a.y > b.x", "a.x > b.z"}, [])


def test_the_script_before_a_copy_and_the_keys_of_an_upsert(tmp_path):
    sink = {
        "preCopyScript": "INSERT c (x) SELECT z FROM b",
        "writeBehavior": "upsert",
        "upsertSettings": {"keys": ["x"]},
    }
    reading = read(tmp_path, copy(table("a"), table("b"), sink=sink))
    assert flows(reading) == BY_NAME | {"b.z > c.x", "a.x ~ b", "b.x ~ b"}


def test_a_query_of_another_make(tmp_path):
    more = {
        "linkedService/Pg": service("PostgreSqlV2", server="pg", database="shop"),
        "dataset/Pg": dataset("PostgreSqlV2Table", "Pg"),
    }
    source = {"query": "SELECT total::int AS x FROM sale LIMIT 5"}
    (flow,) = read(tmp_path, copy(reference("Pg"), table("b"), source=source), more=more).flows
    assert flow.source == Name("pg", "shop", "public", "sale", "total")


def test_a_table_known_only_at_run_time_has_a_pattern(tmp_path):
    reading = read(tmp_path, copy(table("a"), table("stg_@{pipeline().parameters.t}")), t=None)
    (problem,) = reading.problems
    assert problem.cause == "Copy: the table that it writes is known only at run time"
    assert problem.tables == (Name("here", "db", "dbo", "stg_*"),)
    assert [each.column for each in problem.columns] == ["x", "y"]


def test_a_missing_dataset_is_named(tmp_path):
    reading = read(tmp_path, copy(reference("Gone"), table("b")))
    assert causes(reading) == ["Copy: its dataset Gone is missing; load the folder that holds it"]

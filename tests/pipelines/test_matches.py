"""What is joined although its name or its type is not written exactly."""

import pytest

from mssql_lineage import Lineage
from mssql_lineage.base.limits import MAX_FILE_MATCHES
from tests.pipelines.building import (
    causes,
    copy,
    dataset,
    file,
    flows,
    mapped,
    pipeline,
    read,
    read_path,
    reference,
    save,
    service,
    table,
)

BLOB = service("AzureBlobStorage", serviceEndpoint="https://lake.blob.core.windows.net/")


def at(path, on="Lake"):
    folder, _, name = path.rpartition("/")
    place = {"type": "AzureBlobFSLocation", "fileSystem": "raw", "folderPath": folder, "fileName": name}
    return dataset("DelimitedText", on, location=place)


def through(written, taken, on="Lake", column="x"):
    return {
        "linkedService/Blob": BLOB,
        "dataset/Written": at(written),
        "dataset/Taken": at(taken, on),
        "pipeline/Out": pipeline(copy(table("a"), reference("Written"))),
        "pipeline/In": pipeline(copy(reference("Taken"), table("b"), translator=mapped(z=column))),
    }


def twins(reading):
    return {(f.source.table, f.source.column, f.target.column) for f in reading.flows if f.evidence.uncertain}


@pytest.mark.parametrize(
    ("written", "taken", "is_joined"),
    [
        ("in/a.csv", "in/*.csv", True),
        ("in/a.csv", "in/", True),
        ("in/a.csv", "/", True),
        ("in/2024/01/a.csv", "IN/*/a.csv", True),
        ("in/a_*.csv", "in/a_1.csv", True),
        ("in/a_*.csv", "in/*.csv", True),
        ("in/parts", "in/parts/1.csv", True),
        ("in/a[1].csv", "in/a[1]*", True),
        ("in/a.csv", "in/*.json", False),
        ("in/a.csv", "in/b.csv", False),
        ("inbox/a.csv", "in/", False),
        ("in/a_*.csv", "in/b_*.csv", False),
        ("*/*.csv", "in/a.csv", False),
    ],
)
def test_a_reader_depends_on_the_files_that_its_path_may_be(tmp_path, written, taken, is_joined):
    found = twins(read_path(save(tmp_path, through(written, taken))))
    assert found == ({(written.rpartition("/")[2], "x", "z")} if is_joined else set())


def test_an_account_has_the_same_files_at_both_addresses(tmp_path):
    assert twins(read_path(save(tmp_path, through("in/a.csv", "in/a.csv", "Blob")))) == {("a.csv", "x", "z")}


@pytest.mark.parametrize(("column", "found"), [("other", set()), ({"ordinal": 2}, {("a.csv", "", "z")})])
def test_a_file_without_the_column_is_joined_only_by_position(tmp_path, column, found):
    assert twins(read_path(save(tmp_path, through("in/a.csv", "in/*", column=column)))) == found


def test_tsql_that_reads_a_wildcard_depends_on_the_pipeline(tmp_path):
    rows = "OPENROWSET(BULK 'https://lake.blob.core.windows.net/raw/in/*.csv', FORMAT = 'CSV') WITH (x int) r"
    code = f"CREATE PROCEDURE dbo.p AS INSERT b (z) SELECT x FROM {rows}"
    # T-SQL's flows are from whole files.
    assert twins(read(tmp_path, copy(table("a"), file("a.csv")), code=code)) == {("a.csv", "", "z")}


def test_past_the_limit_whole_files_are_joined(tmp_path):
    names = [f"{n}.csv" for n in range(MAX_FILE_MATCHES + 1)]
    writers = [copy(table("a"), file(name), name) for name in names]
    reading = read(tmp_path, *writers, copy(file("*.csv"), table("b"), translator=mapped(z="x", y="y")))
    assert twins(reading) == {(name, "", "") for name in names}


@pytest.mark.usefixtures("folder")
def test_a_join_outlasts_damage_to_the_writer(tmp_path):
    root = save(tmp_path / "f", through("in/a.csv", "in/*.csv"))
    assert Lineage().load(root, system="here", database="db").flows == 4
    (root / "pipeline/Out.json").write_text('{"name": "Out", "prop')
    assert Lineage().load(root, system="here", database="db").removed == 0


def test_mappings_into_a_table_named_at_run_time_stay_under_a_wildcard(tmp_path):
    sink = table("@concat('stg_', pipeline().RunId)")
    reading = read(tmp_path, copy(table("a"), sink, translator=mapped(z="x")))
    assert flows(reading) == {"a.x > stg_*.z"}
    (problem,) = reading.problems
    assert [each.table for each in problem.tables] == ["stg_*"]
    assert [each.column for each in problem.columns] == ["x"]


@pytest.mark.parametrize("folder", ["dataflow", "elsewhere"])
@pytest.mark.parametrize("kind", ["mappingdataflow", "MapingDataFlow", ""])
def test_a_data_flow_is_known_by_its_shape(tmp_path, kind, folder):
    flow = service(
        kind,
        sources=[{"name": "s", "dataset": reference("A")}],
        sinks=[{"name": "k", "dataset": reference("B")}],
        scriptLines=["source(output(x as integer)) ~> s", "s sink(mapColumn(z = x)) ~> k"],
    )
    more = {"dataset/A": dataset("AzureSqlTable", "Sql", table="a")}
    more["dataset/B"] = dataset("AzureSqlTable", "Sql", table="b")
    root = save(tmp_path, more | {f"{folder}/Flow": flow})
    if folder == "elsewhere":
        (root / folder / "Flow.json").rename(root / "Flow.json")
    assert flows(read_path(root)) == {"a.x > b.z"}


@pytest.mark.parametrize(("kind", "words"), [("scheduletrigger", "every day"), ("Shedule", "by a Shedule")])
def test_a_trigger_is_known_by_its_shape(tmp_path, kind, words):
    trigger = service(kind, recurrence={"frequency": "Day", "interval": 1})
    trigger["pipelines"] = [{"pipelineReference": {"referenceName": "Load"}}]
    reading = read(tmp_path, more={"trigger/T": trigger})
    assert [each.schedules for each in reading.objects if each.kind == "pipeline"] == [
        (f"{words} (trigger T)",)
    ]


def test_a_pipeline_with_a_mistyped_key_is_not_taken_for_an_empty_one(tmp_path):
    reading = read_path(save(tmp_path, {"pipeline/P": {"activites": [copy(table("a"), table("b"))]}}))
    assert causes(reading) == ["it has no `activities`."]

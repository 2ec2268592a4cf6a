"""Data flows among a factory's other resources: pipelines, linked services, flowlets and libraries."""

import json

import pytest

from mssql_lineage import Lineage
from tests.pipelines.dataflow_files import (
    causes,
    data_flow,
    dataset,
    flows_of,
    put,
    read,
    read_folder,
    reference,
)

COPY = "source(output(a as string)) ~> S\nS sink(mapColumn(x = a)) ~> Out"


def expression(text):
    return {"value": text, "type": "Expression"}


def running(name="Run", kind="ExecuteDataFlow", settings=None, **passed):
    flow = reference("Flow", "DataFlow") | passed
    return {"name": name, "type": kind, "typeProperties": {"dataflow": flow, **(settings or {})}}


def pipeline(folder, *activities, **parameters):
    declared = {name: {"type": "string", "defaultValue": value} for name, value in parameters.items()}
    put(folder, "pipeline", "Daily", activities=activities, parameters=declared)


def processes(reading):
    return {flow.process for flow in reading.flows if flow.evidence.file != "schema.sql"}


def test_a_data_flow_is_its_own_process_until_a_pipeline_runs_it(tmp_path):
    assert processes(read(tmp_path, COPY)) == {"Flow"}
    pipeline(tmp_path, running())
    assert processes(read_folder(tmp_path)) == {"Daily / Run"}
    pipeline(tmp_path, running() | {"state": "Inactive"})
    assert processes(read_folder(tmp_path)) == {"Flow"}


def test_an_old_data_flow_has_a_script_for_each_transformation(tmp_path):
    source, sink = (
        {"name": name, "dataset": dataset(tmp_path, name), "script": script}
        for name, script in zip(("S", "Out"), COPY.split("\n"), strict=True)
    )
    assert flows_of(read(tmp_path, "", sources=[source], sinks=[sink])) == {"S.a>Out.x"}


def test_an_activity_passes_parameters_to_the_data_flow_and_to_its_datasets(tmp_path):
    script = (
        "parameters{ name as string ('id'), formula as string }\nsource() ~> Any\n"
        "Any derive(x = byName($name), y = $formula) ~> D\nD sink(mapColumn(x, y)) ~> Out"
    )
    data_flow(tmp_path, script)
    dataset(tmp_path, "Any", expression("@dataset().t"), parameters={"t": {"type": "string"}})
    parameters = {"name": expression("'@{pipeline().parameters.column}'"), "formula": "toString(b)"}
    passed = {"Any": {"t": expression("@pipeline().parameters.table")}}
    pipeline(tmp_path, running(parameters=parameters, datasetParameters=passed), column="a", table="S")
    reading = read_folder(tmp_path)
    assert (flows_of(reading), causes(reading)) == ({"S.a>Out.x", "S.b>Out.y"}, "")


def test_a_value_known_only_at_run_time_does_not_fall_back_to_the_default(tmp_path):
    script = "parameters{ n as string ('a') }\nsource() ~> S\nS sink(mapColumn(x = byName($n))) ~> Out"
    data_flow(tmp_path, script)
    pipeline(tmp_path, running(parameters={"n": expression("'@{utcnow()}'")}))
    reading = read_folder(tmp_path)
    assert flows_of(reading) == {"S>Out.x"}
    assert "known only at run time" in causes(reading)


def test_inline_datasets_name_their_files_and_tables(tmp_path):
    url = {"url": "https://lake.dfs.core.windows.net", "accountKey": "hunter2"}
    put(tmp_path, "linkedService", "Lake", type="AzureBlobFS", typeProperties=url)
    script = (
        "source(output(a as string), format: 'delimited', fileSystem: 'raw',"
        " wildcardPaths:['in/*.csv', 'old/a.csv']) ~> In\n"
        "In sink(format: 'table', store: 'sqlserver', schemaName: 'dbo', tableName: 'S') ~> ToTable\n"
        "In sink(format: 'parquet', fileSystem: 'gold', folderPath: 'p',"
        " partitionFileNames:['a.pq']) ~> ToFile"
    )

    def inline(name, service):
        return {"name": name, "linkedService": reference(service, "LinkedService")}

    sinks = [inline("ToTable", "Sql"), inline("ToFile", "Lake")]
    reading = read(tmp_path, script, sources=[inline("In", "Lake")], sinks=sinks)
    lake = "lake.dfs.core.windows.net"
    assert {(flow.source, flow.target) for flow in reading.flows if flow.process == "Flow"} == {
        (source, target)
        for source in [(lake, "raw", "in", "*.csv", "a"), (lake, "raw", "old", "a.csv", "a")]
        for target in [("here", "db", "dbo", "S", "a"), (lake, "gold", "p", "a.pq", "a")]
    }
    assert causes(reading) == ""


def flowlet_named(name, **passed):
    return [{"name": "C", "flowlet": reference(name, "DataFlow") | passed}]


def test_a_flowlet_takes_streams_and_parameters_and_gives_its_outputs(tmp_path):
    inner = (
        "parameters{ by as string ('v') }\ninput(output(v as string, k as integer), order: 0) ~> I\n"
        "I split(isNull(byName($by))) ~> P@(no, yes)\nP@yes output(mapColumn(w = v)) ~> Kept\n"
        "P@no output() ~> Lost"
    )
    data_flow(tmp_path, inner, "Clean", "Flowlet")
    script = (
        "source() ~> S\nS compose(mapColumn(v = a, k = id), composition: 'Clean') ~> C@(Lost, Kept)\n"
        "C@Kept sink(mapColumn(x = w)) ~> Out"
    )
    reading = read(tmp_path, script, transformations=flowlet_named("Clean", parameters={"by": "'k'"}))
    assert (flows_of(reading), causes(reading)) == ({"S.a>Out.x", "S.id~Out"}, "")


@pytest.mark.parametrize(("name", "cause"), [("Gone", "Gone is missing"), ("Flow", "Flow runs itself")])
def test_a_flowlet_that_cannot_be_followed_leaves_a_flow_from_the_table(tmp_path, name, cause):
    script = "source() ~> S\nS compose() ~> C@(o)\nC@o sink(mapColumn(x = w)) ~> Out"
    reading = read(tmp_path, script, transformations=flowlet_named(name))
    assert flows_of(reading) == {"S>Out.x"}
    assert cause in causes(reading)


def test_a_function_of_a_library_is_followed_into_its_body(tmp_path):
    functions = ["one() as integer = 1,", "pick(integer, string, decimal(10,2)) as string = iif(i1 > 0, i2)"]
    put(tmp_path, "dataflow", "Tools", type="UDFLibrary", typeProperties={"scriptLines": functions})
    reading = read(tmp_path, "source() ~> S\nS derive(x = pick(id, a, b)) ~> D\nD sink(mapColumn(x)) ~> Out")
    assert (flows_of(reading), causes(reading)) == ({"S.id~Out.x", "S.a>Out.x"}, "")


def test_power_query_reads_the_datasets_and_fills_the_sinks_of_its_activity(tmp_path):
    script = (
        'section Section1;\r\nshared S = let AdfDoc = Sql.Database("preview", "x") in AdfDoc;\r\n'
        'shared UserQuery = Table.AddColumn(Table.SelectRows(S, each [b] > 0), "n", each Text.Upper([a]));'
    )
    sources = [{"name": "S", "dataset": dataset(tmp_path, "S"), "script": "source() ~> S"}]
    data_flow(tmp_path, script, kind="WranglingDataFlow", sources=sources)
    assert "no activity gives its Power Query a sink" in causes(read_folder(tmp_path))
    sink = {"name": "Out", "dataset": dataset(tmp_path, "Out"), "script": "sink(mapColumn(x = n)) ~> Out"}
    queries = [{"queryName": "UserQuery", "dataflowSinks": [sink]}]
    pipeline(tmp_path, running(kind="ExecuteWranglingDataflow", settings={"queries": queries}))
    reading = read_folder(tmp_path)
    assert (flows_of(reading), causes(reading)) == ({"S.a>Out.x", "S.b~Out"}, "")


def with_lines(*lines):
    def changed(text):
        document = json.loads(text)
        document["properties"]["typeProperties"]["scriptLines"] = lines
        return json.dumps(document)

    return changed


@pytest.mark.parametrize("is_run", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "",
        with_lines("source(output(a as string)) ~> S"),
        with_lines("source(output(a as string)) ~> S", "S sink(mapColumn(x = 'a"),
        with_lines("source(output(a as string)) ~> S", "S sink(mapColumn(x = )) ~> Out"),
    ],
)
def test_a_broken_data_flow_keeps_its_flows_and_costs_no_other(tmp_path, damage, is_run):
    (folder := tmp_path / "factory").mkdir()
    path = data_flow(folder, COPY)
    if is_run:
        pipeline(folder, running())
    lineage = Lineage(str(tmp_path / "lineage.db"))
    lineage.load(folder, system="here", database="db")
    path.write_text(damage(path.read_text()))
    data_flow(folder, COPY.replace("x =", "y ="), "Other")
    loaded = lineage.load(folder, system="here", database="db")
    pairs = {(flow.source.column, flow.target.column) for flow in lineage.flows()}
    assert {("a", "x"), ("a", "y")} <= pairs
    assert "Flow" in str(loaded.problems)


@pytest.mark.parametrize(
    ("projection", "expected"), [("output(a as string), ", {"Loose.a>Loose.a2"}), ("", set())]
)
def test_a_pattern_that_writes_back_to_its_source_adds_its_columns_once(tmp_path, projection, expected):
    script = (
        f"source({projection}allowSchemaDrift: true) ~> Loose\n"
        "Loose derive(k = 1, each(match(true()), $$ + '2' = $$)) ~> D\nD sink() ~> Back"
    )
    reading = read(tmp_path, script, sinks=[{"name": "Back", "dataset": reference("Loose", "Dataset")}])
    assert flows_of(reading) == expected


def test_flowlets_past_the_limit_are_a_problem(tmp_path, monkeypatch):
    monkeypatch.setattr("mssql_lineage.readers.pipelines.dataflows.running.MAX_FLOWLET_RUNS", 1)
    data_flow(tmp_path, "input() ~> I\nI output() ~> O", "Same", "Flowlet")
    again = "compose(composition: 'Same')"
    reading = read(
        tmp_path,
        f"source() ~> S\nS {again} ~> A@(O)\nA@O {again} ~> B@(O)\nB@O sink(mapColumn(x = a)) ~> Out",
    )
    assert flows_of(reading) == {"S>Out.x"}
    assert "B: it runs flowlets more than the limit of 1 times" in causes(reading)

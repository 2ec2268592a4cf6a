import json

import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.external_names import from_openlineage, from_purview
from mssql_lineage.model.flows import Evidence
from mssql_lineage.model.names import Name
from mssql_lineage.readers.interchange import documents
from mssql_lineage.readers.options import ReadOptions
from tests.helpers import short


def dataset(table, **more):
    return {"namespace": "mssql://S", "name": f"D.dbo.{table}", **more}


def event(state, run="1", **more):
    head = {"eventType": state, "eventTime": "2025-03-01T10:00:00+01:00"}
    return head | {"run": {"runId": run}, "job": {"namespace": "n", "name": "J"}} | more


STEPS = [{"type": "DIRECT", "subtype": "AGGREGATION"}, {"type": "INDIRECT", "description": "x > 0"}]
COLUMNS = {
    "fields": {"y": {"inputFields": [dataset("a", field="x", transformations=STEPS)]}},
    "dataset": [dataset("a", field="k")],
}
BARE = {"inputs": [dataset("a")], "outputs": [dataset("b")]}
RUN = [event("START", **BARE), event("COMPLETE", outputs=[dataset("b", facets={"columnLineage": COLUMNS})])]
FLOWS = [
    ("a.k", "b", "indirect", ""),
    ("a.x", "b.y", "direct", "aggregation"),
    ("a.x", "b.y", "indirect", "x > 0"),
]


@pytest.fixture
def read(tmp_path):
    def read(*events, **options):
        path = tmp_path / "events.jsonl"
        path.write_text("\n".join(map(json.dumps, events)))
        return documents.read(path, ReadOptions(**options))

    return read


def brief(reading):
    return sorted((short(f.source), short(f.target), f.kind, f.transformation) for f in reading.flows)


@pytest.mark.parametrize("events", [RUN, RUN[::-1], [*RUN, event("START", "2", **BARE)], [{"events": RUN}]])
def test_column_flows_leave_no_table_flow_beside_them(read, events):
    reading = read(*events)
    assert brief(reading) == FLOWS
    assert {(each.process, each.evidence) for each in reading.flows} == {
        ("J", Evidence("run", last_run="2025-03-01T09:00:00+00:00"))
    }


def test_inputs_and_outputs_of_one_run_give_table_flows(read):
    events = event("START", inputs=[dataset("a")]), event("COMPLETE", outputs=[dataset("b")])
    assert brief(read(*events)) == [("a", "b", "direct", "")]


@pytest.mark.parametrize("state", ["FAIL", "ABORT"])
def test_a_run_that_did_not_finish_is_reported_and_left_out(read, state):
    reading = read(
        *RUN, event("START", "2", inputs=[dataset("c")], outputs=[dataset("d")]), event(state, "2")
    )
    assert brief(reading) == FLOWS
    assert [(each.place, state in each.cause) for each in reading.problems] == [("line 4, $", True)]


def test_the_newer_facet_wins(read):
    newer = {"fields": {"z": {"inputs": [dataset("c", type="DATASET", field="w")]}}}
    output = dataset("b", facets={"columnLineage": COLUMNS, "lineage": newer})
    assert brief(read(event("COMPLETE", outputs=[output]))) == [("c.w", "b.z", "direct", "")]
    assert brief(read({"dataset": output})) == [("c.w", "b.z", "direct", "")]


def test_a_job_facet_leads_through_the_job(read):
    entries = [
        {"type": "JOB", "inputs": [dataset("c", type="DATASET")]},
        dataset(
            "b", type="DATASET", inputs=[{"type": "JOB"}, {"type": "JOB", "namespace": "n", "name": "K"}]
        ),
    ]
    reading = read({"job": {"name": "J", "facets": {"lineage": {"entries": entries}}}, **BARE})
    assert brief(reading) == [("c", "b", "direct", "")]
    assert [each.place for each in reading.problems] == ["$.job.facets.lineage.entries[1].inputs[1]"]


def test_a_sql_server_name_of_two_parts_is_never_guessed_silently(read):
    def with_input(name):
        return event("COMPLETE", **BARE | {"inputs": [{"namespace": "mssql://S", "name": name}]})

    assert read(with_input("stage.a"), database="D").flows[0].source == Name("S", "D", "stage", "a")
    assert "--database" in read(with_input("stage.a")).problems[0].cause
    with pytest.raises(BadInput, match="give --database"):
        read(with_input("dbo.a"))


@pytest.mark.parametrize(
    ("qualified", "namespace", "name", "expected"),
    [
        ("mssql://h:1433/D/s/t", "mssql://h:1433", "D.s.t", "h:1433|D|s|t"),
        ("mssql://h/MSSQLSERVER/D/s/t.u", "sqlserver://h", "[D].[s].[t.u]", "h|D|s|t.u"),
        ("mssql://h/BI/D/s/t", "sqlserver://h/BI;databaseName=D;password=p", "s.t", "h\\BI|D|s|t"),
        ("https://a.net/raw/x/y/f.csv", "abfss://raw@a.net", "/x/y/f.csv", "a.net|raw|x/y|f.csv"),
        ("s3://raw/f.csv", "s3a://raw", "f.csv", "s3|raw||f.csv"),
    ],
)
def test_both_catalogs_name_a_table_alike(qualified, namespace, name, expected):
    assert from_purview(qualified) == from_openlineage(namespace, name) == Name(*expected.split("|"))

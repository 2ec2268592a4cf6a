"""JSON files as a whole: round trips, ways of saving, and bad input."""

import contextlib
import copy
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mssql_lineage import writers
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_JSON_NESTING, MAX_NAME
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.readers.interchange import documents
from mssql_lineage.readers.interchange.openlineage import OWN_KEY
from mssql_lineage.readers.options import ReadOptions
from tests.helpers import flow
from tests.interchange.test_openlineage import RUN
from tests.interchange.test_purview import EXPORT, REPLY

PIECES = [*"aB./\\[]%;@#*:é表😀 \n'\"", "%2F", "%25", "%3B", "://", "dbo", "MSSQLSERVER"]
words = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
optional = words.map(str.strip)
parts = optional.filter(bool)
systems = parts | st.sampled_from(["s3", "hive://h:1", "mssql://x", "a.dfs.core.windows.net", "h\\BI"])
names = st.builds(Name, systems, parts, optional, parts, optional)
evidence = st.just(Evidence()) | st.builds(Evidence, st.just("code"), words, st.integers(0, 99), text=words)
kinds = st.sampled_from(["direct", "indirect"])


@st.composite
def estates(draw):
    """Few names, so that flows share tables and run in parallel."""
    ends = st.sampled_from(draw(st.lists(names, min_size=1, max_size=4)))
    ends |= ends.map(lambda name: name.whole_table)
    flows = st.builds(Flow, ends, ends, st.just("P") | parts, kinds, words, words, evidence)
    return draw(st.lists(flows, max_size=8, unique_by=lambda each: each.key))


def exported(flows, format):
    out = io.BytesIO()
    writers.write(flows, format, out)
    return out.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("documents") / "in.json"

    def read(data, **options):
        path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        return documents.read(path, ReadOptions(**options))

    return read


@pytest.mark.parametrize("format", ["json", "openlineage"])
@given(flows=estates())
def test_export_then_load_gives_the_same_flows(read, format, flows):
    reading = read(exported(flows, format), system="other", database="other")
    assert sorted(reading.flows) == sorted(flows)
    assert not reading.problems


@given(flows=estates())
def test_purview_keeps_the_direct_column_flows(read, flows):
    direct = [each for each in flows if each.kind == "direct"]
    kept = {each.key[:2] for each in direct if not {"", "*"} & {each.source.column, each.target.column}}
    assert {each.key[:2] for each in read(exported(flows, "purview")).flows} == kept


def test_purview_export_counts_what_it_leaves_out(capsys):
    exported([flow("a.x", "b.x"), flow("a", "b"), flow("a.y", "b.x", kind="indirect")], "purview")
    assert "Left out 2 flows" in capsys.readouterr().err


def test_the_older_facet_alone_holds_the_flows_from_columns(read):
    flows = [flow("a.k", "b", kind="indirect"), flow("a.x", "b.x", transformation="x + 1")]
    [event] = json.loads(exported(flows, "openlineage"))
    del event["job"]["facets"]
    assert sorted(read(event).flows) == flows


def as_class(kind, values, **inner):
    """The client's classes are generated from the schemas, and refuse a missing or unknown key."""
    plain = {
        key: value
        for key, value in values.items()
        if key not in ("_producer", "_schemaURL", "schemaURL", OWN_KEY)
    }
    assert values.get("schemaURL", values.get("_schemaURL")) in (None, getattr(kind, "_get_schema", str)())
    return kind(**plain | {key: make(plain[key]) for key, make in inner.items() if key in plain})


@given(flows=estates())
def test_openlineage_export_fits_the_classes_of_its_own_client(flows):
    from openlineage.client.generated import base, lineage
    from openlineage.client.generated import column_lineage_dataset as older

    def each(kind, **inner):
        return lambda items: [as_class(kind, item, **inner) for item in items]

    def by_name(kind, **inner):
        return lambda items: {key: as_class(kind, item, **inner) for key, item in items.items()}

    inputs = each(lineage.LineageDatasetInput, transformations=each(lineage.LineageTransformation))
    entries = each(
        lineage.LineageDatasetEntry, inputs=inputs, fields=by_name(lineage.LineageFieldEntry, inputs=inputs)
    )
    fields = each(older.InputField, transformations=each(older.Transformation))
    columns = by_name(
        older.ColumnLineageDatasetFacet, fields=by_name(older.Fields, inputFields=fields), dataset=fields
    )
    events = each(
        base.JobEvent,
        job=lambda job: as_class(base.Job, job, facets=by_name(lineage.LineageJobFacet, entries=entries)),
        inputs=each(base.InputDataset),
        outputs=each(base.OutputDataset, facets=columns),
    )(json.loads(exported(flows, "openlineage")))
    assert {event.job.name for event in events} == {flow.process for flow in flows}


@pytest.mark.parametrize("format", ["json", "openlineage", "purview"])
def test_the_tasks_export_and_load_each_format(example, format):
    assert example("export", "--format", format, "--output", "out.txt").code == 0
    assert "Loaded 38 flows" in example("load", "out.txt", "--store", "other.db").err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_lines_read_in_any_encoding(read, encoding):
    flows = [flow("a.é", "b.x"), flow("a.y", "b.y")]
    lines = [json.dumps(each, ensure_ascii=False) for each in json.loads(exported(flows, "json"))]
    assert read("\r\n\r\n".join(lines).encode(encoding)).flows == flows


def test_options_fill_in_only_what_is_missing(read):
    record = {"source": {"table": "a"}, "target": {"system": "T", "table": "b"}}
    assert read(record, system="S", database="D", process="P").flows == [
        Flow(Name("S", "D", "", "a"), Name("T", "D", "", "b"), "P")
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "is empty"),
        (b'[{"job": {}}', "ends too soon"),
        (b"// note\n[]", "comments are not allowed"),
        (b"```json\n[]\n```", "Markdown fence"),
        (b'[{"job": {}},\n]', "comma before"),
        (b'{"job": {}}\n{"job": }', "line 2, column 9: bad JSON"),
        (b'{"job": {}}\n{"job": 3}', "line 2, $.job: expected an object, found a whole number"),
        (b'{"job": {}, "job": {"name": "x"}}', "two values for the key 'job'"),
        (b"[" * 100_000, "nested over the limit"),
        (b"[" * (MAX_JSON_NESTING + 1) + b"]" * (MAX_JSON_NESTING + 1), "nested over the limit"),
        (b"[" * MAX_JSON_NESTING + b"]" * MAX_JSON_NESTING, "$[0]: this is not"),
        ([{"job": {}}, {"source": {}}], "$[1]: expected openlineage"),
        ({"source": {"table": "a"}}, "$.source.system: it is missing or empty; fill it in or give --system"),
        ({"job": {"name": "x" * (MAX_NAME + 1)}}, "limit of 800 characters"),
        ({"job": {"name": "\ud800"}}, "surrogate"),
        ({"columnLineage": {"fields": {}}}, "load the whole event"),
        ({"attributes": {"columnMapping": "[{"}}, "$.attributes.columnMapping, line 1"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_with_its_place(read, data, message):
    with pytest.raises(BadInput) as caught:
        read(data)
    assert message in str(caught.value)


def test_a_named_format_must_fit(read):
    with pytest.raises(BadInput, match="expected purview"):
        read(RUN, format="purview")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("document", [RUN, EXPORT, REPLY, "json", "openlineage", "purview"])
def test_a_wrong_type_anywhere_is_refused_or_harmless(read, document):
    if isinstance(document, str):
        document = json.loads(exported([flow("a.x", "b.x", notes="n")], document))
    document = copy.deepcopy(document)
    for holder, key in list(places(document)):
        right = holder[key]
        for holder[key] in (None, 1.5, True, "", "x", [], [1], {}):
            with contextlib.suppress(BadInput):
                for each in read(document).flows:
                    assert all(type(part) is str for part in (*each.source, *each.target, *each[2:6]))
                    assert each.source.table and each.target.table
        holder[key] = right


def test_an_exported_name_does_not_depend_on_the_database_option(read):
    table = Name("postgres://h", "D", "", "t")
    assert read(exported([Flow(table, table, "P")], "openlineage"), database="other").flows[0].source == table

import json

import pytest

from mssql_lineage.model.flows import Evidence
from mssql_lineage.readers.interchange import documents
from mssql_lineage.readers.options import ReadOptions
from tests.helpers import flow, short

PAIRS = [{"Source": "x", "Sink": "y"}]


def qn(table):
    return f"mssql://S/D/dbo/{table}"


def mapping(source, sink, pairs=PAIRS):
    return {"DatasetMapping": {"Source": source, "Sink": sink}, "ColumnMapping": pairs}


def table(name, **more):
    return {"guid": name, "typeName": "azure_sql_table", "attributes": {"qualifiedName": qn(name)}, **more}


def by_name(name):
    return {"uniqueAttributes": {"qualifiedName": qn(name)}}


STATEMENT = {
    "name": "statement 1",
    "inputs": [{"guid": "a"}, by_name("c")],
    "outputs": [by_name("b")],
    "columnMapping": json.dumps([mapping(qn("A"), qn("b"))]),
    "lineageParentQN": qn("Fill"),
    "queryHash": "0x1F",
    "statementType": "INSERT",
    "queryText": "INSERT b SELECT [it's 1], t2.x, N'o''k', 1.5 FROM a t2 -- secret",
}
EXPORT = {"entities": [{"guid": "p", "attributes": STATEMENT}], "referredEntities": {"a": table("a")}}
REPLY = {
    "guidEntityMap": {
        **{name: table(name) for name in "abcde"},
        "p": {"attributes": {"name": "Copy", "columnMapping": json.dumps([mapping("*", qn("b"))])}},
        "q": {"typeName": "adf_copy_operation", "attributes": {"name": "Move"}},
    },
    "relations": [
        *({"fromEntityId": start, "toEntityId": end} for start, end in ("ap", "cp", "pb", "bq", "qd")),
        {"fromEntityId": "d", "toEntityId": "e", "columnMapping": json.dumps(PAIRS)},
    ],
}


@pytest.fixture
def read(tmp_path):
    def read(document, **options):
        path = tmp_path / "purview.json"
        path.write_text(json.dumps(document))
        return documents.read(path, ReadOptions(**options))

    return read


def brief(reading):
    return sorted((short(each.source), short(each.target), each.process) for each in reading.flows)


def test_a_bare_mapping_gives_a_flow_for_each_pair(read):
    items = [mapping(qn("a"), qn("b"), [*PAIRS, {"Source": "*", "Sink": "z"}]), mapping(qn("c"), qn("b"), [])]
    assert read(items, process="P").flows == [flow("a.x", "b.y"), flow("a", "b.z"), flow("c", "b")]


def test_a_statement_belongs_to_its_procedure_and_loses_its_literals(read):
    reading = read(EXPORT)
    assert brief(reading) == [("A.x", "b.y", "dbo.Fill"), ("c", "b", "dbo.Fill")]
    text = "INSERT b SELECT [it's 1], t2.x, ?, ? FROM a t2"
    assert reading.flows[0].evidence == Evidence("run", statement_type="INSERT", query_hash="0x1F", text=text)


def test_a_reply_follows_its_relations(read):
    reading = read(REPLY)
    assert brief(reading) == [
        ("a.x", "b.y", "Copy"),
        ("b", "d", "Move"),
        ("c.x", "b.y", "Copy"),
        ("d.x", "e.y", ""),
    ]
    assert not reading.problems


def test_a_mapping_on_a_relationship_joins_its_ends(read):
    held = {"attributes": {"columnMapping": json.dumps(PAIRS)}}
    relationship = {"relationship": {"end1": by_name("a"), "end2": by_name("b"), **held}}
    entity = table("b", relationshipAttributes={"sources": [{"guid": "a", "relationshipAttributes": held}]})
    assert (
        brief(read(relationship)) == brief(read({"entities": [entity, table("a")]})) == [("a.x", "b.y", "")]
    )


def test_a_deleted_process_gives_nothing(read):
    assert not read(EXPORT | {"entities": [EXPORT["entities"][0] | {"status": "DELETED"}]}).flows


@pytest.mark.parametrize(
    ("document", "place"),
    [
        (PAIRS, "$[0]"),
        ([mapping("*", qn("b"))], "$[0]"),
        ({"entities": EXPORT["entities"]}, "$.entities[0].attributes.inputs[0]"),
    ],
)
def test_an_unknown_table_is_a_problem(read, document, place):
    assert [each.place for each in read(document).problems] == [place]

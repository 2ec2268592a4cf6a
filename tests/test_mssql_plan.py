from mssql_lineage.model.flows import Evidence
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.mssql.plan import Entity, plan_entities, plan_flows
from tests.helpers import flow, name


def entity(number, text, feed=2, declared=False):
    return Entity(number, *name(text), declared, feed)


def test_new_columns_take_the_spelling_of_their_known_table():
    reading = Reading([flow("ORDERS.X", "orders.y"), flow("Orders.x", "ORDERS.Y")])
    assert plan_entities([entity(1, "Orders.x")], reading, 3) == [entity(0, "Orders.y", 3)]


def test_a_feed_corrects_its_own_spelling():
    reading = Reading([flow("Orders.X", "Orders.X")])
    assert plan_entities([entity(1, "orders.x")], reading, 2) == [entity(1, "Orders.X")]


def test_a_declaration_respells_the_whole_table_and_then_holds():
    stored = [entity(1, "orders.x"), entity(2, "orders.y")]
    changed = plan_entities(stored, Reading(declared=[name("Orders.X")]), 3)
    assert changed == [entity(1, "Orders.X", 3, True), entity(2, "Orders.y")]
    assert plan_entities(changed, Reading([flow("orders.x", "orders.y")]), 2) == []


def test_flows_are_ended_revised_or_added():
    entities = [entity(1, "a.x"), entity(2, "b.x")]
    stored = [(10 + n, 1, 2, process, "direct", "", "", "") for n, process in enumerate("KGMT")]
    flows = [
        flow("a.x", "b.x", "K"),
        flow("a.x", "b.x", "M", evidence=Evidence("code")),
        flow("a.x", "b.x", "T", notes="one"),
        flow("A.X", "b.x", "t", notes="two"),
        flow("b.x", "a.x", "other"),
    ]
    assert plan_flows(stored, flows, entities, ["Other"]) == (
        4,
        [11, 13],
        [(12, "M", '{"seen": "code"}')],
        [(1, 2, "T", "direct", "", "one\ntwo", ""), (2, 1, "Other", "direct", "", "", "")],
    )

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mssql_lineage.base.errors import AmbiguousName, UnknownName
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.patterns import split
from mssql_lineage.questions.names import resolve
from mssql_lineage.questions.processes import describe
from mssql_lineage.questions.trace import Walk
from mssql_lineage.stores import open_store
from tests.helpers import flow, name, put, short


def impact(store, start, depth=None, direction="down"):
    return {short(row.name): row for row in Walk(store, direction).reached(name(start), depth)}


def test_a_name_comes_once_with_a_shortest_path(store):
    put(store, "f", flow("a.x", "b.x"), flow("b.x", "c.x"), flow("c.x", "d.x"), flow("a.x", "c.x", "Skip"))
    rows = impact(store, "a.x")
    assert {key: row.depth for key, row in rows.items()} == {"b.x": 1, "c.x": 1, "d.x": 2}
    assert [short(step) for step in rows["d.x"].path] == ["a.x", "c.x", "d.x"]
    assert rows["d.x"].processes == ["Skip", "P"]
    assert [record.flow.process for record in rows["c.x"].flows] == ["Skip", "P"]


def test_parallel_processes_are_all_listed(store):
    put(store, "f", flow("a.x", "b.x", "Full"), flow("a.x", "b.x", "Delta"), flow("b.x", "c.x", "Next"))
    assert impact(store, "a.x")["c.x"].processes == ["Delta", "Full", "Next"]


def test_cycles_end_and_leave_out_the_start(store):
    put(store, "f", flow("a.x", "b.x"), flow("b.x", "a.x"), flow("a.x", "a.x"), flow("b.x", "a.y"))
    assert list(impact(store, "a.x")) == ["b.x", "a.y"]


def test_depth_limits_and_origin_walks_upstream(store):
    put(store, "f", flow("a.x", "b.x"), flow("b.x", "c.x"), flow("c.x", "d.x"))
    assert list(impact(store, "d.x", 2, "up")) == ["c.x", "b.x"]


def test_a_flow_into_a_whole_table_may_affect_each_of_its_columns(store):
    put(store, "f", flow("a.k", "b", kind="indirect"), flow("b.v", "c.v"), flow("a.v", "b.v"))
    rows = impact(store, "a.k")
    assert [(key, row.kind, row.whole_table) for key, row in rows.items()] == [
        ("b", "indirect", True),
        ("c.v", "indirect", True),
    ]
    upstream = impact(store, "c.v", direction="up")
    assert {key: row.kind for key, row in upstream.items()} == {
        "b.v": "direct",
        "a.k": "indirect",
        "a.v": "direct",
    }


def test_a_column_follows_its_tables_own_flows(store):
    put(store, "f", flow("a.x", "b.x"), flow("b", "c"))
    rows = impact(store, "a.x")
    assert [(row.depth, row.whole_table) for row in rows.values()] == [(1, False), (2, True)]


def test_a_name_is_direct_if_the_value_gets_there_by_any_path(store):
    put(store, "f", flow("a.x", "c.x", kind="indirect"), flow("a.x", "b.x"), flow("b.x", "c.x"))
    assert impact(store, "a.x")["c.x"].kind == "direct"


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1))
def test_depths_are_those_of_a_plain_search(edges):
    start = min(edges)[0]
    depths, frontier = {start: 0}, {start}
    for depth in range(1, 9):
        frontier = {b for a, b in edges if a in frontier} - depths.keys()
        depths |= dict.fromkeys(frontier, depth)
    with open_store(":memory:", create=True) as store:
        put(store, "f", *(flow(f"t{a % 3}.{a}", f"t{b % 3}.{b}") for a, b in edges))
        rows = impact(store, f"t{start % 3}.{start}").values()
    assert {int(row.name.column): row.depth for row in rows} | {start: 0} == depths
    for row in rows:
        steps = [int(step.column) for step in row.path]
        assert len(steps) == row.depth + 1 and set(pairwise(steps)) <= edges


ORDERS = Name("Erp", "Sales", "dbo", "Orders", "Total")
STAGED = Name("Bi", "Staging", "", "Orders", "Total")
DOTTED = Name("sql01.corp", "Mart", "rpt", "Top] 1.5", "[x]")


@pytest.fixture
def named(store):
    put(store, "f", Flow(ORDERS, STAGED, "Db.etl.Load"), Flow(STAGED, DOTTED, "Report"))
    return store


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("erp.sales.DBO.orders.total", ORDERS),
        ("Erp.Sales.Orders.Total", ORDERS),
        ("Sales..Orders.Total", ORDERS),
        (" [dbo] . [Orders] . Total ", ORDERS),
        ("Bi.Staging.Orders.Total", STAGED),
        ("Staging.Orders", STAGED.whole_table),
        ("Staging", Name("Bi", "Staging")),
        ("[sql01.corp]", Name("sql01.corp")),
        (str(DOTTED), DOTTED),
    ],
)
def test_a_name_may_be_typed_in_short(named, typed, meant):
    assert resolve(named, typed) == meant


def test_an_ambiguous_name_lists_the_candidates(named):
    with pytest.raises(AmbiguousName, match=f"{STAGED}\n  {ORDERS}"):
        resolve(named, "Orders.Total")


def test_an_unknown_name_suggests_near_matches(named):
    with pytest.raises(UnknownName, match=f"Did you mean:\n  {ORDERS}"):
        resolve(named, "Sales.Ordres.Total")


@given(st.lists(st.text("a.[] ", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5))
def test_a_printed_name_reads_back(parts):
    assert split(str(Name(*parts))) == parts


def test_a_process_lists_what_it_reads_and_writes(named):
    assert describe(named, "etl.load")[:5] == ("Db.etl.Load", [ORDERS], [STAGED], [], [])
    with pytest.raises(UnknownName, match="Report"):
        describe(named, "Reprot")

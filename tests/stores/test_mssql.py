"""The SQL Server store, with its T-SQL on the stand-in. tests/live has the same contract on a real server."""

import json
import random

import pytest

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.stores import open_store
from mssql_lineage.stores.base import NEVER
from mssql_lineage.stores.mssql import statements
from mssql_lineage.stores.mssql import store as mssql
from tests.helpers import flow, name, put
from tests.stores import stand_in
from tests.stores.contract import StoreContract


@pytest.fixture
def location(new_server):
    return new_server()


class TestMssqlStoreOnTheStandIn(StoreContract):
    pass


@pytest.mark.parametrize(("given", "process"), [([], "load"), (["LOAD"], "LOAD")])
def test_a_flow_is_revised_by_a_row_of_either_format(location, given, process):
    with open_store(location) as store:
        put(store, "feed", flow("a.x", "b.x")._replace(process="load"))
        revised = json.dumps([[1, *given, json.dumps({"seen": "code", "line": 9})]])
        store.server.run(statements.SAVE_FLOWS, 2, "2026-01-01T00:00:00.000000", "[]", revised, "[]")
        assert [(each.flow.process, each.flow.evidence.line) for each in store.records()] == [(process, 9)]


def random_load(chance):
    """Few names in many spellings, so that feeds meet and disagree."""

    def spelled(*choices):
        return chance.choice((str.lower, str.upper, str.title))(chance.choice(choices))

    def name():
        return Name(
            spelled("sys"),
            spelled("db", "dw"),
            spelled("dbo", ""),
            spelled("aa", "bb"),
            spelled("xx", "yy", ""),
        )

    def flow():
        kind, evidence = (
            chance.choice(("direct", "indirect")),
            Evidence("code", "p.sql", chance.randint(1, 2)),
        )
        return Flow(
            name(), name(), spelled("load", "copy"), kind, chance.choice(("", "", "a + b")), "", evidence
        )

    flows = [flow() for _ in range(chance.randint(0, 6))]
    return flows, {
        "declared": [name() for _ in range(chance.choice((0, 0, 0, 1, 2)))],
        "objects": [CatalogObject(name(), "column", chance.choice(("int", "bit")))] * chance.randint(0, 1),
        "usages": [
            Usage(name(), spelled("load"), "read", line=chance.randint(1, 2))
            for _ in range(chance.randint(0, 3))
        ],
    }


def contents(store):
    history = sorted((record.flow, record.feed, record.until is None) for record in store.history(NEVER))
    feeds = sorted((feed.name, feed.flows) for feed in store.feeds())
    catalog = sorted(store.objects()), sorted(store.usages())
    return (
        history,
        feeds,
        catalog,
        sorted(store.places()),
        sorted(store.tables()),
        sorted(store.columns("XX")),
    )


@pytest.mark.parametrize("seed", range(25))
def test_both_stores_hold_the_same_after_each_of_many_random_loads(seed, store, location):
    chance, earlier = random.Random(seed), {}
    with open_store(location) as server:
        for _ in range(15):
            feed = chance.choice("fgh")
            flows, more = random_load(chance)
            # Some flows stay, in a new spelling or the same one.
            for old in earlier.get(feed, [])[: chance.randint(0, 4)]:
                flows.append(old._replace(process=chance.choice((str, str.upper))(old.process)))
            earlier[feed] = flows
            counts = [put(each, feed, *flows, force=True, **more)[1:4] for each in (store, server)]
            assert counts[0] == counts[1]
            assert contents(server) == contents(store)


def test_format_1_is_read_as_it_is_and_upgraded_by_the_first_write(location, tmp_path, monkeypatch):
    with open_store(location) as store:
        put(store, "f", flow("a.old", "b.x"))
        put(store, "f", flow("a.x", "b.x"))
        before = contents(store)
    stand_in.to_format_1(tmp_path / "Lineage")
    with open_store(location) as store:
        assert contents(store) == before
        # The stand-in cannot run whole scripts, so it makes their tables and views in its own way.
        monkeypatch.setattr(mssql, "run_scripts", lambda server: server.add_format_2())
        put(store, "g", usages=[Usage(name("a.x"), "p", "read")])
        assert (contents(store)[0], len(list(store.usages()))) == (before[0], 1)

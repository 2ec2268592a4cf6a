"""The SQL Server store, with its T-SQL on the stand-in. tests/live has the same contract on a real server."""

import random

import pytest

from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.stores import open_store
from mssql_lineage.stores.base import NEVER
from tests.helpers import put
from tests.stores.contract import StoreContract


@pytest.fixture
def location(new_server):
    return new_server()


class TestMssqlStoreOnTheStandIn(StoreContract):
    pass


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
    return flows, {"declared": [name() for _ in range(chance.choice((0, 0, 0, 1, 2)))]}


def contents(store):
    history = sorted((record.flow, record.feed, record.until is None) for record in store.history(NEVER))
    feeds = sorted((feed.name, feed.flows) for feed in store.feeds())
    return history, feeds, sorted(store.places()), sorted(store.tables()), sorted(store.columns("XX"))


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

"""The rules of every store. Subclass StoreContract with a `location` fixture that names an empty store."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.feeds import loader
from mssql_lineage.model.catalog import CatalogObject, ResultSource, StatedStep, Usage
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.stores import open_store
from mssql_lineage.stores.base import Selection
from tests.helpers import current, flow, name, put

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class StoreContract:
    @pytest.fixture
    def store(self, location):
        with open_store(location, create=True) as opened:
            yield opened

    def test_flows_come_back_whole_after_reopening(self, store, location):
        flows = [
            flow("a", "b", "Copy"),
            flow("a.x", "b", "Join", "indirect"),
            flow("a.x", "b.y", transformation="x +\n1", notes="n" * 9000),
        ]
        put(store, "f", *flows)
        with open_store(location) as again:
            assert current(again) == flows

    @pytest.mark.parametrize(
        "text", ["O'Hara", 'a"b', "50%_", "a\\b", "x]y.z", "売上", "Ünï", "😀", "NULL", "a,b", "n" * 800]
    )
    def test_any_text_is_a_name(self, store, text):
        odd = Flow(Name(*[text] * 5), name("b.y"), text)
        put(store, text, odd)
        assert current(store, feed=text, process=text) == [odd]
        assert store.columns(text, text) == [odd.source]

    def test_publications_are_kept_for_90_days(self, store):
        times = [datetime(2026, month, 1, tzinfo=UTC) for month in (1, 4, 5, 6, 6)]
        for time in times:
            with store.writing() as writer:
                writer.note_publication(time)
        assert store.publications() == times[1:4]

    def test_the_last_publication_is_kept(self, store):
        assert store.last_publication() is None
        for time in (LONG_AGO, datetime(2020, 1, 2, 3, 4, 5, 6, tzinfo=UTC)):
            with store.writing() as writer:
                writer.note_publication(time)
            assert store.last_publication() == time

    def test_a_load_replaces_its_own_feed_and_no_other(self, store):
        put(store, "one", flow("a.x", "b.x"), flow("a.y", "b.y"))
        put(store, "two", flow("a.x", "b.x"))
        loaded = put(store, "ONE", flow("a.y", "b.y"), flow("a.z", "b.z"))
        assert (loaded.flows, loaded.added, loaded.removed) == (2, 1, 1)
        assert current(store, feed="one") == [flow("a.y", "b.y"), flow("a.z", "b.z")]
        assert current(store, feed="two") == [flow("a.x", "b.x")]
        assert sorted(feed.flows for feed in store.feeds()) == [1, 2]

    def test_replaced_flows_keep_their_dates(self, store):
        put(store, "f", flow("a.x", "b.x"), flow("a.y", "b.y"))
        first = store.feeds()[0].loaded
        put(store, "f", flow("a.y", "b.y"), flow("a.z", "b.z"))
        second = store.feeds()[0].loaded
        dates = {r.flow.source.column: (r.since, r.until) for r in store.history(LONG_AGO)}
        assert dates == {"x": (first, second), "y": (first, None), "z": (second, None)}
        assert {r.flow.source.column for r in store.history(first)} == {"x", "z"}

    def test_a_new_transformation_replaces_the_flow_even_if_only_its_case_differs(self, store):
        put(store, "f", flow("a.x", "b.x", transformation="'a'"))
        loaded = put(store, "f", flow("a.x", "b.x", transformation="'A'"))
        assert (loaded.added, loaded.removed) == (1, 1)
        assert [each.transformation for each in current(store)] == ["'A'"]

    def test_new_evidence_is_kept_without_replacing_the_flow(self, store):
        put(store, "f", flow("a.x", "b.x", evidence=Evidence("code", "p.sql", 3)))
        moved = flow("a.x", "b.x", evidence=Evidence("code", "p.sql", 9))
        assert (put(store, "f", moved).added, current(store)) == (0, [moved])

    def test_a_flow_is_uncertain_until_a_load_settles_it(self, store):
        for uncertain in (True, False):
            given = flow("a.x", "b.x", evidence=Evidence("code", "p.sql", 3, uncertain=uncertain))
            put(store, "f", given)
            assert current(store) == [given]

    def test_a_feed_keeps_its_flows_with_a_failure_and_is_hidden_once_removed(self, store):
        put(store, "f", flow("a.x", "b.x"))
        failed = store.feeds()[0]._replace(failure="no such file")
        with store.writing() as writer:
            writer.save_feed(failed)
        assert (store.feeds(), store.is_empty()) == ([failed], False)
        put(store, "f", force=True)
        with store.writing() as writer:
            writer.save_feed(failed, removed=True)
        assert (store.feeds(), store.is_empty()) == ([], True)

    def test_a_flow_stated_twice_is_one_flow_with_both_notes(self, store):
        put(
            store,
            "f",
            flow("a.x", "b.x", notes="one"),
            flow("A.X", "b.x", "p", notes="two"),
            flow("a.x", "b.x"),
        )
        assert current(store) == [flow("a.x", "b.x", notes="one\ntwo")]

    def test_parallel_processes_are_separate_flows(self, store):
        put(store, "f", flow("a.x", "b.x", "Full"), flow("a.x", "b.x", "Delta"))
        assert [each.process for each in current(store)] == ["Delta", "Full"]
        assert current(store, process="FULL") == [flow("a.x", "b.x", "Full")]

    def test_names_match_without_case_or_normal_form_and_keep_their_first_spelling(self, store):
        put(store, "one", flow("a.x", "Café.Total"))
        put(
            store,
            "two",
            Flow(Name("s", "d", "DBO", "CAFE\u0301", "total"), Name("s", "d", "DBO", "c", "x"), "p"),
        )
        assert current(store, feed="two") == [flow("Café.Total", "c.x")]

    def test_accents_inner_spaces_and_databases_tell_names_apart(self, store):
        sources = [name("café.x"), name("cafe.x"), name("ca fe.x"), name("cafe.x")._replace(database="E")]
        put(store, "f", *(Flow(source, name("b.x"), "P") for source in sources))
        assert [each.source for each in current(store)] == sorted(sources)

    def test_a_declared_spelling_wins(self, store):
        put(store, "one", flow("orders.total", "b.x"))
        put(store, "two", flow("ORDERS.TOTAL", "c.x"), declared=[name("Orders.Total")])
        put(store, "one", flow("orders.total", "b.x"))
        assert {each.source for each in current(store)} == {name("Orders.Total")}

    def test_a_name_that_is_declared_with_no_flow_keeps_its_spelling(self, store):
        put(store, "one", flow("a.x", "b.x"), declared=[name("Orders.Id")])
        put(store, "two", flow("ORDERS.ID", "c.x"))
        assert current(store, feed="two") == [flow("Orders.Id", "c.x")]

    def test_a_process_is_spelled_by_the_feed_that_first_named_it(self, store):
        put(store, "one", flow("a.x", "b.x", "load"))
        put(store, "two", flow("a.y", "b.y", "LOAD"))
        put(store, "one", flow("a.x", "b.x", "Load"))
        assert {each.process for each in current(store)} == {"Load"}

    def test_a_feed_can_correct_its_own_spelling(self, store):
        put(store, "f", flow("orders.total", "b.x"))
        assert put(store, "f", flow("Orders.Total", "b.x")).added == 0
        assert current(store) == [flow("Orders.Total", "b.x")]

    def test_a_failed_load_changes_nothing(self, store):
        put(store, "f", flow("a.x", "b.x"))
        before = store.feeds()
        with pytest.raises(ZeroDivisionError), store.writing() as writer:
            writer.replace("f", "", Reading([flow("c.x", "d.x")]), datetime.now(UTC))
            raise ZeroDivisionError
        assert (current(store), store.feeds()) == ([flow("a.x", "b.x")], before)

    def test_a_dry_run_counts_and_changes_nothing(self, store):
        put(store, "f", flow("a.x", "b.x"))
        loaded = loader.load(store, Reading([flow("c.x", "d.x")]), "test", "f", dry_run=True)
        assert (loaded.added, loaded.removed) == (1, 1)
        assert current(store) == [flow("a.x", "b.x")]

    def test_emptying_a_feed_needs_force(self, store):
        put(store, "f", flow("a.x", "b.x"))
        with pytest.raises(BadInput, match="--force"):
            put(store, "f")
        assert put(store, "f", force=True).removed == 1
        assert (current(store), store.tables(), store.places(), store.columns("x")) == ([], [], [], [])

    def test_problems_stay_with_their_feed_until_its_next_load(self, store):
        problem = Problem("p.sql", "line 3", "not understood", "dbo.p", ("a", "b"))
        put(store, "f", flow("a.x", "b.x"), problems=[problem])
        assert store.feeds()[0].problems == [problem]
        put(store, "f", flow("a.x", "b.x"))
        assert store.feeds()[0].problems == []

    def test_touching_gives_the_current_flows_at_one_end_of_some_tables(self, store):
        put(store, "f", flow("b.old", "c.x"))
        put(store, "f", flow("a.x", "b.x"), flow("b.x", "c.x"), flow("b", "d"), flow("c.x", "d.x"))
        down, up = (sorted(r.flow for r in store.touching([name("B")], way)) for way in ("down", "up"))
        assert (down, up) == ([flow("b", "d"), flow("b.x", "c.x")], [flow("a.x", "b.x")])

    def test_names_are_found_by_their_last_parts(self, store):
        put(store, "f", flow("a.x", "b.x"), flow("a.y", "c"))
        assert sorted(store.tables()) == [name("a"), name("b"), name("c")]
        assert store.tables("B") == [name("b")]
        assert sorted(store.columns("X")) == [name("a.x"), name("b.x")]
        assert store.columns("x", "A") == [name("a.x")]
        assert store.places() == store.places("d") == [Name("S", "D", "dbo")]
        assert store.places("a") == []

    def test_objects_and_usages_come_back_whole_after_reopening(self, store, location):
        source = ResultSource(name("a.x"), "direct", "x + 1")
        steps = (StatedStep("q / 1", line=4), StatedStep("q / 2", ("q / 1",), "q / loop", 9))
        objects = [
            CatalogObject(
                name("a.x"), "column", "int", "d" * 9000, ("O'Hara",), "a.sql", 2, False, ("unique",)
            ),
            CatalogObject(name("p"), "procedure", file="p.sql", line=1, process="dbo.p"),
            CatalogObject(name("p.y"), "column", sources=(source,)),
            CatalogObject(name("q"), "job", process="q", steps=steps, schedules=("Every day at 02:00",)),
        ]
        usages = [
            Usage(name("a"), "dbo.p", "read", "p.sql", 3, "FROM a", False),
            Usage(name("a.x"), "dbo.p", "filter", "p.sql", 4, "x > '売上'", True, "2020-01-02T03:04:05"),
        ]
        put(store, "f", objects=objects, usages=usages)
        with open_store(location) as again:
            assert (sorted(again.objects()), sorted(again.usages())) == (objects, usages)
            assert [(each.objects, each.usages) for each in again.feeds()] == [(4, 2)]

    def test_usages_are_selected_by_name_process_and_feed(self, store):
        one, two = Usage(name("Sale.x"), "p", "read"), Usage(name("Stock"), "q", "write")
        put(store, "f", usages=[one])
        put(store, "g", usages=[two])
        for chosen in (
            {"tables": ["SALE"]},
            {"table": "s[a-b]l?"},
            {"column": "x"},
            {"process": "P"},
            {"feed": "F"},
        ):
            assert list(store.usages(Selection(**chosen))) == [one]
        assert list(store.usages(Selection(column=""))) == [two]

    def test_a_replaced_object_or_usage_can_be_seen_as_of_its_time(self, store):
        def load(data_type, use):
            stated = [CatalogObject(name("a.x"), "column", data_type)], [Usage(name("a.x"), "p", use)]
            put(store, "f", objects=stated[0], usages=stated[1])
            return stated

        before, then, after = load("int", "read"), Selection(at=datetime.now(UTC)), load("bigint", "filter")
        assert (list(store.objects(then)), list(store.usages(then))) == before
        assert (list(store.objects()), list(store.usages())) == after

    def test_loads_at_the_same_time_all_arrive(self, store, location):
        def load(number):
            with open_store(location, create=True) as own:
                put(own, f"feed {number}", *(flow(f"a.c{i}", f"t{number}.c{i}") for i in range(200)))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(load, range(4)))
        assert len(current(store)) == 800
        assert store.columns("c7", "a") == [name("a.c7")]

import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mssql_lineage import Lineage, LineageError
from mssql_lineage.base.times import moment
from mssql_lineage.model.reading import Reading
from mssql_lineage.questions import changes, nights
from mssql_lineage.stores import open_store
from mssql_lineage.stores.past import PastStore
from tests.helpers import current, flow, name, short, write_mapping


def day(number):
    return datetime(2020, 1, number, 12, tzinfo=UTC)


def load(store, number, feed, *flows):
    with store.writing() as writer:
        writer.replace(feed, feed, Reading(list(flows)), day(number))


@pytest.fixture
def story(run):
    """On the 5th, b.x loses its source and gains another."""
    with open_store("lineage.db", create=True) as store:
        onward = [flow("b.x", "c.x", "Next"), flow("c.x", "d.x", "Last", "indirect")]
        load(store, 1, "f", flow("old.x", "b.x"), flow("a.y", "b.y", transformation="1"), *onward)
        load(store, 5, "f", flow("new.x", "b.x"), flow("a.y", "b.y", transformation="2"), *onward)
    return run


def test_changes_lists_flows_and_what_lies_downstream_of_the_removed(story):
    found = json.loads(story("changes", "--since", "2020-01-05", "--format", "json").out)
    assert [each["source"]["table"] for each in found["added"]] == ["new"]
    assert [(each["source"]["table"], each["until"][:10]) for each in found["removed"]] == [
        ("old", "2020-01-05")
    ]
    assert [[each[when]["transformation"] for when in each] for each in found["reworded"]] == [["1", "2"]]
    assert [
        (row["name"]["table"], row["depth"], row["kind"], row["processes"]) for row in found["downstream"]
    ] == [
        ("b", 1, "direct", ["P"]),
        ("c", 2, "direct", ["P", "Next"]),
        ("d", 3, "indirect", ["P", "Next", "Last"]),
    ]
    assert [step["table"] for step in found["downstream"][-1]["path"]] == ["old", "b", "c", "d"]


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--since", "2020-01-02"], 0),
        (["--since", "2020-01-02", "--exit-code"], 2),
        (["--since", "2020-01-06", "--exit-code"], 0),
        (["--since", "2019-01-01", "--exit-code"], 2),
        (["--since", "2019-01-01", "--exit-code", "--removed-only"], 0),
        (["--since", "2020-01-02", "--exit-code", "--removed-only"], 2),
        (["--since", "03/04/2020"], 1),
        ([], 1),
    ],
)
def test_the_exit_code_can_gate_a_pull_request(story, flags, code):
    assert story("changes", *flags).code == code


def test_changes_count_from_the_last_publication(story):
    with open_store("lineage.db") as store, store.writing() as writer:
        writer.note_publication(day(3))
    assert "1 flow added, 1 removed and 1 reworded" in story("changes").err


def test_questions_and_exports_answer_as_of_a_date(story):
    assert "old.x" in story("origin", "c.x", "--as-of", "2020-01-04").out
    assert "new.x" in story("origin", "c.x", "--as-of", "2020-01-05").out
    assert "new.x" not in story("origin", "c.x", "--as-of", "2020-01-05T11:59").out
    assert "c.x" in story("impact", "old.x", "--as-of", "2020-01-01").out
    assert "No lineage mentions" in story("impact", "new.x", "--as-of", "2020-01-01").err
    assert ",old," in story("export", "--as-of", "2020-01-01").out
    assert "old.x" in story("process", "P", "--as-of", "2020-01-01").out
    assert "had no flows" in story("export", "--as-of", "2019-12-31").err


def test_a_picture_of_the_past_has_its_own_folder(story, folder):
    story("render", "--level", "table", "--format", "json", "--as-of", "2020-01-02")
    drawn = json.loads((folder / "output" / "as-of-2020-01-02" / "TableDataFlow.json").read_text())
    assert {box["name"].split(".")[-1] for box in drawn["pages"][0]["boxes"]} == {"old", "a", "b", "c"}


def test_the_past_cannot_be_changed(story, folder):
    with pytest.raises(LineageError, match="cannot be changed"):
        Lineage(as_of="2020-01-02").load(write_mapping(folder / "m.csv", [flow("p.x", "q.x")]))


def told(night):
    moved = (night.changes.added, night.changes.removed)
    return *([short(record.flow.source) for record in each] for each in moved), night.first_loads


def test_each_night_is_told_and_a_first_load_is_only_counted(store):
    load(store, 1, "f", flow("a.x", "b.x"), flow("a.y", "b.y"))
    load(store, 2, "f", flow("a.x", "b.x"), flow("a.z", "b.z"))
    load(store, 3, "f", flow("a.x", "b.x"))
    load(store, 4, "g", flow("c.x", "d.x"))
    assert list(map(told, nights.recent(store, day(5)))) == [
        ([], [], {"g": 1}),
        ([], ["a.z"], {}),
        (["a.z"], ["a.y"], {}),
        ([], [], {"f": 2}),
    ]
    assert nights.recent(store, day(4).replace(month=3)) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_night_is_what_changes_said_before_its_publication(store, seed):
    chance, time, said = random.Random(seed), day(1).replace(hour=23, minute=50), []

    def plain(found):
        moved = (found.added, found.removed, *zip(*found.reworded, strict=True))
        return [[each.flow for each in records] for records in moved], [each[:4] for each in found.downstream]

    for night in range(7):
        for feed in chance.choices("fg", k=3) if night else "fg":
            time += timedelta(minutes=1)
            steps = chance.sample(range(6), 3)
            flows = [flow(f"t{n}.x", f"t{n + 1}.x", notes=chance.choice("ab")) for n in steps]
            with store.writing() as writer:
                writer.replace(feed, feed, Reading(flows), time)
        if night and any((found := changes.since(store, store.last_publication()))[1:]):
            said.insert(0, plain(found))
        with store.writing() as writer:
            writer.note_publication(time + timedelta(seconds=1))
    assert said
    assert [plain(night.changes) for night in nights.recent(store, time)[:-1]] == said


def test_a_time_keeps_its_zone():
    assert moment("2020-01-01T01:00+02:00") == datetime(2019, 12, 31, 23, tzinfo=UTC)


FLOWS = [flow(f"a.{column}", target) for column in "xyz" for target in ("b.x", "c")]
LOADS = st.lists(st.tuples(st.sampled_from("fg"), st.sets(st.sampled_from(FLOWS))), min_size=1, max_size=6)


@given(LOADS)
def test_the_past_and_the_changes_agree_with_what_each_load_left(loads):
    with open_store(":memory:", create=True) as store:
        states = {}
        for number, (feed, flows) in enumerate(loads, 1):
            load(store, number, feed, *flows)
            states[number] = current(store)
        now = set(current(store))
        for number, state in states.items():
            past, found = PastStore(store, day(number)), changes.since(store, day(number))
            assert current(past) == state
            assert sorted(record.flow for record in past.touching([name("a")], "down")) == state
            assert sorted(record.flow for record in found.added) == sorted(now - set(state))
            assert sorted(record.flow for record in found.removed) == sorted(set(state) - now)

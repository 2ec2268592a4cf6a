"""Only what changed is drawn or written, and the result is what a first run would give."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem
from mssql_lineage.render import in_database, local
from mssql_lineage.render.picture import Picture
from mssql_lineage.site.links import table_link
from tests.helpers import flow, name, put
from tests.render.test_in_database import run_its_r
from tests.site.sites import broken_links, files_of, page_of, publish, text_of
from tests.tsql_check import findings

FLOWS = [flow("a.x", "b.x"), flow("far.x", "away.x", "Other")]


@pytest.mark.parametrize(
    ("format", "dated"),
    [
        ("html", {"health.html", "changes.html", "data/status.js"}),
        ("markdown", {"Lineage.md", "Lineage-health.md", "Lineage-changes.md"}),
    ],
)
def test_the_next_night_draws_nothing_and_writes_only_what_is_dated(store, tmp_path, drawn, format, dated):
    put(store, "f", *FLOWS)
    before = files_of(publish(store, tmp_path / "site", format).front.parent)
    drawn.clear()
    again = publish(store, tmp_path / "site", format, now=datetime.now(UTC) + timedelta(1))
    after = files_of(tmp_path / "site")
    assert {path for path in before | after if before.get(path) != after.get(path)} == dated
    assert (drawn, again.written, again.removed) == ([], len(dated), 0)


@pytest.mark.parametrize(
    ("first", "problems", "said"),
    [
        (flow("a.x", "b.x", notes="Ask Ann"), [], "Ask Ann"),
        (
            flow("a.x", "b.x", evidence=Evidence("run", last_run="2031-02-03T04:05")),
            [],
            "last ran 2031-02-03",
        ),
        (FLOWS[0], [Problem("p.sql", "line 1", "a riddle", "", ("b",))], "a riddle"),
    ],
)
def test_new_words_reach_the_page_and_draw_nothing(store, tmp_path, drawn, first, problems, said):
    put(store, "f", *FLOWS)
    publish(store, tmp_path / "site")
    drawn.clear()
    put(store, "f", first, FLOWS[1], problems=problems)
    now = datetime.now(UTC)
    publish(store, tmp_path / "site", now=now)
    assert drawn == [] and said in text_of(page_of(tmp_path / "site", "b"))
    publish(store, tmp_path / "fresh", now=now)
    assert files_of(tmp_path / "site") == files_of(tmp_path / "fresh")


def test_a_new_flow_draws_only_the_tables_near_it_and_a_deleted_file_comes_back(store, tmp_path, drawn):
    put(store, "f", *FLOWS)
    publish(store, tmp_path / "site")
    put(store, "f", *FLOWS, flow("b.x", "c.x"))
    page_of(tmp_path / "site", "far").unlink()
    drawn.clear()
    publish(store, tmp_path / "site")
    tables = {each.partition("/")[0] for each in drawn if each.startswith("table-")}
    assert tables == {table_link(name(each)).page for each in ("a", "b", "c", "far")}
    assert broken_links(tmp_path / "site") == []


def test_a_large_level_has_linked_pages_and_only_the_changed_one_is_drawn(store, tmp_path, drawn):
    def area(database, columns):
        ends = [Name("S", database, "dbo", table) for table in ("a", "b")]
        return [Flow(*(end.with_column(f"c{n}") for end in ends), "P") for n in range(columns)]

    steady = [each for n in range(22) for each in area(f"Área {n}", 150)]
    put(store, "f", *steady, *area("Last", 100))
    publish(store, tmp_path / "site")
    assert (
        "Área (2)" in text_of(tmp_path / "site" / "pages" / "level-column.html").partition("goes on over")[2]
    )
    put(store, "f", *steady, *area("Last", 101))
    drawn.clear()
    now = datetime.now(UTC)
    publish(store, tmp_path / "site", now=now)
    assert sorted(each for each in drawn if each.startswith("level-column/")) == [
        "level-column/ColumnDataFlow.S.svg",
        "level-column/ColumnDataFlow._Contents.svg",
        "level-column/ColumnDataFlow.svg",
    ]
    assert broken_links(tmp_path / "site") == []
    publish(store, tmp_path / "fresh", now=now)
    assert files_of(tmp_path / "site") == files_of(tmp_path / "fresh")


class StandIn:
    """Runs the R of a batch as the server would, on the flows that the batch's OPENJSON would give."""

    def __init__(self, folder):
        self.folder = folder
        self.calls = 0

    def rows(self, sql, *values):
        self.calls += 1
        given = dict(zip(re.findall(r"^DECLARE (@\w+) \S+ = \?;$", sql, re.M), values, strict=True))
        places = re.findall(r"\[(\w+)\] nvarchar\(4000\) '\$\[(\d+)\]'", sql)
        rows = json.loads(given["@Flows"])
        return run_its_r(
            sql, {column: [row[int(i)] for row in rows] for column, i in places}, self.folder, given
        )


def test_a_server_store_has_the_same_pages_drawn_in_the_database(store, tmp_path, monkeypatch):
    put(store, "f", flow("a.x", "a.y"))
    put(store, "f", flow("a.x", "a.größe"))
    store.server, now = StandIn(tmp_path), datetime.now(UTC)
    publish(store, tmp_path / "local", engine="local", now=now)
    assert store.server.calls == 0
    monkeypatch.setattr(local, "Workers", None)
    for _ in range(2):
        publish(store, tmp_path / "server", now=now)
    here, there = files_of(tmp_path / "local"), files_of(tmp_path / "server")
    assert store.server.calls == sum(path.endswith(".png") for path in there) == 9
    assert here.keys() == there.keys()
    assert [path for path in here if here[path] != there[path] and not path.endswith(".png")] == []


def test_the_batch_that_takes_its_flows_as_json_is_valid(tmp_path):
    sql, _ = in_database.job_batch(local.Job(FLOWS, [], Picture(), tmp_path))
    assert findings({"batch": sql.replace(" = ?;", " = NULL;")}) == []

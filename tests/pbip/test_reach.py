"""The exported reach, read as the report's measures read it, against `impact` and `origin`."""

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.writers.pbip import tables
from mssql_lineage.writers.pbip.reach import CUT, INDIRECT, UNCERTAIN, WHOLE_TABLE
from tests.helpers import flow, name, put
from tests.pbip.helpers import rows, tangle


class Report:
    def __init__(self, store, folder):
        self.lineage = Lineage(store.location)
        self.project = self.lineage.export(folder, "pbip")
        self.names = {row["ID"]: row["Name"] for row in rows(folder, "Objects")}
        self.reach = {table: rows(folder, table) for table in tables.DIRECTIONS}

    def answer(self, table, pick):
        """The least steps and route of each name outside the pick, and the steps after which it is cut."""
        picked = {number for number, each in self.names.items() if f"{each}.".startswith(f"{pick}.")}
        found, cuts = {}, []
        for row in self.reach[table]:
            steps, route = int(row["Steps"]), int(row["Route"])
            if row["Start ID"] in picked and route == CUT:
                cuts.append(steps)
            elif row["Start ID"] in picked and row["Reached ID"] not in picked:
                before = found.get(reached := self.names[row["Reached ID"]], (steps, route))
                found[reached] = min(steps, before[0]), min(route, before[1])
        return found, min(cuts, default=None)

    def questions(self):
        for pick in {*self.names.values(), *(".".join(each.split(".")[:4]) for each in self.names.values())}:
            yield "Downstream", pick, self.lineage.impact(pick)
            yield "Upstream", pick, self.lineage.origin(pick)


@pytest.mark.parametrize("seed", range(8))
def test_each_column_and_table_reaches_what_impact_and_origin_find(store, folder, seed):
    put(store, "feed", *tangle(seed))
    report = Report(store, folder / "out")
    for table, pick, expected in report.questions():
        found, cut = report.answer(table, pick)
        assert cut is None
        assert {
            reached: (steps, bool(route & INDIRECT), bool(route & UNCERTAIN))
            for reached, (steps, route) in found.items()
        } == {str(row.name): (row.depth, row.kind == "indirect", row.uncertain) for row in expected}


def test_a_column_with_no_flow_of_its_own_follows_its_whole_table(store, folder):
    usage = Usage(name("a"), "Reader", "read", certain=False)
    put(
        store,
        "feed",
        flow("a", "b"),
        flow("b.x", "c.x"),
        objects=[CatalogObject(name("a.q"), "column")],
        usages=[usage],
    )
    report = Report(store, folder / "out")
    found = {"S.D.dbo.b": (1, WHOLE_TABLE), "S.D.dbo.c.x": (2, WHOLE_TABLE)}
    assert report.answer("Downstream", "S.D.dbo.a.q") == (found, None)
    assert {report.names[row["Object ID"]] for row in rows("out", "Usages")} == {"S.D.dbo.a", "S.D.dbo.a.q"}


@pytest.mark.parametrize("limit", [1, 60, 120])
def test_past_the_limit_an_answer_is_whole_up_to_the_step_that_it_states(store, folder, monkeypatch, limit):
    monkeypatch.setattr(tables, "MAX_REACH_ROWS", limit)
    put(store, "feed", *tangle(1))
    report = Report(store, folder / "out")
    for table, each in report.reach.items():
        assert 0 < report.project.cut[table] == sum(int(row["Route"]) == CUT for row in each)
        assert len(each) - report.project.cut[table] <= limit
    for table, pick, expected in report.questions():
        found, cut = report.answer(table, pick)
        sure = {str(row.name) for row in expected if cut is None or row.depth <= cut}
        assert sure <= found.keys() <= {str(row.name) for row in expected}


def test_a_hub_is_cut_and_a_long_chain_beside_it_is_not(run, store, monkeypatch):
    monkeypatch.setattr(tables, "MAX_REACH_ROWS", 1000)
    hub = [each for i in range(60) for each in (flow(f"in{i}.x", "hub.x"), flow("hub.x", f"out{i}.x"))]
    put(store, "feed", *hub, *(flow(f"c{i}.x", f"c{i + 1}.x") for i in range(6)))
    report = Report(store, "out")
    assert report.answer("Downstream", "S.D.dbo.in9.x") == ({"S.D.dbo.hub.x": (1, 0)}, 1)
    assert report.answer("Downstream", "S.D.dbo.c0.x") == (
        {f"S.D.dbo.c{i}.x": (i, 0) for i in range(1, 7)},
        None,
    )
    said = run("export", "--format", "pbip", "--output", "out", "--store", store.location).err
    assert "the Downstream page lists only the nearest steps" in said

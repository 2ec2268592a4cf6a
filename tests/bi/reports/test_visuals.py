"""What visuals, pages and bookmarks read, in each form of a report."""

import pytest

from tests.bi.reports.builders import (
    condition,
    field,
    flows,
    layout,
    level,
    pbir,
    pbix,
    project,
    read,
    visual,
    visuals,
)


@pytest.fixture(params=["legacy project", "PBIR project", "legacy zip", "PBIR zip"])
def load(request, tmp_path):
    def load(*contents, **more):
        files = (layout if "legacy" in request.param else pbir)(*contents, **more)
        if "zip" in request.param:
            pbix(tmp_path / "Shop.pbit", files)
        else:
            project(tmp_path, files)
        return read(tmp_path)

    return load


def test_fields_are_direct_and_filters_sorting_and_formatting_are_indirect(load):
    colour = {"dataPoint": [{"properties": {"fill": {"expr": field("Total", "Measure")}}}]}
    summed = {"Aggregation": {"Expression": field("Amount"), "Function": 0}}
    reading = load(
        visual(summed, title="V", sort=[field("Day")], filters=[condition("Town")], objects=colour),
        page_filters=[condition("Region")],
        filters=[condition("Cost")],
    )
    assert flows(reading) == {
        "Amount > V",
        "Day ~ V",
        "Town ~ V",
        "Total ~ V",
        "Region ~ Main",
        "Cost ~ Main",
    }
    hows = {each.transformation for each in reading.flows if each.target.schema == "report"}
    assert hows == {"Sum", "Sort", "Filter", "Formatting", "Page filter", "Report filter"}
    assert "Lovelace" not in repr(reading)


def test_empty_cards_of_shown_fields_and_leftover_selectors_give_nothing(load):
    stale = {"dataPoint": [{"selector": {"data": [{"scopeId": field("Gone")}]}}]}
    cards = [{"field": field("Amount")}, {"field": field("Town")}]
    reading = load(visual(field("Amount"), title="V", filters=cards, objects=stale))
    assert flows(reading) == {"Amount > V", "Town ~ V"}
    assert not [each for each in reading.problems if "Gone" in each.cause]


def test_a_top_n_filter_reads_the_fields_of_its_subquery(load):
    inner = {"From": [{"Name": "t", "Entity": "Sales"}], "Select": [field("Cost", Source="t")]}
    sources = [{"Name": "q", "Expression": {"Subquery": {"Query": inner}}}]
    card = {"filter": {"From": sources, "Where": [{"Condition": field("Inner", Source="q")}]}}
    assert flows(load(visual(field("Amount"), title="V", filters=[card]))) == {"Amount > V", "Cost ~ V"}


def test_levels_lead_to_their_columns(load):
    reading = load(
        visual(level("Place", "Area"), title="A"),
        visual(level("Place", ""), title="B", id="v2"),
        visual(level("Date Hierarchy", "Year", of="Day"), id="v3"),
    )
    assert flows(reading) == {"Region > A", "Region > B", "Town > B", "Day > Card of Day Year"}


def test_report_measures_stand_between_the_model_and_the_visual(load):
    measures = [
        {"name": "Margin", "expression": "[Total] - [Spent]"},
        {"name": "Spent", "expression": "SUM(Sales[Cost])"},
    ]
    reading = load(
        visual(field("Margin", "Measure", Schema="extension", Entity="Sales"), title="V"), measures=measures
    )
    assert flows(reading) >= {"Total > Margin", "Spent > Margin", "Cost > Spent", "Margin > V"}


def test_a_visual_calculation_is_named_on_the_fields_that_it_reads(load):
    running = {"NativeVisualCalculation": {"Name": "So far", "Expression": "RUNNINGSUM([f1])"}}
    reading = load(visual(field("Day"), field("Total", "Measure"), running))
    named = [
        each.source.column for each in reading.flows if each.transformation == "Visual calculation So far"
    ]
    assert named == ["Total"]


def test_a_bookmark_steers_what_still_exists(load):
    state = {"filters": {"byExpr": [condition("Town"), {"expression": field("Day")}]}}
    page = {
        "filters": {"byName": {"f": condition("Region")}},
        "visualContainers": {"v1": state, "gone": state},
    }
    bookmark = {"displayName": "North", "explorationState": {"sections": {"p1": page, "gone": page}}}
    reading = load(visual(field("Amount"), title="V"), bookmarks=[bookmark])
    assert flows(reading) == {"Amount > V", "Town ~ V", "Region ~ Main"}
    assert "Lovelace" not in repr(reading)


def test_a_field_that_the_model_lacks_is_a_problem_and_a_usage(load):
    reading = load(visual(field("Gone"), field("Amount"), title="V"))
    assert flows(reading) == {"Amount > V"}
    assert ("V", "the model Shop has no Sales[Gone].") in [
        (each.place, each.cause) for each in reading.problems
    ]
    assert "Power BI.Shop.Sales.Gone" in [str(each.name) for each in reading.usages]


def test_visuals_have_unique_names_in_any_order(load):
    contents = [
        visual(field("Amount"), title="Bob''s", id="a"),
        visual(field("Cost"), title="bob''s", id="b"),
        visual(field("Day"), field("Town"), type="tableEx", id="c"),
        visual(field("Day"), type="slicer", id="d1"),
        visual(field("Day"), type="slicer", id="d2"),
        visual(type="image", id="e"),
    ]
    reading = load(*contents)
    assert visuals(reading) == {
        *("Bob's (Card of Amount)", "bob's (Card of Cost)", "Table of Day, Town"),
        *("Slicer of Day #d1", "Slicer of Day #d2"),
    }
    assert flows(load(*reversed(contents))) == flows(reading)

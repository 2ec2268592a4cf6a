"""What the questions say of a warehouse with a model and a report."""

import shutil
from pathlib import Path

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.writers import tree
from tests.review.conftest import repo  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples"
SALES = "reports/Trading.SemanticModel/definition/tables/Sales.tmdl"
PAGE = "Takings.report.Overview"


@pytest.fixture
def estate(repo):  # noqa: F811
    shutil.copytree(EXAMPLES / "bakery", repo.root / "sql")
    shutil.copytree(EXAMPLES / "bakery-reports", repo.root / "reports")
    repo.commit({})
    return repo


def loaded(estate) -> Lineage:
    Lineage().load(estate.root, system="Bakery")
    return Lineage()


def unused_in_model(lineage: Lineage) -> dict[str, str]:
    return {
        ".".join(each.name[3:]): each.finding for each in lineage.unused() if each.name.system == "Power BI"
    }


def errors(estate) -> list[tuple[str, str]]:
    found = estate.review(system="Bakery").findings
    return [(each.rule, each.message) for each in found if each.severity != "note"]


def test_unused_lists_what_no_visual_uses_but_not_the_keys(estate):
    more = "\tmeasure Items = SUM(Sales[Quantity])\n\n\tmeasure Twice = [Items] * 2\n\n\tcolumn Day"
    estate.edit(SALES, "\tcolumn Day", more)
    lineage = loaded(estate)
    assert unused_in_model(lineage) == {
        "Products.Name": "never read",
        "Sales.Twice": "never read",
        "Sales.Items": "feeds unused",
        "Sales.Quantity": "feeds unused",
    }
    assert [each.name.column for each in lineage.unused("measure")] == ["Twice", "Items"]
    assert lineage.survey().without_reports == []


def test_a_model_with_no_report_is_named_and_not_listed(estate):
    shutil.rmtree(estate.root / "reports/Takings.Report")
    (estate.root / "reports/Takings.pbip").unlink()
    lineage = loaded(estate)
    assert unused_in_model(lineage) == {}
    assert [name.database for name in lineage.survey().without_reports] == ["Trading"]
    assert not [each for each in lineage.unused() if each.name[2:] == ("dw", "Sale", "Revenue")]


def test_order_has_the_queries_of_a_model_and_no_measure_or_visual(estate):
    estate.edit(SALES, "\tcolumn Day", "\tmeasure Broken = [Gone]\n\n\tcolumn Day")
    lineage = loaded(estate)
    steps = [step.process for step in lineage.order()]
    assert [each for each in steps if not each.startswith("etl.")] == [
        "Trading / Products",
        "Trading / Sales",
    ]
    assert [step.process for step in lineage.order(to=PAGE)] == steps
    assert lineage.schedule().warnings == []


def test_impact_names_only_the_measures_and_visuals_that_a_column_bears_on(estate):
    rows = loaded(estate).impact("dw.Sale.Cost")
    assert [row.name.column for row in rows if row.name.system == "Power BI"] == [
        "Cost",
        "Profit",
        "Profit by category",
    ]


def test_a_tree_says_what_a_visual_shows(estate):
    lineage = loaded(estate)
    visual = lineage.objects("Profit by category", kind="visual")[0].name
    text = "\n".join(tree.lines(lineage.tree(visual, "up", None)))
    assert "shows Trading.Sales.Profit" in text
    assert "shows Trading.Products.Category" in text
    assert "Takings / Overview  profit/visual.json" in text


def test_check_finds_only_what_is_missing(estate):
    estate.write({SALES.replace("Sales", "Other"): "table Overview\n\tmeasure X = [Profit] + Sales[Tax]\n"})
    found = loaded(estate).check()
    assert [(each.check, each.names[0].column) for each in found] == [("undefined", "Tax")]


def test_a_dropped_sql_column_names_the_model_columns_and_visuals_that_it_breaks(estate):
    estate.edit("sql/Warehouse.Tables.sql", "Category nvarchar", "Kind nvarchar")
    lead = "The column dw.Product.Category is gone, which breaks the "
    assert [message for rule, message in errors(estate) if rule == "broken-report"] == [
        f"{lead}visual 'Profit by category' of {PAGE}.",
        f"{lead}column 'Category' of Trading.Products.",
    ]


def test_a_column_that_a_query_does_not_name_breaks_its_model_too(estate):
    estate.edit("sql/Warehouse.Tables.sql", ", Cost money", ", Spent money")
    broken = " ".join(message for rule, message in errors(estate) if rule == "broken-report")
    assert "the column 'Cost' and the measure 'Profit' of Trading.Sales" in broken
    assert "the visual 'Profit by category'" in broken
    assert "Line chart" not in broken


def test_a_dropped_measure_names_its_measures_and_visuals(estate):
    estate.edit(SALES, "measure Takings =", "measure Turnover =")
    lead = "The measure Trading.Sales.Takings is gone, "
    assert sorted(errors(estate)) == [
        ("broken-report", f"{lead}which breaks the measure 'Profit' of Trading.Sales."),
        (
            "broken-report",
            f"{lead}which breaks the visuals 'Line chart of Day, Takings', 'Profit by category' of {PAGE}.",
        ),
        *[("missing-column", f"{lead}and is still used.")] * 2,
    ]


def test_dax_names_a_dropped_measure_without_its_table(estate):
    other = SALES.replace("Sales", "Other")
    estate.commit({other: "table Other\n\tmeasure A = 1\n"})
    estate.edit(SALES, "\tcolumn Day", "\tmeasure B = [A]\n\n\tcolumn Day")
    estate.commit({})
    estate.write({other: None})
    assert ("missing-column", "The measure Trading.Other.A is gone, and is still used.") in errors(estate)


def test_new_dax_that_names_nothing_of_the_model_is_an_error(estate):
    estate.edit(SALES, "SUM(Sales[Cost])", "SUM(Sales[Csot])")
    assert errors(estate) == [("missing-column", "The model has no 'Sales'[Csot].")]


def test_a_visual_that_now_names_nothing_of_the_model_is_an_error(estate):
    visual = "reports/Takings.Report/definition/pages/overview/visuals/profit/visual.json"
    estate.edit(visual, '"Category"', '"Kind"')
    assert errors(estate) == [("missing-column", "The model has no Trading.Products.Kind.")]


def test_a_review_of_a_project_file_sees_its_folders(estate):
    estate.edit(SALES, "measure Profit =", "measure Gain =")
    found = estate.review("reports/Takings.pbip").findings
    assert [each.rule for each in found if each.severity == "error"] == ["broken-report", "missing-column"]

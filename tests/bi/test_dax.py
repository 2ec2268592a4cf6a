"""DAX within a model: which names give a value, and which only steer it."""

import random

import pytest

from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.bi.dax.model_flows import reading, schema_of
from mssql_lineage.readers.bi.dax.references import references
from mssql_lineage.readers.bi.dax.table_functions import RULES
from mssql_lineage.readers.bi.tabular.model import (
    Column,
    Measure,
    Model,
    Partition,
    Query,
    Relationship,
    RoleFilter,
    Table,
)


def shop(*more: Table) -> Model:
    sale = Table("Sale", [Column(name) for name in ("Item", "Day", "Qty", "Price")], [Measure("Total", "1")])
    item = Table("Item", [Column(name) for name in ("Id", "Name", "Colour")])
    odd = Table("It's", [Column("a]b")])
    return Model("Power BI", "Shop", [sale, item, odd, *more], [Relationship("Sale", "Item", "Item", "Id")])


def into(found: Reading, table: str, column: str = "") -> set[str]:
    """A source that only steers starts with ~."""
    flows = (flow for flow in found.flows if flow.target[3:] == (table, column))
    return {"~" * (f.kind == "indirect") + ".".join(filter(None, f.source[3:])) for f in flows}


def measured(dax: str) -> Reading:
    model = shop(Table("M", measures=[Measure("X", dax)]))
    model.functions = {
        "My.Scaled": Query("(amount: NUMERIC, only: TABLE expr) => CALCULATE(amount * 2, only)"),
        "Loop": Query("(x) => Loop(x)"),
    }
    return reading(model)


@pytest.mark.parametrize(
    ("dax", "sources"),
    [
        ("sum(sale[QTY]) // + Sale[Price]\n/* Item[Id] */ -- [Total]", "Sale.Qty"),
        ("MAX('It''s'[a]]b]) & \"[Total] \"\"Sale[Qty]\"", "It's.a]b"),
        ("Item[Total] + SUM([Qty])", "Sale.Total Sale.Qty"),
        ('CALCULATE([Total], Item[Colour] IN {"Red"}, ALL(Sale[Day]))', "Sale.Total ~Item.Colour ~Sale.Day"),
        ("IF(MAX(Sale[Qty]) > 0, [Total])", "~Sale.Qty Sale.Total"),
        ("SWITCH(TRUE, [Total] > 1, MAX(Sale[Qty]), MAX(Sale[Price]))", "~Sale.Total Sale.Qty Sale.Price"),
        ("SUMX(FILTER(Sale, [Day] > 1), [Qty] * RELATED(Item[Id]))", "~Sale.Day Sale.Qty Item.Id"),
        ("1,1", ""),
        ("COUNTROWS(Sale)", "~Sale.Item"),
        ("COUNTROWS('It''s')", "~It's"),
        ("VAR q = SUM(Sale[Qty]) VAR Item = [Total] RETURN IF(q, Item)", "~Sale.Qty Sale.Total"),
        ("VAR a = VAR b = [Total] RETURN b VAR c = SUM(Sale[Qty]) RETURN a", "Sale.Total ~Sale.Qty"),
        ('MAXX(ADDCOLUMNS(VALUES(Item[Name]), "Total", SUM(Sale[Qty])), [Total])', "~Item.Name Sale.Qty"),
        (
            "LOOKUPVALUE(Item[Name], Item[Id], MAX(Sale[Item]), [Total])",
            "Item.Name ~Item.Id ~Sale.Item Sale.Total",
        ),
        ("CALCULATE([Total], DATEADD(Sale[Day], -1, YEAR))", "Sale.Total ~Sale.Day"),
        ("CALCULATE([Total], TREATAS(VALUES(Item[Id]), Sale[Qty]))", "Sale.Total ~Item.Id ~Sale.Qty"),
        ("MAXX(TOPN(1, ALL(Item), [Total], DESC), Item[Name])", "~Sale.Total Item.Name"),
        ("CALCULATE([Total], OFFSET(-1, , ORDERBY(Sale[Day], ASC)))", "Sale.Total ~Sale.Day"),
        ("my.scaled([Total], VALUES(Item[Name]))", "Sale.Total ~Item.Name"),
        pytest.param(" + ".join(["[Total]"] * 5000), "Sale.Total", id="long"),
        pytest.param("IF(1, " * 110 + "[Total]" + ")" * 110, "Sale.Total", id="deep"),
    ],
)
def test_a_measure_has_the_sources_of_its_value_and_of_its_filters(dax: str, sources: str) -> None:
    found = measured(dax)
    assert (into(found, "M", "X"), found.problems) == (set(sources.split()), [])


@pytest.mark.parametrize(
    ("dax", "cause"),
    [
        ("SUM(Sale[Qty]", ") is missing"),
        ('Sale[Qty] & "open', "never closed"),
        ("Loop(Sale[Qty])", "too deeply"),
        pytest.param("(" * 5000 + "Sale[Qty]" + ")" * 5000, "nested more than", id="deep"),
    ],
)
def test_dax_that_is_not_understood_is_a_problem_and_keeps_what_it_names(dax: str, cause: str) -> None:
    found = measured(dax)
    assert into(found, "M", "X") == {"~Sale.Qty"}
    assert [cause in each.cause for each in found.problems] == [True]


def test_a_name_that_the_model_lacks_is_a_problem_and_a_usage() -> None:
    found = measured("Sale[Tax] + [Gone] + COUNTROWS(Nowhere)")
    assert [each.cause for each in found.problems] == [
        "its DAX names 'Sale'[Tax], [Gone], 'Nowhere', which the model lacks"
    ]
    named = {each.name[3:] for each in found.usages if each.process == "Shop / M[X]"}
    assert named == {("Sale", "Tax"), ("M", "Gone"), ("Nowhere", "")}


@pytest.mark.parametrize(
    ("dax", "columns", "rows"),
    [
        ("FILTER(Item, Item[Colour] = 1)", {"Item[Name]": "Item.Name"}, "~Item.Colour"),
        (
            'SELECTCOLUMNS(Sale, "A", [Qty] * [Price], "B", IF([Day], 1), Sale[Item])',
            {"[A]": "Sale.Qty Sale.Price", "[B]": "~Sale.Day", "Sale[Item]": "Sale.Item"},
            "",
        ),
        (
            'SUMMARIZE(Sale, ROLLUP(Item[Name]), "N", [Total])',
            {"Item[Name]": "Item.Name", "[N]": "Sale.Total"},
            "",
        ),
        (
            'UNION(SELECTCOLUMNS(Sale, "A", [Qty], "B", [Day], "C", 1), Item)',
            {"[A]": "Sale.Qty Item.Id", "[B]": "Sale.Day Item.Name", "[C]": "Item.Colour"},
            "",
        ),
        (
            'GROUPBY(Sale, Sale[Day], "Q", SUMX(CURRENTGROUP(), [Qty]))',
            {"Sale[Day]": "Sale.Day", "[Q]": "Sale.Qty"},
            "",
        ),
        (
            'ADDCOLUMNS(CALENDAR(MIN(Sale[Day]), TODAY()), "Year", YEAR([Date]))',
            {"[Date]": "Sale.Day", "[Year]": "Sale.Day"},
            "",
        ),
        (
            '{("Name", NAMEOF(\'Item\'[Name]), 0), ("Total", NAMEOF([Total]), 1)}',
            {"[Value1]": "Item.Name Sale.Total", "[Value2]": "Item.Name Sale.Total", "[Value3]": ""},
            "",
        ),
    ],
)
def test_a_calculated_table_is_followed_column_by_column(
    dax: str, columns: dict[str, str], rows: str
) -> None:
    own = [Column(f"c{at}", source) for at, source in enumerate(columns)]
    found = reading(shop(Table("T", own, partitions=[Partition("T", "calculated", dax)])))
    assert [into(found, "T", each.name) for each in own] == [set(each.split()) for each in columns.values()]
    assert (into(found, "T"), found.problems) == (set(rows.split()), [])


def test_relationships_roles_and_sorting_steer_only_what_they_bear_on() -> None:
    model = shop()
    model.tables[1].columns[1].sort_by = "Id"
    model.tables[0].columns.append(Column("Net", expression="[Qty] * Sale[Price]"))
    model.relationships.append(Relationship("It's", "a]b", "Sale", "Day", active=False))
    model.role_filters.append(RoleFilter("Reds", "Item", '[Colour] = "Red"'))
    found = reading(model)
    assert into(found, "Sale") == {"~Sale.Item", "~Item.Id"}
    assert into(found, "Sale", "Net") == {"Sale.Qty", "Sale.Price"}
    assert into(found, "Item") == {"~Item.Colour"}
    assert into(found, "Item", "Name") == {"~Item.Id"}
    assert into(found, "It's") == set()


def test_an_automatic_date_table_does_not_steer_the_table_that_it_is_made_from() -> None:
    dates = Table(
        "Dates",
        [Column("Date", "[Date]"), Column("Year", expression="YEAR([Date])")],
        partitions=[Partition("Dates", "calculated", "Calendar(MIN(Sale[Day]), MAX(Sale[Day]))")],
        dates_of=("Sale", "Day"),
    )
    model = shop(dates, Table("M", measures=[Measure("X", "MAX(Sale[Day].[Year])")]))
    model.relationships = [Relationship("Sale", "Day", "Dates", "Date")]
    found = reading(model)
    assert (into(found, "M", "X"), into(found, "Sale")) == ({"Dates.Year", "~Sale.Day"}, set())


def test_the_items_of_a_calculation_group_flow_into_its_column() -> None:
    items = [Measure("YTD", "CALCULATE(SELECTEDMEASURE(), DATESYTD(Sale[Day]))")]
    group = Table("Time", [Column("Order", "Ordinal"), Column("Period", "Name")], calculation_items=items)
    assert into(reading(shop(group)), "Time", "Period") == {"~Sale.Day"}


def test_comments_rows_of_data_and_secrets_are_not_stored() -> None:
    found = measured(
        '// hunter1\n"https://example.org/?code=" & "hunter2" & [Total] & COUNTROWS({("a", 31337)}) & [Gone]'
    )
    assert found.flows
    assert "hunter" not in repr(found)
    assert "31337" not in repr(found)


def test_a_report_resolves_dax_without_the_lists_of_columns() -> None:
    found = references("SUMX(FILTER(Sale, [Day] > 1), [Qty]) + [Gone]", schema_of(shop()).fields, "Item")
    assert {name.column: steers for name, steers in found.found.items()} == {"Day": True, "Qty": False}
    assert list(found.missing.values()) == ["[Gone]"]


def test_a_column_reaches_its_measure_whatever_functions_are_around_it() -> None:
    draw = random.Random(17)
    functions = sorted({*RULES, "CALCULATE", "SUMX", "IF", "RANK", "COUNTROWS", "SUM"} - {"{"})
    others = ["", "Item", "Item[Name]", "[Total]", '"Name"', "1", "{(1, 2)}", "ORDERBY(Item[Id])"]
    for _ in range(600):
        dax = "Sale[Qty]"
        for _ in range(draw.randint(1, 3)):
            arguments = [dax, *draw.choices(others, k=draw.randint(0, 3))]
            draw.shuffle(arguments)
            dax = f"{draw.choice(functions)}({', '.join(arguments)})"
        assert into(measured(dax), "M", "X") & {"Sale.Qty", "~Sale.Qty"}, dax

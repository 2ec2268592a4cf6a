"""A report's database that is not loaded gets the alias that would join it, and that alias does."""

import re

import pytest

from mssql_lineage import Lineage

HEADER = ",".join(
    f"{end}.{part}_name"
    for end in ("source", "target")
    for part in ("server", "database", "schema", "table", "column")
)


def load_report(folder, server, database):
    (folder / "report.csv").write_text(
        f"{HEADER}\n{server},{database},dw,Sale,Cost,Power BI,Sales,,Sale,Cost\n"
    )
    return Lineage().load("report.csv").remarks


@pytest.fixture
def warehouse(folder):
    (folder / "dw.sql").write_text("CREATE TABLE dw.Sale (Cost money);")
    Lineage().load("dw.sql", system="BI", database="DW")
    return folder


@pytest.mark.parametrize(
    ("server", "database", "setting"),
    [
        ("sql01\\prod", "dw", '[aliases] "BI" = ["sql01\\\\prod"]'),
        ("sql01", "DW_Prod", '[database_aliases] "BI/DW" = ["sql01/DW_Prod"]'),
        ("BI", "DW_Prod", '[database_aliases] "BI/DW" = ["BI/DW_Prod"]'),
    ],
)
def test_the_alias_that_a_load_names_joins_the_report(warehouse, server, database, setting):
    (hint,) = load_report(warehouse, server, database)
    assert hint.endswith(setting)
    (warehouse / "lineage.toml").write_text(re.sub(r"\] ", "]\n", setting))
    assert load_report(warehouse, server, database) == []
    assert [str(row.name) for row in Lineage().impact("BI.DW.dw.Sale.Cost")] == ["Power BI.Sales.Sale.Cost"]


def test_with_no_likely_database_the_load_says_to_load_its_code(folder):
    (hint,) = load_report(folder, "sql01", "DW")
    assert "the database DW on sql01, which is not loaded. Load its code too" in hint


@pytest.mark.parametrize(
    ("lines", "message"),
    [('DW = ["a/b"]', "write 'DW' as system/database"), ('"a/b" = "c/d"\n"e/f" = "C/D"', "a name of both")],
)
def test_a_bad_alias_of_a_database_is_refused(run, folder, lines, message):
    (folder / "lineage.toml").write_text(f"[database_aliases]\n{lines}")
    assert message in run("feeds").err


def test_a_few_shared_names_do_not_suggest_an_alias(warehouse):
    rows = (f"erp,Books,dw,{table},Cost,Power BI,Sales,,{table},Cost" for table in ("Sale", "Bill", "Refund"))
    (warehouse / "report.csv").write_text("\n".join([HEADER, *rows]))
    (hint,) = Lineage().load("report.csv").remarks
    assert "Load its code too" in hint

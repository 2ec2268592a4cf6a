"""Where the readers of models, cubes and reports meet each other, the SQL and the store."""

import shutil
from pathlib import Path

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.stores import open_store
from tests.bi.cube_files import PROJECT, WAREHOUSE, cube, into, read, write, x
from tests.bi.test_paginated import NET, RDS, SHARED, dataset, own, report, text_box
from tests.review.conftest import repo  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL = Path("reports/Trading.SemanticModel/definition")


def stored():
    with open_store("lineage.db") as store:
        return {each.flow.key for each in store.records()}


@pytest.mark.parametrize(
    ("file", "before"),
    [
        ("tables/Sales.tmdl", "\tmeasure Profit"),
        ("tables/Sales.tmdl", "\tcolumn Revenue"),
        ("tables/Sales.tmdl", "\tpartition"),
        ("tables/Sales.tmdl", "\t\tsource ="),
        ("tables/Sales.tmdl", "Renamed = "),
        ("tables/Sales.tmdl", "med\n"),
        ("relationships.tmdl", "\ttoColumn"),
    ],
)
def test_tmdl_that_is_cut_short_keeps_its_flows_and_its_report_s(run, file, before):
    shutil.copytree(EXAMPLES / "bakery-reports", "reports")
    run("load", "reports")
    whole, text = stored(), (MODEL / file).read_text()
    (MODEL / file).write_text(text[: text.index(before)])
    assert [each for each in Lineage().load("reports").problems if each.file.endswith(file)]
    assert stored() == whole


def test_a_model_with_no_partitions_says_that_its_sources_are_unknown(tmp_path):
    reading = read(tmp_path, {"M/model.tmdl": "table T\n\tcolumn A\n\t\tsourceColumn: A\n"})
    assert ["no partition" in each.cause for each in reading.problems] == [True]


@pytest.mark.parametrize(
    ("server", "system"),
    [
        ("sql01:1433", "Sql01"),
        ("tcp:SQL01,1433", "Sql01"),
        (r".\SQLEXPRESS", "Sql01"),
        ("sql01,14", "sql01,14"),
    ],
)
def test_a_connection_may_spell_the_feed_s_system_as_an_address(tmp_path, server, system):
    source = own(f"Data Source={server};Initial Catalog=DW")
    reading = read(tmp_path, {"R.rdl": report(dataset(NET, Net="Net"), source=source)}, system="Sql01")
    assert {flow.source.system for flow in reading.flows} == {system}


def two_folders(folder):
    for name, text in {
        "sql/dw.sql": WAREHOUSE,
        "rdl/R.rdl": report(dataset("dbo.SalesOf", kind="StoredProcedure", given="=1", Net="Net")),
    }.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)


def test_a_database_of_a_later_feed_is_not_called_missing(folder):
    two_folders(folder)
    Path("lineage.toml").write_text('[feeds.rdl]\npath = "rdl"\n[feeds.sql]\npath = "sql"\n')
    assert [each.remarks for each in Lineage().refresh().loaded] == [[], []]
    assert "Rows" in {row.name.table for row in Lineage().impact("Sale.[Net Amount]")}
    Path("lineage.toml").write_text('[feeds.rdl]\npath = "rdl"\n')
    assert "is not loaded" in Lineage("other.db").refresh().loaded[0].remarks[0]


def test_a_procedure_of_an_earlier_load_gets_a_hint(folder):
    two_folders(folder)
    Lineage().load("sql")
    (remark,) = Lineage().load("rdl").remarks
    assert "1 procedure of another load, such as SQL Server.DW.dbo.SalesOf" in remark


def test_a_loaded_database_that_lacks_a_table_is_not_called_missing(folder):
    write(folder / "all", {"R.rdl": report(dataset("SELECT a FROM dbo.Other", A="a"))})
    assert Lineage().load("all").remarks == []


def errors(repository):
    return {(each.rule, each.process) for each in repository.review().findings if each.severity == "error"}


def test_review_finds_mdx_that_names_a_renamed_measure(repo):  # noqa: F811
    repo.commit({"Bakery.asdatabase": (EXAMPLES / "bakery-cube/Bakery.asdatabase").read_text()})
    repo.edit("Bakery.asdatabase", "<Name>Profit", "<Name>Gain")
    assert ("missing-column", "Trade / Sales[Margin]") in errors(repo)


@pytest.mark.parametrize(("field", "user"), [("Spent", "Margins / Totals"), ("Left", "Margins / Layout")])
def test_review_finds_a_renamed_field_that_its_report_still_names(repo, field, user):  # noqa: F811
    repo.commit({"Margins.rdl": (EXAMPLES / "bakery-paginated/Margins.rdl").read_text()})
    repo.edit("Margins.rdl", f'"{field}"', '"Other"')
    assert ("missing-column", user) in errors(repo)


def test_a_field_that_no_dataset_has_is_one_problem(tmp_path):
    body = text_box("=Fields!Gone.Value + Fields!Net.Value") * 2
    (problem,) = read(tmp_path, {"R.rdl": report(dataset(NET, Net="Net"), body=body)}).problems
    assert problem.cause == "it names the field Gone, which the dataset Rows lacks"


def test_a_name_that_a_cube_lacks_casts_no_doubt_on_other_answers(folder):
    script = "CREATE MEMBER CURRENTCUBE.Old AS YTD([Gone].[Calendar].CurrentMember);"
    loaded = Lineage().load(write(folder / "all", {**PROJECT, "Shop.cube": cube(script=script)}))
    assert [each.cause for each in loaded.problems] == [
        "MDX: its MDX names [Gone].[Calendar], which the cube lacks"
    ]
    assert Lineage().gaps() == []


def test_many_warnings_of_one_cause_are_told_once(folder):
    Lineage().load(write(folder / "all", {f"R{number}.rdl": "" for number in range(9)}))
    (gap,) = Lineage().gaps()
    assert "R0.rdl" in gap
    assert gap.endswith("(and in 8 more places)")


def test_referenced_and_many_to_many_dimensions_steer_a_measure_group(tmp_path):
    def group(name, usage):
        count = x("Measure", x("Source", x("Source", TableID="f")), Name=f"{name} rows")
        return x("MeasureGroup", x("Measures", count), x("Dimensions", usage), ID=name, Name=name)

    year = x("Attributes", x("Attribute", AttributeID="y", Type="Granularity"))
    through = {"IntermediateCubeDimensionID": "o", "IntermediateGranularityAttributeID": "s"}
    groups = group("Far", x("Dimension", year, CubeDimensionID="s", **through))
    groups += group("Many", x("Dimension", CubeDimensionID="s", MeasureGroupID="g"))
    text = cube().replace("</MeasureGroups>", f"{groups}</MeasureGroups>")
    reading = read(tmp_path, {**PROJECT, "Shop.cube": text})
    assert into(reading, "Far") == {"~Date.Year", "~Date.Season"}
    assert into(reading, "Many") == {"~Sale.OrderDay", "~Sale.ShipDay", "~Date.Day"}


def test_no_secret_of_a_report_or_a_cube_is_in_the_store(folder):
    link = '="https://maps.example/?key=" & "hunter2" & "&at=" & Fields!Net.Value'
    script = 'CREATE MEMBER CURRENTCUBE.Old AS "https://maps.example/?key=hunter2" + [Measures].[Net];'
    files = {"Main.rds": RDS, "R.rdl": report(dataset(NET, Net="Net", Link=link), source=SHARED)}
    Lineage().load(write(folder / "all", {**PROJECT, **files, "Shop.cube": cube(script=script)}))
    assert {"Link", "Old"} <= {row.name.column for row in Lineage().impact("DW.dbo.Sale.[Net Amount]")}
    assert b"hunter2" not in b"".join(each.read_bytes() for each in folder.glob("lineage.db*"))

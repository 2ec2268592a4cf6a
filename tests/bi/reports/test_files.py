"""Joining a report to its model, and files that are damaged."""

import pytest

from mssql_lineage.base.resources import resource
from mssql_lineage.readers.bi.reports import documents
from tests.bi.reports.builders import MODEL, field, flows, layout, pbir, pbix, project, read, visual, write

CARD = visual(field("Amount"), title="V")
SERVICE = "Data Source=powerbi://example.invalid/v1.0/myorg/Team;Initial Catalog={};Password=hunter22"


def sources(reading):
    return {str(each.source) for each in reading.flows if each.target.schema == "report"}


def test_a_thin_report_joins_a_model_of_its_catalogs_name_on_any_server(tmp_path):
    write(tmp_path / "Shop.SemanticModel", {"model.bim": MODEL})
    pbix(tmp_path / "Thin.pbix", layout(CARD), "Data Source=olap;Initial Catalog=shop;Cube=Model")
    assert sources(read(tmp_path)) == {"Power BI.Shop.Sales.Amount"}


def test_a_model_that_is_not_loaded_still_gives_flows_and_the_alias_that_joins_it(tmp_path):
    project(tmp_path, pbir(CARD), connection=SERVICE.format("Live"))
    reading = read(tmp_path)
    assert sources(reading) == {"Power BI.Live.Sales.Amount"}
    assert any(
        each.endswith('[database_aliases] "Power BI/Shop" = ["Power BI/Live"]') for each in reading.remarks
    )
    assert "hunter22" not in repr(reading)
    joined = read(tmp_path, {"Power BI/Shop": ["Power BI/Live"]})
    assert sources(joined) == {"Power BI.Shop.Sales.Amount"}
    assert not any("Live" in each for each in joined.remarks)


@pytest.mark.parametrize("path", ["Board.Report", "Board.Report/definition.pbir"])
def test_a_report_loaded_alone_names_the_folder_of_its_model(tmp_path, path):
    project(tmp_path, pbir(CARD), model="")
    reading = read(tmp_path / path)
    assert sources(reading) == {"Power BI.Shop.Sales.Amount"}
    assert {each.target.database for each in reading.flows} == {"Board"}
    assert any("../Shop.SemanticModel" in each for each in reading.remarks)


def test_a_report_joins_the_model_of_another_feed(run, folder):
    project(folder / "reports", pbir(visual(field("Gone"))), connection=SERVICE.format("Shop"), model="")
    write(folder / "models/Shop.SemanticModel", {"model.bim": MODEL})
    (folder / "lineage.toml").write_text('[feeds.a]\npath = "reports"\n[feeds.b]\npath = "models"\n')
    assert "the model Shop has no Sales[Gone]" in "".join(run("load", "reports")[1:])


def test_reports_of_one_name_stay_apart(tmp_path):
    for home in ("old", "new"):
        project(tmp_path / home, pbir(CARD), model="")
    names = {each.target.database for each in read(tmp_path).flows}
    assert names == {"Board", "Board (old/Board.Report)"}


@pytest.mark.parametrize(
    "file",
    [
        "definition.pbir",
        "definition/report.json",
        "definition/pages/p1/page.json",
        "definition/pages/p1/visuals/v1/visual.json",
    ],
)
@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "is empty"), ('{"name": ', "ends too soon"), ("<<<<<<< a\n>>>>>>> b", "merge conflict")],
)
def test_a_damaged_file_is_named_and_keeps_its_flows(run, folder, file, text, cause):
    project(folder / "bi", pbir(CARD, visual(field("Cost"), id="v2")))
    run("load", "bi")
    (folder / "bi/Board.Report" / file).write_text(text)
    said = "".join(run("load", "bi")[1:])
    assert cause in said
    assert f"Board.Report/{file}" in said
    assert "Main.V" in run("impact", "Sales.Amount", "--format", "csv").out.replace(",", ".")


def test_a_damaged_visual_costs_only_itself(tmp_path):
    project(tmp_path, pbir(CARD, visual(field("Cost", Source="nowhere"), id="v2")))
    reading = read(tmp_path)
    assert flows(reading) == {"Amount > V"}
    assert any("its query does not name" in each.cause for each in reading.problems)


def test_a_zip_that_is_cut_short_is_one_problem(tmp_path):
    pbix(path := tmp_path / "Thin.pbix", layout(CARD), SERVICE.format("Shop"))
    path.write_bytes(path.read_bytes()[:-60])
    (problem,) = read(tmp_path).problems
    assert "cut short" in problem.cause


def test_a_layout_over_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_LAYOUT_BYTES", 500)
    pbix(tmp_path / "Thin.pbix", layout(CARD), SERVICE.format("Shop"))
    assert any("Report/Layout is over the limit" in each.cause for each in read(tmp_path).problems)


def test_a_project_file_leads_to_its_report_and_model():
    reading = read(resource("examples", "bakery-reports") / "Takings.pbip")
    assert flows(reading) == {
        *("Category > Profit by category", "Profit > Profit by category", "Day ~ Overview"),
        *("Day > Line chart of Day, Takings", "Takings > Line chart of Day, Takings"),
    }
    assert {each.process for each in reading.flows if each.target.schema == "report"} == {
        "Takings / Overview"
    }
    assert not reading.problems
    assert not reading.remarks

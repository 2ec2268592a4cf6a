import pytest

from tests.bi.cube_files import BUILT, PARTS, PROJECT, cube, into, read, write

EXPECTED = {
    "Sales.Net": {"Sale.Net Amount", "OldSale.Net"},
    "Sales.Margin": {"Sale.Net Amount", "Sale.Cost"},
    "Sales.Rows": {"~Sale", "~OldSale"},
    "Sales": {f"~{table}.{day}" for table in ("Sale", "OldSale") for day in ("OrderDay", "ShipDay")}
    | {"~OldSale.Year", "~Date.Day"},
    "Date.Day": {"Day.DayKey", "Day.Label"},
    "Date.Season": {"Season.Title"},
    "Date": {"~Day.SeasonKey", "~Season.SeasonKey"},
    "Sales.Net YTD": {"Sales.Net", "~Date.Year"},
    "Calculations.Old": {"Sales.Margin", "Sales.Rows"},
    "Calculations.Aim": {"Sales.Net", "Calculations.Old"},
}


@pytest.mark.parametrize(
    "files",
    [PROJECT, {f"Olap/{name}": text for name, text in PARTS.items()}, {"a.asdatabase": BUILT}],
    ids=["project", "loose", "built"],
)
def test_each_form_of_a_database_gives_the_same_flows(tmp_path, files):
    reading = read(tmp_path, files)
    assert {target: into(reading, target) for target in EXPECTED} == EXPECTED
    assert {flow.target[:2] for flow in reading.flows} == {("Analysis Services", "Olap")}
    assert not reading.problems
    assert "hunter2" not in repr(reading)


def test_a_project_is_read_without_the_files_that_it_does_not_list(tmp_path):
    reading = read(tmp_path, {**PROJECT, "A.cube": cube().replace(">Net<", ">Stale<")})
    assert not into(reading, "Sales.Stale")
    assert "Not read, as no .dwproj lists them: 1 (A.cube)." in reading.remarks


def test_two_databases_of_one_name_stay_apart(tmp_path):
    reading = read(tmp_path, {f"{at}/{name}": text for at in "ab" for name, text in PROJECT.items()})
    assert {flow.target.database for flow in reading.flows} == {"Olap", "Olap (b)"}


def test_a_name_that_the_cube_lacks_is_a_problem_at_its_line(tmp_path):
    script = "CALCULATE;\n\nCREATE MEMBER CURRENTCUBE.Measures.A AS [Measures].[Gone] + [Net];"
    reading = read(tmp_path, {**PROJECT, "Shop.cube": cube(script=script)})
    (problem,) = reading.problems
    assert problem.place == "line 3"
    assert "[Measures].[Gone]" in problem.cause
    assert into(reading, "Calculations.A") == {"Sales.Net"}


@pytest.mark.parametrize("file", PROJECT)
def test_a_file_that_is_cut_short_is_named_and_the_flows_stay(run, folder, file):
    assert run("load", write(folder / "in", PROJECT)).code == 0
    before = run("export").out
    (folder / "in" / file).write_text(PROJECT[file][:50])
    again = run("load", "in")
    assert f"{file}: it is not well-formed XML" in again.out + again.err
    assert run("export").out == before


def test_the_only_view_stands_for_one_that_was_renamed(tmp_path):
    reading = read(tmp_path, {**PROJECT, "v.dsv": PROJECT["v.dsv"].replace("<ID>v<", "<ID>new<")})
    assert into(reading, "Sales.Net") == EXPECTED["Sales.Net"]
    assert "data source view v is missing" in reading.problems[0].cause

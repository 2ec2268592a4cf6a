import json

import pytest

from mssql_lineage.config.aliases import Aliases
from mssql_lineage.readers.options import Shared
from tests.bi.cube_files import PROJECT, into, read, short, write, x

DW = "Data Source=localhost;Initial Catalog=DW;Pwd=hunter2"
RDS = x("RptDataSource", x("ConnectionProperties", Extension="SQL", ConnectString=DW))
SHARED = x("DataSourceReference", "/Data Sources/Main")
NET = "SELECT [Net Amount] AS Net FROM dbo.Sale"


def own(text=DW, provider="SQL"):
    return x("ConnectionProperties", DataProvider=provider, ConnectString=text)


def fields(**columns):
    kinds = {name: {"Value" if text[0] == "=" else "DataField": text} for name, text in columns.items()}
    return x("Fields", *(x(f'Field Name="{name}"', **kind) for name, kind in kinds.items()))


def dataset(query, *more, name="Rows", kind="Text", given="", **columns):
    passed = x("QueryParameters", x('QueryParameter Name="@day"', Value=given)) if given else ""
    command = x("Query", passed, DataSourceName="S", CommandType=kind, CommandText=query)
    return x(f'DataSet Name="{name}"', command, fields(**columns), *more)


def report(*datasets, source=None, body=""):
    sources = x("DataSources", x('DataSource Name="S"', source or own()))
    return x('Report xmlns="urn:any-year"', sources, x("DataSets", *datasets), body)


def text_box(value):
    return x('Textbox Name="Box"', Value=value)


def test_a_query_its_calculated_field_and_its_filter(tmp_path):
    only = x("Filters", x("Filter", FilterExpression="=Fields!Twice.Value"))
    rows = dataset(f"{NET} WHERE OrderDay = ?", only, given="=1", Sum="Net", Twice="=Fields!Sum.Value * 2")
    reading = read(tmp_path, {"R.rdl": report(rows), "bin/Debug/R.rdl": report(rows)})
    assert into(reading, "Rows.Sum") == {"Sale.Net Amount"}
    assert into(reading, "Rows.Twice") == {"Rows.Sum"}
    assert into(reading, "Rows") == {"~Sale.OrderDay", "~Rows.Twice"}
    assert {(flow.target[:2], flow.process) for flow in reading.flows} == {
        (("Reporting Services", "R"), "R / Rows")
    }
    assert not reading.problems
    assert "hunter2" not in repr(reading)


def test_a_procedure_gives_the_result_that_fits_and_a_parameter_s_list_steers_it(tmp_path):
    days = dataset("SELECT DayKey FROM Day", name="Days", Key="DayKey")
    rows = dataset("SalesOf", kind="StoredProcedure", given="=Parameters!P.Value", Net="Net")
    listed = x("ValidValues", x("DataSetReference", DataSetName="Days", ValueField="Key"))
    body = x("ReportParameters", x('ReportParameter Name="P"', listed))
    reading = read(tmp_path, {"R.rdl": report(rows, days, body=body)})
    assert into(reading, "Rows.Net") == {"Sale.Net Amount"}
    assert into(reading, "Rows") == {"~Sale.OrderDay", "~Days.Key"}


def test_both_arms_of_an_expression_are_followed(tmp_path):
    query = '="SELECT " & IIf(Parameters!P.Value = "a,b", "Cost", "[Net Amount]") & vbCrLf & "AS N FROM Sale"'
    reading = read(tmp_path, {"R.rdl": report(dataset(query, N="N"))})
    assert into(reading, "Rows.N") == {"Sale.Cost", "Sale.Net Amount"}
    assert not reading.problems


def test_a_field_that_the_query_lacks_is_a_problem(tmp_path):
    (problem,) = read(tmp_path, {"R.rdl": report(dataset(NET, Net="Net", Old="Gone"))}).problems
    assert "gives no column Gone" in problem.cause


def test_the_layout_uses_the_fields_of_its_region_or_scope(tmp_path):
    sort = x("SortExpressions", x("SortExpression", Value='=Fields("B").Value'))
    table = x('Tablix Name="T"', text_box('=Fields!A.Value & "Fields!C.Value"'), sort, DataSetName="Rows")
    body = x("Body", table, text_box('=First(Fields!C.Value, "Other")'), text_box("Fields!B.Value"))
    both = [dataset(NET, name=name, A="Net", B="Net", C="Net") for name in ("Rows", "Other")]
    usages = read(tmp_path, {"R.rdl": report(*both, body=body)}).usages
    shown = {(short(each.name), each.use) for each in usages if each.process == "R / Layout"}
    assert shown == {("Rows.A", "read"), ("Rows.B", "filter"), ("Other.C", "read")}


def test_a_subreport_takes_parameters_and_shows_its_fields(tmp_path):
    passed = x("Parameters", x('Parameter Name="P"', Value="=Fields!Key.Value"))
    part = x('Subreport Name="Part"', passed, ReportName="/Shop/Inner")
    inner = dataset(f"{NET} WHERE OrderDay = @day", given="=Parameters!P.Value", Net="Net")
    files = {
        "Outer.rdl": report(dataset("SELECT DayKey FROM Day", name="Days", Key="DayKey"), body=part),
        "Inner.rdl": report(inner, body=text_box("=Fields!Net.Value")),
    }
    reading = read(tmp_path, files)
    assert into(reading, "Rows") == {"~Sale.OrderDay", "~Days.Key"}
    assert into(reading, "Part.Net") == {"Rows.Net"}


SHARING = {
    "sources/Main.rds": RDS,
    "Net.rsd": x(
        "SharedDataSet", x('DataSet Name="All"', x("Query", SHARED, CommandText=NET), fields(Net="Net"))
    ),
    "R.rdl": report(
        x('DataSet Name="Rows"', x("SharedDataSet", SharedDataSetReference="/D/Net"), fields(N="Net"))
    ),
}


def test_shared_datasets_and_data_sources(tmp_path):
    reading = read(tmp_path, SHARING)
    assert (into(reading, "Rows.N"), into(reading, "All.Net")) == ({"All.Net"}, {"Sale.Net Amount"})
    assert not reading.problems


@pytest.mark.parametrize("file", SHARING)
def test_a_file_that_is_cut_short_is_named_and_the_flows_stay(run, folder, file):
    assert run("load", write(folder / "in", SHARING)).code == 0
    before = run("export").out
    (folder / "in" / file).write_text(SHARING[file][:50])
    again = run("load", "in")
    assert f"{file}: it is not well-formed XML" in again.out + again.err
    assert run("export").out == before


@pytest.mark.parametrize(
    ("query", "aliases", "place"),
    [
        (NET, {}, ("SQL Server", "DW")),
        ("SELECT Net FROM dbo.Elsewhere", {}, ("Main", "(default)")),
        (NET, {"prod/Shop": ["Main/(default)"]}, ("prod", "Shop")),
    ],
)
def test_a_missing_data_source_is_placed_by_an_alias_or_by_its_objects(tmp_path, query, aliases, place):
    files = {"R.rdl": report(dataset(query, Net="Net"), source=SHARED)}
    (flow,) = read(tmp_path, files, shared=Shared(Aliases({}, aliases))).flows
    assert flow.source[:2] == place


@pytest.mark.parametrize("source", [own("Data Source=olap;Initial Catalog=Olap", "OLEDB-MD"), SHARED])
def test_mdx_on_a_cube(tmp_path, source):
    query = """WITH MEMBER Measures.Half AS [Measures].[Margin] / 2
    SELECT {[Measures].[Net], [Measures].[Half]} ON COLUMNS, [Ship Date].[Calendar].[Y].ALLMEMBERS ON ROWS
    FROM (SELECT StrToSet(@p) ON COLUMNS FROM [Shop]) WHERE [Order Date].[Season].&[Dry]"""
    names = {"Net": "[Measures].[Net]", "Half": "[Measures].[Half]", "Y": "[Ship Date].[Calendar].[Y]"}
    rows = dataset(query, **{name: f'<Field UniqueName="{each}" />' for name, each in names.items()})
    reading = read(tmp_path, {**PROJECT, "R.rdl": report(rows, source=source)})
    found = [into(reading, each) for each in ("Rows.Net", "Rows.Half", "Rows.Y", "Rows")]
    assert found == [{"Sales.Net"}, {"Sales.Margin"}, {"Date.Year"}, {"~Date.Year", "~Date.Season"}]
    assert not reading.problems


def test_dax_on_a_model(tmp_path):
    columns = [{"name": each, "sourceColumn": each} for each in ("Day", "Cost", "Tax")]
    table = {"name": "T", "columns": columns, "measures": [{"name": "All", "expression": "SUM(T[Cost])"}]}
    model = json.dumps({"name": "M", "compatibilityLevel": 1500, "model": {"tables": [table]}})
    query = 'EVALUATE SUMMARIZECOLUMNS(\'T\'[Day], "Paid", [All], "Tax", SUM(T[Tax]))'
    rows = dataset(query, Day="T[Day]", Paid="[Paid]", Tax='<Field UniqueName="[Tax]" />')
    reading = read(
        tmp_path, {"M.bim": model, "R.rdl": report(rows, source=own("Initial Catalog=M", "OLEDB-MD"))}
    )
    found = [into(reading, each) for each in ("Rows.Day", "Rows.Paid", "Rows.Tax")]
    assert found == [{"T.Day"}, {"T.All"}, {"T.Tax"}]
    assert "~T.Tax" not in into(reading, "Rows")


def test_a_report_with_no_queries_of_its_own_is_passed_over(tmp_path):
    reading = read(tmp_path, {"R.rdlc": report(dataset("/* Local Query */", A="A"))})
    assert any("R.rdlc" in each for each in reading.remarks)
    assert not reading.problems


def test_a_query_passed_to_db2_may_have_durations(tmp_path):
    query = "SELECT * FROM OPENQUERY(erp, 'SELECT due - 1 year, net FROM bill WHERE due > now - 3 months')"
    reading = read(tmp_path, {"R.rdl": report(dataset(query, Net="NET"))})
    assert (into(reading, "Rows.Net"), into(reading, "Rows")) == ({"bill.net"}, {"~bill.due", "~bill.now"})


def test_a_report_that_is_padded_with_zeros(tmp_path):
    reading = read(tmp_path, {"R.rdl": "\ufeff" + report(dataset(NET, Net="Net")) + "\0" * 99})
    assert into(reading, "Rows.Net") == {"Sale.Net Amount"}

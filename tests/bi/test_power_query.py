import random

import pytest

from mssql_lineage.model.fields import Fields
from mssql_lineage.model.names import Name
from mssql_lineage.readers.bi.power_query.evaluate import rows_of, section_members
from mssql_lineage.readers.bi.power_query.parser import parse
from mssql_lineage.readers.bi.tabular.model import DataSource
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.syntax.words import Unreadable

CODE = """CREATE TABLE dbo.Shop (ShopId int PRIMARY KEY, City varchar(9));
CREATE TABLE dbo.Sale (Id int, ShopId int REFERENCES dbo.Shop (ShopId), Amount money, Day date);
CREATE TABLE dbo.Old (Id int, Amount money);
GO
CREATE PROCEDURE dbo.Totals AS SELECT Amount AS X FROM dbo.Sale;
"""
QUERIES = {
    "Server": '"S" meta [IsParameterQuery = true, DefaultValue = "other"]',
    "Archive": "false meta [IsParameterQuery = true]",
    "ApiKey": '"hunter2" meta [IsParameterQuery = true]',
    "Db": 'Sql.Database(Server, "DW")',
    "Get": '(name as text, optional schema) as table => Db{[Schema = schema ?? "dbo", Item = name]}[Data]',
    "Sale": 'Get("Sale")',
    "Shop": 'Get("Shop")',
    "Old": 'Get("Old")',
    "Blank": "null meta [IsParameterQuery = true]",
    "Broken": "let a = in a",
}


def read(text, wanted="X", *, defined=True):
    options = ReadOptions(system="S")
    options.shared.workspace.add([Script("a.sql", CODE if defined else "", "S", "DW")])
    cube = Fields("Analysis Services", "Cubes", None)
    cube.add(Name("Analysis Services", "Cubes", "", "Facts", "Profit"), "", "Profit")
    cube.add(Name("Analysis Services", "Cubes", "", "Date", "Year"), "Date", "Year")
    options.shared.models.all.append(cube)

    def follow(run):
        step = OuterStep(run, options, "Model / T", "a.tmdl", 1, "QUERY")

        def work():
            rows = rows_of(text, QUERIES, {"SQL/S;DW": DataSource("S", "DW")}, step, wanted.split())
            for name in wanted.split():
                step.put(step.column(rows, name), Name("Power BI", "Model", "", "T", name))
            step.put(Value(rows=rows.rows), Name("Power BI", "Model", "", "T"))

        step.attempt(work)

    return options.shared.workspace.followed([follow])


def flows(reading):
    """`>` is direct and `~` indirect; `?` is uncertain."""
    return {
        str(flow.source).removeprefix("S.DW.dbo.")
        + (">" if flow.kind == "direct" else "~")
        + flow.target.column
        + "?" * flow.evidence.uncertain
        for flow in reading.flows
    }


JOINED = 'Table.NestedJoin(Sale, {"ShopId"}, Shop, {"ShopId"}, "S", JoinKind.LeftOuter)'
KEYS = "Sale.ShopId~ Shop.ShopId~"
STEPS = [
    ('Sql.Databases("S"){[Name="DW"]}[Data]{[Schema="dbo",Item="Sale"]}[Data]', "Id", "Sale.Id>Id"),
    (
        'Sql.Database("S", "DW", [HierarchicalNavigation=true]){[Schema="dbo"]}[Data]{[Name="Sale"]}[Data]',
        "Id",
        "Sale.Id>Id",
    ),
    ('#"SQL/S;DW"{[Schema="dbo",Item="Sale"]}[Data]', "Id", "Sale.Id>Id"),
    ('Sql.Database("S", "DW", [Query="SELECT Id AS ""X""#(lf)FROM " & "Sale"])', "X", "Sale.Id>X"),
    (
        'Value.NativeQuery(Db, "SELECT Id X FROM Sale WHERE Day > " & Text.From(5))',
        "X",
        "Sale.Id>X Sale.Day~",
    ),
    ('Odbc.Query("Driver={SQL Server};Server=S;Database=DW", "SELECT Id X FROM Sale")', "X", "Sale.Id>X"),
    ("if Archive then Old else Sale", "Id", "Sale.Id>Id"),
    ("if DateTime.LocalNow() > 1 then Old else Sale", "Id", "Sale.Id>Id Old.Id>Id"),
    (
        'let b = Table.RenameColumns(a, {"Y", "X"}), a = Table.RenameColumns(Sale, {"Id", "Y"}) in b',
        "X",
        "Sale.Id>X",
    ),
    ('Table.RenameColumns(Sale, {{"Id", "Day"}, {"Day", "Id"}})', "Id Day", "Sale.Id>Day Sale.Day>Id"),
    ('Table.RenameColumns(Table.RemoveColumns(Sale, "Id"), {"Day", "Id"})', "Id", "Sale.Day>Id"),
    ('Table.RemoveColumns(Table.AddColumn(Sale, "DAY", each [Id]), "Day")', "DAY", "Sale.Id>DAY"),
    ('Table.ReorderColumns(Sale[[Id], [Day]], {"Day", "Id"})', "Day", "Sale.Day>Day"),
    ('Table.AddColumn(Sale, "X", each if [Day] > 1 then [Amount] else 0)', "X", "Sale.Amount>X Sale.Day~X"),
    ('Table.AddColumn(Sale, "X", (r) => try r[Id] otherwise r[Day])', "X", "Sale.Id>X Sale.Day>X"),
    ('Table.DuplicateColumn(Sale, "Id", "X")', "X", "Sale.Id>X"),
    ('Table.SplitColumn(Shop, "City", Splitter.SplitTextByDelimiter(" "), {"W", "X"})', "X", "Shop.City>X"),
    (
        'Table.CombineColumns(Sale, {"Id", "Day"}, Combiner.CombineTextByDelimiter(""), "X")',
        "X",
        "Sale.Id>X Sale.Day>X",
    ),
    ('Table.TransformColumns(Shop, {{"City", Text.Trim, type text}})', "City", "Shop.City>City"),
    (
        'Table.ReplaceValue(Sale, null, each [Day], Replacer.ReplaceValue, {"Id"})',
        "Id",
        "Sale.Id>Id Sale.Day>Id",
    ),
    (
        'Table.Sort(Table.SelectRows(Sale, each [Day] > 1), {{"Amount", Order.Descending}})',
        "Id",
        "Sale.Id>Id Sale.Day~ Sale.Amount~",
    ),
    ("Table.SelectRows(Sale, each List.Contains(Old[Id], [Id]))", "Day", "Sale.Day>Day Old.Id~ Sale.Id~"),
    (
        f'Table.ExpandTableColumn({JOINED}, "S", {{"City"}}, {{"X"}})',
        "X Id",
        f"Shop.City>X Sale.Id>Id {KEYS}",
    ),
    ("Table.Combine({Sale, Old})", "Amount", "Sale.Amount>Amount Old.Amount>Amount"),
    ('Table.Group(Sale, {"Day"}, {{"X", each List.Sum([Amount])}})', "X", "Sale.Amount>X Sale.Day~"),
    ('Table.Unpivot(Sale, {"Id", "Amount"}, "A", "X")', "X", "Sale.Id>X Sale.Amount>X"),
    ('Table.UnpivotOtherColumns(Sale[[Id], [Day]], {"Id"}, "A", "X")', "X A", "Sale.Day>X Sale.Day~A"),
    ('Table.Pivot(Sale[[Id], [Day]], List.Distinct(Sale[Day]), "Day", "Id")', "X", "Sale.Id>X Sale.Day~X"),
    ('Table.PrefixColumns(Sale, "s")', "s.Id", "Sale.Id>s.Id"),
    ('#table(type table [X = text], {{"a"}, {"b"}})', "X", ""),
    ('Table.FromRows(Json.Document(Binary.Decompress(Binary.FromText("i45W"))), {"X"})', "X", ""),
    ('Table.PromoteHeaders(Csv.Document(File.Contents("C:\\in\\a.csv")))', "X", "file.C:.in.[a.csv].X>X"),
    (
        'Table.PromoteHeaders(Excel.Workbook(File.Contents("C:\\a.xlsx")){[Item="Q1",Kind="Sheet"]}[Data])',
        "X",
        "file.C:.[a.xlsx].Q1.X>X",
    ),
    (
        'Table.ExpandTableColumn(Table.AddColumn(Folder.Files("C:\\in"), "T", '
        'each Csv.Document([Content])), "T", {"X"})',
        "X",
        "file.C:.in.*.X>X",
    ),
    ('Table.FromRecords(Json.Document(Web.Contents("https://h/v1/a?k=1"))[value])', "X", "h.v1.a.X>X"),
    (
        'Fabric.Warehouse(){[workspaceId="w"]}[Data]{[warehouseId="d"]}[Data]{[Schema="s",Item="t"]}[Data]',
        "X",
        "Fabric.d.s.t.X>X",
    ),
    ('AzureStorage.DataLake("https://h/w/l"){[Schema="s",Item="t"]}[Data]', "X", "h.w.l/Tables/s.t.X>X"),
    ("Table.TransformColumnNames(Sale, Text.Upper)", "Id", "Sale.Id>Id"),
    ('Table.AddColumn(Sale, "X", each Date.DayOfWeek([Day], Day.Monday))', "X", "Sale.Day>X"),
    ('Salesforce.Data(){[Name="Lead"]}[Data]', "X", "Salesforce.Salesforce.Lead.X>X"),
    ('PostgreSQL.Database("pg", "d"){[Schema="public",Item="t"]}[Data]', "X", "pg.d.public.t.X>X"),
    (
        'Cube.Transform(AnalysisServices.Database("S", "Cubes"){[Id="M"]}[Data], {'
        '{Cube.AddAndExpandDimensionColumn, "[Date]", {"[Date].[Year].[Year]"}, {"Y"}},'
        '{Cube.AddMeasureColumn, "X", "[Measures].[Profit]"}})',
        "X Y",
        "Analysis Services.Cubes.Facts.Profit>X,Analysis Services.Cubes.Date.Year>Y",
    ),
]


@pytest.mark.parametrize("defined", [True, False])
@pytest.mark.parametrize(("text", "wanted", "expected"), STEPS)
def test_a_step_gives_the_same_flows_with_or_without_definitions(text, wanted, expected, defined):
    reading = read(text, wanted, defined=defined)
    assert flows(reading) == set(expected.split("," if "," in expected else None))
    assert not reading.problems


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Sql.Database("S", "DW", [Query="EXEC dbo.Totals"])', "Sale.Amount>X"),
        ('Table.ExpandRecordColumn(Sale, "dbo.Shop", {"City"}, {"X"})', f"Shop.City>X {KEYS}"),
        ('Table.ExpandRecordColumn(Sale, "Shop(ShopId)", {"City"}, {"X"})', f"Shop.City>X {KEYS}"),
        (
            'Table.ExpandRecordColumn(Table.SelectColumns(Sale, {"Shop"}), "Shop", {"City"}, {"X"})',
            f"Shop.City>X {KEYS}",
        ),
        ('Table.AddColumn(Sale, "X", each [dbo.Shop][City])', "Shop.City>X Sale.ShopId~X Shop.ShopId~X"),
        (
            'Table.RenameColumns(Table.Join(Sale, "ShopId", Shop, "ShopId"), {"City", "X"})',
            f"Shop.City>X {KEYS}",
        ),
    ],
)
def test_definitions_tell_result_sets_and_related_tables(text, expected):
    reading = read(text)
    assert flows(reading) == set(expected.split())
    assert not reading.problems


def test_a_parameter_with_no_value_means_the_feeds_own_system():
    reading = read('Sql.Database(Blank, "DW"){[Schema = Blank, Item = "Sale"]}[Data]', "Id")
    assert flows(reading) == {"Sale.Id>Id"}
    assert "the parameter Blank has no value" in str(reading.problems)


def test_names_changed_by_a_function_are_certain_only_with_a_definition():
    text = 'Table.TransformColumnNames(Sale, each Text.Replace(_, "Shop", "Store"))'
    assert flows(read(text, "StoreId")) == {"Sale.ShopId>StoreId"}
    assert "Sale>StoreId?" in flows(read(text, "StoreId", defined=False))


def test_a_transformation_shows_the_expression():
    (flow,) = read('Table.AddColumn(Sale, "X", each [Amount] /* net */\n * 2)').flows
    assert flow.transformation == "[Amount] * 2"


def test_a_removed_column_is_used_since_the_refresh_needs_it():
    assert "Day" in {usage.name.column for usage in read('Table.RemoveColumns(Sale, {"Day"})', "Id").usages}


def test_an_unknown_step_gives_a_table_level_flow_and_a_problem():
    reading = read('Table.RenameColumns(Table.Transpose(Sale), {"Column1", "X"})')
    assert flows(reading) == {"Sale>X"}
    assert "Table.Transpose is not followed" in str(reading.problems)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Broken", "in the query Broken, an expression is missing in line 1"),
        ('"open', "is not closed"),
        ("let a = b, b = a in a", "depends on itself"),
        ("Absent", "no query, parameter or step named Absent"),
        ("Db", "not to one of its tables"),
        ("(" * 5000 + "1" + ")" * 5000, "nested more than 100 deep"),
        ("Sale[[Id]]", "there is no column X"),
    ],
    ids=lambda text: text[:20],
)
def test_a_query_that_cannot_be_followed_says_why(text, cause):
    assert cause in str(read(text).problems)


@pytest.mark.parametrize(
    "text",
    [
        'Csv.Document(Web.Contents("https://me:hunter2@h/a?key=hunter2", [Headers=[k="hunter2"]]))',
        'Csv.Document(Web.Contents("https://h/" & ApiKey & "/a"))',
        'Table.AddColumn(Sale, "X", each Text.From([Id]) & '
        'Web.Contents("https://h/a", [Headers=[k="hunter2"]]))',
        'let f = (a, b) => a in Table.AddColumn(Sale, "X", each f([Id], "hunter2"))',
        'Table.AddColumn(Sale, "X", each "https://h/?k=hunter2&id=" & [Id])',
        'Odbc.Query("Server=S;Database=DW;Pwd=hunter2", "SELECT Id X FROM Sale")',
        'Acme.Contents("eyJh.hunter2.Sfl_Kx9"){[Name="t"]}[Data]',
        'Acme.Contents("hunter2"){[Name="t"]}[Data]',
        'let a = "x" "hunter2" in a',
    ],
)
def test_no_secret_is_kept(text):
    reading = read(text)
    assert reading.flows or reading.problems
    assert "hunter2" not in repr(reading)


def test_long_queries_and_chains_need_no_deep_stack():
    steps = [f's{n + 1} = Table.RenameColumns(s{n}, {{"c{n}", "c{n + 1}"}})' for n in range(1500)]
    random.Random(1).shuffle(steps)
    formula = "if [c1500] = 0 then 0 else " * 1500 + " + ".join(["[c1500]"] * 1500)
    first = 's0 = Table.RenameColumns(Sale, {"Id", "c0"})'
    reading = read(f'let {first}, {", ".join(steps)} in Table.AddColumn(s1500, "X", each {formula})')
    assert flows(reading) == {"Sale.Id>X"}


def test_a_recursive_function_ends():
    text = 'let f = (n) => if n < 1 then n else @f(n - 1) in Table.AddColumn(Sale, "X", each f([Id]))'
    assert flows(read(text)) == {"Sale.Id>X"}


@pytest.mark.parametrize(
    "text",
    [
        '[Order Date = 1, 1st = 2, if = 3, #"a b" = [], Größe = 0x1F][Order Date]?',
        "let t = ((type nullable text) meta [Serialized.Text = true]) in type table [a = t, optional b, ...]",
        "type function (a as (type text meta [x = 1]), optional b as nullable number) as {number}",
        "try error [a = 1] catch (e) => e[a]",
        '{1..3, -.5e3, not a is null, #!"x", #infinity, ...}{0}?',
        "(a) as nullable text => Section1!b ?? (a as text)",
    ],
)
def test_the_rarer_forms_parse_whole_but_not_cut_short(text):
    parse(text)
    with pytest.raises(Unreadable):
        parse(f"({text}")


def test_a_section_gives_its_members():
    text = '[Version = "1"] section Section1;\n[ Description = "a;b" ]\nshared #"A b" = "x;" ; C = [a = 1];'
    assert section_members(text) == {"A b": '"x;"', "C": "[a = 1]"}

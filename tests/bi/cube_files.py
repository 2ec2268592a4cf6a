"""A small warehouse, and a multidimensional project over it."""

from xml.sax.saxutils import escape

from mssql_lineage.readers import code
from mssql_lineage.readers.options import ReadOptions

WAREHOUSE = """USE DW
GO
CREATE TABLE dbo.Sale ([Net Amount] money, Cost money, OrderDay int, ShipDay int, IsVoid bit);
CREATE TABLE dbo.OldSale (Net money, Cost money, OrderDay int, ShipDay int, Year int);
CREATE TABLE dbo.Day (DayKey int, Label varchar(9), Year int, SeasonKey int);
CREATE TABLE dbo.Season (SeasonKey int, Title varchar(9));
GO
CREATE PROCEDURE dbo.SalesOf @day int AS
IF @day < 0 SELECT 'no such day' AS Message
ELSE SELECT [Net Amount] AS Net, Cost FROM dbo.Sale WHERE OrderDay = @day;
"""


def x(tag, *children, **texts):
    inner = "".join(f"<{name}>{escape(text)}</{name}>" for name, text in texts.items())
    return f"<{tag}>{inner}{''.join(children)}</{tag.split()[0]}>"


def bound(tag, table, column):
    return x(tag, x("Source", TableID=table, ColumnID=column))


def _keys(table, column):
    return x("KeyColumns", bound("KeyColumn", table, column))


def _table(name, settings, *columns):
    inner = "".join(f"<element {each}/>" for each in columns)
    return x(f'element name="{name}" {settings}', x("complexType", x("sequence", inner)))


def _usage(role, column):
    key = x("Attribute", _keys("f", column), AttributeID="k", Type="Granularity")
    return x("Dimension", x("Attributes", key), CubeDimensionID=role)


_TABLES = (
    _table(
        "f",
        'DbSchemaName="dbo" DbTableName="Sale"',
        'name="Net_x0020_Amount"',
        'name="Margin" ComputedColumnExpression="[Net Amount] - Cost -- gross"',
        'name="OrderDay"',
        'name="ShipDay"',
    )
    + _table(
        "d", 'DbTableName="Day"', *(f'name="{each}"' for each in ("DayKey", "Label", "Year", "SeasonKey"))
    )
    + _table(
        "s",
        'QueryDefinition="SELECT SeasonKey, Title AS Name FROM dbo.Season"',
        'name="SeasonKey"',
        'name="Loud" ComputedColumnExpression="UPPER(Name)"',
    )
)
_SCHEMA = x(
    "schema",
    x("element", x("complexType", x("choice", _TABLES))),
    '<Relationship parent="s" child="d" parentkey="SeasonKey" childkey="SeasonKey"/>',
)
SCRIPT = """CALCULATE; -- [Measures].[Rows];
CREATE MEMBER CURRENTCUBE.[Measures].[Net YTD]
 AS SUM(YTD([Ship Date].[Calendar].CurrentMember), Measures.Net), ASSOCIATED_MEASURE_GROUP = 'Sales';
CREATE MEMBER CURRENTCUBE.Old AS '[Measures].[Margin] * 2', FORMAT_STRING = "[Red]0;0";
SCOPE([Measures].[Old]); THIS = [Measures].[Rows]; END SCOPE;
"""
_LATE = "SELECT Net AS [Net Amount], 0 AS Margin, OrderDay, ShipDay FROM dbo.OldSale WHERE Year > 2000"
_PARTITIONS = x(
    "Partitions",
    x("Partition", x("Source", DataSourceViewID="v", TableID="f")),
    x("Partition", x("Source", DataSourceID="dw", QueryDefinition=_LATE)),
)


def cube(partitions="", script=SCRIPT):
    measures = x(
        "Measures",
        x("Measure", bound("Source", "f", "Net_x0020_Amount"), ID="a", Name="Net"),
        x("Measure", bound("Source", "f", "Margin"), ID="b", Name="Margin"),
        x("Measure", x("Source", x("Source", TableID="f")), ID="c", Name="Rows", AggregateFunction="Count"),
    )
    usages = x("Dimensions", _usage("o", "OrderDay"), _usage("s", "ShipDay"))
    roles = (("o", "Order Date"), ("s", "Ship Date"))
    return x(
        "Cube",
        x("Dimensions", *(x("Dimension", ID=key, Name=name, DimensionID="d") for key, name in roles)),
        x("MeasureGroups", x("MeasureGroup", measures, usages, partitions, ID="g", Name="Sales")),
        x("Source", DataSourceViewID="v"),
        x("MdxScripts", x("MdxScript", x("Commands", x("Command", Text=script)))),
        x("Kpis", x("Kpi", Name="Aim", Value="[Measures].[Net]", Status="KPIValue('Aim') > [Old]")),
        ID="c",
        Name="Shop",
    )


PARTS = {
    "dw.ds": x("DataSource", ID="dw", ConnectionString="Data Source=.;Initial Catalog=DW;Password=hunter2"),
    "v.dsv": x("DataSourceView", x("Schema", _SCHEMA), ID="v", DataSourceID="dw"),
    "Date.dim": x(
        "Dimension",
        x("Source", DataSourceViewID="v"),
        x(
            "Attributes",
            x("Attribute", _keys("d", "DayKey"), bound("NameColumn", "d", "Label"), ID="k", Name="Day"),
            x("Attribute", _keys("d", "Year"), ID="y", Name="Year"),
            x("Attribute", _keys("s", "Loud"), ID="s", Name="Season"),
        ),
        x(
            "Hierarchies",
            x("Hierarchy", x("Levels", x("Level", Name="Y", SourceAttributeID="y")), Name="Calendar"),
        ),
        ID="d",
        Name="Date",
    ),
    "Shop.cube": cube(),
    "Shop.partitions": x("Cube", x("MeasureGroups", x("MeasureGroup", _PARTITIONS, ID="g")), ID="c"),
}
PROJECT = {**PARTS, "Olap.dwproj": x("Project", *(x("ProjectItem", FullPath=each) for each in PARTS))}
BUILT = x(
    "Database",
    x("DataSources", PARTS["dw.ds"]),
    x("DataSourceViews", PARTS["v.dsv"]),
    x("Dimensions", PARTS["Date.dim"]),
    x("Cubes", cube(_PARTITIONS)),
    Name="Olap",
)


def write(folder, files):
    for name, text in {"dw.sql": WAREHOUSE, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def read(folder, files, **options):
    return code.prepare(write(folder, files), ReadOptions(**options))()


def short(name):
    return ".".join(filter(None, name[3:]))


def into(reading, target):
    """The sources of a table or column. One that steers starts with ~."""
    flows = (each for each in reading.flows if short(each.target) == target)
    return {"~" * (each.kind == "indirect") + short(each.source) for each in flows}

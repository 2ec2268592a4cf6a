import pytest

from tests.ssis.building import (
    Part,
    data_flow,
    destination,
    expressions,
    manager,
    own,
    ref,
    source,
    table,
    variable,
)
from tests.tsql.cases import pairs, short

SRC, OTHER = table("s", "[dbo].[src]", "k a b"), table("o", "other", "k c d")
WRITTEN = {"usageType": "readWrite"}


def indirect(reading):
    return pairs(reading, "indirect")


def test_a_flow_has_its_package_and_task_as_its_process(read):
    reading = read(data_flow(SRC, destination("s", x="s.b", y="s.a")))
    assert pairs(reading) == {("src.b", "dst.x"), ("src.a", "dst.y")}
    assert {(flow.process, flow.evidence.file) for flow in reading.flows} == {("Load / Flow", "Load.dtsx")}
    assert not reading.problems


QUERY = "SELECT a + b AS n FROM src WHERE k > ?"


@pytest.mark.parametrize(
    "values",
    [
        {"AccessMode": 2, "SqlCommand": QUERY, "OpenRowset": "stale"},
        {"AccessMode": 3, "SqlCommandVariable": "User::Query"},
        {"AccessMode": 3, "SqlCommandVariable": "User::Built"},
        {"AccessMode": 2, "SqlCommand": "EXEC dbo.give ?"},
        {"AccessMode": 2, "SqlCommand": "{call dbo.give(?)}"},
        {"AccessMode": 2, "SqlCommand": "EXEC dbo.unnamed WITH RESULT SETS ((n int))"},
        {"AccessMode": 2, "SqlCommand": "SELECT a + b FROM src"},
        {"kind": "SSISODBCSrc", "AccessMode": 1, "TableName": "", "SqlCommand": QUERY},
        {"kind": "{165A526D-D5DE-47FF-96A6-F8274C19826B}", "AccessMode": 2, "SqlCommand": QUERY},
        {
            "kind": "ManagedComponentHost",
            "UserComponentTypeName": "Microsoft.SqlServer.Dts.Pipeline.DataReaderSourceAdapter, An.Assembly",
            **{"AccessMode": 2, "TableOrViewName": "", "SqlCommand": QUERY},
        },
    ],
)
def test_each_way_to_give_a_query(read, values):
    reading = read(
        data_flow(source("s", "n", **values), destination("s", x="s.n")),
        variables=[
            variable("Query", QUERY),
            variable("Table", "src"),
            variable(
                "Built",
                "stale",
                '"SELECT a + b n FROM " + @[User::Table] + " WHERE k = \'" + (DT_WSTR, 9) GETDATE() + "\'"',
            ),
        ],
        code="CREATE PROC give @k int AS SELECT a + b AS n FROM src\nGO\n"
        "CREATE PROC unnamed AS SELECT a + b AS m FROM src",
    )
    assert (pairs(reading), reading.problems) == ({("src.a", "dst.x"), ("src.b", "dst.x")}, [])


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("OLEDBDestination", {"AccessMode": 4, "OpenRowsetVariable": "User::Table", "OpenRowset": "stale"}),
        ("OLEDBDestination", {"AccessMode": 2, "SqlCommand": "SELECT x FROM dst"}),
        ("SSISODBCDst", {"TableName": '"dbo"."dst"'}),
        (
            "ManagedComponentHost",
            {"UserComponentTypeName": "Microsoft.ADONETDestination", "TableOrViewName": '"dst"'},
        ),
    ],
)
def test_each_way_to_give_a_destination(read, kind, values):
    reading = read(
        data_flow(SRC, destination("s", kind=kind, values=values, x="s.a")),
        variables=[variable("Table", "dst")],
    )
    assert (pairs(reading), reading.problems) == ({("src.a", "dst.x")}, [])


def test_an_expression_on_the_data_flow_sets_a_components_query(read):
    more = expressions(**{"[s].[SqlCommand]": '"SELECT c AS n FROM other"'})
    reading = read(
        data_flow(source("s", "n", AccessMode=2, SqlCommand=QUERY), destination("s", x="s.n"), more=more)
    )
    assert pairs(reading) == {("other.c", "dst.x")}


def test_a_query_that_cannot_be_read_is_a_problem_and_no_constant(read):
    reading = read(
        data_flow(
            source("s", "n", AccessMode=2, SqlCommand="SELECT n FROM src WHERE"), destination("s", x="s.n")
        )
    )
    assert not reading.flows
    assert reading.problems[0].cause.startswith("s: ")


def test_a_fault_in_the_result_of_a_procedure_is_a_problem(read):
    flow = data_flow(source("s", "n", AccessMode=2, SqlCommand="EXEC give"), destination("s", x="s.n"))
    reading = read(flow, code="CREATE PROC give AS SELECT n FROM one, two")
    assert pairs(reading) == {("one.n?", "dst.x"), ("two.n?", "dst.x")}
    assert "n may be in" in reading.problems[0].cause


@pytest.mark.parametrize(
    "values", [{"AccessMode": 0, "OpenRowset": "Q1$"}, {"AccessMode": 2, "SqlCommand": "SELECT * FROM `Q1$`"}]
)
def test_a_sheet_goes_to_a_flat_file(read, values):
    reading = read(
        data_flow(
            source("s", "Total", "ExcelSource", own("book"), **values),
            destination("s", "", "FlatFileDestination", own("text"), {}, Sum="s.Total"),
        ),
        managers=[
            manager(
                "book",
                r'Provider=ACE;Data Source=C:\in\Sales.xlsx;Extended Properties="Excel 12.0;HDR=YES"',
                "EXCEL",
            ),
            manager("text", r"\\share\out\sums.csv", "FLATFILE"),
        ],
    )
    assert pairs(reading) == {("file.C:.[in/Sales.xlsx].Q1.Total", "file://share.out.[sums.csv].Sum")}


def test_derived_columns_new_and_replaced(read):
    choice = {
        "Expression": f'{ref("s.k")} > 1 ? [ABS]({ref("s.a")}) : "?"',
        "FriendlyExpression": "k > 1 ? ABS(a) : 0",
    }
    derived = (
        Part("d", "DerivedColumn")
        .takes("s", ("s.a", {"Expression": f"{ref('s.b')} * 2"}, WRITTEN))
        .gives(sync=True, n=choice)
    )
    reading = read(data_flow(SRC, derived, destination("d", x="d.n", y="s.a")))
    assert pairs(reading) == {("src.a", "dst.x"), ("src.b", "dst.y")}
    assert indirect(reading) == {("src.k", "dst.x")}
    assert reading.flows[0].transformation == "k > 1 ? ABS(a) : 0"


def test_a_column_replaced_on_one_branch_stays_on_the_other(read):
    both = Part("m", "Multicast").takes("s").gives("one", sync=True).gives("two", sync=True)
    derived = (
        Part("d", "DerivedColumn")
        .takes("m.one", ("s.a", {"Expression": ref("s.b")}, WRITTEN))
        .gives(sync=True)
    )
    reading = read(
        data_flow(SRC, both, derived, destination("d", x="s.a"), destination("m.two", "log", v="s.a"))
    )
    assert pairs(reading) == {("src.b", "dst.x"), ("src.a", "log.v")}


def test_constants_and_parameters_are_shown_as_such(read):
    query = source("s", "a none", AccessMode=2, SqlCommand="SELECT a, NULL AS none FROM src")
    derived = Part("d", "DerivedColumn").takes("s").gives(sync=True, n={"Expression": "@[$Project::Region]"})
    reading = read(data_flow(query, derived, destination("d", "other", k="s.a", c="s.none", d="d.n")))
    assert {(flow.source.table, short(flow.target), flow.transformation) for flow in reading.flows} == {
        ("src", "other.k", ""),
        ("(constants and parameters)", "other.c", ""),
        ("(constants and parameters)", "other.d", "@[$Project::Region]"),
    }


def test_an_error_output_has_the_rows_that_came_and_a_code_of_its_own(read):
    derived = Part("d", "DerivedColumn").takes("s").gives(sync=True)
    derived.gives("bad", sync=True, error=True, ErrorCode={})
    reading = read(data_flow(SRC, derived, destination("d.bad", x="s.a", y="d.ErrorCode")))
    assert {(flow.source.table, short(flow.target)) for flow in reading.flows} == {
        ("src", "dst.x"),
        ("(constants and parameters)", "dst.y"),
    }


def test_a_lookup_adds_and_replaces_only_where_it_matches(read):
    lookup = (
        Part("l", "Lookup", own("db"), SqlCommand="select * from other")
        .takes(
            "s", ("s.k", {"JoinToReferenceColumn": "k"}), ("s.a", {"CopyFromReferenceColumn": "d"}, WRITTEN)
        )
        .gives(sync=True, found={"CopyFromReferenceColumn": "c"})
        .gives("missed", sync=True)
    )
    reading = read(
        data_flow(
            SRC, lookup, destination("l", x="l.found", y="s.a"), destination("l.missed", "log", v="s.a")
        )
    )
    assert pairs(reading) == {("other.c", "dst.x"), ("other.d", "dst.y"), ("src.a", "log.v")}
    assert indirect(reading) == {(key, target) for key in ("src.k", "other.k") for target in ("dst", "log")}


@pytest.mark.parametrize(
    ("kind", "key", "sync"),
    [
        ("DataConvert", "SourceInputColumnLineageID", True),
        ("CopyMap", "copyColumnId", True),
        ("Sort", "SortColumnId", False),
    ],
)
def test_a_copy_of_a_column(read, kind, key, sync):
    part = (
        Part("c", kind).takes("s", ("s.b", {"NewSortKeyPosition": 1})).gives(sync=sync, a={key: ref("s.b")})
    )
    reading = read(data_flow(SRC, part, destination("c", x="c.a")))
    assert (pairs(reading), indirect(reading)) == ({("src.b", "dst.x")}, set())


def test_a_split_steers_by_its_own_and_earlier_tests(read):
    split = (
        Part("c", "ConditionalSplit")
        .takes("s", "s.k", "s.b")
        .gives("second", sync=True, test={"Expression": f"{ref('s.b')} > 1", "EvaluationOrder": 1})
        .gives("rest", sync=True, test={"IsDefaultOut": "true"})
        .gives("first", sync=True, test={"Expression": f"{ref('s.k')} > 1", "EvaluationOrder": 0})
    )
    reading = read(
        data_flow(
            SRC,
            split,
            destination("c.first", x="s.a"),
            destination("c.rest", "log", v="s.a"),
        )
    )
    assert indirect(reading) == {("src.k", "dst"), ("src.k", "log"), ("src.b", "log")}


@pytest.mark.parametrize("kind", ["UnionAll", "Merge"])
def test_rows_of_two_inputs(read, kind):
    into = {"OutputColumnLineageID": ref("u.n")}
    union = Part("u", kind).takes("s", ("s.a", into)).takes("o", ("o.c", into)).gives(n={})
    assert pairs(read(data_flow(SRC, OTHER, union, destination("u", x="u.n")))) == {
        ("src.a", "dst.x"),
        ("other.c", "dst.x"),
    }


def test_a_merge_join(read):
    key = {"cachedSortKeyPosition": 1}
    join = (
        Part("j", "MergeJoin", NumKeyColumns=1)
        .takes("s", ("s.k", {}, key), ("s.a", {}, {"cachedSortKeyPosition": 2}))
        .takes("o", ("o.k", {}, key), "o.c")
        .gives(
            p={"InputColumnID": "#{j.Inputs[0].Columns[s.a]}"},
            q={"InputColumnID": "#{j.Inputs[1].Columns[o.c]}"},
        )
    )
    reading = read(data_flow(SRC, OTHER, join, destination("j", x="j.p", y="j.q")))
    assert pairs(reading) == {("src.a", "dst.x"), ("other.c", "dst.y")}
    assert indirect(reading) == {("src.k", "dst"), ("other.k", "dst")}


def test_an_aggregate(read):
    part = Part("g", "Aggregate").takes("s", "s.k", "s.a")
    part.gives(
        k={"AggregationColumnId": ref("s.k"), "AggregationType": 0},
        total={"AggregationColumnId": ref("s.a"), "AggregationType": 4},
        n={"AggregationColumnId": "#{Package\\0:invalid}", "AggregationType": 2},
    )
    reading = read(data_flow(SRC, part, destination("g", x="g.total", y="g.n")))
    assert [(short(f.source), f.transformation) for f in reading.flows if f.kind == "direct"] == [
        ("src.a", "SUM(a)")
    ]
    assert (indirect(reading), reading.problems) == ({("src.k", "dst"), ("src", "dst.y")}, [])


@pytest.mark.parametrize(
    ("text", "outside"),
    [
        ("UPDATE dst SET x = ? WHERE y = ? AND '?' = '?'", ["Param_0", "Param_1"]),
        ("EXEC put ?, ?", ["@value", "@key"]),
    ],
)
def test_a_command_takes_columns_as_parameters(read, text, outside):
    command = Part("c", "OLEDBCommand", own("db"), SqlCommand=text).takes("s", "s.a", "s.k", outside=outside)
    reading = read(
        data_flow(SRC, command),
        code="CREATE PROC put @value int, @key int AS UPDATE dst SET x = @value WHERE y = @key",
    )
    assert pairs(reading) == {("src.a", "dst.x")}
    assert ("src.k", "dst") in indirect(reading)


@pytest.mark.parametrize("kind", ["Microsoft.ScriptComponentHost", "Vendor.Hash"])
def test_a_script_passes_on_what_it_leaves_alone(read, kind):
    script = Part("p", "ManagedComponentHost", UserComponentTypeName=kind)
    script.takes("s", "s.k", ("s.a", {}, WRITTEN)).gives(sync=True, n={})
    reading = read(data_flow(SRC, script, destination("p", "other", k="s.k", c="s.a", d="p.n")))
    assert pairs(reading) == {("src.k", "other.k")}
    assert indirect(reading) == {(s, t) for s in ("src.k", "src.a") for t in ("other.c", "other.d")}
    assert [("is not followed" in each.cause, each.mentions) for each in reading.problems] == [
        (True, ("src",))
    ]


def test_a_column_from_nowhere_is_a_problem(read):
    reading = read(data_flow(SRC, destination("s", x="gone.a", y="s.a")))
    assert pairs(reading) == {("src.a", "dst.y")}
    assert "comes from no component" in reading.problems[0].cause

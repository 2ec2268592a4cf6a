import pytest

from mssql_lineage.config.aliases import Aliases
from mssql_lineage.model.names import Name
from mssql_lineage.readers.options import ReadOptions, Shared
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.syntax.scripts import Script

CODE = """CREATE TABLE dbo.Sale (Id int, Amount money, Day date);
GO
CREATE PROCEDURE dbo.Sales @since date AS
SELECT Id, Amount INTO #s FROM dbo.Sale WHERE Day > @since; SELECT Id, Amount AS Total FROM #s;
"""


def read(rows_of):
    options = ReadOptions(system="S", shared=Shared(Aliases({}, {"S/DW": ["prod/Warehouse"]})))
    options.shared.workspace.add([Script("a.sql", CODE, "S", "DW")])

    def follow(run):
        step = OuterStep(run, options, "Report / Rows", "a.rdl", 7, "DATASET")

        def work():
            rows = rows_of(step, step.database("prod", "Warehouse"))
            name = "Total" if rows.derived or not rows.base else "Amount"
            value = step.column(rows, name)
            step.put(value.with_rows(rows.rows), Name("R", "Report", "", "Rows", "Total"))

        step.attempt(work)

    return options.shared.workspace.followed([follow])


@pytest.mark.parametrize(
    ("rows_of", "filtered"),
    [
        (lambda step, at: step.table(at, ("dbo", "Sale")), False),
        (
            lambda step, at: step.query(
                at, "SELECT Amount AS Total FROM Sale WHERE Day > @d", {"@d": Value()}
            ),
            True,
        ),
        (lambda step, at: step.query(at, "EXEC dbo.Sales @since = @d", {"@d": Value()}), True),
        (lambda step, at: step.query(at, "dbo.Sales"), True),
    ],
)
def test_a_table_a_query_and_a_procedure_give_their_columns(rows_of, filtered):
    reading = read(rows_of)
    flows = {(str(flow.source), flow.kind, flow.target.column) for flow in reading.flows}
    assert flows == {("S.DW.dbo.Sale.Amount", "direct", "Total")} | (
        {("S.DW.dbo.Sale.Day", "indirect", "")} if filtered else set()
    )
    assert not reading.problems
    assert {(each.process, each.file, each.line) for each in reading.usages} == {
        ("Report / Rows", "a.rdl", 7)
    }
    assert [each.status for each in reading.coverage] == ["understood"]


@pytest.mark.parametrize("text", ["SELECT FROM WHERE (", "EXEC dbo.Absent", "PRINT 1"])
def test_sql_that_gives_no_rows_is_a_problem_of_the_step(text):
    (problem,) = read(lambda step, at: step.query(at, text)).problems
    assert (problem.file, problem.process) == ("a.rdl", "Report / Rows")

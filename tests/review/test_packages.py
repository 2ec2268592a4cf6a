"""A change of the database that only a package feels."""

import pytest

from tests.ssis.building import data_flow, destination, package, source, sql, table

CODE = """CREATE TABLE dbo.src (a int, b int)
CREATE TABLE dbo.dst (x int)
GO
CREATE PROCEDURE dbo.Get @since int AS SELECT 1 AS a, 2 AS b"""


def flow(command=""):
    rows = (
        source("s", "a b", AccessMode=2, SqlCommand=command) if command else table("s", "[dbo].[src]", "a b")
    )
    return data_flow(rows, destination("s", x="s.b"))


@pytest.mark.parametrize(
    ("task", "old", "new", "expected"),
    [
        (flow(), ", b int", "", ("missing-column", "dbo.src.b")),
        (flow(), "x int", "y int", ("missing-column", "dbo.dst.x")),
        (flow(), "dbo.dst", "dbo.other", ("missing-object", "dbo.dst")),
        (flow(), "x int", "x int, y int NOT NULL", ("required-column", "dbo.dst.y")),
        (flow("SELECT * FROM dbo.src"), ", b int", "", ("missing-column", "dbo.src.b")),
        (flow("EXEC dbo.Get ?"), ", 2 AS b", "", ("missing-column", "dbo.Get.b")),
        (
            flow("EXEC dbo.Get ? WITH RESULT SETS ((a int, b int))"),
            ", 2 AS b",
            "",
            ("column-count", "dbo.Get"),
        ),
        (
            sql("Run", "EXEC dbo.Get ?"),
            "@since int",
            "@since int, @to int",
            ("required-parameter", "dbo.Get"),
        ),
    ],
    ids=range(8),
)
def test_a_package_breaks(repo, task, old, new, expected):
    repo.commit({"db.sql": CODE, "Load.dtsx": package(task)})
    repo.edit("db.sql", old, new)
    found = [each for each in repo.review(database="db").findings if each.severity != "note"]
    assert [(f.rule, ".".join(filter(None, f.name[2:])), f.file) for f in found] == [(*expected, "Load.dtsx")]

"""What a change of code breaks."""

from invoke.context import Context
from invoke.exceptions import Exit

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import say
from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.model.review import SEVERITIES
from mssql_lineage.tasks.load import parse_variables
from mssql_lineage.tasks.support import command
from mssql_lineage.writers.review import FORMATS, print_review
from mssql_lineage.writers.review_markdown import summary


@command(
    "path",
    path="The file or folder of code. Default: the feeds of lineage.toml, else this folder.",
    base="The branch, tag or commit to compare the working tree with.",
    format="table, csv, json, markdown or sarif.",
    fail_on="The least severity that gives exit code 2: error, warning, note or never.",
    system="The system of names that have none.",
    database="The database of names that have none.",
    variable="NAME=VALUE: a SQLCMD variable of the code. Repeat it for each.",
    encoding="That of scripts and CSV files which are not Unicode. Default: windows-1252.",
    input_format="The code's format, where it is not recognised, as for `load --format`.",
)
def review(
    c: Context,
    path: str = "",
    base: str = "",
    format: str = "table",
    fail_on: str = "error",
    system: str = "",
    database: str = "",
    variable: list[str] | None = None,
    input_format: str = "",
    encoding: str = "",
) -> None:
    """Say what the working tree breaks, against a git revision. It needs no store.

    Example: review warehouse --base origin/main --format markdown
    """
    one_of(format, FORMATS, "format")
    one_of(fail_on, (*SEVERITIES, "never"), "severity")
    if not base:
        raise BadInput("Give the revision to compare with, as in --base main or --base HEAD.")
    found = Lineage(":memory:").review(
        path,
        base=base,
        system=system,
        database=database,
        variables=parse_variables(variable or []),
        input_format=input_format,
        encoding=encoding,
    )
    print_review(found, format)
    for line in (*found.remarks, f"Against {base}: {summary(found)}."):
        say(line)
    if any(found.reaches(severity) for severity in SEVERITIES if severity == fail_on):
        raise Exit(code=2)

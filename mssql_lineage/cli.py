"""The installed `mssql-lineage` command."""

from invoke.program import Program

from mssql_lineage import __version__
from mssql_lineage.tasks import collection


def main(argv: list[str] | None = None) -> None:
    name = "mssql-lineage"
    Program(name=name, binary=name, version=__version__, namespace=collection()).run(argv)

"""Hands a feed's scripts to the workspace that all feeds share."""

from collections.abc import Callable

from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql.package_calls import with_packages
from mssql_lineage.tsql.syntax.scripts import Script


def prepared(scripts: list[Script], notes: Reading, options: ReadOptions) -> Callable[[], Reading]:
    """Make the definitions known now. Statements are followed later, once all feeds have given theirs."""
    workspace = options.shared.workspace
    codebase = workspace.add(scripts)

    def finish() -> Reading:
        reading = Reading()
        reading.include(notes)
        reading.include(with_packages(workspace.read(codebase), options.shared.packages))
        return reading

    return finish

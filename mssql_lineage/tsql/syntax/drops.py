"""Finds the columns that a batch drops, so that the statements before can know of them."""

from collections.abc import Collection
from dataclasses import replace

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.syntax.columns import dropped_columns
from mssql_lineage.tsql.syntax.definitions import Table
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import STARTERS, Parts

Drops = list[tuple[int, Parts, list[str]]]
_AFTER = STARTERS - {"IF"} | {";"}


def column_drops(code: Code) -> Drops:
    """For each ALTER TABLE ... DROP: its position, its table and its columns."""
    if "column drops" not in code.memo:
        words = code.words
        code.memo["column drops"] = [
            (at, code.parts[at + 2], dropped_columns(Span(code, at + 4, len(words)).until(_AFTER)))
            for at, word in enumerate(words)
            if word == "ALTER" and words[at + 1 : at + 4 : 2] == ["TABLE", "DROP"] and code.parts[at + 2]
        ]
    drops: Drops = code.memo["column drops"]
    return drops


def without_helpers(table: Table, dropped: Collection[str]) -> Table:
    """The code that makes a table drops these folded columns. Other code finds it as that code leaves it."""
    if not dropped:
        return table
    columns = [each._replace(role="hidden") if fold(each.name) in dropped else each for each in table.columns]
    return replace(table, columns=columns, earlier=[*table.earlier, table.columns])

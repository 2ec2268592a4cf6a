"""Follows the system procedures that move data, run text or describe an object."""

import re
from collections.abc import Callable

from mssql_lineage.tsql.state import temporaries
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.state.values import Relation, Value
from mssql_lineage.tsql.statements import annotations, dynamic, tables
from mssql_lineage.tsql.statements.arguments import Argument, call_unknown, names_in
from mssql_lineage.tsql.syntax.tokens import mentions_in
from mssql_lineage.tsql.syntax.words import HOLE, Parts

Handler = Callable[[Parts, list[Argument], Scope, list[Relation] | None], None]

_SQL = re.compile(r"(?:^|[;\n])\s*(select|with|exec|execute|insert|update|delete|merge|truncate)\s", re.I)
_MOVERS = re.compile(r"\b(bcp|sqlcmd|osql|dtexec)\b", re.I)


def _in_order(arguments: list[Argument], *parameters: str) -> list[Argument]:
    """Arguments that are given by name may come in any order."""
    if not arguments or not arguments[0].name:
        return arguments
    return sorted(
        arguments, key=lambda a: parameters.index(a.name) if a.name in parameters else len(parameters)
    )


def _texts(arguments: list[Argument]) -> list[str]:
    return [text for each in arguments if isinstance(each.slot, Value) for text, _ in each.slot.texts]


def _execute_sql(name: Parts, given: list[Argument], scope: Scope, found: list[Relation] | None) -> None:
    given = _in_order(given, "@stmt", "@statement", "@query", "@command", "@params", "@parameters")
    dynamic.with_parameters(name, given, scope, found)


def _for_each(name: Parts, given: list[Argument], scope: Scope, found: list[Relation] | None) -> None:
    """The text runs with each database's or table's name in place of `?`."""
    if given := _in_order(given, "@command1")[:1]:
        texts = tuple(Text(text.replace("?", HOLE)) for text in _texts(given))
        dynamic.with_parameters(name, [given[0]._replace(slot=Value(texts=texts))], scope, found)


def _prepare_xml(_: Parts, given: list[Argument], scope: Scope, __: list[Relation] | None) -> None:
    given = _in_order(given, "@hdoc", "@xmltext")
    if len(given) > 1 and given[0].output:
        scope.step.frame.set(given[0].output, given[1].slot)


def _rename(_: Parts, given: list[Argument], scope: Scope, __: list[Relation] | None) -> None:
    """A table that is renamed takes its rows along, as in a swap of staging and live tables."""
    names = [names_in(each.slot) for each in _in_order(given, "@objname", "@newname")]
    if len(names) < 2 or any(len(each) != 1 or not each[0] for each in names):
        return
    old, new, kind = names[0][0], names[1][0][-1], names[2][0][0].upper() if names[2:] else ""
    if len(old) > 1 and temporaries.is_temporary(old[:-1]):
        temporaries.change_column(scope.step, old[-2], old[-1], new)
    elif kind in ("", "OBJECT") and len(old) < 4:
        tables.move(old, (*old[:-1], new), scope)


def note_passed_sql(name: Parts, given: list[Argument], scope: Scope) -> None:
    """Mail, job steps and the like are given SQL to run, at another time or in another place."""
    for text in filter(_SQL.search, _texts(given)):
        scope.step.outcome.unread[f"the SQL that it gives to {name[-1]} is not followed"] = None
        scope.step.outcome.mentions |= mentions_in(text)


def _shell(name: Parts, given: list[Argument], scope: Scope, found: list[Relation] | None) -> None:
    if mover := _MOVERS.search(" ".join(_texts(given))):
        scope.step.outcome.moves_data = True
        scope.step.fault(f"what {mover[1].lower()} moves is not followed")
        scope.step.outcome.mentions |= mentions_in(" ".join(_texts(given)))
    elif found is not None:
        call_unknown(name, given, scope, found)


def _upkeep(*_: object) -> None:
    """It moves no data and gives no rows, even to a client that would take them."""


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("sp_refreshview", "sp_refreshsqlmodule", "sp_recompile", "sp_updatestats"), _upkeep),
    "sp_executesql": _execute_sql,
    "sp_sqlexec": _execute_sql,
    "sp_msforeachdb": _for_each,
    "sp_msforeachtable": _for_each,
    "sp_xml_preparedocument": _prepare_xml,
    "sp_rename": _rename,
    "sp_addextendedproperty": annotations.extended_property,
    "sp_updateextendedproperty": annotations.extended_property,
    "xp_cmdshell": _shell,
}

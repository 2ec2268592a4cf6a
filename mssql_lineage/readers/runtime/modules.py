"""Finds the full name of a module that ran. An event gives only its ids and the last part."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.runtime.calls import Call
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.syntax.literals import with_blank_literals
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import NUMBER, STRING, Unreadable

#: The database, schema and name of each module, by its ids, as the server gives them.
Known = Mapping[tuple[int, int], tuple[str, str, str]]


def _as_called(module: str, text: str) -> tuple[str, str] | None:
    """The database and schema that its caller wrote, if the caller names it in one way only."""
    found = set()
    # A batch may be long, and be the caller of many. Its start is enough for a remote call.
    with suppress(Unreadable):
        code = Code(with_blank_literals(text[:2000]))
        for word, parts in zip(code.words, code.parts, strict=True):
            if parts and word not in (STRING, NUMBER) and fold(parts[-1]) == fold(module):
                database, schema, _ = ("", "", *parts)[-3:]
                found.add((database, schema))
    return found.pop() if len(found) == 1 else None


class Modules:
    def __init__(self, catalog: Catalog, known: Known) -> None:
        self._known = known
        self._defined: dict[Name, list[Name]] = defaultdict(list)
        for key, module in catalog.modules.items():
            self._defined[key._replace(schema="")].append(module.name)
        self._as_called = cache(_as_called)
        #: Those whose schema nothing showed.
        self.unsure: set[str] = set()

    def name(self, call: Call, home: Name, caller: str) -> Name | None:
        """`home` is the system and database that it ran in, and `caller` the schema of its caller."""
        # An id may have gone to another object since the event.
        known = call.ids and self._known.get(call.ids)
        if known and fold(call.module) in ("", fold(known[2])):
            return Name(home.system, *known)
        if not call.module:
            return None
        written = self._as_called(call.module, call.started_by) or self._as_called(call.module, call.batch)
        database, schema = written or ("", "")
        name = Name(home.system, database or home.database, "", call.module)
        defined = {fold(each.schema): each for each in self._defined.get(name.key, ())}
        if schema:
            return defined.get(fold(schema), name._replace(schema=schema))
        if len(defined) == 1:
            return defined.popitem()[1]
        if written and (near := defined.get(fold(caller)) or defined.get("dbo")):
            return near
        if defined or not written:
            self.unsure.add(call.module)
        return name if defined else name._replace(schema="dbo")

"""Builds the catalog from CREATE, ALTER and DROP. Where an object is defined again, the last one counts."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.temporaries import is_temporary
from mssql_lineage.tsql.syntax.definitions import Column, Context, Module, Table, columns_of, dropped_columns
from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.syntax.splitter import MODULES, Simple
from mssql_lineage.tsql.syntax.tokens import STRING, Code, Span


class _Created(NamedTuple):
    table: Table
    context: Context
    in_module: bool


class _Change(NamedTuple):
    """A column is added, dropped or renamed."""

    script: Script
    old: str
    new: Column | None


def _undoes(later: Script, earlier: Script | None) -> bool:
    """Otherwise their order is not known, as with a script that drops what another makes again."""
    return earlier is not None and (later is earlier or (later.migration and earlier.migration))


def _changed(table: Table, changes: list[_Change]) -> Table:
    columns, earlier = table.columns, list(table.earlier)
    for _, old, new in changes:
        names = [fold(column.name) for column in columns]
        if new and fold(new.name) in names:
            continue
        if not old and new:
            earlier.append(columns)
            columns = [*columns, new]
        elif old in names:
            at = names.index(old)
            earlier += [] if new else [columns]
            columns = [
                *columns[:at],
                *([columns[at]._replace(name=new.name)] if new else []),
                *columns[at + 1 :],
            ]
    return Table(table.name, columns, earlier=earlier[-20:])


@dataclass
class Schema:
    catalog: Catalog
    created: dict[Name, _Created] = field(default_factory=dict)
    _changes: dict[Name, list[_Change]] = field(default_factory=lambda: defaultdict(list))
    _scripts: dict[Name, Script] = field(default_factory=dict)

    def define_module(self, module: Module, script: Script) -> None:
        key = module.name.key
        self.catalog.modules[key], self._scripts[key] = module, script
        self.catalog.synonyms.pop(key, None)
        if module.kind == "view" and _undoes(script, self._scripts.get(key)):
            self.created.pop(key, None)

    def _create(self, span: Span, context: Context, script: Script, in_module: bool) -> list[Name]:
        parts = span.name()
        if is_temporary(parts) or span.peek() != "(":
            return []
        name, listed = self.catalog.full_name(parts, context), span.group()
        if "SELECT" in span.words:
            return []
        known = self.created.get(name.key)
        if not (in_module and known and not known.in_module):
            earlier = [*known.table.earlier[-20:], known.table.columns] if known else []
            table = Table(name, columns_of(listed, context.file), earlier=earlier)
            self.created[name.key] = _Created(table, context, in_module)
        return [name.key]

    def _alter(self, span: Span, context: Context, script: Script, in_module: bool) -> None:
        parts = span.name()
        span.until(("ADD", "DROP", "SWITCH"))
        if is_temporary(parts):
            return
        changes = self._changes[self.catalog.full_name(parts, context).key]
        if span.take("ADD"):
            changes += [_Change(script, "", column) for column in columns_of(span, context.file)]
        elif span.take("DROP") and not in_module:
            changes += [_Change(script, fold(name), None) for name in dropped_columns(span)]

    def _drop(self, span: Span, context: Context, script: Script) -> None:
        kind = span.skip()
        span.take("IF", "EXISTS")
        for item in span.items() if kind in (*MODULES, "TABLE", "SYNONYM") else ():
            key = self.catalog.full_name(item.name(), context).key
            if kind == "TABLE":
                # The definition stays, since older code that wrote the table still has to be read.
                self._changes[key] = [each for each in self._changes[key] if not _undoes(script, each.script)]
            elif _undoes(script, self._scripts.get(key)):
                (self.catalog.synonyms if kind == "SYNONYM" else self.catalog.modules).pop(key, None)

    def _rename(self, span: Span, context: Context, script: Script) -> list[Name]:
        texts = [span.code.parts[at][0] for at in range(span.at, span.end) if span.code.words[at] == STRING]
        if len(texts) < 2 or len((old := Code(texts[0])).words) != 1 or not (parts := old.parts[0]):
            return []
        kind, key = fold("".join(texts[2:])), self.catalog.full_name(parts, context).key
        if kind in ("", "object") and (known := self.created.get(key)):
            name = known.table.name._replace(table=texts[1])
            table = Table(name, _changed(known.table, self._changes[key]).columns)
            table.earlier += [self.created[name.key].table.columns] if name.key in self.created else []
            self.created[name.key], self._changes[name.key] = known._replace(table=table), []
            return [name.key]
        if kind in ("", "column") and len(parts) > 1:
            change = _Change(script, fold(parts[-1]), Column(texts[1]))
            self._changes[self.catalog.full_name(parts[:-1], context).key].append(change)
        return []

    def note(self, statement: Simple, context: Context, script: Script, *, in_module: bool) -> list[Name]:
        """Take in what a statement defines. Gives the keys of any tables."""
        span, catalog = statement.span.copy(), self.catalog
        if statement.verb not in ("CREATE", "ALTER", "DROP", "EXEC", "EXECUTE"):
            return []
        if span.take("CREATE", "TABLE") or span.take("CREATE", "EXTERNAL", "TABLE"):
            return self._create(span, context, script, in_module)
        if span.take("ALTER", "TABLE"):
            self._alter(span, context, script, in_module)
        elif span.take("CREATE", "SYNONYM"):
            key = catalog.full_name(span.name(), context).key
            span.take("FOR")
            catalog.synonyms[key], self._scripts[key] = (span.name(), context._replace(schema="dbo")), script
        elif span.take("CREATE", "TYPE"):
            key = catalog.full_name(span.name(), context).key
            if span.take("AS", "TABLE"):
                catalog.table_types[key] = columns_of(span.group())
        elif not in_module and span.take("DROP"):
            self._drop(span, context, script)
        elif not in_module and span.is_name(1) and fold(span.code.parts[span.at + 1][-1]) == "sp_rename":
            return self._rename(span, context, script)
        return []

    def finish(self) -> None:
        """Put the tables into the catalog, as they are after all changes."""
        catalog = self.catalog
        catalog.temporary_users.clear()
        for key, created in self.created.items():
            if key not in catalog.modules:
                catalog.tables[key] = _changed(created.table, self._changes.get(key, []))
                catalog.declared.add(key)
                catalog.versions[key] += 1
        for module in catalog.modules.values():
            if module.instead and module.on:
                catalog.instead_of_targets.add(catalog.resolve(module.on, module.context).key)

"""Builds the catalog from CREATE, ALTER and DROP. Where an object is defined again, the last one counts."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.declarations import capture
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.temporaries import is_temporary
from mssql_lineage.tsql.syntax.columns import Column, columns_of, dropped_columns
from mssql_lineage.tsql.syntax.constraints import KEYS, constraints_of
from mssql_lineage.tsql.syntax.definitions import Context, Module, Table
from mssql_lineage.tsql.syntax.drops import column_drops, without_helpers
from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.syntax.splitter import MODULES, Simple
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import STRING

#: A default may be added and dropped apart from its column, as a key is.
_KINDS = KEYS | {"DEFAULT": "default"}


class _Created(NamedTuple):
    table: Table
    context: Context
    in_module: bool
    line: int


class _Change(NamedTuple):
    """A column is added, dropped, renamed or given another type."""

    script: Script
    old: str
    new: Column | None


class _Key(NamedTuple):
    constraint: str
    kind: str
    column: str


def _keys_in(span: Span) -> list[_Key]:
    return [
        _Key(fold(each.name), _KINDS[each.word], fold(span.code.parts[at][-1]))
        for each in constraints_of(span)
        for at in (each.columns if each.word in _KINDS else ())
    ]


def _with_keys(table: Table, keys: list[_Key]) -> Table:
    def keyed(column: Column) -> Column:
        kinds = tuple(dict.fromkeys(key.kind for key in keys if key.column == fold(column.name)))
        return column._replace(
            keys=tuple(kind for kind in kinds if kind != "default"),
            nullable=False if "primary key" in kinds else column.nullable,
            has_default=column.has_default or "default" in kinds,
        )

    return replace(table, columns=list(map(keyed, table.columns))) if keys else table


def _undoes(later: Script, earlier: Script | None) -> bool:
    """Otherwise their order is not known, as with a script that drops what another makes again."""
    return earlier is not None and (later is earlier or (later.migration and earlier.migration))


def may_define(statement: Simple) -> bool:
    """Whether a statement in a module may add to the catalog."""
    span = statement.span
    if statement.verb in ("EXEC", "EXECUTE"):
        return capture.ENABLES in span.source().lower()
    if statement.verb not in ("CREATE", "ALTER"):
        return False
    if span.peek(1) == "TABLE":
        return not (span.is_name(2) and is_temporary(span.code.parts[span.at + 2]))
    return "INDEX" not in span.words[:4]


def _changed(table: Table, changes: list[_Change]) -> Table:
    columns, earlier = table.columns, list(table.earlier)
    for _, old, new in changes:
        names = [fold(column.name) for column in columns]
        if new and fold(new.name) in names:
            at = names.index(fold(new.name))
            if old == names[at] and new.data_type:
                retyped = columns[at]._replace(data_type=new.data_type, nullable=new.nullable)
                columns = [*columns[:at], retyped, *columns[at + 1 :]]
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
    #: Synonyms, types, sequences and security policies.
    others: dict[Name, CatalogObject] = field(default_factory=dict)
    #: The tables that a migration has dropped or renamed. Older code that wrote them still has to be read.
    gone: set[Name] = field(default_factory=set)
    _scripts: dict[Name, Script] = field(default_factory=dict)
    _keys: dict[Name, list[_Key]] = field(default_factory=lambda: defaultdict(list))

    def define_module(self, module: Module, script: Script) -> None:
        key = module.name.key
        self.catalog.modules[key], self._scripts[key] = module, script
        self.catalog.synonyms.pop(key, None)
        if module.kind == "view" and _undoes(script, self._scripts.get(key)):
            self.created.pop(key, None)

    def _create(self, span: Span, context: Context, script: Script, in_module: bool) -> list[Name]:
        line, parts = span.line, span.name()
        if is_temporary(parts) or span.peek() != "(":
            return []
        name, listed = self.catalog.full_name(parts, context), span.group()
        if "SELECT" in span.words:
            return []
        known = self.created.get(name.key)
        if known and script.stand_in:
            return []
        if not (in_module and known and not known.in_module):
            earlier = [*known.table.earlier[-20:], known.table.columns] if known else []
            table = Table(name, columns_of(listed, context.file), earlier=earlier)
            if in_module:
                drops = [each for each in column_drops(span.code) if each[0] > span.at]
                own = (names for _, on, names in drops if self.catalog.full_name(on, context).key == name.key)
                table = without_helpers(table, {fold(each) for names in own for each in names})
            self.created[name.key] = _Created(table, context, in_module or script.stand_in, line)
            self._keys[name.key] += _keys_in(listed)
            self.gone.discard(name.key)
        return [name.key]

    def _alter(self, span: Span, context: Context, script: Script, in_module: bool) -> None:
        parts = span.name()
        span.until(("ADD", "DROP", "ALTER", "SWITCH"))
        if is_temporary(parts):
            return
        key = self.catalog.full_name(parts, context).key
        changes = self._changes[key]
        if span.take("ADD"):
            changes += [_Change(script, "", column) for column in columns_of(span, context.file)]
            self._keys[key] += _keys_in(span)
        elif not in_module and span.take("ALTER", "COLUMN") and span.peek(1) not in ("ADD", "DROP"):
            changes += [_Change(script, fold(column.name), column) for column in columns_of(span)]
        elif span.take("DROP") and not in_module:
            named = span.mentions() if script.migration else ()
            self._keys[key] = [each for each in self._keys[key] if each.constraint not in named]
            changes += [_Change(script, fold(name), None) for name in dropped_columns(span)]

    def _drop(self, span: Span, context: Context, script: Script) -> None:
        kind = span.skip()
        span.take("IF", "EXISTS")
        for item in span.items() if kind in (*MODULES, "TABLE", "SYNONYM") else ():
            key = self.catalog.full_name(item.name(), context).key
            if kind == "TABLE":
                if script.migration:
                    self.gone.add(key)
                    self._keys.pop(key, None)
                self._changes[key] = [each for each in self._changes[key] if not _undoes(script, each.script)]
            elif _undoes(script, self._scripts.get(key)):
                (self.catalog.synonyms if kind == "SYNONYM" else self.catalog.modules).pop(key, None)
                self.others.pop(key, None)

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
            self._keys[name.key] = list(self._keys[key])
            self.gone = (self.gone | {key} if script.migration else self.gone) - {name.key}
            return [name.key]
        if kind in ("", "object") and script.migration and (module := self.catalog.modules.pop(key, None)):
            module.name = module.name._replace(table=texts[1])
            self.define_module(module, script)
        elif kind in ("", "column") and len(parts) > 1:
            change = _Change(script, fold(parts[-1]), Column(texts[1]))
            key = self.catalog.full_name(parts[:-1], context).key
            self._changes[key].append(change)
            self._keys[key] += [
                each._replace(column=fold(texts[1])) for each in self._keys[key] if each.column == change.old
            ]
        return []

    def _other(self, kind: str, span: Span, context: Context) -> Name:
        line, name = span.line, self.catalog.full_name(span.name(), context)
        self.others[name.key] = CatalogObject(name, kind, file=context.file, line=line)
        return name.key

    def note(self, statement: Simple, context: Context, script: Script, *, in_module: bool) -> list[Name]:
        """Take in what a statement defines. Gives the keys of what it makes."""
        span, catalog = statement.span.copy(), self.catalog
        if statement.verb not in ("CREATE", "ALTER", "DROP", "EXEC", "EXECUTE"):
            return []
        if span.take("CREATE", "TABLE") or span.take("CREATE", "EXTERNAL", "TABLE"):
            return self._create(span, context, script, in_module)
        if span.take("ALTER", "TABLE"):
            self._alter(span, context, script, in_module)
        elif span.take("CREATE", "SYNONYM"):
            key = self._other("synonym", span, context)
            span.take("FOR")
            catalog.synonyms[key], self._scripts[key] = (span.name(), context._replace(schema="dbo")), script
            return [key]
        elif span.take("CREATE", "SEQUENCE"):
            return [self._other("sequence", span, context)]
        elif span.take("CREATE", "SECURITY", "POLICY"):
            return [self._other("policy", span, context)]
        elif span.take("CREATE", "TYPE"):
            key = self._other("type", span, context)
            if span.take("AS", "TABLE"):
                catalog.table_types[key] = columns_of(span.group(), context.file)
            else:
                catalog.alias_types.add(key)
            return [key]
        elif not in_module and span.take("DROP"):
            self._drop(span, context, script)
        elif not in_module and span.is_name(1) and fold(span.code.parts[span.at + 1][-1]) == "sp_rename":
            return self._rename(span, context, script)
        elif statement.verb in ("EXEC", "EXECUTE"):
            capture.note_enabled(span, context, catalog)
        return []

    def finish(self) -> None:
        """Put the tables into the catalog, as they are after all changes."""
        catalog = self.catalog
        catalog.temporary_users.clear()
        for key, created in self.created.items():
            if key not in catalog.modules:
                catalog.tables[key] = _with_keys(
                    _changed(created.table, self._changes.get(key, [])), self._keys[key]
                )
                catalog.declared.add(key)
                catalog.versions[key] += 1
        names = [
            catalog.tables[key].name
            for key in self.created
            if key in catalog.declared and key not in self.gone
        ]
        names += [module.name for module in catalog.modules.values() if module.kind == "view"]
        for database, own in groupby(sorted(names, key=lambda name: name.key), key=lambda name: name.key[:2]):
            catalog.contents[database] = tuple(own)
        for module in catalog.modules.values():
            if module.instead and module.on:
                catalog.instead_of_targets.add(catalog.resolve(module.on, module.context).key)

"""All that is known of tables and modules: what was declared, and what following the code has shown."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.journal import Journal, tracked
from mssql_lineage.tsql.state.rows import Write
from mssql_lineage.tsql.state.values import Relation, column_value, unknown_table
from mssql_lineage.tsql.syntax.columns import Column
from mssql_lineage.tsql.syntax.definitions import Context, Module, Table
from mssql_lineage.tsql.syntax.words import Parts

#: Stands for the database that a login on another server starts in.
DEFAULT_DATABASE = "(default)"
#: Only the answers of these methods are logged, and not all that they read. So code is not followed again
#: for a change that leaves them the same. A second call with the same arguments must change nothing.
_LOGGED_BY_ANSWER = (
    "system_of",
    "written_name",
    "resolve",
    "relation",
    "uses_outer_temporaries",
    "infer_column",
    "note_takes_dynamic_sql",
)


@dataclass
class Catalog:
    """Each mapping is by the key of a name.

    A run knows other code only through these fields, and every use of them is logged. So each must be a dict,
    a set or a defaultdict(dict), and a value in it is replaced, never changed in place.
    """

    #: The system that a linked server's name stands for.
    system_of: Callable[[str], str]
    tables: dict[Name, Table] = field(default_factory=dict)
    #: The tables that a CREATE TABLE declares. The rest are made by code as it runs.
    declared: set[Name] = field(default_factory=set)
    modules: dict[Name, Module] = field(default_factory=dict)
    synonyms: dict[Name, tuple[Parts, Context]] = field(default_factory=dict)
    table_types: dict[Name, list[Column]] = field(default_factory=dict)
    alias_types: set[Name] = field(default_factory=set)
    #: Views whose writes a trigger takes over.
    instead_of_targets: set[Name] = field(default_factory=set)
    #: What a view or function gives. A scalar function gives one column.
    results: dict[Name, Relation] = field(default_factory=dict)
    #: The columns of undeclared tables that code has named, by their own key.
    inferred_columns: dict[Name, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    #: All that any code puts into each ##table.
    global_temporaries: dict[str, Relation] = field(default_factory=dict)
    #: The procedures whose dynamic SQL may depend on text that a caller passes.
    takes_dynamic_sql: set[Module] = field(default_factory=set)
    #: The answers of `uses_outer_temporaries`, until more code is added.
    temporary_users: dict[Module, bool] = field(default_factory=dict)
    #: For each table that code seeds with constant rows, all that writes it.
    seeds: dict[Name, tuple[Write, ...]] = field(default_factory=dict)
    #: The declared tables and views of each database.
    contents: dict[tuple[str, str], tuple[Name, ...]] = field(default_factory=dict)
    #: What extended properties and classifications say of objects. A tag is under the property that gave it.
    descriptions: dict[Name, str] = field(default_factory=dict)
    tags: dict[Name, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    #: Goes up as something is learned. Code that asked before then is followed again.
    versions: dict[Hashable, int] = field(default_factory=lambda: defaultdict(int))
    _relations: dict[Name, tuple[int, Relation]] = field(default_factory=dict)
    _spellings: dict[Name, Name] = field(default_factory=dict)

    def __post_init__(self) -> None:
        journal = Journal()
        for name, empty in vars(self).items():
            if name not in _LOGGED_BY_ANSWER:
                setattr(self, name, tracked(journal, name, empty))
        for name in _LOGGED_BY_ANSWER:
            setattr(self, name, partial(journal.call, name, getattr(self, name)))
        self.journal = journal

    def depend_on(self, key: Hashable) -> None:
        """The current run is to be followed again if more is learned of this."""
        journal = self.journal
        if key not in journal.versions_seen:
            log, journal.log = journal.log, None
            journal.versions_seen[key], journal.log = self.versions[key], log
            journal.note_read("depend", (), key, None)

    def full_name(self, parts: Parts, context: Context) -> Name:
        """The name that CREATE gives to these parts."""
        server, database, schema, table = ("", "", "", *(part.strip() for part in parts))[-4:]
        system = self.system_of(server) if server else context.system
        return Name(
            system, database or (DEFAULT_DATABASE if server else context.database), schema or "dbo", table
        )

    def _defines(self, key: Name) -> bool:
        return key in self.tables or key in self.modules or key in self.synonyms or key in self.table_types

    def written_name(self, parts: Parts, context: Context) -> Name:
        """The object that these parts name, although it may be a synonym."""
        name = self.full_name(parts, context)
        near = name._replace(schema=context.schema)
        return near if len(parts) == 1 and self._defines(near.key) else name

    def resolve(self, parts: Parts, context: Context) -> Name:
        """What a name means, past any synonyms. With no schema: the module's own, then dbo."""
        for _ in range(5):
            name = self.written_name(parts, context)
            if (key := name.key) not in self.synonyms or key in self.tables:
                break
            parts, context = self.synonyms[key]
        known = self.tables.get(key) or self.modules.get(key)
        return known.name if known else self._spellings.setdefault(key, name)

    def relation(self, name: Name) -> Relation:
        """A table, view or function as other code reads it: each column is its own source."""
        key = name.key
        version, relation = self._relations.get(key, (-1, None))
        if relation is None or version != self.versions[key]:
            hidden: frozenset[str] = frozenset()
            if table := self.tables.get(key):
                names, complete = [column.name for column in table.columns], table.complete
                hidden = frozenset(fold(column.name) for column in table.columns if column.role == "hidden")
            else:
                result = self.results.get(key)
                names, complete = (result.names, result.unknown_from is None) if result else ([], False)
            columns = [(column, column_value(name.with_column(column.strip()))) for column in names if column]
            relation = replace(unknown_table(name), columns=columns, hidden=hidden)
            relation = (
                replace(relation, unknown_from=None, unknown_column_tables=()) if complete else relation
            )
            self._relations[key] = self.versions[key], relation
        return relation

    def uses_outer_temporaries(self, module: Module) -> bool:
        """Whether it, or any procedure below it, may use a #table that a caller made."""
        if module not in self.temporary_users:
            seen, waiting = {module}, [module]
            while waiting and not (caller := waiting[-1]).outer_temporaries:
                waiting.pop()
                for parts in sorted(caller.callees):
                    callee = self.modules.get(self.resolve(parts, caller.context).key)
                    if callee and callee not in seen and self.temporary_users.get(callee, True):
                        seen.add(callee)
                        waiting.append(callee)
            self.temporary_users.update({module: True} if waiting else dict.fromkeys(seen, False))
        return self.temporary_users[module]

    def columns_of(self, name: Name) -> list[Column] | None:
        """Those of a table or view, if all are known."""
        if table := self.tables.get(name.key):
            return table.columns if table.complete else None
        relation = self.relation(name)
        return None if relation.unknown_from is not None else [Column(each) for each in relation.names]

    def is_view(self, name: Name) -> bool:
        return name.key not in self.tables

    def tables_in(self, database: Name) -> tuple[Name, ...]:
        return self.contents.get(database.key[:2], ())

    def seed_writes(self, name: Name) -> tuple[Write, ...]:
        return self.seeds.get(name.key, ())

    def note_result(self, name: Name, result: Relation) -> None:
        """Note what a view or function gives."""
        known, self.results[name.key] = self.results.get(name.key), result
        if known is None or (known.names, known.unknown_from, known.size) != (
            result.names,
            result.unknown_from,
            result.size,
        ):
            self.versions[name.key] += 1

    def note_takes_dynamic_sql(self, module: Module) -> None:
        if module not in self.takes_dynamic_sql:
            self.takes_dynamic_sql.add(module)
            self.versions[module] += 1

    def infer_column(self, table: Name, column: str) -> Name:
        """Note that an undeclared table has this column, and give the column in its first spelling."""
        known, key = self.inferred_columns[table.key], fold(column)
        if key not in known:
            known[key] = column.strip()
            self.versions[table.key, key] += 1
            self.versions[table.key, ""] += 1
        return table.with_column(known[key])

    def learn(self, table: Table) -> None:
        """Add a table that code makes as it runs. Columns are only ever added, so learning ends."""
        key = table.name.key
        known = self.tables.setdefault(key, table)
        names = {fold(column.name) for column in known.columns}
        new = [column for column in table.columns if fold(column.name) not in names]
        if table.complete and not known.complete:
            self.tables[key] = Table(known.name, table.columns)
        elif new:
            earlier = [*known.earlier, known.columns, table.columns]
            self.tables[key] = Table(known.name, known.columns + new, known.complete, earlier)
        elif known is not table:
            return
        self.versions[key] += 1

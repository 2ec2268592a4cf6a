"""Reads the definitions in a live database. It changes nothing there."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql import ddl, live_jobs
from mssql_lineage.readers.sql.codebase import prepared
from mssql_lineage.readers.sql.live_queries import ACCESS, LISTS
from mssql_lineage.server.connection import Server
from mssql_lineage.server.url import Address, parse
from mssql_lineage.tsql.syntax.scripts import Script

_GRANT = "Ask for GRANT VIEW DEFINITION in this database."


Rows = Sequence[tuple[Any, ...]]


class Snapshot(NamedTuple):
    """The results of the queries in live_queries.py."""

    database: str
    sees_all: bool
    modules: Rows
    columns: Rows
    synonyms: Rows
    sequences: Rows = ()
    alias_types: Rows = ()
    policies: Rows = ()
    indexes: Rows = ()
    full_text: Rows = ()
    foreign_keys: Rows = ()
    checks_and_defaults: Rows = ()
    history_tables: Rows = ()
    properties: Rows = ()
    classifications: Rows = ()


def _grouped(rows: Rows, width: int) -> dict[tuple[Any, ...], list[tuple[Any, ...]]]:
    """The rest of each row, by its first columns. What the login cannot see is NULL, and becomes empty."""
    groups = defaultdict(list)
    for row in rows:
        cells = tuple("" if cell is None else cell for cell in row)
        groups[cells[:width]].append(cells[width:])
    return groups


def _column(row: tuple[Any, ...]) -> ddl.Column:
    name, identity, hidden, generated, formula, type_schema, type_name, size, precision, scale, nullable = row
    length = size // 2 if size > 0 and type_name in ("nchar", "nvarchar") else size
    data_type = ddl.data_type(ddl.bracketed(type_schema, type_name), length, precision, scale)
    return ddl.Column(name, identity, hidden, generated, formula, data_type, nullable)


def _additions(snapshot: Snapshot) -> Iterator[tuple[str, str, str]]:
    """What is added to definitions: the schema and name of each object, and a statement."""
    bracketed = ddl.bracketed
    for (schema, table, name, kind, condition), rows in _grouped(snapshot.indexes, 5).items():
        on, columns = bracketed(schema, table), [column for (column,) in rows]
        yield (
            schema,
            table,
            ddl.constraint(on, name, ddl.key(kind, columns))
            if kind
            else ddl.index(on, name, columns, condition),
        )
    for (schema, table), rows in _grouped(snapshot.full_text, 2).items():
        yield schema, table, ddl.index(bracketed(schema, table), "full text", [column for (column,) in rows])
    for (schema, table, name, *other), rows in _grouped(snapshot.foreign_keys, 5).items():
        columns, theirs = map(list, zip(*rows, strict=True))
        if all(other + theirs):
            yield (
                schema,
                table,
                ddl.constraint(
                    bracketed(schema, table), name, ddl.foreign_key(columns, bracketed(*other), theirs)
                ),
            )
    for schema, table, name, text, column in _grouped(snapshot.checks_and_defaults, 5):
        if text:
            yield (
                schema,
                table,
                ddl.constraint(
                    bracketed(schema, table), name, ddl.default(text, column) if column else ddl.check(text)
                ),
            )
    for schema, table, *past in _grouped(snapshot.history_tables, 4):
        yield schema, table, ddl.history(bracketed(schema, table), bracketed(*past))
    for schema, table, column, name, value in _grouped(snapshot.properties, 5):
        yield schema, table, ddl.extended_property(name, value, schema, table, column)
    for schema, table, column, *tags in _grouped(snapshot.classifications, 5):
        yield schema, table, ddl.classification(bracketed(schema, table, column), *tags)


def scripts_of(snapshot: Snapshot, system: str, process: str = "") -> tuple[list[Script], Reading]:
    """A script for each object, and the problems of those that cannot be seen."""
    scripts: list[Script] = []
    notes, added = Reading(), defaultdict(list)
    for schema, name, statement in _additions(snapshot):
        added[schema, name].append(statement)

    def label(schema: str, name: str) -> str:
        return f"{snapshot.database}/{schema}.{name}" if schema else f"{snapshot.database}/{name}"

    def add(schema: str, name: str, text: str) -> None:
        file = label(schema, name)
        scripts.append(
            Script(file, ddl.script(text, added[schema, name]), system, snapshot.database, process or file)
        )

    for (schema, name, is_type), rows in _grouped(snapshot.columns, 3).items():
        add(schema, name, ddl.table(ddl.bracketed(schema, name), map(_column, rows), is_type))
    for schema, name in snapshot.sequences:
        add(schema, name, ddl.sequence(ddl.bracketed(schema, name)))
    for schema, name, base in snapshot.alias_types:
        add(schema, name, ddl.alias_type(ddl.bracketed(schema, name), ddl.bracketed(base)))
    for (schema, name), rows in _grouped(snapshot.policies, 2).items():
        predicates = ((call, ddl.bracketed(*table)) for call, *table in rows if call and all(table))
        add(schema, name, ddl.policy(ddl.bracketed(schema, name), predicates))
    for schema, name, target in snapshot.synonyms:
        if target:
            add(schema, name, ddl.synonym(ddl.bracketed(schema, name), target))
    read, unread = set(), set()
    for schema, name, text, encrypted, *parent in snapshot.modules:
        if text:
            read.add(fold(label(schema, name)))
            add(schema, name, ddl.renamed(text, ddl.bracketed(schema, name), ddl.bracketed(*parent)))
        else:
            unread.add(fold(label(schema, name)))
            cause = (
                "it is encrypted. Load its source code."
                if encrypted
                else f"its definition is hidden. {_GRANT}"
            )
            notes.problems.append(Problem(label(schema, name), "", cause))
    if not snapshot.sees_all:
        if not read:
            raise BadInput(f"The login can see no code in {snapshot.database}. {_GRANT}")
        # An object that the login has no right on is not even listed, and so looks as if it were dropped.
        notes.problems.append(Problem(snapshot.database, "", f"the login may not see all the code. {_GRANT}"))
        notes.keeps = lambda flow: fold(flow.evidence.file) not in read and not live_jobs.is_of_job(flow)
    elif unread:
        notes.keeps = lambda flow: fold(flow.evidence.file) in unread
    return scripts, notes


def system_at(address: Address, options: ReadOptions) -> str:
    host = address.host + (f"\\{address.instance}" if address.instance else "")
    port = f":{address.port}" if address.port not in (None, 1433) else ""
    return options.shared.aliases(options.system or host + port)


def prepare_server(url: str, options: ReadOptions) -> Callable[[], Reading]:
    address = parse(url)
    # An address without a database stands for the lineage store's.
    unnamed = address.database == Address.database and fold(Address.database) not in fold(url)
    if unnamed and not options.database:
        raise BadInput("Name the database to read: mssql://user@host/database.")
    system = system_at(address, options)
    # The server's first feed has its jobs. It has them even when it fails, since it then keeps its flows.
    has_jobs = fold(system) not in options.shared.agents
    options.shared.agents.add(fold(system))
    with Server(address, options.database if unnamed else "") as server:
        ((database, sees_all),) = server.rows(ACCESS)
        snapshot = Snapshot(database, bool(sees_all), *map(server.rows, LISTS))
        jobs, job_notes = live_jobs.read(server, system) if has_jobs else ([], Reading())
    scripts, notes = scripts_of(snapshot, system, options.process)
    notes.include(job_notes)
    return prepared(scripts + jobs, notes, options)

"""Reads the modules, tables, table types and synonyms of a live database. It changes nothing there."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.sql import ddl
from mssql_lineage.readers.sql.codebase import prepared
from mssql_lineage.server.connection import Server
from mssql_lineage.server.url import Address, parse
from mssql_lineage.tsql.syntax.scripts import Script

ACCESS = "SELECT DB_NAME(), HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), N'DATABASE', N'VIEW DEFINITION');"
# The extended property marks the procedures that SSMS adds for its diagrams.
MODULES = """
SELECT
    SCHEMA_NAME(o.schema_id), o.name, m.definition, OBJECTPROPERTY(o.object_id, 'IsEncrypted'),
    SCHEMA_NAME(p.schema_id), p.name
FROM sys.sql_modules AS m
JOIN sys.objects AS o ON o.object_id = m.object_id
LEFT JOIN sys.objects AS p ON p.object_id = o.parent_object_id
WHERE o.is_ms_shipped = 0 AND o.type IN ('P', 'V', 'FN', 'IF', 'TF', 'TR') AND NOT EXISTS (
    SELECT 1 FROM sys.extended_properties AS e
    WHERE e.class = 1 AND e.major_id = o.object_id AND e.name = N'microsoft_database_tools_support')
UNION ALL
SELECT N'', t.name, m.definition, NULL, NULL, NULL
FROM sys.sql_modules AS m
JOIN sys.triggers AS t ON t.object_id = m.object_id
WHERE t.parent_class = 0 AND t.is_ms_shipped = 0
ORDER BY 1, 2;"""
# A view whose text cannot be seen is described as a table. Type 189 is rowversion.
COLUMNS = """
SELECT
    SCHEMA_NAME(COALESCE(t.schema_id, o.schema_id)), COALESCE(t.name, o.name),
    CASE WHEN t.name IS NULL THEN 0 ELSE 1 END, c.name, c.is_identity, c.is_hidden,
    CASE WHEN c.generated_always_type > 0 OR c.system_type_id = 189 THEN 1 ELSE 0 END,
    CASE WHEN c.is_computed = 1 THEN COALESCE(f.definition, N'NULL') ELSE N'' END
FROM sys.columns AS c
JOIN sys.objects AS o ON o.object_id = c.object_id
LEFT JOIN sys.table_types AS t ON t.type_table_object_id = c.object_id
LEFT JOIN sys.computed_columns AS f ON f.object_id = c.object_id AND f.column_id = c.column_id
LEFT JOIN sys.sql_modules AS m ON m.object_id = c.object_id
WHERE t.name IS NOT NULL
    OR (o.is_ms_shipped = 0 AND (o.type IN ('U', 'ET') OR (o.type = 'V' AND m.definition IS NULL)))
ORDER BY 1, 2, 3, c.column_id;"""
SYNONYMS = "SELECT SCHEMA_NAME(schema_id), name, base_object_name FROM sys.synonyms ORDER BY 1, 2;"

_GRANT = "Ask for GRANT VIEW DEFINITION in this database."


class Snapshot(NamedTuple):
    """The results of the queries above."""

    database: str
    sees_all: bool
    modules: list[tuple[Any, ...]]
    columns: list[tuple[Any, ...]]
    synonyms: list[tuple[Any, ...]]


def scripts_of(snapshot: Snapshot, system: str, process: str = "") -> tuple[list[Script], Reading]:
    """A script for each object, and the problems of those that cannot be seen."""
    scripts: list[Script] = []
    notes = Reading()

    def label(schema: str, name: str) -> str:
        return f"{snapshot.database}/{schema}.{name}" if schema else f"{snapshot.database}/{name}"

    def add(schema: str, name: str, text: str) -> None:
        file = label(schema, name)
        scripts.append(Script(file, text, system, snapshot.database, process or file))

    tables: dict[tuple[str, str, bool], list[ddl.Column]] = defaultdict(list)
    for schema, name, is_type, *column in snapshot.columns:
        tables[schema, name, bool(is_type)].append(ddl.Column(*column))
    for (schema, name, is_type), columns in tables.items():
        add(schema, name, ddl.table(ddl.bracketed(schema, name), columns, is_type))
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
        notes.keeps = lambda flow: fold(flow.evidence.file) not in read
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
    with Server(address, options.database if unnamed else "") as server:
        ((database, sees_all),) = server.rows(ACCESS)
        snapshot = Snapshot(database, bool(sees_all), *map(server.rows, (MODULES, COLUMNS, SYNONYMS)))
    return prepared(*scripts_of(snapshot, system_at(address, options), options.process), options)

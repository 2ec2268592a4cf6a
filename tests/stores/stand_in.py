"""Runs the store's own T-SQL on SQLite, by rewriting the few forms that it uses.

So the statements, views and procedures must agree with one another and with the Python that sends them.
It shows nothing of SQL Server itself: not its types, collations, locks or graph rules. Any other form fails.
"""

import re
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from mssql_lineage.server import statements
from mssql_lineage.server.install import NEW_IN_FORMAT_2, script_files

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}")
_PROCEDURE = re.compile(r"CREATE OR ALTER PROCEDURE dbo\.(\w+)(.*?)\bAS\s+(?:BEGIN(.*)END;|(.*))", re.S)
_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"


def _rows_of_json(found):
    columns = re.findall(r"(\w+) \w+(?:\(\w+\))? '(\$[^']*)'", found[2])
    listed = (
        f"{'value' if path == '$' else f'json_extract(value, {path!r})'} AS {name}" for name, path in columns
    )
    return f"(SELECT {', '.join(listed)} FROM json_each({found[1]}))"


def _match(found):
    return f"{found[1]}.rowid = {found[2]}.from_id AND {found[2]}.to_id = {found[3]}.rowid"


_REWRITES = [
    (r"--.*", ""),
    (r"\bdbo\.", ""),
    (r"\bN'", "'"),
    (rf"OPENJSON\((@\w+)\) WITH ({_BRACKETS})", _rows_of_json),
    (r"\(max\)|OPTION \(RECOMPILE\)", ""),
    (r"DATEADD\(DAY, (-\d+), (@\w+)\)", r"strftime('%Y-%m-%dT%H:%M:%f000', \2, '\1 days')"),
    (r"\bJSON_VALUE\b", "json_extract"),
    (r"\bint IDENTITY|\bbigint IDENTITY", "INTEGER IDENTITY"),
    (r"IDENTITY\(1, 1\) NOT NULL CONSTRAINT \w+ PRIMARY KEY", "PRIMARY KEY AUTOINCREMENT"),
    (r"DEFAULT SYSUTCDATETIME\(\)", "DEFAULT (SYSUTCDATETIME())"),
    (r"CONSTRAINT \w+ CONNECTION \(.*?\)\s*\) AS EDGE", "from_id int NOT NULL, to_id int NOT NULL)"),
    (r"\) AS NODE", ")"),
    (r"\$node_id", "rowid"),
    (r"\$(from_id|to_id)", r"\1"),
    (r"MATCH\((\w+)-\((\w+)\)->(\w+)\)", _match),
    (r"CREATE OR ALTER VIEW", "CREATE VIEW"),
    (r"\bINSERT (?!INTO)", "INSERT INTO "),
    (r"(?s)SELECT TOP \(1\)(.*)", r"SELECT \1 LIMIT 1"),
    (
        r"(?s)UPDATE (\w+)\s+SET (.*?)FROM (\w+) AS \1\s+JOIN (.*?)\sON ",
        r"UPDATE \3 AS \1 SET \2 FROM \4 WHERE ",
    ),
    (
        r"(?s)DELETE (\w+)\s+FROM (\w+) AS \1\s+JOIN (.*?)\sON (.*)",
        r"DELETE FROM \2 AS \1 WHERE EXISTS (SELECT 1 FROM \3 WHERE \4)",
    ),
    (r"DELETE (?!FROM)", "DELETE FROM "),
    (r"DECLARE @(Given) TABLE", r"CREATE TEMP TABLE \1"),
    (r"@Given\b", "Given"),
]


def _rewritten(sql):
    for pattern, replacement in _REWRITES:
        sql = re.sub(pattern, replacement, sql)
    return sql.strip()


def _statements(script):
    return [each.strip() for each in re.sub(r"--.*", "", script).split(";") if each.strip()]


def _procedures():
    found = (_PROCEDURE.search(file.read_text()) for file in script_files())
    return {each[1]: (re.findall(r"@(\w+)", each[2]), each[3] or each[4]) for each in found if each}


def _connect(path):
    db = sqlite3.connect(path, isolation_level=None, timeout=60)
    db.create_collation(
        "Latin1_General_100_CI_AS_KS_WS", lambda a, b: (a.lower() > b.lower()) - (a.lower() < b.lower())
    )
    db.create_function("SYSUTCDATETIME", 0, lambda: f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}")
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA synchronous = OFF")
    return db


def _make(db, files):
    """Make the tables, first rows and views. Each is made as if its IF held."""
    for file in files:
        if file.parent.name in ("tables", "views") or file.name == "first-rows.sql":
            for statement in _statements(file.read_text()):
                if found := re.search(r"(?s)\b(CREATE|INSERT) .*", statement):
                    db.execute(_rewritten(found[0]))


def create(path):
    with closing(_connect(path)) as db:
        _make(db, script_files())


def to_format_1(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        for kind, name in db.execute("SELECT type, name FROM sqlite_master").fetchall():
            if name in NEW_IN_FORMAT_2:
                db.execute(f"DROP {kind} {name}")
        db.execute("UPDATE LineageVersion SET LineageFormat = 1")


class StandIn:
    """In place of `Server`, for the store in one SQLite file."""

    procedures = _procedures()

    def __init__(self, path):
        self._db = _connect(path)

    def close(self):
        self._db.close()

    def add_format_2(self):
        _make(self._db, [file for file in script_files() if file.stem in NEW_IN_FORMAT_2])

    @contextmanager
    def transaction(self):
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def rows(self, sql, *values):
        if sql == statements.IS_INSTALLED:
            return [(4,)]
        if call := re.match(r"\s*EXEC dbo\.(\w+)", sql):
            parameters, body = self.procedures[call[1]]
            given = dict(zip(re.findall(r"@(\w+) = \?", sql), values, strict=True))
            assert list(given) == parameters, f"{call[1]} takes {parameters}"
            return [] if call[1] == "Lock_Data_Lineage" else self._batch(body, given)
        given = dict(zip(re.findall(r"@(\w+) [\w()]+ = \?", sql), values, strict=True))
        return self._batch(re.sub(r"DECLARE [^;]*\?;", "", sql), given)

    run = rows

    def _batch(self, script, variables):
        cursor = None
        for statement in _statements(script):
            guarded, statement = re.match(r"(?s)(IF @@ROWCOUNT = 0)?\s*(.*)", statement).groups()
            if not statement.startswith("SET NOCOUNT") and not (guarded and cursor.rowcount):
                cursor = self._db.execute(_rewritten(statement), variables)
        rows = [tuple(map(_value, row)) for row in cursor]
        self._db.execute("DROP TABLE IF EXISTS temp.Given")
        return rows


def _value(cell):
    return datetime.fromisoformat(cell) if isinstance(cell, str) and _TIME.fullmatch(cell) else cell

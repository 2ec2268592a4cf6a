"""Which rows the queries of system views choose, on SQLite tables with the same names and columns."""

import re
import sqlite3
from contextlib import closing

import pytest

from mssql_lineage.readers.runtime import statements as sql
from mssql_lineage.readers.sql import live_queries

# Query 1 is a procedure's, and ran only as its variants 2 and 3. Query 4 has none. Query 5 failed.
QUERY_STORE = {
    "query_store_query (query_id, query_text_id, object_id, last_compile_batch_offset_start, query_hash, "
    "is_internal_query)": [(n, n, module, n, "", 0) for n, module in enumerate((7, 0, 0, 7, 7), 1)],
    "query_store_query_text (query_text_id, query_sql_text, is_part_of_encrypted_module, "
    "has_restricted_text)": [(n, f"query {n}", 0, 0) for n in range(1, 6)],
    "query_store_plan (plan_id, query_id)": [(n * 10, n) for n in range(1, 6)],
    "query_store_runtime_stats (plan_id, execution_type, last_execution_time)": [
        (20, 0, 2022),
        (30, 0, 2023),
        (40, 0, 2024),
        (50, 4, 2025),
    ],
}
VARIANTS = {"query_store_query_variant (query_variant_query_id, parent_query_id)": [(2, 1), (3, 1)]}


def rows(query, views):
    """Each of the server's functions gives back one of its arguments."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("ATTACH ':memory:' AS sys")
        for name in ("OBJECT_SCHEMA_NAME", "OBJECT_NAME", "SCHEMA_NAME", "SWITCHOFFSET", "varchar"):
            db.create_function(name, -1, lambda *values: values[0])
        for name in ("CONVERT", "COL_NAME"):
            db.create_function(name, -1, lambda *values: values[1])
        for view, content in views.items():
            db.execute(f"CREATE TABLE sys.{view}")
            db.executemany(f"INSERT INTO sys.{view} VALUES ({', '.join('?' * len(content[0]))})", content)
        return db.execute(re.sub(r"\bN'", "'", query)).fetchall()


@pytest.mark.parametrize(
    ("variants", "expected"),
    [
        ({}, [(0, "query 2", 2022), (0, "query 3", 2023), (7, "query 4", 2024)]),
        (VARIANTS, [(7, "query 1", 2023), (7, "query 4", 2024)]),
    ],
)
def test_the_runs_of_a_variant_are_its_parents_where_the_server_links_them(variants, expected):
    found = rows(sql.QUERY_STORE[bool(variants)], QUERY_STORE | variants)
    assert [(module, text, time) for module, _, _, text, _, time, _ in found] == expected


def test_a_hypothetical_index_is_left_out():
    views = {
        "objects (object_id, schema_id, name, type, is_ms_shipped)": [(1, 1, "T", "U", 0)],
        "indexes (object_id, index_id, name, is_hypothetical, type, is_primary_key, is_unique_constraint, "
        "filter_definition)": [(1, 2, "built", 0, 2, 0, 0, None), (1, 3, "proposed", 1, 2, 0, 0, None)],
        "index_columns (object_id, index_id, index_column_id, column_id)": [(1, 2, 1, 1), (1, 3, 1, 1)],
    }
    assert [row[2] for row in rows(live_queries.INDEXES, views)] == ["built"]

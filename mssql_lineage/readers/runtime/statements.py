"""The T-SQL that reads what ran. templates/sql/capture.sql.j2 starts the session."""

SESSION = "mssql_lineage"

EDITION = "SELECT CAST(SERVERPROPERTY('EngineEdition') AS int), DB_NAME();"
DATABASE_NAME = "DECLARE @Name nvarchar(4000) = ?; SELECT name FROM sys.databases WHERE name = @Name;"

# Each pair is for a server, then for Azure SQL Database.
DEFINED = tuple(
    f"SELECT name FROM sys.{scope}_event_sessions WHERE name = N'{SESSION}';"
    for scope in ("server", "database")
)
START = tuple(f"ALTER EVENT SESSION {SESSION} ON {scope} STATE = START;" for scope in ("SERVER", "DATABASE"))
DROP = tuple(f"DROP EVENT SESSION {SESSION} ON {scope};" for scope in ("SERVER", "DATABASE"))
TARGET = tuple(
    f"""
SELECT t.target_name, CAST(t.target_data AS nvarchar(max))
FROM sys.{views}_sessions AS s
JOIN sys.{views}_session_targets AS t ON t.event_session_address = s.address
WHERE s.name = N'{SESSION}';"""
    for views in ("dm_xe", "dm_xe_database")
)
# An event that finds the buffers full, or is larger than one, reaches no target. The session notes it.
DROPPED = tuple(
    f"SELECT dropped_event_count, largest_event_dropped_size FROM sys.{views}_sessions "
    f"WHERE name = N'{SESSION}';"
    for views in ("dm_xe", "dm_xe_database")
)

FILE_EVENTS = """
DECLARE @Path nvarchar(260) = ?;
SELECT event_data FROM sys.fn_xe_file_target_read_file(@Path, NULL, NULL, NULL);"""
# The database 0 is the current one.
MODULE_NAME = """
DECLARE @Database int = ?, @Object int = ?;
IF @Database = 0 SET @Database = DB_ID();
SELECT DB_NAME(@Database), OBJECT_SCHEMA_NAME(@Object, @Database), OBJECT_NAME(@Object, @Database);"""

TURN_ON_QUERY_STORE = (
    "ALTER DATABASE CURRENT SET QUERY_STORE = ON (OPERATION_MODE = READ_WRITE, QUERY_CAPTURE_MODE = ALL);"
)
QUERY_STORE_STATE = """
SELECT
    DB_NAME(), MAX(actual_state_desc), MAX(query_capture_mode_desc),
    OBJECT_ID(N'sys.query_store_query_variant')
FROM sys.database_query_store_options;"""
# Execution type 0 is a regular end. The others are a cancel and an error.
# The second of the pair is for a server with query variants, which came in SQL Server 2022. A variant has the
# runs and its parent has the module, so the runs are counted as the parent's.
QUERY_STORE = tuple(
    f"""
SELECT
    q.object_id, OBJECT_SCHEMA_NAME(q.object_id), OBJECT_NAME(q.object_id),
    t.query_sql_text, CONVERT(varchar(18), q.query_hash, 1),
    CAST(SWITCHOFFSET(ran.LastRun, '+00:00') AS datetime2(3)),
    t.is_part_of_encrypted_module | t.has_restricted_text
FROM sys.query_store_query AS q
JOIN sys.query_store_query_text AS t ON t.query_text_id = q.query_text_id
JOIN (
    SELECT {query} AS query_id, MAX(s.last_execution_time) AS LastRun
    FROM sys.query_store_plan AS p
    JOIN sys.query_store_runtime_stats AS s ON s.plan_id = p.plan_id
    {variants}
    WHERE s.execution_type = 0
    GROUP BY {query}
) AS ran ON ran.query_id = q.query_id
WHERE q.is_internal_query = 0
ORDER BY q.object_id, q.last_compile_batch_offset_start, q.query_id;"""
    for query, variants in (
        ("p.query_id", ""),
        (
            "COALESCE(v.parent_query_id, p.query_id)",
            "LEFT JOIN sys.query_store_query_variant AS v ON v.query_variant_query_id = p.query_id",
        ),
    )
)

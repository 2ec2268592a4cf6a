"""The T-SQL that Python sends, but for sql/ and the templates. A test checks each constant."""

# Setting up

CREATE_DATABASE = """
DECLARE @Database nvarchar(128) = ?;
DECLARE @Create nvarchar(max) = N'CREATE DATABASE ' + QUOTENAME(@Database) + N';';
DECLARE @Snapshot nvarchar(max) =
    N'ALTER DATABASE ' + QUOTENAME(@Database) + N' SET READ_COMMITTED_SNAPSHOT ON;';
IF DB_ID(@Database) IS NULL
BEGIN
    EXEC (@Create);
    -- Readers then see the last whole load and do not wait. Azure SQL Database starts that way.
    IF CAST(SERVERPROPERTY('EngineEdition') AS int) <> 5
        EXEC (@Snapshot);
END;"""
OBJECT_NAMES = "SELECT name FROM sys.objects WHERE schema_id = SCHEMA_ID(N'dbo');"
IS_INSTALLED = "SELECT COL_LENGTH(N'dbo.LineageVersion', N'LineageFormat');"
FORMAT = "SELECT MAX(LineageFormat) FROM dbo.LineageVersion;"
VERSION = """
SELECT
    CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(128)), CAST(SERVERPROPERTY('EngineEdition') AS int),
    CAST(compatibility_level AS int)
FROM sys.databases WHERE name = DB_NAME();"""
SCRIPTS_ENABLED = """
SELECT CAST(value_in_use AS int) FROM sys.configurations WHERE name = N'external scripts enabled';"""
ENABLE_SCRIPTS = "EXEC sys.sp_configure N'external scripts enabled', 1; RECONFIGURE WITH OVERRIDE;"

# Checking a set-up

TRY_GRAPH = """
SELECT a.ID, LAST_VALUE(b.ID) WITHIN GROUP (GRAPH PATH)
FROM dbo.DataEntity AS a, dbo.DataFlowsTo FOR PATH AS f, dbo.DataEntity FOR PATH AS b
WHERE MATCH(SHORTEST_PATH(a(-(f)->b)+)) AND a.ID = 0;"""
TRY_R = """
DECLARE @Script nvarchar(max) = ?, @Folder nvarchar(4000) = ?;
EXEC sys.sp_execute_external_script
    @language = N'R',
    @script = @Script,
    @input_data_1 = N'SELECT NCHAR(233) + NCHAR(22770) AS sample',
    @params = N'@folder nvarchar(4000)',
    @folder = @Folder
WITH RESULT SETS ((answer nvarchar(max)));"""

# Reading the store. The server narrows a search by its collation, and Python makes the exact match.

_NAME = "SystemName, DatabaseName, SchemaName, TableName"
_RECORD = """
    f.SourceSystem, f.SourceDatabase, f.SourceSchema, f.SourceTable, f.SourceColumn,
    f.TargetSystem, f.TargetDatabase, f.TargetSchema, f.TargetTable, f.TargetColumn,
    f.ProcessName, f.Kind, f.Transformation, f.Notes, f.Evidence, e.FeedName, f.CreatedDt"""
_FEED = "JOIN dbo.LineageFeed AS e ON e.FeedID = f.FeedID"
_CURRENT = f"SELECT {_RECORD}, CAST(NULL AS datetime2(6)) FROM dbo.CurrentFlow AS f {_FEED}"
_GIVEN = "DECLARE @Name nvarchar(800) = ?;"
_TOUCHING = f"""
DECLARE @Tables nvarchar(max) = ?;
{_CURRENT}
WHERE f.{{end}}Table IN (
    SELECT TableName COLLATE Latin1_General_100_CI_AS_KS_WS
    FROM OPENJSON(@Tables) WITH (TableName nvarchar(800) '$')
);"""

FEEDS = """
SELECT
    e.FeedID, e.IsRemoved, e.FeedName, e.Origin,
    (SELECT COUNT(*) FROM dbo.DataFlowsTo AS f WHERE f.FeedID = e.FeedID), e.LoadedDt, e.Problems, e.Failure
FROM dbo.LineageFeed AS e;"""
PUBLICATION = "SELECT PublishedDt FROM dbo.LineagePublication;"
ANY_FLOW = "SELECT TOP (1) FlowID FROM dbo.DataFlowsTo;"
RECORDS = f"{_CURRENT};"
RECORDS_OF_FEED = f"{_GIVEN} {_CURRENT} WHERE e.FeedName = @Name;"
RECORDS_OF_PROCESS = f"{_GIVEN} {_CURRENT} WHERE f.ProcessName = @Name;"
RECORDS_DOWN = _TOUCHING.format(end="Source")
RECORDS_UP = _TOUCHING.format(end="Target")
HISTORY = f"""
DECLARE @Since datetime2(6) = ?;
{_CURRENT} WHERE f.CreatedDt > @Since
UNION ALL
SELECT {_RECORD}, f.EndedDt FROM dbo.EndedFlow AS f {_FEED} WHERE f.EndedDt > @Since;"""
PLACES = "SELECT DISTINCT SystemName, DatabaseName, SchemaName FROM dbo.CurrentEntity;"
TABLES = f"SELECT DISTINCT {_NAME} FROM dbo.CurrentEntity;"
TABLES_NAMED = f"{_GIVEN} SELECT DISTINCT {_NAME} FROM dbo.CurrentEntity WHERE TableName = @Name;"
COLUMNS_NAMED = f"{_GIVEN} SELECT {_NAME}, ColumnName FROM dbo.CurrentEntity WHERE ColumnName = @Name;"

# Loading

LOCK = "EXEC dbo.Lock_Data_Lineage;"
ENTITIES = f"""
DECLARE @After int = ?;
SELECT ID, {_NAME}, ColumnName, IsDeclared, SpelledByFeedID
FROM dbo.DataEntity WHERE ID > @After ORDER BY ID;"""
OTHER_PROCESSES = (
    "DECLARE @FeedID int = ?; SELECT DISTINCT ProcessName FROM dbo.DataFlowsTo WHERE FeedID <> @FeedID;"
)
FLOWS_OF_FEED = """
DECLARE @FeedID int = ?;
SELECT FlowID, SourceID, TargetID, ProcessName, Kind, Transformation, Notes, Evidence
FROM dbo.CurrentFlow WHERE FeedID = @FeedID;"""
SAVE_FEED = """
EXEC dbo.Save_Lineage_Feed
    @FeedID = ?, @FeedName = ?, @Origin = ?, @LoadedDt = ?, @Problems = ?, @Failure = ?, @IsRemoved = ?;"""
SAVE_PUBLICATION = "EXEC dbo.Save_Lineage_Publication @PublishedDt = ?;"
SAVE_ENTITIES = "EXEC dbo.Save_Lineage_Entities @Rows = ?;"
SAVE_FLOWS = "EXEC dbo.Save_Lineage_Flows @FeedID = ?, @Now = ?, @Ended = ?, @Revised = ?, @Added = ?;"

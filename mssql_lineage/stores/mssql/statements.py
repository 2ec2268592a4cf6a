"""The T-SQL that reads and writes the store. A test checks each constant."""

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
    e.IsRemoved, e.FeedName, e.Origin,
    (SELECT COUNT(*) FROM dbo.DataFlowsTo AS f WHERE f.FeedID = e.FeedID), e.LoadedDt, e.Problems, e.Failure
FROM dbo.LineageFeed AS e;"""
CATALOGS = """
SELECT
    e.FeedName, (SELECT COUNT(*) FROM dbo.DataObject AS x WHERE x.FeedID = c.FeedID),
    (SELECT COUNT(*) FROM dbo.DataUses AS x WHERE x.FeedID = c.FeedID), c.CreatedDt
FROM dbo.LineageCatalog AS c
JOIN dbo.LineageFeed AS e ON e.FeedID = c.FeedID;"""
# Only flows that were read from code or from a run have been seen.
FEEDS_OF_CODE = """
SELECT e.FeedName FROM dbo.LineageFeed AS e
WHERE EXISTS (
    SELECT 1 FROM dbo.DataFlowsTo AS f WHERE f.FeedID = e.FeedID AND f.Evidence LIKE N'{"seen"%'
);"""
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

CATALOG_PLACES = """
SELECT SystemName, DatabaseName, SchemaName FROM dbo.CurrentObject
UNION
SELECT SystemName, DatabaseName, SchemaName FROM dbo.CurrentUsage;"""
MATCHING = f"""
DECLARE @Table nvarchar(4000) = ?, @Column nvarchar(4000) = ?;
SELECT {_NAME}, ColumnName FROM dbo.CurrentEntity WHERE TableName LIKE @Table AND ColumnName LIKE @Column;"""

_OBJECT = "x.Kind, x.DataType, x.[Description], x.Tags, x.Details, x.FilePath, x.LineNumber"
_USAGE = "x.UseKind, x.FilePath, x.LineText, x.IsCertain, x.LineNumber, x.LastRun"
_SELECTED = """
SELECT e.FeedName, x.SystemName, x.DatabaseName, x.SchemaName, x.TableName, x.ColumnName, x.ProcessName, {0}
FROM dbo.{1} AS x
JOIN dbo.LineageFeed AS e ON e.FeedID = x.FeedID
WHERE x.TableName LIKE @Table AND x.ColumnName LIKE @Column AND x.CreatedDt <= @At
    AND (@Process = N'' OR x.ProcessName = @Process) AND (@Feed = N'' OR e.FeedName = @Feed)
    AND (@Tables = N'[]' OR x.TableName IN (
        SELECT j.TableName COLLATE Latin1_General_100_CI_AS_KS_WS
        FROM OPENJSON(@Tables) WITH (TableName nvarchar(800) '$') AS j
    ))"""
# With RECOMPILE, the plan suits the conditions that are given.
OBJECTS, USAGES = (
    f"""
DECLARE @Tables nvarchar(max) = ?, @Table nvarchar(4000) = ?, @Column nvarchar(4000) = ?,
    @Process nvarchar(800) = ?, @Feed nvarchar(800) = ?, @At datetime2(6) = ?;
{_SELECTED.format(columns, f"Current{view}")}
UNION ALL
{_SELECTED.format(columns, f"Ended{view}")} AND x.EndedDt > @At
OPTION (RECOMPILE);"""
    for columns, view in ((_OBJECT, "Object"), (_USAGE, "Usage"))
)

# Loading

LOCK = "EXEC dbo.Lock_Data_Lineage;"
FEED_NUMBERS = "SELECT FeedID, FeedName FROM dbo.LineageFeed;"
ENTITIES = f"""
DECLARE @After int = ?;
SELECT ID, {_NAME}, ColumnName, IsDeclared, SpelledByFeedID
FROM dbo.DataEntity WHERE ID > @After ORDER BY ID;"""
PROCESSES = "SELECT ID, ProcessName, SpelledByFeedID FROM dbo.DataProcess ORDER BY ID;"
# A process with no row above is spelled by the feed of its first flow, current or ended.
PROCESSES_OF_FLOWS = """
WITH EveryFlow AS (
    SELECT FlowID, ProcessName, FeedID FROM dbo.DataFlowsTo
    UNION ALL
    SELECT FlowID, ProcessName, FeedID FROM dbo.DataFlowHistory
)
SELECT ProcessName, FeedID FROM EveryFlow
WHERE FlowID IN (SELECT MIN(FlowID) FROM EveryFlow GROUP BY ProcessName)
ORDER BY FlowID;"""
FLOWS_OF_FEED = """
DECLARE @FeedID int = ?;
SELECT FlowID, SourceID, TargetID, ProcessName, Kind, Transformation, Notes, Evidence
FROM dbo.CurrentFlow WHERE FeedID = @FeedID;"""
OBJECTS_OF_FEED = f"""
DECLARE @FeedID int = ?;
SELECT x.ObjectID, x.EntityID, x.ProcessName, {_OBJECT}
FROM dbo.CurrentObject AS x WHERE x.FeedID = @FeedID;"""
USAGES_OF_FEED = f"""
DECLARE @FeedID int = ?;
SELECT x.UsageID, x.EntityID, x.ProcessName, {_USAGE}
FROM dbo.CurrentUsage AS x WHERE x.FeedID = @FeedID;"""
SAVE_FEED = """
EXEC dbo.Save_Lineage_Feed
    @FeedID = ?, @FeedName = ?, @Origin = ?, @LoadedDt = ?, @Problems = ?, @Failure = ?, @IsRemoved = ?;"""
SAVE_PUBLICATION = "EXEC dbo.Save_Lineage_Publication @PublishedDt = ?;"
SAVE_ENTITIES = "EXEC dbo.Save_Lineage_Entities @Rows = ?;"
SAVE_FLOWS, SAVE_OBJECTS, SAVE_USAGES = (
    f"EXEC dbo.Save_Lineage_{rows} @FeedID = ?, @Now = ?, @Ended = ?, @Revised = ?, @Added = ?;"
    for rows in ("Flows", "Objects", "Usages")
)
SAVE_PROCESSES = "EXEC dbo.Save_Lineage_Processes @Added = ?, @Respelled = ?;"
SAVE_CATALOG = "EXEC dbo.Save_Lineage_Catalog @FeedID = ?, @Since = ?;"

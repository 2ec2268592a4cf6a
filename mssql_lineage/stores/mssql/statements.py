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
FEED_NUMBERS = "SELECT FeedID, FeedName FROM dbo.LineageFeed;"
ENTITIES = f"""
DECLARE @After int = ?;
SELECT ID, {_NAME}, ColumnName, IsDeclared, SpelledByFeedID
FROM dbo.DataEntity WHERE ID > @After ORDER BY ID;"""
# A process is spelled by the feed of its first flow, current or ended.
PROCESSES = """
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
SAVE_FEED = """
EXEC dbo.Save_Lineage_Feed
    @FeedID = ?, @FeedName = ?, @Origin = ?, @LoadedDt = ?, @Problems = ?, @Failure = ?, @IsRemoved = ?;"""
SAVE_PUBLICATION = "EXEC dbo.Save_Lineage_Publication @PublishedDt = ?;"
SAVE_ENTITIES = "EXEC dbo.Save_Lineage_Entities @Rows = ?;"
SAVE_FLOWS = "EXEC dbo.Save_Lineage_Flows @FeedID = ?, @Now = ?, @Ended = ?, @Revised = ?, @Added = ?;"
SAVE_PROCESSES = "EXEC dbo.Save_Lineage_Processes @Respelled = ?;"

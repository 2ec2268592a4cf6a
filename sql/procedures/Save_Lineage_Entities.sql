-- A step of a load from Python: adds entities (ID 0) and respells others, from a JSON array of rows.
-- Names are read as nvarchar(max), so that one too long is an error and is not cut.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Entities
    @Rows nvarchar(max)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    DECLARE @Given TABLE (
        ID int, SystemName nvarchar(max), DatabaseName nvarchar(max), SchemaName nvarchar(max),
        TableName nvarchar(max), ColumnName nvarchar(max), IsDeclared bit, FeedID int
    );
    INSERT @Given (ID, SystemName, DatabaseName, SchemaName, TableName, ColumnName, IsDeclared, FeedID)
    SELECT ID, SystemName, DatabaseName, SchemaName, TableName, ColumnName, IsDeclared, FeedID
    FROM OPENJSON(@Rows) WITH (
        ID int '$[0]', SystemName nvarchar(max) '$[1]', DatabaseName nvarchar(max) '$[2]',
        SchemaName nvarchar(max) '$[3]', TableName nvarchar(max) '$[4]', ColumnName nvarchar(max) '$[5]',
        IsDeclared bit '$[6]', FeedID int '$[7]'
    );

    UPDATE e
    SET SystemName = g.SystemName, DatabaseName = g.DatabaseName, SchemaName = g.SchemaName,
        TableName = g.TableName, ColumnName = g.ColumnName, IsDeclared = g.IsDeclared, SpelledByFeedID = g.FeedID
    FROM dbo.DataEntity AS e
    JOIN @Given AS g ON g.ID = e.ID;

    INSERT dbo.DataEntity (SystemName, DatabaseName, SchemaName, TableName, ColumnName, IsDeclared, SpelledByFeedID)
    SELECT SystemName, DatabaseName, SchemaName, TableName, ColumnName, IsDeclared, FeedID
    FROM @Given
    WHERE ID = 0;
END;

-- For ETL code to call. The two comma lists pair by position; both empty is a table-level flow.
-- Names are nvarchar(max) here because a shorter parameter would cut a long one silently.
CREATE OR ALTER PROCEDURE dbo.Create_Data_Lineage
    @SourceSystem nvarchar(max),
    @SourceDatabase nvarchar(max),
    @SourceTable nvarchar(max),
    @SourceColumnList nvarchar(max),
    @TargetSystem nvarchar(max),
    @TargetDatabase nvarchar(max),
    @TargetTable nvarchar(max),
    @TargetColumnList nvarchar(max),
    @ProcessName nvarchar(max),
    @SourceSchema nvarchar(max) = N'',
    @TargetSchema nvarchar(max) = N''
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    SELECT
        @SourceSystem = dbo.Clean_Lineage_Name(@SourceSystem),
        @SourceDatabase = dbo.Clean_Lineage_Name(@SourceDatabase),
        @SourceSchema = dbo.Clean_Lineage_Name(@SourceSchema),
        @SourceTable = dbo.Clean_Lineage_Name(@SourceTable),
        @TargetSystem = dbo.Clean_Lineage_Name(@TargetSystem),
        @TargetDatabase = dbo.Clean_Lineage_Name(@TargetDatabase),
        @TargetSchema = dbo.Clean_Lineage_Name(@TargetSchema),
        @TargetTable = dbo.Clean_Lineage_Name(@TargetTable),
        @ProcessName = dbo.Clean_Lineage_Name(@ProcessName);

    DECLARE @Pairs TABLE (
        SourceColumn nvarchar(max) COLLATE Latin1_General_100_CI_AS_KS_WS NULL,
        TargetColumn nvarchar(max) COLLATE Latin1_General_100_CI_AS_KS_WS NULL
    );
    INSERT @Pairs (SourceColumn, TargetColumn)
    SELECT s.ColumnName, t.ColumnName
    FROM dbo.Split_Lineage_List(@SourceColumnList) AS s
    FULL JOIN dbo.Split_Lineage_List(@TargetColumnList) AS t ON t.Position = s.Position;

    IF 0 IN (
        LEN(@SourceSystem), LEN(@SourceDatabase), LEN(@SourceTable),
        LEN(@TargetSystem), LEN(@TargetDatabase), LEN(@TargetTable), LEN(@ProcessName)
    )
        THROW 50001, N'Give a system, a database and a table for each side, and a process name.', 1;
    IF EXISTS (SELECT 1 FROM @Pairs WHERE SourceColumn IS NULL OR TargetColumn IS NULL)
        THROW 50002, N'@SourceColumnList and @TargetColumnList must have the same number of names.', 1;
    IF EXISTS (SELECT 1 FROM @Pairs WHERE LEN(SourceColumn) = 0 OR LEN(TargetColumn) = 0)
        AND LEN(dbo.Clean_Lineage_Name(CONCAT(@SourceColumnList, @TargetColumnList))) > 0
        THROW 50003, N'A column list has an empty name. Leave both lists empty for a table-level flow.', 1;
    IF EXISTS (SELECT 1 FROM @Pairs WHERE DATALENGTH(SourceColumn) > 1600 OR DATALENGTH(TargetColumn) > 1600)
        OR EXISTS (
            SELECT 1
            FROM (VALUES
                (@SourceSystem), (@SourceDatabase), (@SourceSchema), (@SourceTable),
                (@TargetSystem), (@TargetDatabase), (@TargetSchema), (@TargetTable), (@ProcessName)
            ) AS given (Name)
            WHERE DATALENGTH(given.Name) > 1600
        )
        THROW 50004, N'A name is over the limit of 800 characters.', 1;

    BEGIN TRANSACTION;
    EXEC dbo.Lock_Data_Lineage;
    EXEC dbo.Add_Lineage_Columns @SourceSystem, @SourceDatabase, @SourceSchema, @SourceTable, @SourceColumnList;
    EXEC dbo.Add_Lineage_Columns @TargetSystem, @TargetDatabase, @TargetSchema, @TargetTable, @TargetColumnList;
    SELECT TOP (1) @ProcessName = ProcessName FROM dbo.DataFlowsTo WHERE ProcessName = @ProcessName;

    INSERT dbo.DataFlowsTo ($from_id, $to_id, ProcessName)
    SELECT s.$node_id, t.$node_id, @ProcessName
    FROM (SELECT DISTINCT SourceColumn, TargetColumn FROM @Pairs) AS pair
    JOIN dbo.DataEntity AS s
        ON s.SystemName = @SourceSystem AND s.DatabaseName = @SourceDatabase AND s.SchemaName = @SourceSchema
        AND s.TableName = @SourceTable AND s.ColumnName = pair.SourceColumn
    JOIN dbo.DataEntity AS t
        ON t.SystemName = @TargetSystem AND t.DatabaseName = @TargetDatabase AND t.SchemaName = @TargetSchema
        AND t.TableName = @TargetTable AND t.ColumnName = pair.TargetColumn
    WHERE NOT EXISTS (
        SELECT 1 FROM dbo.CurrentFlow AS known
        WHERE known.SourceID = s.ID AND known.TargetID = t.ID AND known.ProcessName = @ProcessName
            AND known.Kind = 'direct' AND known.FeedID = 1
    );

    UPDATE dbo.LineageFeed SET LoadedDt = SYSUTCDATETIME(), IsRemoved = 0 WHERE FeedID = 1;
    COMMIT TRANSACTION;
END;

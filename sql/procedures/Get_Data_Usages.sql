-- Every place that names a table, view or procedure, or with @Column one of its columns.
-- A feed with no usages of its own, such as a mapping, has those that its flows show.
CREATE OR ALTER PROCEDURE dbo.Get_Data_Usages
    @System nvarchar(800), @Database nvarchar(800), @Table nvarchar(800),
    @Column nvarchar(800) = NULL, @Schema nvarchar(800) = NULL
AS
BEGIN
    SET NOCOUNT ON;

    IF NOT EXISTS (
        SELECT 1 FROM dbo.DataEntity
        WHERE SystemName = @System AND DatabaseName = @Database AND TableName = @Table
            AND SchemaName = COALESCE(@Schema, SchemaName) AND ColumnName = COALESCE(@Column, ColumnName)
    )
        THROW 50006, N'Nothing loaded has that name. dbo.CurrentObject and dbo.CurrentEntity list the names.', 1;

    WITH Stated AS (
        SELECT f.SourceID, f.TargetID, f.SourceColumn, f.TargetColumn, f.ProcessName, f.Kind, f.Evidence, e.Origin
        FROM dbo.CurrentFlow AS f
        JOIN dbo.LineageFeed AS e ON e.FeedID = f.FeedID
        WHERE NOT EXISTS (SELECT 1 FROM dbo.DataUses AS u WHERE u.FeedID = f.FeedID)
    ),
    Used AS (
        SELECT EntityID, ProcessName, UseKind, FilePath, LineNumber, LineText, IsCertain
        FROM dbo.CurrentUsage
        UNION
        SELECT
            SourceID, ProcessName, IIF(Kind = 'direct', 'read', 'filter'), Origin,
            CAST(JSON_VALUE(NULLIF(Evidence, N''), '$.row') AS int), N'',
            IIF(SourceColumn = N'' AND Kind = 'direct', 0, 1)
        FROM Stated
        UNION
        SELECT
            TargetID, ProcessName, 'write', Origin,
            CAST(JSON_VALUE(NULLIF(Evidence, N''), '$.row') AS int), N'',
            IIF(TargetColumn = N'' AND Kind = 'direct', 0, 1)
        FROM Stated
    )
    SELECT
        e.SchemaName, e.TableName, e.ColumnName,
        u.ProcessName, u.UseKind, u.FilePath, u.LineNumber, u.LineText, u.IsCertain
    FROM Used AS u
    JOIN dbo.DataEntity AS e ON e.ID = u.EntityID
    WHERE e.SystemName = @System AND e.DatabaseName = @Database AND e.TableName = @Table
        AND e.SchemaName = COALESCE(@Schema, e.SchemaName)
        AND (e.ColumnName = COALESCE(@Column, e.ColumnName) OR (e.ColumnName = N'' AND u.IsCertain = 0))
    ORDER BY u.ProcessName, u.FilePath, u.LineNumber, e.ColumnName;
END;

-- A step of dbo.Create_Data_Lineage: adds the columns of one table that are new.
CREATE OR ALTER PROCEDURE dbo.Add_Lineage_Columns
    @System nvarchar(800),
    @Database nvarchar(800),
    @Schema nvarchar(800),
    @Table nvarchar(800),
    @ColumnList nvarchar(max)
AS
BEGIN
    SET NOCOUNT ON;

    -- This decides no spelling: it copies the stored one of each part, so that pictures show the part once.
    SELECT TOP (1) @System = SystemName FROM dbo.DataEntity WHERE SystemName = @System;
    SELECT TOP (1) @Database = DatabaseName FROM dbo.DataEntity
    WHERE SystemName = @System AND DatabaseName = @Database;
    SELECT TOP (1) @Schema = SchemaName FROM dbo.DataEntity
    WHERE SystemName = @System AND DatabaseName = @Database AND SchemaName = @Schema;
    SELECT TOP (1) @Table = TableName FROM dbo.DataEntity
    WHERE SystemName = @System AND DatabaseName = @Database AND SchemaName = @Schema AND TableName = @Table;

    INSERT dbo.DataEntity (SystemName, DatabaseName, SchemaName, TableName, ColumnName)
    SELECT @System, @Database, @Schema, @Table, listed.ColumnName
    FROM (
        SELECT ColumnName, ROW_NUMBER() OVER (PARTITION BY ColumnName ORDER BY Position) AS Mention
        FROM dbo.Split_Lineage_List(@ColumnList)
    ) AS listed
    WHERE listed.Mention = 1
        AND NOT EXISTS (
            SELECT 1 FROM dbo.DataEntity AS known
            WHERE known.SystemName = @System AND known.DatabaseName = @Database AND known.SchemaName = @Schema
                AND known.TableName = @Table AND known.ColumnName = listed.ColumnName
        );
END;

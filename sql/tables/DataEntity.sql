-- A column, or with an empty ColumnName a whole table. 800 characters is what an index key can hold.
-- The five names together are too long for a unique key: writers take dbo.Lock_Data_Lineage instead.
IF OBJECT_ID(N'dbo.DataEntity') IS NULL
BEGIN
    CREATE TABLE dbo.DataEntity (
        ID int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_DataEntity PRIMARY KEY,
        ColumnName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL,
        TableName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL,
        DatabaseName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL,
        SystemName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL,
        CreatedDt datetime2(6) NOT NULL CONSTRAINT DF_DataEntity_CreatedDt DEFAULT SYSUTCDATETIME(),
        SchemaName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL
            CONSTRAINT DF_DataEntity_SchemaName DEFAULT N'',
        IsDeclared bit NOT NULL CONSTRAINT DF_DataEntity_IsDeclared DEFAULT 0,
        SpelledByFeedID int NOT NULL CONSTRAINT DF_DataEntity_SpelledByFeedID DEFAULT 1
    ) AS NODE;

    CREATE INDEX IX_DataEntity_TableName ON dbo.DataEntity (TableName);
    CREATE INDEX IX_DataEntity_ColumnName ON dbo.DataEntity (ColumnName);
END;

-- Each current place where a process names an entity: one that ends moves to dbo.DataUsageHistory.
IF OBJECT_ID(N'dbo.DataUses') IS NULL
BEGIN
    CREATE TABLE dbo.DataUses (
        UsageID bigint IDENTITY(1, 1) NOT NULL CONSTRAINT PK_DataUses PRIMARY KEY,
        UseKind varchar(8) NOT NULL,
        FilePath nvarchar(max) NOT NULL,
        LineText nvarchar(max) NOT NULL,
        IsCertain bit NOT NULL,
        LineNumber int NOT NULL,
        LastRun varchar(40) NOT NULL,
        FeedID int NOT NULL CONSTRAINT FK_DataUses_LineageFeed REFERENCES dbo.LineageFeed (FeedID),
        CreatedDt datetime2(6) NOT NULL,
        CONSTRAINT EC_DataUses CONNECTION (dbo.DataProcess TO dbo.DataEntity)
    ) AS EDGE;

    CREATE INDEX IX_DataUses_Process ON dbo.DataUses ($from_id, $to_id);
    CREATE INDEX IX_DataUses_Entity ON dbo.DataUses ($to_id, $from_id);
    CREATE INDEX IX_DataUses_FeedID ON dbo.DataUses (FeedID);
END;

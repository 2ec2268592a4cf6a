IF OBJECT_ID(N'dbo.DataUsageHistory') IS NULL
BEGIN
    CREATE TABLE dbo.DataUsageHistory (
        UsageID bigint NOT NULL CONSTRAINT PK_DataUsageHistory PRIMARY KEY,
        EntityID int NOT NULL CONSTRAINT FK_DataUsageHistory_DataEntity REFERENCES dbo.DataEntity (ID),
        ProcessID int NOT NULL CONSTRAINT FK_DataUsageHistory_DataProcess REFERENCES dbo.DataProcess (ID),
        UseKind varchar(8) NOT NULL,
        FilePath nvarchar(max) NOT NULL,
        LineText nvarchar(max) NOT NULL,
        IsCertain bit NOT NULL,
        LineNumber int NOT NULL,
        LastRun varchar(40) NOT NULL,
        FeedID int NOT NULL CONSTRAINT FK_DataUsageHistory_LineageFeed REFERENCES dbo.LineageFeed (FeedID),
        CreatedDt datetime2(6) NOT NULL,
        EndedDt datetime2(6) NOT NULL
    );

    CREATE INDEX IX_DataUsageHistory_EndedDt ON dbo.DataUsageHistory (EndedDt);
END;

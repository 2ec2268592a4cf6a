IF OBJECT_ID(N'dbo.DataObjectHistory') IS NULL
BEGIN
    CREATE TABLE dbo.DataObjectHistory (
        ObjectID bigint NOT NULL CONSTRAINT PK_DataObjectHistory PRIMARY KEY,
        EntityID int NOT NULL CONSTRAINT FK_DataObjectHistory_DataEntity REFERENCES dbo.DataEntity (ID),
        ProcessID int NULL CONSTRAINT FK_DataObjectHistory_DataProcess REFERENCES dbo.DataProcess (ID),
        Kind varchar(20) NOT NULL,
        DataType nvarchar(max) NOT NULL,
        [Description] nvarchar(max) NOT NULL,
        Tags nvarchar(max) NOT NULL,
        Details nvarchar(max) NOT NULL,
        FilePath nvarchar(max) NOT NULL,
        LineNumber int NOT NULL,
        FeedID int NOT NULL CONSTRAINT FK_DataObjectHistory_LineageFeed REFERENCES dbo.LineageFeed (FeedID),
        CreatedDt datetime2(6) NOT NULL,
        EndedDt datetime2(6) NOT NULL
    );

    CREATE INDEX IX_DataObjectHistory_EndedDt ON dbo.DataObjectHistory (EndedDt);
END;

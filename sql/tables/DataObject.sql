-- One feed's current definition of an entity. Tags is a JSON array; Details has nullability and keys.
IF OBJECT_ID(N'dbo.DataObject') IS NULL
BEGIN
    CREATE TABLE dbo.DataObject (
        ObjectID bigint IDENTITY(1, 1) NOT NULL CONSTRAINT PK_DataObject PRIMARY KEY,
        EntityID int NOT NULL CONSTRAINT FK_DataObject_DataEntity REFERENCES dbo.DataEntity (ID),
        ProcessID int NULL CONSTRAINT FK_DataObject_DataProcess REFERENCES dbo.DataProcess (ID),
        Kind varchar(20) NOT NULL,
        DataType nvarchar(max) NOT NULL,
        [Description] nvarchar(max) NOT NULL,
        Tags nvarchar(max) NOT NULL,
        Details nvarchar(max) NOT NULL,
        FilePath nvarchar(max) NOT NULL,
        LineNumber int NOT NULL,
        FeedID int NOT NULL CONSTRAINT FK_DataObject_LineageFeed REFERENCES dbo.LineageFeed (FeedID),
        CreatedDt datetime2(6) NOT NULL
    ) AS NODE;

    CREATE INDEX IX_DataObject_EntityID ON dbo.DataObject (EntityID);
    CREATE INDEX IX_DataObject_FeedID ON dbo.DataObject (FeedID);
END;

-- Since when each feed's objects and usages have been kept. A feed that was last loaded in format 1 has no row.
IF OBJECT_ID(N'dbo.LineageCatalog') IS NULL
    CREATE TABLE dbo.LineageCatalog (
        FeedID int NOT NULL CONSTRAINT PK_LineageCatalog PRIMARY KEY
            CONSTRAINT FK_LineageCatalog_LineageFeed REFERENCES dbo.LineageFeed (FeedID),
        CreatedDt datetime2(6) NOT NULL
    );

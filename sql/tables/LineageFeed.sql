IF OBJECT_ID(N'dbo.LineageFeed') IS NULL
    CREATE TABLE dbo.LineageFeed (
        FeedID int NOT NULL CONSTRAINT PK_LineageFeed PRIMARY KEY,
        FeedName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL,
        Origin nvarchar(max) NOT NULL,
        LoadedDt datetime2(6) NOT NULL,
        Problems nvarchar(max) NOT NULL,
        Failure nvarchar(max) NOT NULL,
        IsRemoved bit NOT NULL
    );

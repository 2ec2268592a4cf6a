IF OBJECT_ID(N'dbo.LineagePublication') IS NULL
    CREATE TABLE dbo.LineagePublication (
        PublishedDt datetime2(6) NOT NULL CONSTRAINT PK_LineagePublication PRIMARY KEY
    );

-- A procedure, view, task or script that a load has named.
IF OBJECT_ID(N'dbo.DataProcess') IS NULL
BEGIN
    CREATE TABLE dbo.DataProcess (
        ID int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_DataProcess PRIMARY KEY,
        ProcessName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL,
        SpelledByFeedID int NOT NULL
    ) AS NODE;

    CREATE INDEX IX_DataProcess_ProcessName ON dbo.DataProcess (ProcessName);
END;

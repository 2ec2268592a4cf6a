IF OBJECT_ID(N'dbo.DataFlowHistory') IS NULL
BEGIN
    CREATE TABLE dbo.DataFlowHistory (
        FlowID bigint NOT NULL CONSTRAINT PK_DataFlowHistory PRIMARY KEY,
        SourceID int NOT NULL CONSTRAINT FK_DataFlowHistory_Source REFERENCES dbo.DataEntity (ID),
        TargetID int NOT NULL CONSTRAINT FK_DataFlowHistory_Target REFERENCES dbo.DataEntity (ID),
        ProcessName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL,
        Kind varchar(8) NOT NULL,
        Transformation nvarchar(max) NOT NULL,
        Notes nvarchar(max) NOT NULL,
        Evidence nvarchar(max) NOT NULL,
        FeedID int NOT NULL CONSTRAINT FK_DataFlowHistory_LineageFeed REFERENCES dbo.LineageFeed (FeedID),
        CreatedDt datetime2(6) NOT NULL,
        EndedDt datetime2(6) NOT NULL
    );

    CREATE INDEX IX_DataFlowHistory_EndedDt ON dbo.DataFlowHistory (EndedDt);
END;

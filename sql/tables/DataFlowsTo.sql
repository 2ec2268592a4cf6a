-- Current flows only: one that ends moves to dbo.DataFlowHistory.
IF OBJECT_ID(N'dbo.DataFlowsTo') IS NULL
BEGIN
    CREATE TABLE dbo.DataFlowsTo (
        ProcessName nvarchar(800) COLLATE Latin1_General_100_CI_AS_KS_WS NOT NULL,
        CreatedDt datetime2(6) NOT NULL CONSTRAINT DF_DataFlowsTo_CreatedDt DEFAULT SYSUTCDATETIME(),
        FlowID bigint IDENTITY(1, 1) NOT NULL CONSTRAINT PK_DataFlowsTo PRIMARY KEY,
        Kind varchar(8) NOT NULL CONSTRAINT DF_DataFlowsTo_Kind DEFAULT 'direct'
            CONSTRAINT CK_DataFlowsTo_Kind CHECK (Kind IN ('direct', 'indirect')),
        Transformation nvarchar(max) NOT NULL CONSTRAINT DF_DataFlowsTo_Transformation DEFAULT N'',
        Notes nvarchar(max) NOT NULL CONSTRAINT DF_DataFlowsTo_Notes DEFAULT N'',
        Evidence nvarchar(max) NOT NULL CONSTRAINT DF_DataFlowsTo_Evidence DEFAULT N'',
        FeedID int NOT NULL CONSTRAINT DF_DataFlowsTo_FeedID DEFAULT 1
            CONSTRAINT FK_DataFlowsTo_LineageFeed REFERENCES dbo.LineageFeed (FeedID),
        CONSTRAINT EC_DataFlowsTo CONNECTION (dbo.DataEntity TO dbo.DataEntity)
    ) AS EDGE;

    CREATE INDEX IX_DataFlowsTo_Down ON dbo.DataFlowsTo ($from_id, $to_id);
    CREATE INDEX IX_DataFlowsTo_Up ON dbo.DataFlowsTo ($to_id, $from_id);
    CREATE INDEX IX_DataFlowsTo_FeedID ON dbo.DataFlowsTo (FeedID);
    CREATE INDEX IX_DataFlowsTo_ProcessName ON dbo.DataFlowsTo (ProcessName);
END;

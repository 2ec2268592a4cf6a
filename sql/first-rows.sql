IF NOT EXISTS (SELECT 1 FROM dbo.LineageVersion WHERE LineageFormat = 2)
    INSERT dbo.LineageVersion (LineageFormat) VALUES (2);

-- Feed 1 holds what dbo.Create_Data_Lineage adds, and what people insert by hand.
IF NOT EXISTS (SELECT 1 FROM dbo.LineageFeed WHERE FeedID = 1)
    INSERT dbo.LineageFeed (FeedID, FeedName, Origin, LoadedDt, Problems, Failure, IsRemoved)
    VALUES (1, N'Create_Data_Lineage', N'dbo.Create_Data_Lineage', SYSUTCDATETIME(), N'[]', N'', 1);

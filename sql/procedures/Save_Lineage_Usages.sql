-- A step of a load from Python. Each list is a JSON array of rows.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Usages
    @FeedID int,
    @Now datetime2(6),
    @Ended nvarchar(max),
    @Revised nvarchar(max),
    @Added nvarchar(max)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    INSERT dbo.DataUsageHistory (
        UsageID, EntityID, ProcessID, UseKind, FilePath, LineText, IsCertain, LineNumber, LastRun,
        FeedID, CreatedDt, EndedDt
    )
    SELECT
        x.UsageID, x.EntityID, x.ProcessID,
        x.UseKind, x.FilePath, x.LineText, x.IsCertain, x.LineNumber, x.LastRun, x.FeedID, x.CreatedDt, @Now
    FROM dbo.CurrentUsage AS x
    JOIN OPENJSON(@Ended) WITH (UsageID bigint '$') AS ended ON ended.UsageID = x.UsageID;

    DELETE x
    FROM dbo.DataUses AS x
    JOIN OPENJSON(@Ended) WITH (UsageID bigint '$') AS ended ON ended.UsageID = x.UsageID;

    UPDATE x
    SET LineNumber = revised.LineNumber, LastRun = revised.LastRun
    FROM dbo.DataUses AS x
    JOIN OPENJSON(@Revised) WITH (
        UsageID bigint '$[0]', LineNumber int '$[1]', LastRun varchar(40) '$[2]'
    ) AS revised ON revised.UsageID = x.UsageID;

    INSERT dbo.DataUses (
        $from_id, $to_id, UseKind, FilePath, LineText, IsCertain, LineNumber, LastRun, FeedID, CreatedDt
    )
    SELECT
        p.$node_id, e.$node_id,
        x.UseKind, x.FilePath, x.LineText, x.IsCertain, x.LineNumber, x.LastRun, @FeedID, @Now
    FROM OPENJSON(@Added) WITH (
        EntityID int '$[0]', ProcessID int '$[1]', UseKind varchar(8) '$[2]', FilePath nvarchar(max) '$[3]',
        LineText nvarchar(max) '$[4]', IsCertain int '$[5]', LineNumber int '$[6]', LastRun varchar(40) '$[7]'
    ) AS x
    JOIN dbo.DataProcess AS p ON p.ID = x.ProcessID
    JOIN dbo.DataEntity AS e ON e.ID = x.EntityID;
END;

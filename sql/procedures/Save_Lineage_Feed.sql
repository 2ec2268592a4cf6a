-- A step of a load from Python, which holds the transaction and the lock.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Feed
    @FeedID int,
    @FeedName nvarchar(max),
    @Origin nvarchar(max),
    @LoadedDt datetime2(6),
    @Problems nvarchar(max),
    @Failure nvarchar(max),
    @IsRemoved bit
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    UPDATE dbo.LineageFeed
    SET FeedName = @FeedName, Origin = @Origin, LoadedDt = @LoadedDt, Problems = @Problems,
        Failure = @Failure, IsRemoved = @IsRemoved
    WHERE FeedID = @FeedID;

    IF @@ROWCOUNT = 0
        INSERT dbo.LineageFeed (FeedID, FeedName, Origin, LoadedDt, Problems, Failure, IsRemoved)
        VALUES (@FeedID, @FeedName, @Origin, @LoadedDt, @Problems, @Failure, @IsRemoved);
END;

-- A step of a load from Python: notes since when a feed's objects and usages are kept, unless that is known.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Catalog
    @FeedID int,
    @Since datetime2(6)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    INSERT dbo.LineageCatalog (FeedID, CreatedDt)
    SELECT @FeedID, @Since
    WHERE NOT EXISTS (SELECT 1 FROM dbo.LineageCatalog WHERE FeedID = @FeedID);
END;

-- Called from Python, which holds the transaction and the lock.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Publication
    @PublishedDt datetime2(6)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    -- The site's page of changes tells one night from the next by these.
    DELETE dbo.LineagePublication
    WHERE PublishedDt < DATEADD(DAY, -90, @PublishedDt) OR PublishedDt >= @PublishedDt;

    INSERT dbo.LineagePublication (PublishedDt) VALUES (@PublishedDt);
END;

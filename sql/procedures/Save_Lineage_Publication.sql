-- Called from Python, which holds the transaction and the lock.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Publication
    @PublishedDt datetime2(6)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    DELETE dbo.LineagePublication;
    INSERT dbo.LineagePublication (PublishedDt) VALUES (@PublishedDt);
END;

-- A step of a load from Python: adds and respells processes. Each list is a JSON array of rows.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Processes
    @Added nvarchar(max),
    @Respelled nvarchar(max)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    INSERT dbo.DataProcess (ProcessName, SpelledByFeedID)
    SELECT ProcessName, FeedID
    FROM OPENJSON(@Added) WITH (ProcessName nvarchar(max) '$[0]', FeedID int '$[1]') AS added;

    UPDATE p
    SET ProcessName = given.NewName
    FROM dbo.DataProcess AS p
    JOIN OPENJSON(@Respelled) WITH (OldName nvarchar(800) '$[0]', NewName nvarchar(max) '$[1]') AS given
        ON p.ProcessName = given.OldName COLLATE Latin1_General_100_CI_AS_KS_WS;

    UPDATE f
    SET ProcessName = given.NewName
    FROM dbo.DataFlowsTo AS f
    JOIN OPENJSON(@Respelled) WITH (OldName nvarchar(800) '$[0]', NewName nvarchar(max) '$[1]') AS given
        ON f.ProcessName = given.OldName COLLATE Latin1_General_100_CI_AS_KS_WS;

    UPDATE f
    SET ProcessName = given.NewName
    FROM dbo.DataFlowHistory AS f
    JOIN OPENJSON(@Respelled) WITH (OldName nvarchar(800) '$[0]', NewName nvarchar(max) '$[1]') AS given
        ON f.ProcessName = given.OldName COLLATE Latin1_General_100_CI_AS_KS_WS;
END;

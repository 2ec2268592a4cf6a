-- A step of a load from Python: respells processes, from a JSON array of old and new names.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Processes
    @Respelled nvarchar(max)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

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

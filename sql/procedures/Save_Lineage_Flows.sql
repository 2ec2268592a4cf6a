-- A step of a load from Python. Each list is a JSON array of rows.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Flows
    @FeedID int,
    @Now datetime2(6),
    @Ended nvarchar(max),
    @Revised nvarchar(max),
    @Added nvarchar(max)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    INSERT dbo.DataFlowHistory (
        FlowID, SourceID, TargetID, ProcessName, Kind, Transformation, Notes, Evidence, FeedID, CreatedDt, EndedDt
    )
    SELECT
        f.FlowID, f.SourceID, f.TargetID, f.ProcessName, f.Kind, f.Transformation, f.Notes, f.Evidence,
        f.FeedID, f.CreatedDt, @Now
    FROM dbo.CurrentFlow AS f
    JOIN OPENJSON(@Ended) WITH (FlowID bigint '$') AS ended ON ended.FlowID = f.FlowID;

    DELETE f
    FROM dbo.DataFlowsTo AS f
    JOIN OPENJSON(@Ended) WITH (FlowID bigint '$') AS ended ON ended.FlowID = f.FlowID;

    -- A revised row is [id, evidence], or from a caller of format 1 [id, process, evidence].
    UPDATE f
    SET Evidence = COALESCE(revised.ThirdValue, revised.SecondValue)
    FROM dbo.DataFlowsTo AS f
    JOIN OPENJSON(@Revised) WITH (
        FlowID bigint '$[0]', SecondValue nvarchar(max) '$[1]', ThirdValue nvarchar(max) '$[2]'
    ) AS revised ON revised.FlowID = f.FlowID;

    UPDATE f
    SET ProcessName = revised.SecondValue
    FROM dbo.DataFlowsTo AS f
    JOIN OPENJSON(@Revised) WITH (
        FlowID bigint '$[0]', SecondValue nvarchar(max) '$[1]', ThirdValue nvarchar(max) '$[2]'
    ) AS revised ON revised.FlowID = f.FlowID AND revised.ThirdValue IS NOT NULL;

    INSERT dbo.DataFlowsTo ($from_id, $to_id, ProcessName, Kind, Transformation, Notes, Evidence, FeedID, CreatedDt)
    SELECT
        s.$node_id, t.$node_id, added.ProcessName, added.Kind, added.Transformation, added.Notes, added.Evidence,
        @FeedID, @Now
    FROM OPENJSON(@Added) WITH (
        SourceID int '$[0]', TargetID int '$[1]', ProcessName nvarchar(max) '$[2]', Kind varchar(8) '$[3]',
        Transformation nvarchar(max) '$[4]', Notes nvarchar(max) '$[5]', Evidence nvarchar(max) '$[6]'
    ) AS added
    JOIN dbo.DataEntity AS s ON s.ID = added.SourceID
    JOIN dbo.DataEntity AS t ON t.ID = added.TargetID;
END;

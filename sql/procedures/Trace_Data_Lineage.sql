-- The work of dbo.Get_Data_Impact and dbo.Get_Data_Origin.
-- SHORTEST_PATH gives one path for each pair and omits parallel edges, so processes are fetched afterwards.
CREATE OR ALTER PROCEDURE dbo.Trace_Data_Lineage
    @Downstream bit,
    @System nvarchar(800),
    @Database nvarchar(800),
    @Table nvarchar(800),
    @Column nvarchar(800),
    @Schema nvarchar(800),
    @MaxDepth int
AS
BEGIN
    SET NOCOUNT ON;

    IF @MaxDepth < 1
        THROW 50005, N'@MaxDepth must be 1 or more, or NULL for no limit.', 1;
    IF NOT EXISTS (
        SELECT 1 FROM dbo.DataEntity
        WHERE SystemName = @System AND DatabaseName = @Database AND TableName = @Table
            AND SchemaName = COALESCE(@Schema, SchemaName) AND ColumnName IN (COALESCE(@Column, ColumnName), N'')
    )
        THROW 50006, N'No lineage mentions that name. dbo.CurrentEntity lists the names.', 1;

    DECLARE @Paths TABLE (StartID int, EndID int, Depth int, StepIDs nvarchar(4000));
    IF @Downstream = 1
        INSERT @Paths (StartID, EndID, Depth, StepIDs)
        SELECT
            a.ID, LAST_VALUE(b.ID) WITHIN GROUP (GRAPH PATH), COUNT(b.ID) WITHIN GROUP (GRAPH PATH),
            STRING_AGG(b.ID, ',') WITHIN GROUP (GRAPH PATH)
        FROM dbo.DataEntity AS a, dbo.DataFlowsTo FOR PATH AS f, dbo.DataEntity FOR PATH AS b
        WHERE MATCH(SHORTEST_PATH(a(-(f)->b)+))
            AND a.SystemName = @System AND a.DatabaseName = @Database AND a.TableName = @Table
            AND a.SchemaName = COALESCE(@Schema, a.SchemaName)
            AND a.ColumnName IN (COALESCE(@Column, a.ColumnName), N'');
    ELSE
        INSERT @Paths (StartID, EndID, Depth, StepIDs)
        SELECT
            a.ID, LAST_VALUE(b.ID) WITHIN GROUP (GRAPH PATH), COUNT(b.ID) WITHIN GROUP (GRAPH PATH),
            STRING_AGG(b.ID, ',') WITHIN GROUP (GRAPH PATH)
        FROM dbo.DataEntity AS a, dbo.DataFlowsTo FOR PATH AS f, dbo.DataEntity FOR PATH AS b
        WHERE MATCH(SHORTEST_PATH(a(<-(f)-b)+))
            AND a.SystemName = @System AND a.DatabaseName = @Database AND a.TableName = @Table
            AND a.SchemaName = COALESCE(@Schema, a.SchemaName)
            AND a.ColumnName IN (COALESCE(@Column, a.ColumnName), N'');

    -- A cycle gives the start as its own end.
    DELETE @Paths WHERE EndID = StartID OR Depth > @MaxDepth;

    DECLARE @Steps TABLE (
        StartID int, EndID int, Position int, NearID int, FarID int, PRIMARY KEY (StartID, EndID, Position)
    );
    INSERT @Steps (StartID, EndID, Position, NearID, FarID)
    SELECT
        p.StartID, p.EndID, CAST(step.[key] AS int),
        LAG(CAST(step.[value] AS int), 1, p.StartID)
            OVER (PARTITION BY p.StartID, p.EndID ORDER BY CAST(step.[key] AS int)),
        CAST(step.[value] AS int)
    FROM @Paths AS p
    CROSS APPLY OPENJSON(N'[' + p.StepIDs + N']') AS step;

    WITH Named AS (
        SELECT
            ID, SystemName, DatabaseName, SchemaName, TableName, ColumnName,
            CONCAT_WS(
                N'.', CAST(SystemName AS nvarchar(max)), DatabaseName, NULLIF(SchemaName, N''), TableName,
                NULLIF(ColumnName, N'')
            ) AS FullName
        FROM dbo.DataEntity
    ),
    Routes AS (
        SELECT s.StartID, s.EndID, STRING_AGG(n.FullName, N' > ') WITHIN GROUP (ORDER BY s.Position) AS Names
        FROM @Steps AS s
        JOIN Named AS n ON n.ID = s.FarID
        GROUP BY s.StartID, s.EndID
    ),
    Used AS (
        SELECT s.StartID, s.EndID, f.ProcessName, MIN(s.Position) AS Position
        FROM @Steps AS s
        JOIN dbo.CurrentFlow AS f
            ON f.SourceID = IIF(@Downstream = 1, s.NearID, s.FarID)
            AND f.TargetID = IIF(@Downstream = 1, s.FarID, s.NearID)
        GROUP BY s.StartID, s.EndID, f.ProcessName
    ),
    Processes AS (
        SELECT
            StartID, EndID,
            STRING_AGG(CAST(ProcessName AS nvarchar(max)), N'; ')
                WITHIN GROUP (ORDER BY Position, ProcessName) AS Names
        FROM Used
        GROUP BY StartID, EndID
    )
    SELECT
        a.FullName AS Source, b.SystemName, b.DatabaseName, b.SchemaName, b.TableName, b.ColumnName, p.Depth,
        a.FullName + N' > ' + r.Names AS [Path], u.Names AS Processes
    FROM @Paths AS p
    JOIN Named AS a ON a.ID = p.StartID
    JOIN Named AS b ON b.ID = p.EndID
    JOIN Routes AS r ON r.StartID = p.StartID AND r.EndID = p.EndID
    JOIN Processes AS u ON u.StartID = p.StartID AND u.EndID = p.EndID
    ORDER BY p.Depth, b.SystemName, b.DatabaseName, b.SchemaName, b.TableName, b.ColumnName, a.ColumnName;
END;

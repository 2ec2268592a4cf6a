CREATE OR ALTER VIEW dbo.EndedFlow
AS
SELECT
    s.ID AS SourceID, s.SystemName AS SourceSystem, s.DatabaseName AS SourceDatabase,
    s.SchemaName AS SourceSchema, s.TableName AS SourceTable, s.ColumnName AS SourceColumn,
    t.ID AS TargetID, t.SystemName AS TargetSystem, t.DatabaseName AS TargetDatabase,
    t.SchemaName AS TargetSchema, t.TableName AS TargetTable, t.ColumnName AS TargetColumn,
    f.FlowID, f.ProcessName, f.Kind, f.Transformation, f.Notes, f.Evidence, f.FeedID, f.CreatedDt, f.EndedDt
FROM dbo.DataFlowHistory AS f
JOIN dbo.DataEntity AS s ON s.ID = f.SourceID
JOIN dbo.DataEntity AS t ON t.ID = f.TargetID;

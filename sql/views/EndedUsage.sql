CREATE OR ALTER VIEW dbo.EndedUsage
AS
SELECT
    e.ID AS EntityID, e.SystemName, e.DatabaseName, e.SchemaName, e.TableName, e.ColumnName,
    p.ID AS ProcessID, p.ProcessName,
    x.UseKind, x.FilePath, x.LineText, x.IsCertain, x.LineNumber, x.LastRun,
    x.UsageID, x.FeedID, x.CreatedDt, x.EndedDt
FROM dbo.DataUsageHistory AS x
JOIN dbo.DataEntity AS e ON e.ID = x.EntityID
JOIN dbo.DataProcess AS p ON p.ID = x.ProcessID;

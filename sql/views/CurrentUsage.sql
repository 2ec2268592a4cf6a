CREATE OR ALTER VIEW dbo.CurrentUsage
AS
SELECT
    e.ID AS EntityID, e.SystemName, e.DatabaseName, e.SchemaName, e.TableName, e.ColumnName,
    p.ID AS ProcessID, p.ProcessName,
    x.UseKind, x.FilePath, x.LineText, x.IsCertain, x.LineNumber, x.LastRun,
    x.UsageID, x.FeedID, x.CreatedDt
FROM dbo.DataProcess AS p, dbo.DataUses AS x, dbo.DataEntity AS e
WHERE MATCH(p-(x)->e);

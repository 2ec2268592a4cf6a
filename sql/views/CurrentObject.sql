CREATE OR ALTER VIEW dbo.CurrentObject
AS
SELECT
    e.ID AS EntityID, e.SystemName, e.DatabaseName, e.SchemaName, e.TableName, e.ColumnName,
    x.ProcessID, COALESCE(p.ProcessName, N'') AS ProcessName,
    x.Kind, x.DataType, x.[Description], x.Tags, x.Details, x.FilePath, x.LineNumber,
    x.ObjectID, x.FeedID, x.CreatedDt
FROM dbo.DataObject AS x
JOIN dbo.DataEntity AS e ON e.ID = x.EntityID
LEFT JOIN dbo.DataProcess AS p ON p.ID = x.ProcessID;

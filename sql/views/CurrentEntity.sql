CREATE OR ALTER VIEW dbo.CurrentEntity
AS
SELECT e.ID, e.SystemName, e.DatabaseName, e.SchemaName, e.TableName, e.ColumnName
FROM dbo.DataEntity AS e
WHERE EXISTS (SELECT 1 FROM dbo.CurrentFlow AS f WHERE f.SourceID = e.ID)
    OR EXISTS (SELECT 1 FROM dbo.CurrentFlow AS f WHERE f.TargetID = e.ID);

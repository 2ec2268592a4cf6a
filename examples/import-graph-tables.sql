-- A query feed that reads lineage from hand-built DataEntity and DataFlowsTo graph tables.
-- Such tables have no schemas. If yours have, add [source.schema_name] and [target.schema_name].
SELECT
    src.SystemName AS [source.server_name],
    src.DatabaseName AS [source.database_name],
    src.TableName AS [source.table_name],
    COALESCE(NULLIF(src.ColumnName, N''), N'*') AS [source.column_name],
    trgt.SystemName AS [target.server_name],
    trgt.DatabaseName AS [target.database_name],
    trgt.TableName AS [target.table_name],
    COALESCE(NULLIF(trgt.ColumnName, N''), N'*') AS [target.column_name],
    df.ProcessName AS [process]
FROM dbo.DataEntity AS src, dbo.DataFlowsTo AS df, dbo.DataEntity AS trgt
WHERE MATCH(src-(df)->trgt);

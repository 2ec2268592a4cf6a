-- The names of a comma list with their positions, which STRING_SPLIT cannot give before SQL Server 2022.
CREATE OR ALTER FUNCTION dbo.Split_Lineage_List (@List nvarchar(max))
RETURNS TABLE
AS
RETURN
SELECT
    CAST(item.[key] AS int) AS Position,
    dbo.Clean_Lineage_Name(item.[value]) COLLATE Latin1_General_100_CI_AS_KS_WS AS ColumnName
FROM OPENJSON(
    N'["'
    + REPLACE(STRING_ESCAPE(COALESCE(@List, N''), 'json') COLLATE Latin1_General_100_BIN2, N',', N'","')
    + N'"]'
) AS item;

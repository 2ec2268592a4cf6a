IF DATABASE_PRINCIPAL_ID(N'lineage_reader') IS NULL
    CREATE ROLE lineage_reader;
IF DATABASE_PRINCIPAL_ID(N'lineage_writer') IS NULL
    CREATE ROLE lineage_writer;

GRANT SELECT ON dbo.LineageVersion TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.LineageFeed TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.LineagePublication TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.DataEntity TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.DataFlowsTo TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.CurrentEntity TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.CurrentFlow TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.EndedFlow TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.DataFlowHistory TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.LineageCatalog TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.DataProcess TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.DataObject TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.DataUses TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.CurrentObject TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.EndedObject TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.CurrentUsage TO lineage_reader, lineage_writer;
GRANT SELECT ON dbo.EndedUsage TO lineage_reader, lineage_writer;
GRANT EXECUTE ON dbo.Get_Data_Usages TO lineage_reader, lineage_writer;
GRANT EXECUTE ON dbo.Get_Data_Impact TO lineage_reader, lineage_writer;
GRANT EXECUTE ON dbo.Get_Data_Origin TO lineage_reader, lineage_writer;
GRANT EXECUTE ON dbo.Render_Data_Lineage TO lineage_reader, lineage_writer;

-- Writers change the tables only through these.
GRANT EXECUTE ON dbo.Create_Data_Lineage TO lineage_writer;
GRANT EXECUTE ON dbo.Lock_Data_Lineage TO lineage_writer;
GRANT EXECUTE ON dbo.Save_Lineage_Feed TO lineage_writer;
GRANT EXECUTE ON dbo.Save_Lineage_Entities TO lineage_writer;
GRANT EXECUTE ON dbo.Save_Lineage_Processes TO lineage_writer;
GRANT EXECUTE ON dbo.Save_Lineage_Flows TO lineage_writer;
GRANT EXECUTE ON dbo.Save_Lineage_Objects TO lineage_writer;
GRANT EXECUTE ON dbo.Save_Lineage_Usages TO lineage_writer;
GRANT EXECUTE ON dbo.Save_Lineage_Catalog TO lineage_writer;
GRANT EXECUTE ON dbo.Save_Lineage_Publication TO lineage_writer;

from mssql_lineage.cli import main

main()

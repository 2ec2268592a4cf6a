"""The stated limits on input. docs/reference/limits.md lists them."""

MAX_FILE_BYTES = 500_000_000
#: Characters in one part of a name, or in the name of a process or feed. It is what an index key holds.
MAX_NAME = 800
#: Bad rows listed in one message; the rest are counted.
MAX_LISTED = 50
#: All that a zip file (a workbook or a package) holds, once unpacked.
MAX_UNPACKED_BYTES = 1_000_000_000
#: Empty cells between A1 and a sheet's last filled row and column. Each takes memory.
MAX_EMPTY_CELLS = 10_000_000
#: Arrays and objects inside one another in a JSON file.
MAX_JSON_NESTING = 200
#: The layout of a Power BI report, or one file of it, unpacked.
MAX_LAYOUT_BYTES = 200_000_000
#: Elements inside one another in an SSIS package.
MAX_XML_NESTING = 200
#: Depth of brackets, CASE or blocks in T-SQL.
MAX_SQL_NESTING = 200
MAX_SUBQUERY_NESTING = 50
#: Times that `:r` reads one file, each with other variables or in another database.
MAX_INCLUSIONS = 1000
#: Characters in all of a feed's T-SQL scripts that define nothing, without blanks, dashes and dropped rows.
MAX_LOOSE_SQL = 100_000_000


#: Texts that are followed for one piece of dynamic SQL.
MAX_SQL_TEXTS = 64
#: A sum of more CASEs on the columns of a row is a list of labels, whose texts are not worked out.
MAX_ROW_CASES = 32


#: Constant rows that are read of one table, in one script or procedure. So many may be a control table.
MAX_SEED_ROWS = 500
#: The same in all of a feed's scripts.
MAX_FEED_SEED_ROWS = 2000
#: Statements that are read of a run of generated ones that differ only in their values.
MAX_LIKE_STATEMENTS = 10
#: Tables in one source-to-target workbook.
MAX_SHEETS = 5_000
#: Rows of what is downstream of each name in a Power BI project, and as many of what is upstream.
MAX_REACH_ROWS = 5_000_000
#: A tabular model's metadata or queries in a .pbix or .pbit, unpacked. They are held in memory.
MAX_MODEL_BYTES = 200_000_000
#: What is unpacked of a .pbix's data to reach its metadata. It is not held.
MAX_BACKUP_BYTES = 10_000_000_000
#: Times that a feed's activities are followed again, for another call or another round of a loop.
MAX_ACTIVITY_RUNS = 50_000
#: Pipelines inside one another that are followed with their callers' values.
MAX_PIPELINE_NESTING = 12
#: Characters and items in the value of one of a pipeline's expressions.
MAX_EXPRESSION_VALUE = 1_000_000
#: Written files that a folder or wildcard is joined to column by column.
MAX_FILE_MATCHES = 20
#: Flowlets that one run of a mapping data flow runs, those inside others too.
MAX_FLOWLET_RUNS = 1000

"""The T-SQL that sets up and checks a server. A test checks each constant."""

# Setting up

CREATE_DATABASE = """
DECLARE @Database nvarchar(128) = ?;
DECLARE @Create nvarchar(max) = N'CREATE DATABASE ' + QUOTENAME(@Database) + N';';
DECLARE @Snapshot nvarchar(max) =
    N'ALTER DATABASE ' + QUOTENAME(@Database) + N' SET READ_COMMITTED_SNAPSHOT ON;';
IF DB_ID(@Database) IS NULL
BEGIN
    EXEC (@Create);
    -- Readers then see the last whole load and do not wait. Azure SQL Database starts that way.
    IF CAST(SERVERPROPERTY('EngineEdition') AS int) <> 5
        EXEC (@Snapshot);
END;"""
OBJECT_NAMES = "SELECT name FROM sys.objects WHERE schema_id = SCHEMA_ID(N'dbo');"
IS_INSTALLED = "SELECT COL_LENGTH(N'dbo.LineageVersion', N'LineageFormat');"
FORMAT = "SELECT MAX(LineageFormat) FROM dbo.LineageVersion;"
VERSION = """
SELECT
    CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(128)), CAST(SERVERPROPERTY('EngineEdition') AS int),
    CAST(compatibility_level AS int)
FROM sys.databases WHERE name = DB_NAME();"""
SCRIPTS_ENABLED = """
SELECT CAST(value_in_use AS int) FROM sys.configurations WHERE name = N'external scripts enabled';"""
ENABLE_SCRIPTS = "EXEC sys.sp_configure N'external scripts enabled', 1; RECONFIGURE WITH OVERRIDE;"

# Checking a set-up

TRY_GRAPH = """
SELECT a.ID, LAST_VALUE(b.ID) WITHIN GROUP (GRAPH PATH)
FROM dbo.DataEntity AS a, dbo.DataFlowsTo FOR PATH AS f, dbo.DataEntity FOR PATH AS b
WHERE MATCH(SHORTEST_PATH(a(-(f)->b)+)) AND a.ID = 0;"""
TRY_R = """
DECLARE @Script nvarchar(max) = ?, @Text nvarchar(max) = ?;
EXEC sys.sp_execute_external_script
    @language = N'R',
    @script = @Script,
    @input_data_1 = N'SELECT NCHAR(233) + NCHAR(22770) AS sample',
    @params = N'@given nvarchar(max)',
    @given = @Text
WITH RESULT SETS ((answer nvarchar(max)));"""

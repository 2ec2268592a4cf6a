-- case: two suffixes are two tables
CREATE PROCEDURE p @batch bigint, @other int AS
DECLARE @one sysname = '##w_' + CAST(@batch AS varchar(20)), @two sysname = CONCAT('##w_', @other)
EXEC ('SELECT a AS v INTO ' + @one + ' FROM src')
EXEC ('SELECT c AS v INTO ' + @two + ' FROM other')
EXEC ('INSERT log SELECT v FROM ' + @one)
-- src.a -> log.v

-- case: the expression is written again, and the catalog is asked
CREATE PROCEDURE p @batch bigint, @other int AS
DECLARE @q nvarchar(max) = 'SELECT b, a INTO [##w_' + CONVERT(varchar(20), @batch) + '_x] FROM src', @c nvarchar(max)
EXEC (@q)
SELECT @c = STRING_AGG(COLUMN_NAME, ',') FROM tempdb.INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = '##w_' + CAST(@batch AS varchar) + '_x'
SET @q = 'INSERT dst SELECT ' + @c + ' FROM ##w_' + CAST(@batch AS varchar(20)) + '_x'
EXEC (@q)
-- src.b -> dst.x
-- src.a -> dst.y

-- case: NEWID
DECLARE @w sysname = QUOTENAME('##w' + REPLACE(NEWID(), '-', ''))
EXEC ('CREATE TABLE ' + @w + ' (v int); INSERT INTO ' + @w + ' SELECT a FROM src')
EXEC ('INSERT log SELECT ' + @w + '.v FROM ' + @w)
-- src.a -> log.v

-- case: the suffix is a parameter in the text of EXEC
CREATE PROCEDURE p @id varchar(9) AS
EXEC ('SELECT a INTO ##w_' + @id + ' FROM src')
EXEC ('INSERT log SELECT a FROM ##w_' + @id)
-- src.a -> log.v

-- case: another procedure reads it
CREATE PROCEDURE q @id varchar(9) AS EXEC ('INSERT log SELECT a FROM ##w_' + @id)
GO
CREATE PROCEDURE p @id varchar(9) AS
EXEC ('SELECT a INTO ##w_' + @id + ' FROM src')
EXEC q @id
-- src.a -> log.v

-- case: a permanent table passes its values on, and stays a problem
CREATE PROCEDURE p @id varchar(9) AS
EXEC ('SELECT a INTO dbo.work_' + @id + ' FROM src')
EXEC ('INSERT log SELECT a FROM dbo.work_' + @id)
-- src.a -> log.v
-- problem: known only at run time
-- problem: known only at run time

-- case: a table that no code makes is not guessed
CREATE PROCEDURE p @id varchar(9) AS EXEC ('INSERT log SELECT a FROM dbo.work_' + @id)
-- problem: known only at run time

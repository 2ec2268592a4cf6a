-- case: literals, variables, QUOTENAME, CONCAT and REPLACE
DECLARE @t sysname = N'src', @sql nvarchar(max)
SET @sql = CONCAT('INSERT {target} SELECT a, ''it''''s''', CHAR(10), 'FROM ', QUOTENAME(@t))
SELECT @sql = REPLACE(@sql, '{TARGET}', DB_NAME() + '.dbo.dst')
EXEC (@sql)
-- src.a -> dst.x

-- case: parameters of sp_executesql, in and out
DECLARE @p int = (SELECT a FROM src), @o int
EXEC sys.sp_executesql N'INSERT log VALUES (@in); SELECT @out = c FROM other', N'@in int, @out int OUTPUT', @p, @out = @o OUTPUT
INSERT dst (x) VALUES (@o)
-- src.a -> log.v
-- other.c -> dst.x

-- case: an unknown value inside quotes costs nothing
CREATE PROCEDURE p @day char(8) AS EXEC ('INSERT log SELECT a FROM src WHERE k = ''' + @day + '''')
-- src.a -> log.v
-- src.k ~> log

-- case: an unknown filter keeps the flows, and is reported
CREATE PROCEDURE p @filter nvarchar(99) AS EXEC ('INSERT log SELECT a FROM src WHERE ' + @filter)
-- src.a -> log.v
-- problem: part of its text is known only at run time

-- case: an unknown tail
CREATE PROCEDURE p @tail nvarchar(99) AS EXEC ('UPDATE dst SET x = a FROM src s ' + @tail)
-- src.a -> dst.x
-- problem: known only at run time

-- case: an unknown table costs only its own columns
CREATE PROCEDURE p @t sysname AS
DECLARE @sql nvarchar(max) = 'INSERT dst SELECT s.a, u.n FROM src s JOIN ' + QUOTENAME(@t) + ' u ON u.k = s.k'
EXEC sp_executesql @sql
-- src.a -> dst.x
-- src.k ~> dst
-- problem: known only at run time

-- case: positions after an unknown list are not guessed
CREATE PROCEDURE p @list nvarchar(99) AS EXEC ('INSERT other SELECT a, ' + @list + ', b FROM src')
-- src.a -> other.k
-- src -> other.c, other.d
-- problem: known only at run time

-- case: wholly unknown text
CREATE PROCEDURE p @sql nvarchar(max) AS EXEC (@sql)
-- problem: its text is known only at run time

-- case: text that moves no data is no problem
CREATE PROCEDURE p @t sysname AS EXEC ('ALTER INDEX ALL ON ' + @t + ' REBUILD')

-- case: texts of two arms are never crossed
DECLARE @from sysname, @to sysname
IF 1 = 1 SELECT @from = 'a', @to = 'x' ELSE SELECT @from = 'b', @to = 'y'
EXEC ('INSERT dst (' + @to + ') SELECT ' + @from + ' FROM src')
-- src.a -> dst.x
-- src.b -> dst.y

-- case: a loop over a list of names
DECLARE @jobs TABLE (source sysname, target sysname)
DECLARE @from sysname, @to sysname
INSERT @jobs VALUES ('a', 'x'), ('b', 'y')
DECLARE jobs CURSOR FOR SELECT source, target FROM @jobs
FETCH jobs INTO @from, @to
WHILE @@FETCH_STATUS = 0 BEGIN
    EXEC ('INSERT dst (' + @to + ') SELECT ' + @from + ' FROM src')
    FETCH jobs INTO @from, @to
END
-- src.a -> dst.x
-- src.b -> dst.y

-- case: names that a caller passes
CREATE PROCEDURE copy_ @from sysname, @to sysname AS EXEC ('INSERT ' + @to + ' SELECT * FROM ' + @from)
GO
CREATE PROCEDURE nightly AS EXEC copy_ 'src', other
-- src.k -> other.k
-- src.a -> other.c
-- src.b -> other.d
-- problem: known only at run time

-- case: dynamic SQL fills its procedure's #table, and its own ends with it
CREATE TABLE #t (n int)
EXEC ('INSERT #t SELECT a FROM src; SELECT b INTO #own FROM src')
INSERT #t EXEC ('SELECT c FROM other')
INSERT log SELECT n FROM #t
INSERT dst (x) SELECT b FROM #own
-- src.a, other.c -> log.v
-- problem: #own is not made

-- case: a view that a procedure makes
CREATE PROCEDURE p AS DECLARE @s nvarchar(99) = 'CREATE VIEW v AS SELECT a ' EXEC (@s + 'FROM src')
GO
INSERT log SELECT * FROM v
-- src.a -> v.a
-- v.a -> log.v

-- case: on another server, and in another database
EXEC ('INSERT dw.f.t (n) SELECT m FROM dw.f.u') AT far
EXEC sales.sys.sp_executesql N'INSERT t (n) SELECT m FROM u'
-- far.dw.f.u.m -> far.dw.f.t.n
-- sales.dbo.u.m -> sales.dbo.t.n

-- case: a name that is passed on through another procedure
CREATE PROCEDURE nightly AS EXEC middle 'a'
GO
CREATE PROCEDURE middle @column sysname AS EXEC inner_ @column
GO
CREATE PROCEDURE inner_ @column sysname AS EXEC ('INSERT log SELECT s.' + @column + ' FROM src s')
-- src.a -> log.v
-- src ~> log
-- problem: known only at run time

-- case: named arguments of sp_executesql come in any order
DECLARE @o int
EXEC sp_executesql @params = N'@o int OUTPUT', @stmt = N'SELECT @o = a FROM src', @o = @o OUTPUT
INSERT log VALUES (@o)
-- src.a -> log.v

-- case: FORMATMESSAGE fills in a text, and ISNULL keeps a known one
DECLARE @table sysname = 'src'
DECLARE @sql nvarchar(99) = FORMATMESSAGE('INSERT %s SELECT a FROM %s', 'log', ISNULL(@table, 'other'))
EXEC (@sql)
-- src.a -> log.v

-- case: unknown text after a complete statement is more statements
CREATE PROCEDURE p @sql varchar(99) AS EXEC ('SET NOCOUNT ON ' + @sql) EXEC ('TRUNCATE TABLE ' + @sql)
-- problem: its text is known only at run time

-- case: a database that is not known gives no flows
CREATE PROCEDURE p @db sysname AS
EXEC ('USE [' + @db + ']; SELECT a INTO made FROM src')
DECLARE @run sysname = @db + '.sys.sp_executesql'
EXEC @run N'INSERT log SELECT a FROM src'
EXEC sp_MSforeachdb 'INSERT db.dbo.log SELECT a FROM [?].dbo.src'
-- problem: its database is known only at run time
-- problem: its database is known only at run time
-- problem: part of its text

-- case: a value is pasted into a string
CREATE PROCEDURE p @note varchar(9) AS
DECLARE @v varchar(9) = (SELECT a FROM src)
EXEC ('INSERT log VALUES (''' + @v + ''')')
EXEC ('INSERT dst VALUES (''' + @v + ''', ''' + @note + ''')')
-- src.a -> log.v
-- problem: a value that is pasted into its text is not followed

-- case: EXEC AT passes values for its question marks
DECLARE @v int = (SELECT a FROM src)
EXEC ('INSERT d.dbo.t (p, q) VALUES (?, ?)', 1, @v) AT far
-- src.a -> far.d.dbo.t.q

-- case: one test goes the same way twice, until its variable changes
CREATE PROCEDURE p @kind int AS
DECLARE @sql varchar(99), @next varchar(99)
IF @kind = 1 SET @sql = 'INSERT log SELECT a' ELSE SET @sql = 'INSERT log SELECT c'
IF @kind = 1 SET @sql += ' FROM src' ELSE SET @sql += ' FROM other'
EXEC (@sql)
IF @kind = 1 SET @next = 'INSERT dst (x)' ELSE SET @next = 'INSERT dst (y)'
SET @kind = @kind - 1
IF @kind = 1 SET @next += ' SELECT b FROM src' ELSE SET @next += ' SELECT d FROM other'
EXEC (@next)
-- src.a, other.c -> log.v
-- src.b, other.d -> dst.x, dst.y

-- case: one text of a query is followed again when its variable holds another column
DECLARE @p int = (SELECT a FROM src), @q int = (SELECT c FROM other), @n int
WHILE @n > 0
BEGIN
    EXEC sp_executesql N'INSERT log SELECT @in', N'@in int', @p
    SET @p = @q
END
-- src.a -> log.v
-- other.c -> log.v

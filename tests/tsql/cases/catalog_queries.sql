-- case: STRING_AGG over joined views
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max)
SELECT @c = STRING_AGG(CAST(QUOTENAME(c.name) AS nvarchar(max)), ', ') WITHIN GROUP (ORDER BY c.column_id)
FROM sys.columns c WITH (NOLOCK) JOIN sys.tables t ON t.object_id = c.object_id JOIN sys.schemas s ON s.schema_id = t.schema_id
JOIN sys.types y ON y.user_type_id = c.user_type_id WHERE s.name = 'stg' AND t.name = 'T' AND y.name <> 'xml'
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.id -> dw.t.id
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: FOR XML PATH with value()
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max)
SET @c = STUFF((SELECT ', ' + QUOTENAME(COLUMN_NAME) FROM INFORMATION_SCHEMA.COLUMNS
WHERE TABLE_SCHEMA = 'stg' AND TABLE_NAME = 't' AND COLUMN_NAME NOT IN ('id') ORDER BY ORDINAL_POSITION
FOR XML PATH(''), TYPE).value('.', 'nvarchar(max)'), 1, 2, '')
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: a variable gathers the names, and loses its last comma
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max) = ''
SELECT @c += name + ',' FROM sys.columns WHERE object_id = OBJECT_ID(N'[stg].[t]') AND name NOT LIKE 'i_'
SET @c = LEFT(@c, LEN(@c) - 1)
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: COALESCE, and an id in a variable
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max)
DECLARE @id int = OBJECT_ID('stg.t')
SELECT @c = COALESCE(@c + ',', '') + name FROM sys.columns WHERE object_id = @id AND column_id > 1 ORDER BY column_id
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: SUBSTRING, OBJECT_NAME and SCHEMA_NAME
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max) = ''
SELECT @c = @c + ',' + c.name FROM sys.columns c, sys.objects o
WHERE o.object_id = c.object_id AND OBJECT_NAME(c.object_id) = 't' AND SCHEMA_NAME(o.schema_id) = 'dw'
SELECT @c = SUBSTRING(@c, 2, 8000)
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.id -> dw.t.id
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: identities and computed columns are left out
CREATE TABLE stg.t (id int, a int, b int, z int)
CREATE TABLE dw.t (id int IDENTITY, a int, b int, z AS 1)
DECLARE @c nvarchar(max) = (SELECT STRING_AGG(name, ',') FROM sys.columns
WHERE object_id = OBJECT_ID('dw.t') AND is_identity = 0 AND is_computed = 0)
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: COLUMNPROPERTY
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int IDENTITY, a int, b int)
DECLARE @c nvarchar(max)
SELECT @c = STRING_AGG(COLUMN_NAME, ',') FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 't' AND TABLE_SCHEMA = 'dw'
AND COLUMNPROPERTY(OBJECT_ID(TABLE_SCHEMA + '.' + TABLE_NAME), COLUMN_NAME, 'IsIdentity') = 0
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: the columns that two tables share, by a join
CREATE TABLE stg.t (a int, b int, extra int)
CREATE TABLE dw.t (id int, b int, a int)
DECLARE @c nvarchar(max)
SELECT @c = STRING_AGG(s.name, ',')
FROM sys.columns s JOIN sys.columns d ON d.name = s.name AND d.object_id = OBJECT_ID('dw.t') WHERE s.object_id = OBJECT_ID('stg.t')
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: the columns that two tables share, by EXISTS
CREATE TABLE stg.t (a int, b int, extra int)
CREATE TABLE dw.t (id int, b int, a int)
DECLARE @c nvarchar(max)
SELECT @c = STRING_AGG(s.name, ',')
FROM sys.columns s WHERE object_id = OBJECT_ID('stg.t') AND EXISTS (SELECT 1 FROM sys.columns d WHERE d.object_id = OBJECT_ID('dw.t') AND d.name = s.name)
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: the columns that two tables share, by INTERSECT
CREATE TABLE stg.t (a int, b int, extra int)
CREATE TABLE dw.t (id int, b int, a int)
DECLARE @c nvarchar(max)
SELECT @c = STRING_AGG(s.name, ',')
FROM (SELECT name FROM sys.columns WHERE object_id = OBJECT_ID('stg.t') INTERSECT SELECT name FROM sys.columns WHERE object_id = OBJECT_ID('dw.t')) s
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: another database's catalog
CREATE TABLE far.dbo.t (a int, b int)
DECLARE @c nvarchar(max)
SELECT @c = STRING_AGG(COLUMN_NAME, ',') FROM far.INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 't'
EXEC ('INSERT dst SELECT ' + @c + ' FROM far.dbo.t')
-- far.dbo.t.a -> dst.x
-- far.dbo.t.b -> dst.y

-- case: tempdb's catalog
DECLARE @c nvarchar(max)
SELECT b, a INTO #w FROM src
SELECT @c = STRING_AGG(name, ',') FROM tempdb.sys.columns WHERE object_id = OBJECT_ID('tempdb..#w')
EXEC ('INSERT dst SELECT ' + @c + ' FROM #w')
-- src.b -> dst.x
-- src.a -> dst.y

-- case: tempdb's padded names
DECLARE @c nvarchar(max)
SELECT b, a INTO #w FROM src
SELECT @c = STRING_AGG(COLUMN_NAME, ',') FROM tempdb.INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME LIKE '#w%'
EXEC ('INSERT dst SELECT ' + @c + ' FROM #w')
-- src.b -> dst.x
-- src.a -> dst.y

-- case: a query that is itself dynamic
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max)
DECLARE @q nvarchar(max) = N'SELECT @o = STRING_AGG(name, '','') FROM ' + DB_NAME() + '.sys.columns WHERE object_id = OBJECT_ID(@t)'
EXEC sp_executesql @q, N'@t sysname, @o nvarchar(max) OUTPUT', 'stg.t', @c OUTPUT
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.id -> dw.t.id
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: a cursor over the columns
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max) = ''
DECLARE @n sysname
DECLARE names CURSOR LOCAL FAST_FORWARD FOR SELECT name FROM sys.columns WHERE object_id = OBJECT_ID('stg.t')
OPEN names
FETCH NEXT FROM names INTO @n
WHILE @@FETCH_STATUS = 0 BEGIN
  IF @n <> 'id' SET @c = @c + CASE WHEN @c = '' THEN '' ELSE ',' END + @n
  FETCH NEXT FROM names INTO @n
END
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: a counter over the columns
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max) = ''
DECLARE @i int = 1, @last int = (SELECT MAX(column_id) FROM sys.columns WHERE object_id = OBJECT_ID('stg.t'))
WHILE @i <= @last BEGIN
  SELECT @c += IIF(@i > 1, ',', '') + name FROM sys.columns WHERE object_id = OBJECT_ID('stg.t') AND column_id = @i
  SET @i += 1
END
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.id -> dw.t.id
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: the names pass through a table variable
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max)
DECLARE @names TABLE (n sysname)
INSERT @names SELECT name FROM sys.columns WHERE object_id = OBJECT_ID('stg.t')
DELETE @names WHERE n = 'id'
SELECT @c = STRING_AGG(n, ',') FROM @names
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: a generic MERGE on the primary key
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
GO
CREATE PROCEDURE up @t sysname AS
DECLARE @set nvarchar(max), @on nvarchar(max)
SELECT @on = STRING_AGG('d.' + c.name + ' = s.' + c.name, ' AND ') FROM sys.indexes i
JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id WHERE i.is_primary_key = 1 AND i.object_id = OBJECT_ID('dw.' + @t)
SELECT @set = STRING_AGG(CONCAT(name, ' = s.', name), ',') FROM sys.columns WHERE object_id = OBJECT_ID('dw.' + @t) AND name != 'id'
EXEC ('MERGE dw.' + @t + ' d USING stg.' + @t + ' s ON ' + @on + ' WHEN MATCHED THEN UPDATE SET ' + @set + ';')
GO
EXEC up 't'
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b
-- stg.t.id, dw.t.id ~> dw.t
-- problem: known only at run time

-- case: a cursor over a schema's tables
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
DECLARE @c nvarchar(max)
DECLARE @t sysname
DECLARE each CURSOR FOR SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'stg' AND TABLE_TYPE = 'BASE TABLE'
OPEN each
WHILE 1 = 1 BEGIN
  FETCH each INTO @t
  IF @@FETCH_STATUS <> 0 BREAK
  EXEC ('INSERT dw.' + @t + ' SELECT * FROM stg.' + @t)
END
-- stg.t.id -> dw.t.id
-- stg.t.a -> dw.t.a
-- stg.t.b -> dw.t.b

-- case: the columns of a table with no definition are not guessed
DECLARE @c nvarchar(max)
SELECT @c = STRING_AGG(name, ',') FROM sys.columns WHERE object_id = OBJECT_ID('absent')
EXEC ('INSERT dst SELECT ' + @c + ' FROM absent')
-- absent ~> dst
-- problem: known only at run time

-- case: a filter that is not known leaves the list unknown
CREATE TABLE stg.t (id int, a int, b int)
CREATE TABLE dw.t (id int PRIMARY KEY, a int, b int)
GO
CREATE PROCEDURE p @skip sysname AS
DECLARE @c nvarchar(max)
SELECT @c = STRING_AGG(name, ',') FROM sys.columns WHERE object_id = OBJECT_ID('stg.t') AND name <> @skip
EXEC ('INSERT dw.t (' + @c + ') SELECT ' + @c + ' FROM stg.t')
-- stg.t ~> dw.t
-- problem: known only at run time

-- case: a cursor keeps each row's values together
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: UNION ALL
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) SELECT 'src', 'dst', 'a' UNION ALL SELECT 'other', 'keyed', 'c'
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: MERGE
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
MERGE job AS t USING (VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')) AS v (s, d, col) ON t.s = v.s
WHEN MATCHED THEN UPDATE SET d = v.d WHEN NOT MATCHED THEN INSERT (s, d, col) VALUES (v.s, v.d, v.col);
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.x
-- job.s ~> job

-- case: seeds that pass through a table variable
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
DECLARE @v TABLE (s sysname, d sysname, col sysname)
INSERT @v VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col) SELECT * FROM @v
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: guarded seeds
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) SELECT 'src', 'dst', 'a' WHERE NOT EXISTS (SELECT 1 FROM job WHERE s = 'src')
IF NOT EXISTS (SELECT 1 FROM job WHERE s = 'other') INSERT job (s, d, col) VALUES ('other', 'keyed', 'c')
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.x
-- job.s ~> job

-- case: TRY, and a time that the loop notes
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  BEGIN TRY
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  UPDATE job SET ran = GETDATE() WHERE s = @s
  END TRY BEGIN CATCH PRINT 'no' END CATCH
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.x
-- job.s, job.active ~> job

-- case: a counter
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
WHILE @i < (SELECT COUNT(*) FROM job WHERE active = 1) BEGIN
  SET @i = @i + 1
  SELECT @s = s, @d = d, @col = col FROM job WHERE id = @i
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
END
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: the next key
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
SELECT @i = MIN(id) FROM job WHERE active = 1
WHILE @i IS NOT NULL BEGIN
  SELECT @s = s, @d = d, @col = col FROM job WHERE id = @i
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  SET @i = (SELECT MIN(id) FROM job WHERE active = 1 AND id > @i)
END
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: @@ROWCOUNT
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
WHILE 1 = 1 BEGIN
  SELECT TOP (1) @i = id, @s = s, @d = d, @col = col FROM job WHERE active = 1 AND id > @i ORDER BY id
  IF @@ROWCOUNT = 0 BREAK
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
END
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: a queue
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
SELECT id, s, d, col INTO #q FROM job WHERE active = 1
WHILE EXISTS (SELECT * FROM #q) BEGIN
  SELECT TOP 1 @i = id, @s = s, @d = d, @col = col FROM #q
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  DELETE FROM #q WHERE id = @i
END
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: a row's mode chooses its statement, and static SQL stays
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  IF @s = 'src' EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  ELSE IF @s = 'other' EXEC ('INSERT ' + @d + ' (y) SELECT ' + @col + ' FROM ' + @s)
  ELSE INSERT log SELECT k FROM src
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.y
-- src.k -> log.v

-- case: each row goes to a generic procedure
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE one @s sysname, @d sysname, @col sysname AS
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  EXEC one @s, @d, @col
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.x
-- problem: known only at run time

-- case: one text for all rows
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
DECLARE @q nvarchar(max) = ''
SELECT @q += 'INSERT ' + d + ' (x) SELECT ' + col + ' FROM ' + s + ';' FROM job WHERE active = 1
EXEC (@q)
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: a map of columns
CREATE TABLE map (n int, s sysname, d sysname)
INSERT map VALUES (2, 'a', 'y'), (1, 'b + k', 'x')
GO
DECLARE @from nvarchar(max), @to nvarchar(max)
SELECT @from = STRING_AGG(s, ',') WITHIN GROUP (ORDER BY n) FROM map
SELECT @to = STRING_AGG(d, ',') WITHIN GROUP (ORDER BY n) FROM map
EXEC ('INSERT dst (' + @to + ') SELECT ' + @from + ' FROM src')
-- src.a -> dst.y
-- src.b, src.k -> dst.x

-- case: a parameter may choose any row
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE p @id int AS
DECLARE @s sysname, @d sysname, @col sysname
SELECT @s = s, @d = d, @col = col FROM job WHERE id = @id AND active = 1
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
-- src.a -> dst.x
-- other.c -> keyed.x

-- case: rows that other code adds stay a problem
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
INSERT job (s, d, col) VALUES ('src', 'dst', 'a'), ('other', 'keyed', 'c')
INSERT job (s, d, col, active) VALUES ('src', 'keyed', 'b', 0)
GO
CREATE PROCEDURE more @t sysname AS INSERT job (s, d, col) VALUES (@t, @t, @t)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  FETCH jobs INTO @s, @d, @col
END
-- src.a -> dst.x
-- other.c -> keyed.x
-- problem: known only at run time

-- case: a table with no seeds stays a problem
CREATE TABLE job (id int IDENTITY, s sysname, d sysname, col sysname, active bit DEFAULT 1, ran datetime)
GO
CREATE PROCEDURE p AS
DECLARE @s sysname, @d sysname, @col sysname, @i int = 0
DECLARE jobs CURSOR FOR SELECT s, d, col FROM job WHERE active = 1
OPEN jobs
FETCH jobs INTO @s, @d, @col
WHILE @@FETCH_STATUS = 0 BEGIN
  EXEC ('INSERT ' + @d + ' (x) SELECT ' + @col + ' FROM ' + @s)
  FETCH jobs INTO @s, @d, @col
END
-- problem: known only at run time

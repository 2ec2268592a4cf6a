-- case: a #table holds only what was put in before it is read
CREATE TABLE #t (n int)
INSERT #t SELECT a FROM src WHERE k = 1
INSERT dst (x) SELECT n FROM #t
TRUNCATE TABLE #t
INSERT #t SELECT c FROM other
INSERT dst (y) SELECT n FROM #t
-- src.a -> dst.x
-- other.c -> dst.y
-- src.k ~> dst

-- case: the #tables of two procedures are two tables
CREATE PROCEDURE p AS SELECT a AS n INTO #t FROM src INSERT dst (x) SELECT n FROM #t
GO
CREATE PROCEDURE q AS SELECT c AS n INTO #t FROM other INSERT dst (y) SELECT n FROM #t
-- src.a -> dst.x
-- other.c -> dst.y

-- case: a ##table is shared
CREATE PROCEDURE q AS INSERT log SELECT n FROM ##t
GO
CREATE PROCEDURE p AS SELECT a AS n INTO ##t FROM src
-- src.a -> log.v

-- case: a called procedure sees its caller's #table
CREATE PROCEDURE fill AS INSERT #t SELECT a FROM src
GO
CREATE PROCEDURE p AS CREATE TABLE #t (n int) EXEC fill INSERT log SELECT n FROM #t
-- src.a -> log.v

-- case: a #table that nothing makes
INSERT log SELECT n FROM #t
-- problem: #t is not made

-- case: UPDATE and ALTER of a #table
SELECT a, b, IDENTITY(int, 1, 1) AS id INTO #t FROM src
ALTER TABLE #t ADD extra int
GO
UPDATE t SET extra = c FROM #t t JOIN other o ON o.k = t.a
UPDATE #t SET a = b
INSERT #t SELECT v, 0, 0 FROM log
INSERT dst SELECT a, extra FROM #t
-- src.b, log.v -> dst.x
-- other.c -> dst.y
-- other.k, src.a ~> dst

-- case: a variable holds its last value
DECLARE @v int, @w int = (SELECT d FROM other)
SELECT @v = a FROM src
INSERT dst (x) VALUES (@v)
SET @v = (SELECT c FROM other)
SET @v += @w
UPDATE dst SET y = @v
-- src.a -> dst.x
-- other.c, other.d -> dst.y

-- case: arms of IF do not see each other, and both go on
DECLARE @v int
IF EXISTS (SELECT 1 FROM log) SELECT @v = a FROM src
ELSE IF 1 = 2 BEGIN INSERT dst (x) VALUES (@v) SELECT @v = b FROM src END
ELSE BEGIN SELECT @v = c FROM other; RETURN END
INSERT dst (y) VALUES (@v)
-- src.a, src.b -> dst.y

-- case: TRY and CATCH
BEGIN TRY BEGIN TRAN INSERT dst (x) SELECT a FROM src COMMIT END TRY
BEGIN CATCH IF @@TRANCOUNT > 0 ROLLBACK INSERT log SELECT c FROM other; THROW END CATCH
-- src.a -> dst.x
-- other.c -> log.v

-- case: a loop carries a value to its next round
DECLARE @p int, @q int, @r int
WHILE 1 = 1 BEGIN INSERT log VALUES (@r) SET @r = @q SET @q = @p SELECT @p = a FROM src END
-- src.a -> log.v

-- case: a cursor
DECLARE @p int, @q int
DECLARE rows_ CURSOR LOCAL FAST_FORWARD FOR SELECT a, b FROM src WHERE k = 1 FOR READ ONLY
OPEN rows_ FETCH NEXT FROM rows_ INTO @p, @q
WHILE @@FETCH_STATUS = 0 BEGIN UPDATE dst SET x = @q, y = @p WHERE CURRENT OF rows_ FETCH rows_ INTO @p, @q END
-- src.b -> dst.x
-- src.a -> dst.y
-- src.k ~> dst

-- case: arguments go in by position or name, and come out
CREATE PROCEDURE save_ @p int, @q AS int = 0, @out int = NULL OUTPUT AS
INSERT dst VALUES (@p, @q)
IF @p = 1 BEGIN SELECT @out = c FROM other RETURN END
SELECT @out = d FROM other
GO
DECLARE @a int, @b int, @o int
SELECT @a = a, @b = b FROM src
EXEC save_ @a, @out = @o OUTPUT, @q = @b
INSERT log VALUES (@o)
-- src.a -> dst.x
-- src.b -> dst.y
-- other.c, other.d -> log.v

-- case: two callers' arguments do not mix
CREATE PROCEDURE same @in int, @out int OUT AS SET @out = @in
GO
DECLARE @p int = (SELECT a FROM src), @q int = (SELECT c FROM other)
EXEC same @p, @p OUT
EXEC same @q, @q OUT
INSERT dst VALUES (@p, @q)
-- src.a -> dst.x
-- other.c -> dst.y

-- case: a table as an argument
CREATE TYPE numbers AS TABLE (n int)
GO
CREATE PROCEDURE keep @rows numbers READONLY AS INSERT log SELECT * FROM @rows
GO
DECLARE @t numbers
INSERT @t SELECT a FROM src
EXEC keep @t
-- src.a -> log.v

-- case: a procedure that calls itself ends
CREATE PROCEDURE p @v int AS INSERT log VALUES (@v) SELECT @v = a FROM src EXEC q @v
GO
CREATE PROCEDURE q @v int AS EXEC p @v
-- src.a -> log.v

-- case: doubt about a variable is reported where it is written
DECLARE @v int, @unused int
SELECT @unused = m FROM one, two
SELECT @v = n FROM one, two
INSERT log VALUES (@v)
-- one.n?, two.n? -> log.v
-- problem: INSERT: n may be in

-- case: a write with TOP leaves the other rows of a #table
SELECT a, b INTO #t FROM src
UPDATE TOP (1) #t SET a = 0
DELETE TOP (1) FROM #t
INSERT dst SELECT * FROM #t
-- src.a -> dst.x
-- src.b -> dst.y

-- case: a #table's columns are dropped and renamed
SELECT * INTO #t FROM src
ALTER TABLE #t DROP COLUMN k
EXEC tempdb..sp_rename '#t.b', 'z', 'COLUMN'
INSERT dst SELECT * FROM #t
INSERT log SELECT z FROM #t
-- src.a -> dst.x
-- src.b -> dst.y, log.v

-- case: a copy of a #table keeps its identity
CREATE TABLE #t (id int IDENTITY, n int)
SELECT * INTO #u FROM #t
INSERT #u SELECT a FROM src
INSERT log SELECT n FROM #u
-- src.a -> log.v

-- case: OUTPUT gives only what was just written to a #table
SELECT a AS n INTO #t FROM src
UPDATE #t SET n = c OUTPUT deleted.n, inserted.n INTO dst FROM other
INSERT #t OUTPUT inserted.n INTO log SELECT d FROM other
-- src.a -> dst.x
-- other.c -> dst.y
-- other.d -> log.v

-- case: a #table is seen through a procedure that does not name it, and in dynamic SQL
CREATE PROCEDURE p AS SELECT a INTO #t FROM src EXEC q
GO
CREATE PROCEDURE q AS EXEC r
GO
CREATE PROCEDURE r AS EXEC ('INSERT log SELECT a FROM #t')
-- src.a -> log.v

-- case: a procedure makes a #table only if its caller has not
CREATE PROCEDURE p AS CREATE TABLE #t (n int) EXEC q INSERT log SELECT n FROM #t
GO
CREATE PROCEDURE q AS IF OBJECT_ID('tempdb..#t') IS NULL CREATE TABLE #t (n int) INSERT #t SELECT a FROM src
-- src.a -> log.v

-- case: BREAK and GOTO take values past later statements
DECLARE @v int, @w int
WHILE 1 = 1 BEGIN
  SELECT @v = a FROM src
  IF @v > 1 BREAK
  WHILE 1 = 1 BREAK
  SET @v = 0
END
SELECT @w = b FROM src
IF @w > 1 GOTO done
SET @w = 0
done: INSERT dst VALUES (@v, @w)
-- src.a -> dst.x
-- src.b -> dst.y

-- case: an output of a procedure with no code is a problem where it is written
DECLARE @v int
EXEC gone @v OUTPUT
INSERT log VALUES (@v)
-- problem: the code of gone is not known

-- case: what is not understood of an argument or an output is a problem
CREATE PROCEDURE q @v int, @w int OUTPUT AS INSERT log VALUES (@v) SELECT @w = lost FROM other
GO
DECLARE @v int, @w int
SELECT @v = gone FROM src
EXEC q @v, @w OUTPUT
INSERT dst (x) VALUES (@w)
-- src.gone -> log.v
-- other.lost -> dst.x
-- problem: there is no column gone
-- problem: there is no column lost

-- case: the identity of a table with no definition is the whole table's
INSERT unknown (p) VALUES (1)
INSERT log VALUES (SCOPE_IDENTITY())
-- unknown -> log.v

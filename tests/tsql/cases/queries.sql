-- case: star over a join, and of one table
SELECT o.*, s.a INTO made FROM src s JOIN other o ON o.k = s.k
-- other.k -> made.k
-- other.c -> made.c
-- other.d -> made.d
-- src.a -> made.a
-- other.k, src.k ~> made

-- case: joins, filters, groups and TOP steer the table
INSERT dst SELECT TOP 3 a, SUM(c) AS n FROM src LEFT JOIN other ON other.k = src.k
WHERE LEFT(b, 1) BETWEEN 1 AND 2 GROUP BY a HAVING MAX(d) > 0 ORDER BY n
-- src.a -> dst.x
-- other.c -> dst.y
-- src.k, other.k, src.b, src.a, other.d, other.c ~> dst

-- case: an order without TOP steers nothing
INSERT dst SELECT CASE WHEN k = 1 THEN a END, 0 FROM src ORDER BY b
-- src.a -> dst.x
-- src.k ~> dst.x

-- case: windows and IIF steer their column
INSERT dst SELECT SUM(a) OVER (PARTITION BY k ORDER BY b ROWS UNBOUNDED PRECEDING), IIF(b > 0, k, 0) FROM src
-- src.a -> dst.x
-- src.k -> dst.y
-- src.k, src.b ~> dst.x
-- src.b ~> dst.y

-- case: a count comes from the whole table
INSERT log SELECT COUNT(*) FROM src
-- src ~> log.v

-- case: a table that gives nothing still steers
INSERT log SELECT a FROM src CROSS JOIN other
-- src.a -> log.v
-- other ~> log

-- case: parts of dates and types are not columns
CREATE TABLE t (day int, date int)
INSERT dst SELECT DATEADD(day, 1, date), CONVERT(date, day, 112) FROM t
-- t.date -> dst.x
-- t.day -> dst.y

-- case: CTEs build on one another, and hide a table
WITH src AS (SELECT c AS a FROM other), two AS (SELECT a, a + 1 AS b FROM src) INSERT dst SELECT * FROM two
-- other.c -> dst.x, dst.y

-- case: a recursive CTE passes values from column to column
WITH r (p, q, s) AS (SELECT a, 0, 0 FROM src UNION ALL SELECT c, p, q FROM r JOIN other ON k = p)
INSERT log SELECT s FROM r
-- src.a, other.c -> log.v
-- other.c, other.k, src.a ~> log

-- case: UNION pairs by position, and EXCEPT only steers
INSERT log SELECT a FROM src UNION ALL (SELECT c FROM other) EXCEPT SELECT x FROM dst
-- src.a, other.c -> log.v
-- dst.x ~> log

-- case: a correlated subquery
INSERT dst SELECT (SELECT TOP 1 c + a FROM other WHERE other.k = src.k ORDER BY d), 1 FROM src
-- other.c, src.a -> dst.x
-- other.k, src.k, other.d ~> dst

-- case: APPLY
INSERT dst SELECT p.n, q.m FROM src CROSS APPLY (VALUES (a), (b)) p (n) OUTER APPLY (SELECT c + p.n AS m FROM other) q
-- src.a, src.b -> dst.x, dst.y
-- other.c -> dst.y

-- case: joins in brackets
INSERT dst SELECT a, c FROM log LEFT JOIN (src s JOIN other o ON s.k = o.k) ON v = b
-- src.a -> dst.x
-- other.c -> dst.y
-- log.v, other.k, src.b, src.k ~> dst

-- case: PIVOT
SELECT * INTO made FROM (SELECT k, a, b FROM src) s PIVOT (SUM(a) FOR b IN ([1], [two])) p
-- src.k -> made.k
-- src.a -> made.1, made.two
-- src.b ~> made.1, made.two

-- case: UNPIVOT
INSERT other SELECT k, which, amount FROM src UNPIVOT (amount FOR which IN (a, b)) AS u
-- src.k -> other.k
-- src.a, src.b -> other.d

-- case: OPENJSON and STRING_SPLIT
INSERT dst SELECT j.n, s.value FROM src CROSS APPLY OPENJSON(a, '$.x') WITH (n int '$.n') j CROSS APPLY STRING_SPLIT(b, ',') s
INSERT log SELECT value FROM other CROSS APPLY OPENJSON(c)
-- src.a -> dst.x
-- src.b -> dst.y
-- other.c -> log.v

-- case: XML methods
WITH XMLNAMESPACES ('urn:x' AS n)
INSERT dst SELECT t.node.value('@id', 'int'), b.query('.').value('.', 'int') FROM src CROSS APPLY src.a.nodes('/r') t (node)
-- src.a -> dst.x
-- src.b -> dst.y

-- case: OPENXML
DECLARE @doc xml = (SELECT a FROM src), @h int
EXEC sp_xml_preparedocument @h OUTPUT, @doc
INSERT log SELECT n FROM OPENXML(@h, '/r', 1) WITH (n int)
-- src.a -> log.v

-- case: FOR XML and FOR JSON make one value
INSERT dst SELECT STUFF((SELECT ',' + a, b FROM src FOR XML PATH(''), TYPE).value('.', 'int'), 1, 1, ''),
    (SELECT c, d FROM other FOR JSON PATH)
-- src.a, src.b -> dst.x
-- other.c, other.d -> dst.y

-- case: three and four parts, and an empty schema
INSERT far.dw.f.t (n) SELECT sales..o.total + db.dbo.src.a FROM sales..o, db..src
-- sales.dbo.o.total, src.a -> far.dw.f.t.n

-- case: a synonym stands for its table
INSERT near (n) SELECT near_src.a FROM near_src
CREATE SYNONYM near FOR far.dw.f.t
CREATE SYNONYM near_src FOR src
-- src.a -> far.dw.f.t.n

-- case: OPENQUERY
INSERT dst SELECT * FROM OPENQUERY(far, 'SELECT n, m + 1 AS m FROM dw.f.t WHERE z = ''q''')
-- far.dw.f.t.n -> dst.x
-- far.dw.f.t.m -> dst.y
-- far.dw.f.t.z ~> dst

-- case: OPENROWSET gives its address alone
INSERT log SELECT r.n FROM OPENROWSET('MSOLEDBSQL', 'Server=far;Database=dw;PWD=secret', 'SELECT n FROM f.t') r
-- far.dw.f.t.n -> log.v

-- case: a scalar function passes values through
CREATE FUNCTION dbo.f (@p int, @unused int) RETURNS int AS BEGIN
    DECLARE @r int
    SELECT @r = c * @p FROM other
    RETURN @r
END
GO
INSERT log SELECT dbo.f(a, b) FROM src
-- src.a, other.c -> log.v
-- src.b ~> log.v

-- case: a function that reads a table is shown like a view
CREATE FUNCTION dbo.f (@p int) RETURNS TABLE AS RETURN (SELECT c, @p AS p FROM other WHERE k = @p)
GO
INSERT dst SELECT f.* FROM src CROSS APPLY dbo.f(a) f
-- other.c -> f.c
-- f.c -> dst.x
-- f.p, src.a -> dst.y
-- other.k ~> f
-- src.a ~> dst

-- case: a function that reads no table is not shown
CREATE FUNCTION dbo.cut (@p int) RETURNS @t TABLE (piece int) AS BEGIN INSERT @t VALUES (@p) RETURN END
GO
INSERT log SELECT piece FROM src CROSS APPLY dbo.cut(a)
-- src.a -> log.v
-- src.a ~> log

-- case: an unknown function is reported
INSERT log SELECT dbo.absent(a) FROM src
-- src.a -> log.v
-- problem: the function dbo.absent is not defined

-- case: one undeclared table has every column that the others lack
INSERT dst SELECT a, n FROM src JOIN unknown u ON u.k = src.k
-- src.a -> dst.x
-- unknown.n -> dst.y
-- src.k, unknown.k ~> dst

-- case: of two undeclared tables, neither is guessed
INSERT dst SELECT n, two.m FROM one JOIN two ON 1 = 1
-- one.n?, two.n? -> dst.x
-- two.m -> dst.y
-- problem: n may be in dbo.one or dbo.two

-- case: other code may reveal which has the column
INSERT log SELECT n FROM one JOIN two ON 1 = 1
GO
CREATE PROCEDURE p AS UPDATE two SET N = 1
-- two.N -> log.v
-- one ~> log

-- case: a star over an undeclared table passes on the columns that are named later
CREATE VIEW v AS SELECT * FROM unknown
GO
INSERT log SELECT n FROM v
-- unknown -> v
-- unknown.n -> v.n
-- v.n -> log.v
-- problem: the columns of dbo.unknown are not known

-- case: an undeclared target with no list
INSERT unknown SELECT a FROM src
-- src.a -> unknown
-- problem: the columns of dbo.unknown are not known

-- case: a name may come before a subquery
DECLARE @v int
SELECT @v = (SELECT a FROM src)
INSERT dst SELECT @v, z FROM (SELECT z = ((SELECT c FROM other))) q
-- src.a -> dst.x
-- other.c -> dst.y

-- case: a query with no rows lends only its columns
SELECT TOP (0) * INTO #t FROM keyed
SELECT * INTO copied FROM other WHERE k > 0 AND (1 = 2)
INSERT #t SELECT a, b FROM src WHERE 1 = 1
INSERT dst SELECT x, y FROM #t WHERE 1 = 0 OR x = 1
INSERT log SELECT c FROM copied
-- src.a -> dst.x
-- src.b -> dst.y
-- copied.c -> log.v
-- src.a ~> dst

-- case: a hole may add rows to a query with none
CREATE PROCEDURE p @more varchar(99) AS EXEC ('INSERT log SELECT a FROM src WHERE 1 = 0 ' + @more)
-- src.a -> log.v
-- problem: part of its text

-- case: empty bytes are no column
INSERT log SELECT 0x + a FROM src
-- src.a -> log.v

-- case: a table function with no definition hides what becomes of its arguments
INSERT log SELECT part FROM src CROSS APPLY dbo.split(a)
-- split.part -> log.v
-- src.a ~> log.v
-- problem: the function dbo.split is not defined

-- case: a CLR table function passes its arguments on
CREATE FUNCTION split (@text nvarchar(99)) RETURNS TABLE (part int) AS EXTERNAL NAME a.b.c
GO
INSERT log SELECT part FROM src CROSS APPLY dbo.split(a)
-- src.a -> log.v

-- case: Oracle's date and row number are no columns
INSERT log SELECT p FROM OPENQUERY(ora, 'SELECT NVL(c, SYSDATE) p FROM hr.t WHERE ROWNUM < 5')
-- ora.(default).hr.t.c -> log.v

-- case: a column that a subquery leaves out is not blamed on its table
INSERT log SELECT q.b FROM (SELECT a FROM src) q
-- src? -> log.v
-- problem: there is no column b in a subquery

-- case: columns that their definitions lack keep their flows
INSERT dst (x, z) SELECT s.e, s.a FROM src s
UPDATE dst SET w = f FROM (SELECT * FROM other) o, log WHERE o.f > 0
-- src.e -> dst.x
-- src.a -> dst.z
-- other.f -> dst.w
-- other.f ~> dst
-- log ~> dst
-- problem: there is no column e in dbo.src
-- problem: there is no column f in a subquery

-- case: a bare column that several definitions lack is uncertain
INSERT log SELECT e FROM src, other
-- src.e?, other.e? -> log.v
-- problem: there is no column e in dbo.src or dbo.other

-- case: a write to a column that a #table lacks reaches none of its others
CREATE TABLE #t (p int)
INSERT #t (p, q) SELECT a, b FROM src
INSERT dst SELECT p, q FROM #t
-- src.a -> dst.x
-- src.b -> dst.y
-- problem: there is no column q in a temporary table

-- case: a source stays uncertain through #tables, variables and filters
SELECT n + 1 AS m INTO #t FROM one, two
DECLARE @v int = (SELECT MAX(m) FROM #t)
INSERT log SELECT a FROM src WHERE k = @v
-- src.a -> log.v
-- src.k, one.n?, two.n? ~> log
-- problem: n may be in dbo.one or dbo.two

-- case: a later statement tells whose a bare column is
INSERT dst (x) SELECT n FROM one, two
INSERT two (n) VALUES (1)
-- two.n -> dst.x
-- one ~> dst

-- case: a flow that one statement makes certain is certain
INSERT dst (x) SELECT k FROM src, other
INSERT dst (x) SELECT k FROM src
-- src.k, other.k? -> dst.x
-- problem: k is in more than one table

-- case: too few values land in no certain column
INSERT src SELECT c, d FROM other
-- other.c?, other.d? -> src
-- problem: it has 2 values for 3 columns

-- case: another statement shows the column that a last value is for
INSERT log SELECT a, b FROM src
UPDATE log SET b = 0
-- src.a -> log.v
-- src.b -> log.b
-- problem: INSERT: there is no column b in dbo.log
-- problem: UPDATE: there is no column b in dbo.log

-- case: a position past the stars of two undefined tables
INSERT log SELECT * FROM one, two
-- one?, two? -> log.v
-- problem: the columns of dbo.one are not known

-- case: the identity of an undefined table, or of one behind a view, loses no flow
CREATE VIEW v AS SELECT x FROM keyed
GO
INSERT unknown (n) VALUES (1)
INSERT dst (x) VALUES (SCOPE_IDENTITY())
INSERT v (x) VALUES (1)
INSERT dst (y) VALUES (@@IDENTITY)
-- keyed.x -> v.x
-- unknown -> dst.x
-- keyed.id -> dst.y

-- case: a caller's #table is read through a cursor
CREATE PROCEDURE jot AS
DECLARE c CURSOR FOR SELECT a FROM #t
FETCH c INTO @a
INSERT log VALUES (@a)
GO
CREATE PROCEDURE p AS SELECT a INTO #t FROM src EXEC jot
-- src.a -> log.v

-- case: other code finds a table as the procedure that makes it leaves it
CREATE PROCEDURE reader AS INSERT log SELECT * FROM made
GO
CREATE PROCEDURE maker AS
SELECT k AS rn, a INTO made FROM src
INSERT dst SELECT * FROM made
ALTER TABLE made DROP COLUMN rn
IF 1 = 1 INSERT made SELECT c FROM other
-- src.k -> made.rn
-- src.a, other.c -> made.a
-- made.rn -> dst.x
-- made.a -> dst.y, log.v

-- case: a column that a procedure drops from a declared table is gone only there
CREATE PROCEDURE p AS ALTER TABLE dst DROP COLUMN x INSERT dst SELECT a FROM src
GO
INSERT dst SELECT c, d FROM other
-- src.a, other.d -> dst.y
-- other.c -> dst.x

-- case: INSERT pairs by position, not by name
INSERT dst (y, x) SELECT a AS x, b AS y FROM src
-- src.a -> dst.y
-- src.b -> dst.x

-- case: INSERT without a list skips identity, computed and hidden columns
CREATE TABLE t (id int IDENTITY(1, 1), p int, twice AS p * 2, q int, since datetime2 GENERATED ALWAYS AS ROW START HIDDEN)
INSERT INTO t SELECT a, b FROM src
-- src.a -> t.p
-- src.b -> t.q
-- t.p -> t.twice

-- case: hints, TOP and options
INSERT TOP (5) INTO dst WITH (TABLOCK) (x, y) SELECT DISTINCT TOP 3 a, b FROM src (NOLOCK) OPTION (MAXDOP 1)
-- src.a -> dst.x
-- src.b -> dst.y

-- case: a query in brackets, and a subquery in VALUES
INSERT dst (SELECT a, 1 FROM src)
INSERT dst VALUES (1, (SELECT MAX(c) FROM other)), (2, DEFAULT)
-- src.a -> dst.x
-- other.c -> dst.y

-- case: too few values give an uncertain flow to the table
INSERT dst SELECT a FROM src
-- src.a? -> dst
-- problem: 1 values for 2 columns

-- case: SELECT INTO defines a table for code in any order
INSERT dst SELECT * FROM made
GO
SELECT a, total = a + b INTO made FROM src
-- src.a -> made.a, made.total
-- src.b -> made.total
-- made.a -> dst.x
-- made.total -> dst.y

-- case: CREATE TABLE AS SELECT
CREATE TABLE made WITH (DISTRIBUTION = HASH(a)) AS SELECT a FROM src
-- src.a -> made.a

-- case: UPDATE through an alias
UPDATE t SET t.x = s.a, y += s.b FROM src s JOIN dst t ON t.x = s.k WHERE s.b > = 1
-- src.a -> dst.x
-- src.b, dst.y -> dst.y
-- dst.x, src.k, src.b ~> dst

-- case: UPDATE names a table that has an alias in FROM
UPDATE dst SET x = a FROM dst AS d JOIN src ON k = y
-- src.a -> dst.x
-- src.k, dst.y ~> dst

-- case: UPDATE whose table is not in FROM
UPDATE dst SET x = c FROM other WHERE other.k = dst.y
-- other.c -> dst.x
-- dst.y, other.k ~> dst

-- case: an alias that is also a table's name
UPDATE log SET x = a FROM dst AS log CROSS JOIN src
-- src.a -> dst.x

-- case: UPDATE through a CTE
WITH w (old, new) AS (SELECT x, a FROM dst JOIN src ON k = y) UPDATE w SET old = new
-- src.a -> dst.x
-- src.k, dst.y ~> dst

-- case: a write to a view lands in its table
CREATE VIEW v AS SELECT y AS first FROM dst
GO
INSERT v SELECT a FROM src
-- dst.y -> v.first
-- src.a -> dst.y

-- case: MERGE
MERGE dst WITH (HOLDLOCK) AS t USING (SELECT s.k, a, c FROM src s JOIN other o ON o.k = s.k) AS s (k, x, y) ON t.x = s.k
WHEN MATCHED AND t.y <> s.y THEN UPDATE SET y = CASE WHEN 1 = 1 THEN s.y END
WHEN NOT MATCHED BY TARGET THEN INSERT VALUES (x, 0)
WHEN NOT MATCHED BY SOURCE THEN DELETE
OUTPUT $action, inserted.x INTO other (k, d);
-- other.c -> dst.y
-- src.a -> dst.x
-- dst.x -> other.d
-- dst.x, dst.y, other.c, other.k, src.k ~> dst
-- dst.x, dst.y, other.c, other.k, src.k ~> other

-- case: INSERT from the OUTPUT of a MERGE
INSERT log SELECT b FROM (
    MERGE INTO dst USING src ON x = k WHEN MATCHED THEN UPDATE SET y = a OUTPUT $action act, src.b
) AS changes WHERE act = 'UPDATE'
-- src.a -> dst.y
-- src.b -> log.v
-- dst.x, src.k ~> dst
-- dst.x, src.k ~> log

-- case: DELETE only steers
DELETE d FROM dst d WHERE EXISTS (SELECT * FROM src WHERE k = d.x)
DELETE FROM log WHERE v IN (SELECT c FROM other)
-- src.k, dst.x ~> dst
-- other.c, log.v ~> log

-- case: OUTPUT INTO a table variable
DECLARE @ids TABLE (id int, was int)
INSERT keyed (x) OUTPUT inserted.id INTO @ids (id) SELECT a FROM src
DELETE other OUTPUT deleted.c INTO @ids(was) WHERE d = 1
INSERT dst SELECT * FROM @ids
-- src.a -> keyed.x
-- keyed.id -> dst.x
-- other.c -> dst.y
-- other.d ~> dst
-- other.d ~> other

-- case: SCOPE_IDENTITY is the last table's identity
INSERT keyed VALUES (1, 2)
INSERT log VALUES (SCOPE_IDENTITY())
-- keyed.id -> log.v

-- case: INSERT EXEC takes a procedure's result
INSERT dst EXEC dbo.give 1
GO
CREATE PROCEDURE dbo.give @n int AS SELECT b, a INTO #t FROM src; SELECT * FROM #t
-- src.b -> dst.x
-- src.a -> dst.y

-- case: INSERT EXEC of an unknown procedure
INSERT dst EXEC dbo.absent
-- problem: the code of dbo.absent is not known

-- case: SWITCH needs only one definition
ALTER TABLE dst SWITCH PARTITION 2 TO old.dst PARTITION 2
-- dst.x -> old.dst.x
-- dst.y -> old.dst.y

-- case: a renamed table takes its rows along
EXEC sp_rename 'dbo.log', 'log_old'
-- log.v -> log_old.v

-- case: BULK INSERT, also through a #table
BULK INSERT dst FROM '\\share\in\a.csv' WITH (FIRSTROW = 2)
CREATE TABLE #t (n int)
BULK INSERT #t FROM 'C:\b.csv'
INSERT log SELECT n FROM #t
-- file://share.in.[a.csv] -> dst
-- file.C:.[b.csv] -> log.v

-- case: a trigger
CREATE TRIGGER audit ON dst AFTER INSERT, UPDATE AS
IF UPDATE(x) INSERT log SELECT i.x - d.y FROM inserted i CROSS JOIN deleted d
-- dst.x, dst.y -> log.v

-- case: UPDATE() inside a CASE does not end the statement
CREATE TRIGGER audit ON dst AFTER UPDATE AS
INSERT log SELECT CASE WHEN UPDATE(x) THEN i.x ELSE d.y END FROM inserted i CROSS JOIN deleted d
-- dst.x, dst.y -> log.v

-- case: INSTEAD OF takes over a view's writes
CREATE VIEW v AS SELECT x FROM dst
GO
CREATE TRIGGER over_v ON v INSTEAD OF INSERT AS INSERT log SELECT x FROM inserted
GO
INSERT v SELECT a FROM src
-- dst.x, src.a -> v.x
-- v.x -> log.v

-- case: one bad statement costs only itself
INSERT dst (x) SELECT a FROM src
INSERT dst (y) SELECT b + FROM src WHERE
INSERT log SELECT c FROM other
-- src.a -> dst.x
-- other.c -> log.v
-- problem: is not understood

-- case: a column that its table lacks is a problem, and keeps its flow
INSERT dst (x, nothing) SELECT absent, a FROM src
-- src.absent -> dst.x
-- src.a -> dst.nothing
-- problem: there is no column absent in dbo.src

-- case: a column may be named output
UPDATE runs SET output = a, code = output FROM src
-- src.a -> runs.output
-- runs.output -> runs.code

-- case: a write to a partitioned view lands in each member
CREATE VIEW v AS SELECT x FROM dst UNION ALL SELECT x FROM keyed
GO
INSERT v SELECT a FROM src
-- dst.x, keyed.x -> v.x
-- src.a -> dst.x, keyed.x

-- case: a table takes its rows to another schema or name
ALTER SCHEMA live TRANSFER OBJECT::dbo.log
RENAME OBJECT log TO old
-- log.v -> live.log.v, old.v

-- case: the statements of Synapse make tables and views
CREATE EXTERNAL TABLE e WITH (LOCATION = '/e', DATA_SOURCE = lake) AS SELECT a FROM src
COPY INTO log FROM 'https://lake.example/c/f.csv'
SELECT b AS copy INTO made FROM src
GO
CREATE MATERIALIZED VIEW m WITH (DISTRIBUTION = HASH(c)) AS SELECT c FROM other
-- src.a -> e.a
-- [lake.example].c.[f.csv] -> log
-- src.b -> made.copy
-- other.c -> m.c

-- case: data that moves in ways that are not followed is a problem
EXEC xp_cmdshell 'dir'
EXEC xp_cmdshell 'bcp db.dbo.dst in f.csv -c -T'
WRITETEXT dst.x @pointer 'text';
RECEIVE TOP (1) @body = message_body FROM inbox
-- problem: what bcp moves is not followed
-- problem: WRITETEXT: this kind of statement
-- problem: RECEIVE: this kind of statement

-- case: a fault in a procedure's result is one of the INSERT that takes it
CREATE PROCEDURE give AS SELECT n FROM one, two
GO
INSERT log EXEC give
-- one.n?, two.n? -> log.v
-- problem: in dbo.give, n may be in

-- case: constants need no definition of their table
INSERT unknown VALUES (GETDATE(), 'started')
INSERT unknown SELECT a, 'done' FROM src
-- src.a -> unknown
-- problem: the columns of dbo.unknown are not known

-- case: a type's own methods and properties
-- src.a, src.b -> dst.x
-- src.k -> dst.y
INSERT dst (x, y) SELECT ISNULL(geography::Point(a, b, 4326), geography::[Null]), dbo.Colour::Parse(k) FROM src

-- case: a parameter's default is the last word before AS
-- src.a -> dst.x
CREATE PROCEDURE p @server AS sysname = @@SERVERNAME AS INSERT dst (x) SELECT a FROM src

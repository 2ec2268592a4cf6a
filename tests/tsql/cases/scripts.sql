-- case: USE, and SQLCMD variables
:setvar Target "dw"
USE [$(Target)]
GO 2
INSERT t (n) SELECT a FROM db..src
-- src.a -> dw.dbo.t.n

-- case: a SQLCMD variable with no value
INSERT log SELECT n FROM [$(Far)].dbo.t
-- $(Far).dbo.t.n -> log.v
-- problem: the SQLCMD variable $(Far) has no value

-- case: the last definition counts
CREATE VIEW v AS SELECT a AS n FROM src
GO
ALTER VIEW v AS SELECT b AS n FROM src
-- src.b -> v.n

-- case: a dropped procedure is gone
CREATE PROCEDURE p AS INSERT log SELECT a FROM src
GO
DROP PROCEDURE IF EXISTS p

-- case: tables made and changed inside guards
IF OBJECT_ID('t') IS NULL BEGIN CREATE TABLE t (p int, gone int, CONSTRAINT pk PRIMARY KEY (p)) END
IF COL_LENGTH('t', 'q') IS NULL ALTER TABLE t ADD q int NULL
ALTER TABLE t DROP COLUMN gone
INSERT dst SELECT * FROM t
-- t.p -> dst.x
-- t.q -> dst.y

-- case: a definition in quotes
IF OBJECT_ID('p') IS NULL EXEC dbo.sp_executesql @statement = N'CREATE PROCEDURE p AS INSERT log SELECT a FROM src'
-- src.a -> log.v

-- case: a short name is in the module's own schema first
CREATE TABLE stg.src (a int)
GO
CREATE PROCEDURE stg.p AS INSERT log SELECT a FROM src
-- stg.src.a -> log.v

-- case: an open quote costs only its batch
CREATE PROCEDURE p AS INSERT dst (x) SELECT 'a FROM src
GO
INSERT log SELECT a FROM src
-- src.a -> log.v
-- problem: is not closed

-- case: names that are keywords, or have dots, spaces and accents
CREATE TABLE [Größe 2] ([select] int, "a.b" int)
INSERT dst SELECT [SELECT], [a.b] FROM [größe 2] AS [from]
-- Größe 2.select -> dst.x
-- Größe 2.[a.b] -> dst.y

-- case: constant rows do not hide what follows them
IF 1 = 1 INSERT dst VALUES (1, N'it''s'), (2, NULL) ELSE INSERT dst VALUES (1, 2) /* c */, (3, (SELECT a FROM src))
-- src.a -> dst.y

-- case: text that is not T-SQL
hello there world
-- problem: expected a statement

-- case: a table rebuilt under another name, then renamed
CREATE TABLE t (p int)
CREATE TABLE tmp_t (p int, q int)
DROP TABLE t
EXECUTE sp_rename N'[dbo].[tmp_t]', N't'
INSERT log SELECT q FROM t
-- tmp_t.p -> t.p
-- tmp_t.q -> t.q
-- t.q -> log.v

-- case: words that start statements, in other places
CREATE PROCEDURE p AS BEGIN
    ALTER TABLE dst ADD till datetime2 GENERATED ALWAYS AS ROW END HIDDEN NOT NULL
    ALTER FULLTEXT INDEX ON src START UPDATE POPULATION
    DECLARE @v int
    DECLARE c CURSOR FOR WITH w AS (SELECT a FROM src) SELECT a FROM w
    FETCH c INTO @v;
    WITH CHANGE_TRACKING_CONTEXT (0xff) INSERT dst VALUES (@v, 1)
    SELECT n INTO made ON [archive] FROM OPENROWSET('SQLOLEDB', 'far'; 'me'; 'secret', dw.f.t) r
END
-- src.a -> dst.x
-- far.dw.f.t.n -> made.n

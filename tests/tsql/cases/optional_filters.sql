-- case: ten optional filters
CREATE TABLE wide (v int, a int, b int, c int, d int, e int, f int, g int, h int, i int, j int)
GO
CREATE PROCEDURE p @a int, @b int, @c int, @d int, @e int, @f int, @g int, @h int, @i int, @j int AS
DECLARE @q nvarchar(max) = 'INSERT log SELECT v FROM wide WHERE 1 = 1'
IF @a IS NOT NULL SET @q += ' AND a = 1'
IF @b IS NOT NULL SET @q += ' AND b = 1'
IF @c IS NOT NULL SET @q += ' AND c = 1'
IF @d IS NOT NULL SET @q += ' AND d = 1'
IF @e IS NOT NULL SET @q += ' AND e = 1'
IF @f IS NOT NULL SET @q += ' AND f = 1'
IF @g IS NOT NULL SET @q += ' AND g = 1'
IF @h IS NOT NULL SET @q += ' AND h = 1'
IF @i IS NOT NULL SET @q += ' AND i = 1'
IF @j IS NOT NULL SET @q += ' AND j = 1'
EXEC (@q)
-- wide.v -> log.v
-- wide.a, wide.b, wide.c, wide.d, wide.e, wide.f, wide.g, wide.h, wide.i, wide.j ~> log

-- case: filters in a variable of their own
CREATE TABLE wide (v int, a int, b int, c int, d int, e int, f int, g int, h int, i int, j int)
GO
CREATE PROCEDURE p @a int, @b int, @c int, @d int, @e int, @f int, @g int, @h int, @i int, @j int AS
DECLARE @w nvarchar(max) = ''
  + CASE WHEN @a > 0 THEN ' AND a = 1' ELSE '' END
  + CASE WHEN @b > 0 THEN ' AND b = 1' ELSE '' END
  + CASE WHEN @c > 0 THEN ' AND c = 1' ELSE '' END
  + CASE WHEN @d > 0 THEN ' AND d = 1' ELSE '' END
  + CASE WHEN @e > 0 THEN ' AND e = 1' ELSE '' END
  + CASE WHEN @f > 0 THEN ' AND f = 1' ELSE '' END
  + CASE WHEN @g > 0 THEN ' AND g = 1' ELSE '' END
  + CASE WHEN @h > 0 THEN ' AND h = 1' ELSE '' END
  + CASE WHEN @i > 0 THEN ' AND i = 1' ELSE '' END
  + CASE WHEN @j > 0 THEN ' AND j = 1' ELSE '' END
EXEC ('INSERT log SELECT v FROM wide WHERE 1 = 1' + @w + ' ORDER BY v')
-- wide.v -> log.v
-- wide.a, wide.b, wide.c, wide.d, wide.e, wide.f, wide.g, wide.h, wide.i, wide.j ~> log

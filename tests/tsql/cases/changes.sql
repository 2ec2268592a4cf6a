-- case: a history table that is not defined has the columns of its table
CREATE TABLE rate (k int PRIMARY KEY, v int) WITH (SYSTEM_VERSIONING = ON (HISTORY_TABLE = old.rate))
INSERT dst SELECT * FROM old.rate
-- rate.k -> old.rate.k
-- rate.v -> old.rate.v
-- old.rate.k -> dst.x
-- old.rate.v -> dst.y

-- case: versioning that dynamic SQL turns on, for a table that is not defined
CREATE PROCEDURE p AS EXEC ('ALTER TABLE rate SET (SYSTEM_VERSIONING = ON (HISTORY_TABLE = dbo.log))')
-- rate.v -> log.v

-- case: a clone has the columns of its original
CREATE TABLE twin AS CLONE OF dst AT '2025-03-01T06:00:00';
INSERT log SELECT y FROM twin
-- dst.x -> twin.x
-- dst.y -> twin.y
-- twin.y -> log.v

-- case: change tracking gives the key, so any other bare column is the joined table's
CREATE TABLE cow (tag int PRIMARY KEY, weight int)
DECLARE @since bigint = (SELECT v FROM log)
INSERT keyed (x, y) SELECT ct.tag, weight FROM CHANGETABLE(CHANGES cow, @since) ct, cow
INSERT dst (x) SELECT SYS_CHANGE_VERSION FROM src CROSS APPLY CHANGETABLE(VERSION cow, (tag), (src.k)) v
-- cow.tag -> keyed.x
-- cow.weight -> keyed.y
-- log.v ~> keyed
-- cow ~> dst.x
-- src.k ~> dst

-- case: change tracking of a table whose key is not known
INSERT log SELECT ct.k FROM CHANGETABLE(CHANGES src, 0) ct
-- src.k -> log.v

-- case: change data capture under the default instance
INSERT dst (x) SELECT a FROM cdc.fn_cdc_get_all_changes_dbo_src(@from, @to, 'all')
INSERT dst (y) SELECT c.d FROM cdc.dbo_other_CT c WHERE __$operation = 2
-- src.a -> dst.x
-- other.d -> dst.y
-- other ~> dst

-- case: change data capture under a named instance, of some columns
CREATE TABLE wide (lsn binary(10), op int, mask varbinary(9), p int, q int)
INSERT wide SELECT * FROM cdc.fn_cdc_get_net_changes_feed(@from, @to, 'all')
EXEC sys.sp_cdc_enable_table @source_name = N'src', @source_schema = N'dbo', @role_name = NULL,
    @capture_instance = N'feed', @captured_column_list = N'k, [b]'
-- src.k -> wide.p
-- src.b -> wide.q
-- src ~> wide.lsn, wide.op, wide.mask

-- case: a capture instance whose table is not known
INSERT log SELECT a FROM cdc.feed_CT
-- cdc.feed_CT.a -> log.v
-- problem: the table that feed captures is not known

-- case: a list of files
INSERT dst SELECT r.n, r.filepath(1) FROM OPENROWSET(BULK ('in/a', 'in/b'), FORMAT = 'PARQUET') r
COPY INTO log FROM 'in/c', 'in/d' WITH (FILE_TYPE = 'CSV')
-- file.in.a, file.in.b -> dst.x
-- file.in.a, file.in.b ~> dst.y
-- file.in.c, file.in.d -> log

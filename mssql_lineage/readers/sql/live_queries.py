"""The queries of a live database's catalog views. A test checks each."""

ACCESS = "SELECT DB_NAME(), HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), N'DATABASE', N'VIEW DEFINITION');"
# The extended property marks the procedures that SSMS adds for its diagrams.
MODULES = """
SELECT
    SCHEMA_NAME(o.schema_id), o.name, m.definition, OBJECTPROPERTY(o.object_id, 'IsEncrypted'),
    SCHEMA_NAME(p.schema_id), p.name
FROM sys.sql_modules AS m
JOIN sys.objects AS o ON o.object_id = m.object_id
LEFT JOIN sys.objects AS p ON p.object_id = o.parent_object_id
WHERE o.is_ms_shipped = 0 AND o.type IN ('P', 'V', 'FN', 'IF', 'TF', 'TR') AND NOT EXISTS (
    SELECT 1 FROM sys.extended_properties AS e
    WHERE e.class = 1 AND e.major_id = o.object_id AND e.name = N'microsoft_database_tools_support')
UNION ALL
SELECT N'', t.name, m.definition, NULL, NULL, NULL
FROM sys.sql_modules AS m
JOIN sys.triggers AS t ON t.object_id = m.object_id
WHERE t.parent_class = 0 AND t.is_ms_shipped = 0
ORDER BY 1, 2;"""
# A view whose text cannot be seen is described as a table. Type 189 is rowversion.
COLUMNS = """
SELECT
    SCHEMA_NAME(COALESCE(t.schema_id, o.schema_id)), COALESCE(t.name, o.name),
    CASE WHEN t.name IS NULL THEN 0 ELSE 1 END, c.name, c.is_identity, c.is_hidden,
    CASE WHEN c.generated_always_type > 0 OR c.system_type_id = 189 THEN 1 ELSE 0 END,
    CASE WHEN c.is_computed = 1 THEN COALESCE(f.definition, N'NULL') ELSE N'' END,
    IIF(y.is_user_defined = 1, SCHEMA_NAME(y.schema_id), N''), COALESCE(y.name, N'sql_variant'),
    c.max_length, c.precision, c.scale, c.is_nullable
FROM sys.columns AS c
LEFT JOIN sys.types AS y ON y.user_type_id = c.user_type_id
JOIN sys.objects AS o ON o.object_id = c.object_id
LEFT JOIN sys.table_types AS t ON t.type_table_object_id = c.object_id
LEFT JOIN sys.computed_columns AS f ON f.object_id = c.object_id AND f.column_id = c.column_id
LEFT JOIN sys.sql_modules AS m ON m.object_id = c.object_id
WHERE t.name IS NOT NULL
    OR (o.is_ms_shipped = 0 AND (o.type IN ('U', 'ET') OR (o.type = 'V' AND m.definition IS NULL)))
ORDER BY 1, 2, 3, c.column_id;"""
SYNONYMS = "SELECT SCHEMA_NAME(schema_id), name, base_object_name FROM sys.synonyms ORDER BY 1, 2;"


# Type 5 is a clustered columnstore, which lists every column and depends on none.
# A hypothetical index is only statistics, such as a tuning tool leaves behind.
INDEXES = """
SELECT
    SCHEMA_NAME(o.schema_id), o.name, i.name,
    CASE WHEN i.is_primary_key = 1 THEN N'PRIMARY KEY' WHEN i.is_unique_constraint = 1 THEN N'UNIQUE' END,
    i.filter_definition, COL_NAME(c.object_id, c.column_id)
FROM sys.indexes AS i
JOIN sys.objects AS o ON o.object_id = i.object_id
JOIN sys.index_columns AS c ON c.object_id = i.object_id AND c.index_id = i.index_id
WHERE o.is_ms_shipped = 0 AND o.type IN ('U', 'V') AND i.type NOT IN (0, 5) AND c.column_id > 0
    AND i.is_hypothetical = 0
ORDER BY 1, 2, 3, c.index_column_id;"""

FULL_TEXT = """
SELECT OBJECT_SCHEMA_NAME(object_id), OBJECT_NAME(object_id), COL_NAME(object_id, column_id)
FROM sys.fulltext_index_columns
ORDER BY 1, 2, 3;"""

FOREIGN_KEYS = """
SELECT
    OBJECT_SCHEMA_NAME(parent_object_id), OBJECT_NAME(parent_object_id), OBJECT_NAME(constraint_object_id),
    OBJECT_SCHEMA_NAME(referenced_object_id), OBJECT_NAME(referenced_object_id),
    COL_NAME(parent_object_id, parent_column_id), COL_NAME(referenced_object_id, referenced_column_id)
FROM sys.foreign_key_columns
ORDER BY 1, 2, 3, constraint_column_id;"""

# A check has no column here.
CHECKS_AND_DEFAULTS = """
SELECT SCHEMA_NAME(schema_id), OBJECT_NAME(parent_object_id), name, definition, CAST(NULL AS sysname)
FROM sys.check_constraints
UNION ALL
SELECT
    SCHEMA_NAME(schema_id), OBJECT_NAME(parent_object_id), name, definition,
    COL_NAME(parent_object_id, parent_column_id)
FROM sys.default_constraints
ORDER BY 1, 2, 3;"""

HISTORY_TABLES = """
SELECT SCHEMA_NAME(schema_id), name, OBJECT_SCHEMA_NAME(history_table_id), OBJECT_NAME(history_table_id)
FROM sys.tables
WHERE history_table_id IS NOT NULL
ORDER BY 1, 2;"""

# Class 1 is an object or its column. The driver cannot read a sql_variant, which holds 7,500 bytes at most.
PROPERTIES = """
SELECT
    OBJECT_SCHEMA_NAME(major_id), OBJECT_NAME(major_id), COL_NAME(major_id, minor_id), name,
    CAST([value] AS nvarchar(max))
FROM sys.extended_properties
WHERE class = 1
    AND LOWER(name) IN (
        N'ms_description', N'description', N'sys_sensitivity_label_name', N'sys_information_type_name'
    )
ORDER BY 1, 2, 3, 4;"""

# The view is new in SQL Server 2019, so an older server must not compile the query.
CLASSIFICATIONS = """
IF OBJECT_ID(N'sys.sensitivity_classifications') IS NOT NULL
    EXEC (N'
SELECT
    OBJECT_SCHEMA_NAME(major_id), OBJECT_NAME(major_id), COL_NAME(major_id, minor_id),
    CAST([label] AS nvarchar(128)), CAST(information_type AS nvarchar(128))
FROM sys.sensitivity_classifications
ORDER BY 1, 2, 3;');"""

SEQUENCES = "SELECT SCHEMA_NAME(schema_id), name FROM sys.sequences ORDER BY 1, 2;"

ALIAS_TYPES = """
SELECT SCHEMA_NAME(schema_id), name, TYPE_NAME(system_type_id)
FROM sys.types
WHERE is_user_defined = 1 AND is_table_type = 0 AND is_assembly_type = 0
ORDER BY 1, 2;"""

POLICIES = """
SELECT
    OBJECT_SCHEMA_NAME(object_id), OBJECT_NAME(object_id), predicate_definition,
    OBJECT_SCHEMA_NAME(target_object_id), OBJECT_NAME(target_object_id)
FROM sys.security_predicates
ORDER BY 1, 2, security_predicate_id;"""

#: In the order of the fields of a `Snapshot`.
LISTS = (
    MODULES,
    COLUMNS,
    SYNONYMS,
    SEQUENCES,
    ALIAS_TYPES,
    POLICIES,
    INDEXES,
    FULL_TEXT,
    FOREIGN_KEYS,
    CHECKS_AND_DEFAULTS,
    HISTORY_TABLES,
    PROPERTIES,
    CLASSIFICATIONS,
)

JOBS = "SELECT name, enabled, description, start_step_id FROM msdb.dbo.sysjobs ORDER BY 1;"

JOB_STEPS = """
SELECT
    j.name, s.step_name, s.step_id, s.subsystem, s.database_name, s.on_success_action, s.on_success_step_id,
    s.on_fail_action, s.on_fail_step_id, s.command
FROM msdb.dbo.sysjobsteps AS s
JOIN msdb.dbo.sysjobs AS j ON j.job_id = s.job_id
ORDER BY 1, 3;"""

JOB_SCHEDULES = """
SELECT
    j.name, s.name, s.enabled, s.freq_type, s.freq_interval, s.freq_subday_type, s.freq_subday_interval,
    s.freq_relative_interval, s.freq_recurrence_factor, s.active_start_date, s.active_end_date,
    s.active_start_time, s.active_end_time
FROM msdb.dbo.sysjobschedules AS a
JOIN msdb.dbo.sysjobs AS j ON j.job_id = a.job_id
JOIN msdb.dbo.sysschedules AS s ON s.schedule_id = a.schedule_id
ORDER BY 1, 2, s.schedule_id;"""

JOB_LISTS = (JOBS, JOB_STEPS, JOB_SCHEDULES)

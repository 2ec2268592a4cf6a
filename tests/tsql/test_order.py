"""Costly code is followed once, after what it depends on."""

from collections import Counter

from mssql_lineage.tsql.incremental.traces import Tracer
from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.workspace import Workspace

CODE = """
CREATE PROC caller AS EXEC report 'one'
GO
CREATE PROC report @from varchar(99) AS
EXEC ('INSERT log (x) SELECT a FROM ' + @from + ' JOIN two ON 1 = 1')
GO
CREATE PROC static AS EXEC helper INSERT other (y) SELECT o.a FROM one o
GO
CREATE PROC helper AS PRINT 1
"""


def test_dynamic_sql_waits_for_the_columns_that_static_code_infers(monkeypatch):
    followed, follow = Counter(), Tracer.follow

    def counted(tracer, unit):
        followed[unit.name.table] += 1
        return follow(tracer, unit)

    monkeypatch.setattr(Tracer, "follow", counted)
    workspace = Workspace()
    reading = workspace.read(workspace.add([Script("all.sql", CODE, "s", "db")]))
    sources = {
        each.source[3:] for each in reading.flows if each.process == "dbo.caller" and each.kind == "direct"
    }
    assert sources == {("one", "a")}
    assert followed == dict.fromkeys(("helper", "static", "report", "caller"), 1)

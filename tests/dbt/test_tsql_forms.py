"""Forms of Synapse and Fabric that models need of the T-SQL reader."""

from tests.dbt.projects import lines, put, read


def test_a_table_is_made_from_a_query_with_nested_ctes(tmp_path):
    code = """CREATE TABLE made WITH (HEAP) AS
        WITH a AS (SELECT x FROM t), b AS (WITH a AS (SELECT y FROM u) SELECT y FROM a)
        SELECT a.x, b.y FROM a, b
        SELECT z INTO other FROM t"""
    reading = read(put(tmp_path / "a.sql", code))
    assert (lines(reading.flows), reading.problems) == ({"t.x > made.x", "u.y > made.y", "t.z > other.z"}, [])

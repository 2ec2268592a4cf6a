"""Sources that are not SQL Server."""

import pytest

from tests.ssis.building import data_flow, destination, manager, own, source

ORACLE, POSTGRES = "Provider=OraOLEDB.Oracle.1", "Driver={PostgreSQL Unicode(x64)}"
MYSQL, DB2 = "Driver={MySQL ODBC 8.0 Unicode Driver}", "Provider=IBMDA400.DataSource.1"


@pytest.fixture
def query(read):
    """The sources of a query's column n, the names that steer it, and the problems."""

    def query(driver, text, kind="OLEDB", **values):
        far = manager("far", f"Data Source=far;Database=erp;{driver}", kind)
        rows = source("s", "n", connection=own("far"), **values or {"AccessMode": 2, "SqlCommand": text})
        reading = read(data_flow(rows, destination("s", x="s.n")), managers=[far])
        direct, indirect = (
            sorted(str(flow.source).removeprefix("far.erp.") for flow in reading.flows if flow.kind == each)
            for each in ("direct", "indirect")
        )
        return " ".join(direct), " ".join(indirect), [problem.cause for problem in reading.problems]

    return query


@pytest.mark.parametrize(
    ("driver", "text", "direct", "indirect"),
    [
        (ORACLE, "SELECT a || ' ' || NVL(b, '') n FROM hr.t", "hr.t.a hr.t.b", ""),
        (ORACLE, "SELECT DECODE(k, 1, a, b) n FROM t WHERE ROWNUM < 9", "t.a t.b", "t.k"),
        (ORACLE, "SELECT TO_CHAR(SYSDATE - a, 'DD') || s.NEXTVAL n FROM t", "t.a", ""),
        (ORACLE, 'SELECT "USER" || USER n FROM t', "t.USER", ""),
        (ORACLE, "SELECT u.a n FROM t, u WHERE t.k = u.k(+) AND t.d > ?", "u.a", "t.d t.k u.k"),
        (ORACLE, "SELECT a n FROM t MINUS SELECT 1 FROM dual", "t.a", ""),
        (ORACLE, "SELECT a n FROM hr.t@old", "old.(default).hr.t.a", ""),
        (POSTGRES, "SELECT a::varchar(9) || (b ->> 'en') AS n FROM t", "public.t.a public.t.b", ""),
        (POSTGRES, "SELECT a + INTERVAL '1 day' n FROM s.t WHERE b ILIKE 'x'", "s.t.a", "s.t.b"),
        (POSTGRES, "SELECT COALESCE(a, DATE '1900-01-01') n FROM s.t ORDER BY b LIMIT 1", "s.t.a", "s.t.b"),
        (MYSQL, 'SELECT IFNULL(`a b`, "x") n FROM t', "t.a b", ""),
        (MYSQL, "SELECT k, SUM(a) n FROM erp.t GROUP BY 1", "t.a", "t.k"),
        (MYSQL, "SELECT YEAR(k) y, SUM(a) n FROM t GROUP BY y", "t.a", "t.k"),
        (DB2, "SELECT a || b AS n FROM lib.t WHERE d < CURRENT DATE WITH UR", "lib.t.a lib.t.b", "lib.t.d"),
        ("Provider=TDOLEDB", "SEL a n FROM s.t QUALIFY RANK() OVER (ORDER BY k) = 1", "s.t.a", "s.t.k"),
        (MYSQL, "SELECT u.a n FROM t JOIN u USING (k, j)", "u.a", "t.j t.k u.j u.k"),
        (MYSQL, "SELECT k n FROM t x LEFT JOIN u USING (k) JOIN v USING (k)", "t.k", "t.k u.k v.k"),
        (ORACLE, "SELECT k n FROM t FULL JOIN u USING (k)", "t.k u.k", "t.k u.k"),
        (MYSQL, "SELECT u.a n FROM t JOIN u WHERE t.k = u.k", "u.a", "t.k u.k"),
        (MYSQL, "SELECT u.a n FROM t INNER JOIN u WHERE t.k = u.k", "u.a", "t.k u.k"),
        ("Driver=SnowflakeDSIIDriver", "SELECT u.a n FROM s.t LEFT JOIN s.u WHERE t.k = 1", "s.u.a", "s.t.k"),
        ("Driver=SnowflakeDSIIDriver", "SELECT a:b::string n FROM s.t", "s.t.a", ""),
    ],
)
def test_a_query_is_read_in_its_own_dialect(query, driver, text, direct, indirect):
    assert query(driver, text) == (direct, indirect, [])


def test_a_key_of_using_that_may_be_in_either_earlier_table_is_not_guessed(query):
    direct, indirect, _ = query(MYSQL, "SELECT v.a n FROM t JOIN u USING (j) JOIN v USING (k)")
    assert direct == "v.a" and {"t.k", "u.k", "v.k"} <= set(indirect.split())


def test_an_ado_net_provider_names_the_make(query):
    assert query("", "SELECT a::text n FROM t", "ADO.NET:Npgsql.NpgsqlConnection") == ("public.t.a", "", [])


def test_a_table_and_a_query_name_the_same_table(query):
    assert (
        query(MYSQL, "", AccessMode=0, OpenRowset="`t`") == query(MYSQL, "SELECT n FROM t") == ("t.n", "", [])
    )


@pytest.mark.parametrize(
    ("driver", "text", "cause"),
    [
        (ORACLE, "SELECT a n FROM t START WITH k = 1 CONNECT BY PRIOR k = b", "form of Oracle's SQL"),
        (ORACLE, "SELECT 'hunter2'\nFROM WHERE", "its Oracle SQL on line 2 is not understood"),
        (ORACLE, "SELECT a n FROM t" + " JOIN u" * 40, "a JOIN has no ON"),
        (POSTGRES, "SELECT " + "(" * 50_000, "nested"),
        (POSTGRES, "SELECT " + "- " * 50_000 + "a", "nested"),
        ("", "SELECT a::text n FROM t", "at 'a::text"),
        ("", "SELECT a::varchar(9) n FROM t", "at 'a::varchar"),
    ],
    ids=lambda each: each[:24],
)
def test_what_cannot_be_read_is_a_problem_and_no_guess(query, driver, text, cause):
    direct, _, (problem,) = query(driver, text)
    assert not direct and cause in problem and "hunter2" not in problem

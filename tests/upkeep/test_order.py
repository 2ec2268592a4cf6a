import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mssql_lineage.api import Lineage
from mssql_lineage.questions.graphs import components, reached
from mssql_lineage.stores import open_store
from tests.helpers import flow, put

TABLES = ";".join(f"CREATE TABLE {each} (k int, v int)" for each in "src a b c d dim fact".split())


def copy(name, source, target, more=""):
    return f"CREATE PROC {name} AS INSERT {target} SELECT k, v FROM {source}; {more}"


def waves(lineage, **which):
    return {step.process.removeprefix("dbo."): step.wave for step in lineage.order(**which)}


@pytest.fixture
def star(code):
    """Each load reads and writes a log, and takes its rows by a watermark that a later step moves."""

    def logged(name, statement):
        return f"""CREATE PROC {name} AS
            DECLARE @run int = (SELECT MAX(run) FROM log WHERE ended IS NULL);
            {statement};
            UPDATE log SET ended = 1 WHERE run = @run;"""

    def stage(name, target):
        return f"CREATE PROC {name} AS INSERT {target} SELECT k, v FROM src WHERE v > (SELECT v FROM mark)"

    mark = "UPDATE mark SET v = (SELECT MAX(v) FROM {})"
    return code(
        TABLES,
        "CREATE TABLE log (run int, ended int); CREATE TABLE mark (v int)",
        stage("stage_dim", "a"),
        stage("stage_fact", "b"),
        logged("load_dim", f"INSERT dim SELECT k, @run FROM a; {mark.format('a')}"),
        logged(
            "load_fact", f"INSERT fact SELECT b.k, @run FROM b JOIN dim ON dim.k = b.k; {mark.format('b')}"
        ),
        "CREATE VIEW report AS SELECT v FROM dim",
        "CREATE PROC nightly AS INSERT log (run) VALUES (1); EXEC load_dim; EXEC load_fact",
    )


def test_audit_tables_make_no_cycle_and_a_fact_needs_what_it_looks_up(star):
    assert waves(star) == {"stage_dim": 1, "stage_fact": 1, "load_dim": 2, "load_fact": 3}
    assert star.order()[-1].needs == ("dbo.load_dim", "dbo.stage_fact")
    assert [table.table for table in star.schedule().audit_tables] == ["log", "mark"]


def test_to_after_and_ignore(star):
    assert waves(star, to="report") == waves(star, to="dim.k") == {"stage_dim": 1, "load_dim": 2}
    assert waves(star, to="D.dbo") == waves(star, to="load_fact") == waves(star)
    assert waves(star, to="src") == {}
    assert waves(star, after="load_dim") == waves(star, after="nightly") == {"load_dim": 1, "load_fact": 2}
    assert waves(star, after="stage_dim", to="dim") == {"stage_dim": 1, "load_dim": 2}
    assert waves(star, ignore=["DIM"])["load_fact"] == 2
    assert waves(star, ignore=["stage_*"]) == {"load_dim": 1, "load_fact": 2}


def test_the_task(star, run):
    assert "Set aside as audit tables: dbo.log, dbo.mark." in run("order").err
    first = json.loads(run("order", "--format", "json").out)[0]
    assert [first[key] for key in ("wave", "process", "needs", "cycle")] == [1, "dbo.stage_dim", [], False]
    assert "3,dbo.load_fact,dbo.load_dim; dbo.stage_fact,no" in run("order", "--format", "csv").out
    assert "fits --ignore 'nope'" in run("order", "--ignore", "a", "--ignore", "nope").err
    for flag in ("--to", "--after"):
        result = run("order", flag, "nope")
        assert (result.code, "'nope'" in result.err) == (1, True)


def test_a_real_cycle_is_reported_with_its_tables_although_all_keep_a_log(code, run):
    log = "INSERT log SELECT MAX(run) + 1 FROM log"
    lineage = code(
        TABLES,
        "CREATE TABLE log (run int)",
        copy("p", "a", "b", log),
        copy("q", "b", "a", log),
        copy("r", "b", "c", log),
    )
    assert [(step.wave, step.cycle) for step in lineage.order()] == [(1, True), (1, True), (2, False)]
    assert "Cycle: dbo.p, dbo.q need each other, through dbo.a, dbo.b." in run("order").err


@pytest.mark.parametrize(
    "batches",
    [
        ["CREATE VIEW v AS SELECT * FROM a", "CREATE VIEW w AS SELECT * FROM v", copy("z", "w", "b")],
        ["CREATE SYNONYM s FOR a", copy("z", "s", "b")],
        ["CREATE FUNCTION f () RETURNS TABLE AS RETURN SELECT * FROM a", copy("z", "dbo.f()", "b")],
        ["CREATE PROC g AS SELECT * FROM a", "CREATE PROC z AS INSERT b EXEC g"],
        ["CREATE PROC z AS IF EXISTS (SELECT 1 FROM a) INSERT b VALUES (1, 2)"],
        ["CREATE TRIGGER g ON a AFTER INSERT AS INSERT c SELECT * FROM inserted", copy("z", "c", "b")],
        ["CREATE PROC z AS UPDATE a SET v = v + 1"],
        [copy("z", "a", "b", "TRUNCATE TABLE a")],
    ],
)
def test_a_need_is_seen_through(code, batches):
    assert waves(code(TABLES, copy("first", "src", "a"), *batches)) == {"first": 1, "z": 2}


def test_a_table_is_emptied_before_it_is_filled(code):
    lineage = code(TABLES, copy("fill", "src", "a"), "CREATE PROC wipe AS TRUNCATE TABLE a")
    assert waves(lineage) == {"wipe": 1, "fill": 2}


def test_two_merges_into_one_table_do_not_need_each_other(code):
    merge = (
        "CREATE PROC {0} AS MERGE dim USING {0}1 s ON s.k = dim.k WHEN NOT MATCHED THEN INSERT VALUES (k, v);"
    )
    sources = "CREATE TABLE p1 (k int, v int); CREATE TABLE q1 (k int, v int)"
    lineage = code(TABLES, sources, merge.format("p"), merge.format("q"), copy("r", "dim", "b"))
    assert waves(lineage) == {"p": 1, "q": 1, "r": 2}


def test_a_shared_logging_procedure_is_no_step(code):
    lineage = code(
        TABLES,
        "CREATE TABLE log (n int)",
        "CREATE PROC note @n int AS INSERT log SELECT @n + MAX(n) FROM log",
        copy("p", "src", "a", "EXEC note 1"),
        copy("q", "a", "b", "EXEC note 2"),
    )
    assert waves(lineage) == {"p": 1, "q": 2}


def test_a_caller_is_in_no_cycle_with_what_it_calls(code):
    lineage = code(
        TABLES, copy("inner1", "a", "b"), copy("outer1", "src", "a", "EXEC inner1; INSERT c SELECT * FROM b")
    )
    assert not lineage.schedule().cycles
    assert lineage.order()[0].called_by == ("dbo.outer1",)


def test_a_long_chain_of_a_mapping_with_a_shared_log(folder):
    size = 1500
    with open_store("lineage.db", create=True) as store:
        chain = [flow(f"t{n}.x", f"t{n + 1}.x", f"p{n}") for n in range(size)]
        logs = [flow("log.run", "log.ended", f"p{n}", "indirect") for n in range(size)]
        put(store, "map", *chain, *logs)
    assert waves(Lineage()) == {f"p{n}": n + 1 for n in range(size)}


@given(st.dictionaries(st.integers(0, 7), st.lists(st.integers(0, 7), max_size=3)))
def test_a_component_is_the_nodes_that_reach_each_other(graph):
    number = components(graph)
    for node in number:
        onward = reached(graph, [node])
        assert all(number[node] <= number[other] for other in onward)
        mutual = {other for other in onward if node in reached(graph, [other])}
        assert mutual == {other for other in number if number[other] == number[node]}

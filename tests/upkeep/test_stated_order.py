import json
from itertools import pairwise

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.model.catalog import CatalogObject, StatedStep, Usage
from mssql_lineage.model.external_names import job_name
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores import open_store
from mssql_lineage.writers.tree import lines
from tests.helpers import put
from tests.ssis.building import in_turn, package, sql, tag, task

TABLES = "".join(
    f"CREATE TABLE {each} (k int, v int, done int);" for each in "src stg fact other mark".split()
)
BODIES = {
    "empty": "TRUNCATE TABLE stg",
    "trim": "DELETE stg WHERE k < 0",
    "stage": "INSERT stg (k, v) SELECT k, v FROM src",
    "restage": "INSERT stg (k, v) SELECT k, v FROM other",
    "load": "INSERT fact (k, v) SELECT k, v FROM stg WHERE done IS NULL",
    "outer_load": "EXEC [load]",
    "top_up": "INSERT stg (k, v) SELECT k, v FROM other WHERE k NOT IN (SELECT k FROM stg)",
    "flag": "UPDATE stg SET done = 1",
    "since_mark": "INSERT fact (k, v) SELECT k, v FROM src WHERE v > (SELECT v FROM mark)",
    "advance": "UPDATE mark SET v = (SELECT MAX(v) FROM src)",
    "stamp": "UPDATE mark SET v = GETDATE()",
    "since_fact": "INSERT stg (k, v) SELECT k, v FROM src WHERE v > (SELECT MAX(v) FROM fact)",
}


def job(name, *procedures, in_order=True, runs=None, **more):
    """A job with a step for each procedure, or with one that `runs` something else."""
    callees = [runs] if runs else [Name("S", "D", "dbo", each) for each in procedures]
    names = [f"{name} / {at}" for at in range(1, len(callees) + 1)]
    steps = tuple(
        StatedStep(each, (names[at - 1],) if at and in_order else (), line=at + 1)
        for at, each in enumerate(names)
    )
    return Reading(
        objects=[CatalogObject(job_name("S", name), "job", file="j.sql", process=name, steps=steps, **more)],
        usages=[Usage(callee, each, "call", "j.sql") for callee, each in zip(callees, names, strict=True)],
    )


@pytest.fixture
def estate(code):
    def estate(*jobs):
        lineage = code(TABLES, *(f"CREATE PROC [{name}] AS {body}" for name, body in BODIES.items()))
        with open_store(lineage.location) as store:
            objects, usages = (
                [x for each in jobs for x in getattr(each, key)] for key in ("objects", "usages")
            )
            put(store, "jobs", objects=objects, usages=usages)
        return lineage

    return estate


def found(lineage):
    return [
        (each.finding, each.reader_step, each.writer_step, each.table.table)
        for each in lineage.schedule().conflicts
    ]


@pytest.mark.parametrize("reader", ["load", "outer_load"])
def test_a_reader_before_its_writer_is_found_through_calls(estate, reader):
    assert found(estate(job("J", reader, "stage"))) == [("before", "J / 1", "J / 2", "stg")]


def test_steps_with_no_order_may_run_at_once(estate):
    assert found(estate(job("J", "stage", "load", in_order=False))) == [
        ("unordered", "J / 2", "J / 1", "stg")
    ]


@pytest.mark.parametrize(
    "steps",
    [
        "empty stage load",
        "trim stage load",
        "stage load empty",
        "stage load empty restage load",
        "load flag",
        "since_mark advance",
        "since_mark stamp",
        "since_fact load",
    ],
)
def test_a_sound_order_gives_no_warning(estate, steps):
    assert found(estate(job("J", *steps.split()))) == []


def test_of_two_that_need_each_other_the_one_that_copies_must_wait(estate):
    assert found(estate(job("J", "load", "since_fact"))) == [("before", "J / 1", "J / 2", "stg")]


def test_two_ways_to_fill_one_table_are_taken_for_branches(estate):
    assert found(estate(job("J", "stage", "top_up", in_order=False))) == []


def test_unrelated_jobs_state_no_order(estate):
    assert found(estate(job("A", "load"), job("B", "stage"))) == []


def test_an_outer_job_can_fill_the_table_first(estate):
    outer = job("Outer", "stage", "stage")
    outer.usages[1] = outer.usages[1]._replace(name=job_name("S", "Inner"))
    assert found(estate(outer, job("Inner", "load", "restage"))) == []
    scheduled = job("Inner", "load", "restage", schedules=("hourly",))
    assert found(estate(outer, scheduled)) == [("before", "Inner / 1", "Inner / 2", "stg")]


def test_jobs_that_start_each_other_are_searched(estate):
    first = job("A", "load", "stage", "stage")
    first.usages[2] = first.usages[2]._replace(name=job_name("S", "B"))
    lineage = estate(first, job("B", runs=job_name("S", "A")))
    assert ("before", "A / 1", "A / 2", "stg") in found(lineage)


def test_order_says_what_runs_each_step_and_when(estate, run):
    estate(job("J", "load", "stage", schedules=("daily at 02:00",)))
    answer = run("order", "--after", "J", "--format", "json")
    (step,) = [each for each in json.loads(answer.out) if each["process"] == "dbo.load"]
    assert (step["run_by"], step["schedules"]) == (["J"], ["daily at 02:00"])
    assert step["conflicts"][0]["table"]["table"] == "stg"
    assert "J / 1 (j.sql:1, in dbo.load) reads dbo.stg before J / 2 (j.sql:2, in dbo.stage)" in answer.err


def test_a_tree_names_the_outermost_job(estate):
    lineage = estate(job("Inner", "outer_load"), job("Night", runs=job_name("S", "Inner")))
    assert any("dbo.load, run by Night" in line for line in lines(lineage.explain("fact.k")))


def test_unused_lists_what_nothing_starts_and_keeps_what_it_runs(estate):
    daily = {"schedules": ("daily",)}
    lineage = estate(
        job("On", runs=job_name("S", "Child"), **daily),
        job("Child", "stage"),
        job("Watch", "flag", schedules=("hourly (trigger till stopped)",)),
        job("Idle", "load"),
        job("Paused", "load", schedules=("daily (disabled)", "hourly (trigger T, stopped)")),
        job("Off", runs=job_name("S", "Orphan"), description="Disabled.", **daily),
        job("Orphan", "flag"),
    )
    assert {each.name.table: each.evidence for each in lineage.unused("job")} == {
        "Idle": "It has no schedule, and nothing loaded starts it.",
        "Paused": "No schedule of it is enabled, and nothing loaded starts it.",
        "Off": "It is disabled, and nothing loaded starts it.",
        "Orphan": "Run only by Off / 1, of a disabled job.",
    }
    never_called = {each.name.table for each in lineage.unused("procedure") if each.finding == "never called"}
    assert "restage" in never_called
    assert not never_called & {"stage", "load", "flag"}


def chain(*names):
    links = (tag("DTS_PrecedenceConstraint", DTS_From=a, DTS_To=b) for a, b in pairwise(names))
    return tag("DTS_PrecedenceConstraints", *links)


@pytest.fixture
def packaged(folder):
    handler = tag("DTS_EventHandler", in_turn(sql("Log", "EXEC stamp")), DTS_EventName="OnError")
    text = package(
        task("Box", in_turn(sql("Stage", "EXEC stage"))),
        task("Off", DTS_Disabled="True"),
        sql("Load", "EXEC [load]"),
        more=chain("Load", "Off", "Box") + tag("DTS_EventHandlers", handler),
    )
    (folder / "in").mkdir()
    (folder / "in/P.dtsx").write_text(text)
    procedures = (f"CREATE PROC [{name}] AS {body}" for name, body in BODIES.items())
    (folder / "in/a.sql").write_text("\nGO\n".join(("USE db", TABLES, *procedures)))
    return folder / "in"


def test_a_package_states_its_order_past_a_disabled_task(packaged, run):
    Lineage().load(packaged, system="S")
    assert [(each.title, each.level, each.after) for each in Lineage().process("P").steps] == [
        ("Load", 1, ()),
        ("Box", 1, ("P / Load",)),
        ("Stage", 2, ()),
        ("OnError", 1, ("P / Box",)),
        ("Log", 2, ()),
    ]
    assert found(Lineage()) == [("before", "P / Load", "P / Box", "stg")]
    assert "3     · Stage         dbo.stage" in run("process", "P").err
    assert Lineage().process_graph().callers_of("dbo.stage") == ["P / Box / Stage"]


def test_a_package_under_a_given_process_has_no_steps(packaged):
    Lineage().load(packaged, system="S", process="All")
    assert [(each.process, each.steps) for each in Lineage().objects(kind="package")] == [("All", ())]
    assert [each.evidence for each in Lineage().unused("package")] == ["Nothing loaded starts it."]

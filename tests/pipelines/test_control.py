import json

import pytest

from mssql_lineage.model.names import Name
from mssql_lineage.readers.pipelines import control
from tests.pipelines.building import (
    activity,
    calls,
    causes,
    copy,
    declared,
    execute,
    expression,
    flows,
    for_each,
    lookup,
    mapped,
    on_sql,
    pipeline,
    read,
    script,
    table,
)
from tests.ssis.building import package

FROM, TO = "@pipeline().parameters.origin", "@pipeline().parameters.target"


def move(origin, target, name="Copy", after=()):
    return copy(table(origin), table(target), name, after, translator=mapped(x="x"))


def setting(name, value, kind="SetVariable", after=()):
    return activity(kind, f"Set {value}", after, variableName=name, value=expression(value))


def choice(test, yes, no=(), name="If"):
    return activity(
        "IfCondition", name, expression=expression(test), ifTrueActivities=yes, ifFalseActivities=no
    )


def test_a_loop_over_a_literal_list_keeps_each_pair_apart(tmp_path):
    loop = for_each("@pipeline().parameters.all", move("@item().from", "@item().to"))
    reading = read(tmp_path, loop, all=[{"from": "a", "to": "b"}, {"from": "b", "to": "c"}])
    assert (flows(reading), causes(reading)) == ({"a.x > b.x", "b.x > c.x"}, [])
    assert {each.process for each in reading.flows} == {"Load / Each / Copy"}


@pytest.mark.parametrize(
    "query", ["SELECT s, t FROM jobs WHERE active = 1", "SELECT 'a' AS s, 'b' AS t UNION ALL SELECT 'b', 'c'"]
)
def test_a_loop_over_a_control_table_or_constants(tmp_path, query):
    code = """CREATE TABLE jobs (s sysname, t sysname, active bit);
    INSERT jobs VALUES ('a', 'b', 1), ('b', 'c', 1), ('c', 'a', 0)"""
    loop = for_each("@activity('Look').output.value", move("@item().S", "@item().t"), after=["Look"])
    reading = read(tmp_path, loop, lookup(query), code=code)
    assert (flows(reading), causes(reading)) == ({"a.x > b.x", "b.x > c.x"}, [])


def test_a_loop_over_rows_that_are_not_known(tmp_path):
    loop = for_each("@activity('Look').output.value", move("@item().x", "b"), after=["Look"])
    (problem,) = read(tmp_path, lookup("SELECT x FROM a"), loop).problems
    assert problem.cause == "Copy: the table that it reads is known only at run time"
    assert problem.tables == (Name("here", "db", "dbo", "*"),)


def test_a_lookup_feeds_a_procedure_by_way_of_a_variable(tmp_path):
    call = on_sql(
        "SqlServerStoredProcedure",
        "Mark",
        ["Set @string(activity('Look').output.firstRow.top)"],
        storedProcedureName="dbo.mark",
        storedProcedureParameters={"n": {"value": expression("@variables('v')")}},
    )
    steps = [lookup("SELECT MAX(y) AS [top] FROM a"), call]
    steps.append(setting("v", "@string(activity('Look').output.firstRow.top)", after=["Look"]))
    code = "CREATE PROC mark @n int AS UPDATE marks SET last = @n"
    reading = read(tmp_path, *steps, code=code, variables=declared(v=None))
    assert (flows(reading), causes(reading)) == ({"a.y > marks.last"}, [])
    assert calls(reading) == {("Load / Mark", "here.db.dbo.mark")}


@pytest.mark.parametrize("quote", ["'", ""])
def test_a_watermark_in_a_query_steers_the_copy(tmp_path, quote):
    query = f"SELECT x FROM a WHERE y > {quote}@{{activity('Look').output.firstRow.last}}{quote}"
    moving = copy(table("a"), table("b"), after=["Look"], source={"sqlReaderQuery": expression(query)})
    reading = read(tmp_path, lookup("SELECT last FROM marks"), moving)
    assert (flows(reading), causes(reading)) == ({"a.x > b.x", "a.y ~ b", "marks.last ~ b"}, [])


def test_a_script_takes_parameters_and_gives_rows(tmp_path):
    given = [{"name": "n", "value": expression("@activity('Get').output.resultSets[0].rows[0].y")}]
    second = script("INSERT b (z) VALUES (@n)", after=["Get"], parameters=given)
    assert flows(read(tmp_path, script("SELECT y FROM a", "Get"), second)) == {"a.y > b.z"}


def test_a_script_makes_a_view_and_empties_a_table_that_is_not_known(tmp_path):
    reading = read(tmp_path, script("CREATE VIEW v AS SELECT x FROM a\nGO\nTRUNCATE TABLE dbo.t_@{guid()}"))
    assert flows(reading) == {"a.x > v.x"}
    assert reading.problems[0].tables == (Name("here", "db", "dbo", "t_*"),)


def test_an_arm_that_the_defaults_rule_out_is_still_followed(tmp_path):
    reading = read(
        tmp_path, choice("@pipeline().parameters.full", [move("a", "b")], [move("a", "c", "B")]), full=False
    )
    assert flows(reading) == {"a.x > b.x", "a.x > c.x"}


def test_a_switch_sends_each_item_to_its_own_case(tmp_path):
    cases = [{"value": "a", "activities": [move("@item()", "b")]}]
    switch = activity(
        "Switch",
        "On",
        on=expression("@item()"),
        cases=cases,
        defaultActivities=[move("@item()", "c", "Else")],
    )
    assert flows(read(tmp_path, for_each("@createArray('a', 'b')", switch))) == {"a.x > b.x", "b.x > c.x"}


def test_a_variable_has_the_value_of_either_arm(tmp_path):
    either = choice("@equals(utcNow(), '')", [setting("v", "a")], [setting("v", "b")])
    reading = read(tmp_path, either, move("@variables('v')", "c", after=["If"]), variables=declared(v=None))
    assert (flows(reading), causes(reading)) == ({"a.x > c.x", "b.x > c.x"}, [])


def test_a_counter_of_an_until_is_not_taken_for_its_first_value(tmp_path):
    body = [
        move("t@{variables('n')}", "c"),
        setting("n", "@string(add(int(variables('n')), 1))", after=["Copy"]),
    ]
    reading = read(tmp_path, activity("Until", "Until", activities=body), variables=declared(n="0"))
    assert reading.problems[0].tables == (Name("here", "db", "dbo", "t*"),)


def test_an_appended_and_filtered_list(tmp_path):
    fill = for_each("@createArray('a', 'b', 'c')", setting("v", "@item()", "AppendVariable"), name="Fill")
    condition = expression("@not(equals(item(), 'c'))")
    kept = activity("Filter", "Keep", ["Fill"], items=expression("@variables('v')"), condition=condition)
    loop = for_each("@activity('Keep').output.Value", move("@item()", "c"), after=["Keep"])
    reading = read(tmp_path, fill, kept, loop, variables={"v": {"type": "Array"}})
    assert flows(reading) == {"a.x > c.x", "b.x > c.x"}


def test_an_inactive_activity_does_nothing(tmp_path):
    reading = read(tmp_path, move("a", "b") | {"state": "Inactive"}, move("a", "c", "On"))
    assert flows(reading) == {"a.x > c.x"}


def test_a_generic_child_is_followed_for_each_call(tmp_path):
    more = {"pipeline/Child": pipeline(move(FROM, TO), origin="c", target="a")}
    first, second = execute("Child", origin="a", target="b"), execute("child", "Next", origin="b", target="c")
    reading = read(tmp_path, first, second, more=more)
    assert (flows(reading), causes(reading)) == ({"a.x > b.x", "b.x > c.x"}, [])
    assert {each.process for each in reading.flows} == {"Child / Copy"}
    assert calls(reading) == {(f"Load / {n}", f"Data Factory.{tmp_path.name}.Child") for n in ("Run", "Next")}


def test_a_child_returns_a_value(tmp_path):
    value = [{"key": "t", "value": {"type": "String", "content": "a"}}]
    more = {
        "pipeline/Child": pipeline(
            activity("SetVariable", "Out", variableName="pipelineReturnValue", value=value)
        )
    }
    moving = move("@activity('Run').output.pipelineReturnValue.t", "b", after=["Run"])
    assert flows(read(tmp_path, execute("Child"), moving, more=more)) == {"a.x > b.x"}


def test_a_pipeline_that_calls_itself_ends(tmp_path):
    again = execute("Load", origin=expression("@concat(pipeline().parameters.origin, 'a')"))
    reading = read(tmp_path, move(FROM, "b"), again, origin="a")
    assert flows(reading) == {"a.x > b.x"}
    assert causes(reading) == ["Copy: the table that it reads is known only at run time"]


def test_calls_that_multiply_are_cut_off_with_a_problem(tmp_path, monkeypatch):
    monkeypatch.setattr(control, "MAX_ACTIVITY_RUNS", 200)
    longer = expression("@concat(pipeline().parameters.origin, item())")
    more = {
        f"pipeline/P{at}": pipeline(
            for_each("@range(0, 10)", execute(f"P{at + 1}", origin=longer)), origin="t"
        )
        for at in range(10)
    }
    reading = read(tmp_path, more=more | {"pipeline/P10": pipeline(move(FROM, "b"), origin=None)})
    assert 0 < len(reading.flows) < 200
    assert any(Name("here", "db", "dbo", "*") in each.tables for each in reading.problems)


def each_of(child, *given, **more):
    """Options for `read`: Load runs the child with each of these as its `origin`."""
    loop = for_each("@pipeline().parameters.all", execute("Child", origin=expression("@item()")))
    load = pipeline(loop, all=list(given))
    return {"more": {"pipeline/Load": load, "pipeline/Child": pipeline(*child, origin=None)}, **more}


def test_calls_that_differ_only_in_a_message_do_not_use_up_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(control, "MAX_ACTIVITY_RUNS", 200)
    logs = [script(f"INSERT b (x, y) SELECT x, '@{{{FROM[1:]}}}' FROM a", f"Log {at}") for at in range(10)]
    reading = read(tmp_path, **each_of(logs, *(f"Step {at} ended" for at in range(100))))
    assert (flows(reading), causes(reading)) == ({"a.x > b.x"}, [])


def test_a_value_that_picks_an_arm_counts_after_many_that_did_not(tmp_path):
    child = [choice(f"@startswith({FROM[1:]}, 'c')", [move(FROM, "b")])]
    reading = read(tmp_path, **each_of(child, *(f"skip {at}" for at in range(30)), "c"))
    assert (flows(reading), causes(reading)) == ({"c.x > b.x"}, [])


def test_a_name_for_dynamic_sql_counts_after_many_idle_calls(tmp_path):
    code = "CREATE PROC Pull @t sysname AS EXEC ('INSERT b (x) SELECT x FROM ' + @t)"
    child = [choice(f"@equals(length({FROM[1:]}), 1)", [script(f"EXEC Pull '@{{{FROM[1:]}}}'")])]
    reading = read(tmp_path, **each_of(child, "a", *(f"skip {at}" for at in range(30)), "c", code=code))
    assert {each.source.table for each in reading.flows} == {"a", "c"}


def test_a_script_that_refreshes_a_view_is_no_problem(tmp_path):
    reading = read(tmp_path, script("EXEC sys.sp_refreshsqlmodule 'dbo.v'; INSERT b (x) SELECT x FROM a"))
    assert (flows(reading), causes(reading)) == ({"a.x > b.x"}, [])


def test_a_value_that_doubles_becomes_unknown(tmp_path):
    loop = for_each("@range(0, 60)", setting("v", "@createArray(variables('v'), variables('v'))"))
    assert flows(read(tmp_path, loop, move("a", "b"), variables=declared(v="a"))) == {"a.x > b.x"}


def test_the_steps_of_a_pipeline(tmp_path):
    either = choice("@true", [move("a", "b", "Yes")], [move("a", "c", "No")]) | {
        "dependsOn": [{"activity": "W"}]
    }
    reading = read(tmp_path, activity("Wait", "W"), either)
    (own,) = (each for each in reading.objects if each.kind == "pipeline")
    assert (own.name, own.process) == (Name("Data Factory", tmp_path.name, "", "Load"), "Load")
    assert [each[:3] for each in own.steps] == [
        ("Load / W", (), ""),
        ("Load / If", ("Load / W",), ""),
        ("Load / If / Yes", (), "Load / If"),
        ("Load / If / No", (), "Load / If"),
    ]


def test_a_trigger_is_a_schedule_and_passes_parameters(tmp_path):
    schedule = {"weekDays": ["Monday", "Friday"], "hours": [6], "minutes": [0, 30]}
    trigger = {
        "type": "ScheduleTrigger",
        "runtimeState": "Stopped",
        "pipelines": [{"pipelineReference": {"referenceName": "Load"}, "parameters": {"origin": "a"}}],
        "typeProperties": {
            "recurrence": {"frequency": "Week", "interval": 1, "timeZone": "UTC", "schedule": schedule}
        },
    }
    more = {
        "trigger/Early": trigger,
        "factory/shop": {"globalParameters": {"to": {"type": "string", "value": "b"}}},
    }
    reading = read(tmp_path, move(FROM, "@pipeline().globalParameters.to"), more=more, origin=None)
    (own,) = (each for each in reading.objects if each.kind == "pipeline")
    assert own.schedules == ("every week on Monday, Friday at 06:00, 06:30 UTC (trigger Early, stopped)",)
    assert (own.name.database, flows(reading), causes(reading)) == ("shop", {"a.x > b.x"}, [])


def test_a_package_is_called(tmp_path):
    running = activity("ExecuteSSISPackage", "Old", packageLocation={"packagePath": "Prod/Etl/Daily.dtsx"})
    assert causes(read(tmp_path, running)) == ["it starts the package Daily, which is not loaded"]
    (tmp_path / "old").mkdir()
    (tmp_path / "old/Daily.dtsx").write_text(package(), encoding="utf-8")
    assert calls(read(tmp_path, running)) == {("Load / Old", "SSIS.old.Daily")}


def test_a_notebook_is_a_problem_with_the_tables_that_it_names(tmp_path):
    lines = [
        "from os import path\n",
        "spark.sql('select * from lake.raw')\n",
        "df.write.saveAsTable(f'stg_{n}')\n",
    ]
    cells = [{"cell_type": "code", "source": [*lines, "print('read from the', 'marks')"]}]
    (tmp_path / "notebook").mkdir()
    (tmp_path / "notebook/Clean.json").write_text(
        json.dumps({"name": "Clean", "properties": {"cells": cells}})
    )
    (problem,) = read(
        tmp_path, activity("SynapseNotebook", "N", notebook={"referenceName": "Clean"})
    ).problems
    assert problem.cause == "SynapseNotebook: its notebook Clean is not followed; it names raw"
    assert (problem.mentions, problem.tables) == (("marks", "raw"), (Name("*", "*", "*", "stg_*"),))


@pytest.mark.parametrize("kind", ["DatabricksNotebook", "Custom", "SomethingNew"])
def test_an_opaque_activity_may_use_anything(tmp_path, kind):
    (problem,) = read(tmp_path, activity(kind, "It", notebookPath="/x")).problems
    assert (problem.process, problem.tables) == ("Load / It", (Name("*", "*", "*", "*"),))

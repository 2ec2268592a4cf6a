"""Each transformation of a mapping data flow: a script, and every flow that it gives."""

import re
from pathlib import Path

import pytest

from tests.pipelines.dataflow_files import causes, flows_of, read

S = "source(output(id as integer, a as string, b as decimal(10,2) '#.00'), allowSchemaDrift: false) ~> S\n"
T = "source(output(id as integer, c as string)) ~> T\n"
_, *CASES = (Path(__file__).parent / "dataflow_cases.txt").read_text(encoding="utf-8").split("\n# ")


def into(stream, mapping):
    return f"\n{stream} sink(mapColumn({mapping})) ~> Out"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.partition("\n")[0])
def test_flows(tmp_path, case):
    script, _, expected = case.partition("\n")[2].partition("\n= ")
    flows, _, cause = expected.strip().partition("\n! ")
    reading = read(tmp_path, re.sub(r"(?m)^[ST]$", lambda found: {"S": S, "T": T}[found[0]], script))
    assert flows_of(reading) == set(flows.split())
    assert cause in causes(reading) if cause else causes(reading) == ""


def test_a_flow_shows_each_expression_and_condition(tmp_path):
    script = (
        S
        + "S derive(a = trim(a)) ~> D\nD filter(b  >\n0) ~> F\nF aggregate(x = max(a)) ~> G"
        + into("G", "x")
    )
    shown = {flow.source.column: flow.transformation for flow in read(tmp_path, script).flows}
    assert shown == {"a": "trim(a) → max(a)", "b": "F: b > 0"}


def test_columns_are_used_although_they_reach_no_sink(tmp_path):
    reading = read(tmp_path, S + "S sort(asc(a, true)) ~> O" + into("O", "x = id"))
    used = {(each.name.table, each.name.column, each.use) for each in reading.usages}
    assert {("S", "b", "read"), ("S", "a", "filter"), ("Out", "x", "write")} <= used


def test_secrets_are_not_kept(tmp_path):
    script = (
        "parameters{ pin as string ('hunter1') }\n"
        + S
        + "S derive(password = concat(a, 'hunter2'), y = a + 'https://h/?sig=hunter3', z = a + $pin) ~> D\n"
        "D call(mapColumn(a), headers = ['Authorization' -> 'hunter4'], output(body as string)) ~> C"
        + into("C", "x = password, y, z")
    )
    reading = read(tmp_path, script)
    assert flows_of(reading) == {"S.a>Out.x", "S.a>Out.y", "S.a>Out.z"}
    assert "hunter" not in repr(reading)


def test_a_long_chain_of_transformations_and_a_long_formula_are_followed(tmp_path):
    steps = "".join(f"D{at} derive(a = trim(a)) ~> D{at + 1}\n" for at in range(1500))
    script = S + f"S derive(a = {' + '.join(['a'] * 3000)}) ~> D0\n{steps}" + into("D1500", "x = a")
    assert flows_of(read(tmp_path, script)) == {"S.a>Out.x"}

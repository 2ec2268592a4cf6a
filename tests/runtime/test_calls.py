import pytest

from mssql_lineage.readers.runtime.calls import Call, requests
from mssql_lineage.readers.runtime.event_xml import parse
from tests.runtime.events import batch, dynamic, error, event, inside, xml


def shape(step):
    return {step.module or "dynamic": [*map(shape, step.steps)]} if isinstance(step, Call) else step.text


def shapes(*events):
    return [[*map(shape, each.batch.steps)] for each in requests(parse(xml(*events), "f").events)]


def test_statements_nest_in_the_calls_that_ran_them():
    events = (
        inside("Q", "q", 2),
        inside("P", "EXEC Q"),
        dynamic("d"),
        inside("P", "EXEC(@s)"),
        batch("EXEC P"),
    )
    assert shapes(*events) == [[{"P": [{"Q": ["q"]}, "EXEC Q", {"dynamic": ["d"]}, "EXEC(@s)"]}, "EXEC P"]]


def test_sessions_that_overlap_stay_apart():
    events = inside("P", "p"), inside("Q", "q", session_id=52), dynamic("d"), inside("P", "EXEC(@s)")
    assert shapes(*events) == [[{"P": ["p", {"dynamic": ["d"]}, "EXEC(@s)"]}], [{"Q": ["q"]}]]


@pytest.mark.parametrize("field", ["attach_activity_id", "sql_text"])
def test_dynamic_sql_belongs_to_a_procedure_only_within_its_request(field):
    first = inside("P", "p", **{field: "A-1"})
    assert shapes(first, dynamic("d", **{field: "A-1"})) == [[{"P": ["p", {"dynamic": ["d"]}]}]]
    apart = shapes(first, dynamic("d", **{field: "B-1"}))
    assert [step for steps in apart for step in steps] == [{"P": ["p"]}, {"dynamic": ["d"]}]


def test_dynamic_sql_between_two_lines_of_a_procedure_belongs_to_it():
    events = inside("P", "a", line_number=3), dynamic("d"), inside("P", "b", line_number=9)
    assert shapes(*events) == [[{"P": ["a", {"dynamic": ["d"]}, "b"]}]]


def test_the_end_of_a_remote_call_ends_its_procedure():
    events = inside("P", "a"), event("rpc_completed", statement="exec P"), inside("P", "b")
    assert shapes(*events) == [[{"P": ["a"]}], [{"P": ["b"]}]]


def test_events_are_put_in_order_of_time():
    events = parse(xml(batch("a"), batch("b")), "f").events
    assert [step.text for step in requests(events[::-1])[0].batch.steps] == ["a", "b"]


FRAME = "<frame level='1' line='4' offsetStart='80' offsetEnd='120'/>"


@pytest.mark.parametrize(
    ("fields", "counts"),
    [
        ({"offset": 80, "duration": 2_000_000, "row_count": 5}, False),
        ({"offset": 200, "duration": 2_000_000, "row_count": 0}, False),
        ({"offset": 200, "duration": 2_000_000, "row_count": 1}, True),
        ({"offset": 80, "duration": 10, "row_count": 0}, True),
    ],
)
def test_a_statement_that_raised_an_error_does_not_count(fields, counts):
    found = shapes(error(tsql_frame=FRAME), batch("a", **fields), batch("b"))
    assert found == [["a", "b"] if counts else ["b"]]


def test_an_error_of_another_session_or_request_fails_nothing():
    assert shapes(error(session_id=52), batch("a")) == [["a"]]
    assert shapes(error(attach_activity_id="A-1"), batch("a", attach_activity_id="B-1")) == [["a"]]


def test_statements_that_were_only_compiled_do_not_count():
    assert shapes(batch("SET FMTONLY ON"), batch("a"), batch("set fmtonly off"), batch("b")) == [["b"]]

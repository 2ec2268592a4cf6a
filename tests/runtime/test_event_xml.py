import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import decode
from mssql_lineage.readers.runtime.event_xml import parse
from tests.runtime.events import START, batch, dynamic, error, event, inside, ring, xml

SQL = "INSERT b (x) SELECT x FROM a WHERE x < 1"
ONE = xml(inside("Load", SQL, query_hash=31, line_number=7))


@pytest.mark.parametrize(
    "text",
    [
        ONE,
        f'<?xml version="1.0" encoding="utf-16"?>\n<events>{ONE}</events>',
        f'<RingBufferTarget truncated="0">{ONE}</RingBufferTarget>',
        f'<rows xmlns="urn:x"><row><event_data>{ONE}</event_data></row></rows>',
        f"event_data\n----------\n{ONE}\n\n(1 row affected)\n",
        ONE.replace("<value>", "<type name='x'/><value>\r\n\t\t").replace("</value>", "\r\n\t</value>"),
        ONE.replace(SQL.replace("<", "&lt;"), f"<![CDATA[{SQL}]]>"),
        ONE.replace("x &lt; 1", "x &lt;&#x0B;1"),
        ONE.replace("08:00:00.000Z", "10:00:00.0000000+02:00"),
    ],
)
def test_every_way_of_saving_an_event_gives_the_same(text):
    (found,), problems = parse(text, "f")
    assert (found.text, found.module, found.session, found.database) == (SQL, "Load", "51", "DW")
    assert (found.time, found.line, found.query_hash, problems) == (START, 7, "0x000000000000001F", [])


def test_a_signed_hash_is_spelled_as_query_store_spells_it():
    (found,) = parse(xml(batch(SQL, query_hash_signed=-2)), "f").events
    assert found.query_hash == "0xFFFFFFFFFFFFFFFE"


def test_messages_functions_and_other_events_are_passed_over():
    others = error(severity=10), inside("f", "RETURN 1", object_type=20038), event("login")
    assert [each.text for each in parse(xml(*others, batch(SQL)), "f").events] == [SQL]


def test_a_bad_event_costs_only_itself():
    text = xml(batch("a", line_number="x"), batch("b"), batch("c")).replace("2025-03-01T08:00:02.000Z", "3/1")
    events, problems = parse(text, "f")
    assert [each.text for each in events] == ["b"]
    assert [(each.place, each.cause.split()[1]) for each in problems] == [
        ("event 1", "line_number"),
        ("event 3", "timestamp"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ring(batch(SQL), truncated=1), "newest events are missing"),
        (ring(batch(SQL)).replace('droppedCount="0"', 'droppedCount="3"'), "dropped some events"),
        (ring(event("sql_batch_completed", batch_text=SQL)), "capture sp_statement_completed"),
    ],
)
def test_what_a_capture_lacks_is_a_problem(text, cause):
    (problem,) = parse(text, "f").problems
    assert cause in problem.cause


@pytest.mark.parametrize("text", [ring(), "<events/>"])
def test_a_capture_may_be_empty(text):
    assert parse(text, "f") == ([], [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ONE[:-30], "line 11: this is not whole XML"),
        ('"' + ONE.replace('"', '""') + '"', "not as CSV"),
        ("<project><name>x</name></project>", "holds no Extended Events"),
        ("<events>&lt;event/&gt;</events>", "holds no Extended Events"),
        ("", "holds no Extended Events"),
        ('<!DOCTYPE e [<!ENTITY t "b">]>' + ONE.replace("INSERT b", "INSERT &t;"), "DOCTYPE"),
        (ONE.replace("INSERT b", "INSERT &t;"), "undefined entity"),
    ],
)
def test_other_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse(text, "f")


def test_utf_8_in_two_scripts_is_not_taken_for_windows_1252():
    first = inside("P", "SELECT [Größe] INTO #t\nFROM a WHERE y < 'é'", query_hash=7, line_number=3)
    text = ring(
        first,
        dynamic("INSERT b (x) SELECT [Größe] FROM #t 凡干稗痘"),
        inside("P", "EXEC(@s)"),
        batch("EXEC etl.P"),
    )
    text = f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'
    assert decode(text.encode(), "f") == text

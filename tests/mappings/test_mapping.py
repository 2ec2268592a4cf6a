import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mssql_lineage import writers
from mssql_lineage.base import files
from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import Name
from mssql_lineage.readers import registry
from mssql_lineage.readers.options import ReadOptions
from tests.helpers import HEADER, flow

ROWS = "S,D,dbo,a,Größe,S,D,dbo,b,Prix €\nS,D,dbo,a,,S,D,dbo,c,\n"
CLEAN = f"{HEADER}\n{ROWS}"
FLOWS = [flow("a.Größe", "b.Prix €", ""), flow("a", "c", "")]


def read(folder, content, **options):
    path = folder / "m.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return registry.read(path, ReadOptions(**options)).flows


SAVED = {
    "clean": CLEAN,
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "semicolons": CLEAN.replace(",", ";"),
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "a title": "Lineage, as of May\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,,,,\n"),
    "an extra column": "".join(f"id,{line}\n" for line in CLEAN.splitlines()),
    "reordered": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "trailing commas": f"{HEADER}\n" + ROWS.replace("\n", ",,\n"),
    "spaces": CLEAN.replace(",", " ,\xa0").replace("Prix €", "Prix\xa0€"),
    "brackets": CLEAN.replace("dbo", "[dbo]").replace("Größe", "[Größe]"),
    "null": CLEAN.replace("a,,", "a,NULL,").replace("c,\n", "c,NULL\n"),
    "spoken headers": HEADER.replace("_name", "").replace(".", " ").title() + "\n" + ROWS,
    "snake headers": HEADER.replace("_name", "").replace(".", "_").replace("server", "system") + "\n" + ROWS,
    "the schema in the table's cell": CLEAN.replace("dbo,a", ",dbo.a").replace("dbo,b", "dbo,DBO.b"),
    "both in brackets": CLEAN.replace("dbo,a", ",[dbo].[a]"),
    "the header again": CLEAN + HEADER,
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same_flows(tmp_path, form):
    assert read(tmp_path, SAVED[form]) == FLOWS


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("S,D,dbo,,x,S,D,dbo,b,y", "source.table_name is empty"),
        (",D,dbo,a,x,S,D,dbo,b,y", "give --system"),
        ("S,D,dbo,a,x,S,D,dbo,b,", "target.column_name is empty"),
        ("S,D,a,x,S,D,dbo,b,y", "has 9 cells"),
        ("S,D,dbo,a,x,y,S,D,dbo,b,y", "has 11 cells"),
        ('S,D,dbo,"a,x,S,D,dbo,b,y', "quote is not closed"),
        (f"S,D,dbo,{'a' * 801},x,S,D,dbo,b,y", "limit of 800"),
    ],
)
def test_a_broken_row_names_its_file_line_and_cause(tmp_path, row, cause):
    with pytest.raises(BadInput, match=f"m.csv, line 4: .*{cause}"):
        read(tmp_path, f"{CLEAN}{row}\n{ROWS}")


def test_all_bad_rows_are_reported_together_by_the_line_where_each_starts(tmp_path):
    text = f'{HEADER},kind,notes\nS,D,,a,x,S,D,,b,y,sideways,"two\nlines"\nS,D,,a,x,S,D,,,y\n'
    with pytest.raises(BadInput, match=r"line 2: kind is 'sideways'.*\n.*line 4: target.table_name"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        (ROWS, "no header"),
        (CLEAN.replace("target.schema", "target.shema"), "no target.schema_name"),
        (CLEAN.replace("\n", ",Source Table\n", 1), "more than one column means source.table_name"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "is not text"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, content)


def test_options_fill_in_only_what_the_file_leaves_out(tmp_path):
    text = "Source Database,Source Table,Target Table,Process\nOwn,a,b,\n"
    assert read(tmp_path, text, system="S", database="D", process="P") == [
        Flow(Name("S", "Own", "", "a"), Name("S", "D", "", "b"), "P")
    ]


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(BadInput, match="over the limit"):
        read(tmp_path, CLEAN)


TEXT = st.one_of(
    st.sampled_from(["NULL", "NA", "*", "=1+1", "'=1", "@x", "-", "[a]", "'NULL", "007", "Ã©"]),
    st.text("a'\"=,;[]\\%é漢😀\n\x1b ", min_size=1).map(str.strip).filter(bool),
)
MAYBE = st.one_of(st.just(""), TEXT)
NAMES = st.builds(Name, TEXT, TEXT, MAYBE, TEXT, MAYBE)
ANY_FLOWS = st.lists(
    st.builds(
        Flow, NAMES, NAMES, TEXT, st.sampled_from(["direct", "indirect"]), MAYBE, MAYBE, st.just(Evidence())
    ),
    max_size=4,
)


def test_a_dot_that_may_end_a_schema_is_kept_and_remarked_on(tmp_path):
    (tmp_path / "m.csv").write_text(f"{HEADER}\nS,D,,Sales.Order,x,S,D,,[Sales].Line,y\n")
    reading = registry.read(tmp_path / "m.csv", ReadOptions())
    assert [end[2:4] for end in reading.flows[0][:2]] == [("", "Sales.Order"), ("Sales", "Line")]
    assert "'Sales.Order' is taken for a table with a dot" in reading.remarks[0]


@pytest.mark.parametrize("table", ["dbo.a", "s.a", "[s].[a]", "[s].a", "a.[b]", "a.csv"])
@pytest.mark.parametrize("schema", ["", "s"])
def test_a_table_with_a_dot_is_exported_so_that_it_keeps_it(tmp_path, schema, table):
    flows, out = [flow("a.x", "b.x")._replace(source=Name("S", "D", schema, table, "x"))], io.BytesIO()
    writers.write(flows, "csv", out)
    assert read(tmp_path, out.getvalue()) == flows


@given(ANY_FLOWS)
def test_an_exported_csv_loads_unchanged(tmp_path_factory, flows):
    out = io.BytesIO()
    writers.write(flows, "csv", out)
    assert read(tmp_path_factory.getbasetemp(), out.getvalue()) == flows

"""The R inside the generated T-SQL draws what the local path draws. No SQL Server takes part."""

import re
import subprocess

import pytest

from mssql_lineage.base.errors import RenderError
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.render import in_database
from mssql_lineage.render.picture import Picture
from mssql_lineage.render.record import RECORD_NAME
from mssql_lineage.render.rscript import find_rscript
from tests.helpers import EXAMPLE, flow
from tests.literals import declared
from tests.render.drawn import draw, read_flows

ODD = Name("Zürich", 'O\'Neil "DB"', "dbo", "Größe\\", "$(x) 100%")
PROCESS = "Löad'); stop('x') #"
ODD_FLOWS = [
    Flow(ODD, flow("a.x", "b.y").source, PROCESS),
    flow("a.x", "b.y"),
    flow("a.k", "b", kind="indirect"),
]


def r_value(value):
    """An integer, or UTF-8 that is not marked as such."""
    if isinstance(value, int):
        return f"{value}L"
    return "'" + "".join(f"\\x{byte:02x}" for byte in value.encode()) + "'"


def input_frame(sql, flows):
    """The columns are named by the T-SQL, unless given by name. They are factors on R 3, by its default."""
    if isinstance(flows, dict):
        return frame_of(flows)
    rows = [
        {
            "process": each.process,
            "kind": each.kind,
            **{f"Source{part.title()}": text for part, text in each.source._asdict().items()},
            **{f"Target{part.title()}": text for part, text in each.target._asdict().items()},
        }
        for each in flows
    ]
    named = [*re.findall(r"^ +f\.(\w+) AS (\w+),$", sql, re.M), ("process", "process"), ("kind", "kind")]
    return frame_of({alias: [row[key] for row in rows] for key, alias in named})


def frame_of(columns):
    vectors = (f"{name} = c({', '.join(map(r_value, values))})" for name, values in columns.items())
    return "data.frame(" + ",\n".join(vectors) + ")"


def run_its_r(sql, flows, folder, values=None, empty="''"):
    """The rows of FileName, Content and Problem. `empty` is how R gets an empty parameter."""
    values = declared(sql) | (values or {})
    passed = dict(re.findall(r"^ +@(\w+) = (@\w+)[,;]$", sql, re.M))
    names = re.findall(r"@(\w+) ", re.search(r"@params = N'(.*)'", sql)[1])
    (folder / "script.R").write_bytes(values[passed["script"]].encode("ascii"))
    lines = [
        *(
            f"{name} <- {r_value(values[passed[name]]) if values[passed[name]] != '' else empty}"
            for name in names
        ),
        f"InputDataSet <- {input_frame(sql, flows)}",
        "eval(parse(text = readChar('script.R', file.size('script.R'))))",
        "stopifnot(is.data.frame(OutputDataSet), vapply(OutputDataSet, is.character, NA))",
        "writeLines(do.call(paste, c(unname(OutputDataSet), sep = ',')), 'reply')",
    ]
    (folder / "host.R").write_text("\n".join(lines))
    rscript = find_rscript()
    subprocess.run([rscript.path, "host.R"], cwd=folder, env=rscript.env | {"LC_ALL": "C"}, check=True)
    rows = (line.split(",") for line in (folder / "reply").read_text("ascii").splitlines())
    return [(name, bytes.fromhex(data), bytes.fromhex(said).decode("utf-16-le")) for name, data, said in rows]


def run_batch(picture, flows, folder, server_folder, empty="''"):
    sql, values = in_database.batch(picture, str(server_folder))
    variables = re.findall(r"^DECLARE (@\w+) \S+ = \?;$", sql, re.M)
    return run_its_r(sql, flows, folder, dict(zip(variables, values, strict=True)), empty)


def contents(files):
    return {file.name: file.read_bytes() for file in files if file.name != RECORD_NAME}


@pytest.fixture
def volume(tmp_path):
    (tmp_path / "völume 100%").mkdir()
    return tmp_path / "völume 100%"


def test_the_procedure_writes_the_same_pictures_of_the_example(tmp_path, volume):
    flows = read_flows(EXAMPLE)
    rows = run_its_r(in_database.procedure_script(), flows, tmp_path, {"@OutputDir": str(volume)})
    expected = contents(draw(flows, tmp_path / "local"))
    assert len(expected) >= 4
    assert rows == [(name, b"", "") for name in expected]
    assert contents(volume.iterdir()) == contents((tmp_path / "local").iterdir())


@pytest.mark.parametrize(
    "options",
    [
        {"focus": ODD, "direction": "down", "depth": 1},
        {"process": PROCESS, "format": "svg"},
        {"indirect": True, "format": "json", "max_side": 2000},
        {"levels": ("schema", "process", "table"), "fit": "slide", "exclude": ("Größe*",), "all_lines": True},
        {"groups": (("Zürich's", ("Zürich",)),), "focus_group": "Zürich's"},
    ],
)
def test_the_script_writes_the_same_files_for_odd_names_and_filters(tmp_path, volume, options):
    run_its_r(in_database.script(Picture(**options), str(volume)), ODD_FLOWS, tmp_path)
    assert draw(ODD_FLOWS, tmp_path / "local", **options)
    assert contents(volume.iterdir()) == contents((tmp_path / "local").iterdir())


@pytest.mark.parametrize("writable", [True, False])
def test_the_client_gets_the_same_pictures_whether_or_not_the_server_can_write(tmp_path, volume, writable):
    folder = volume if writable else volume / "missing"
    rows = run_batch(Picture(), ODD_FLOWS, tmp_path, folder)
    assert contents(in_database.save(rows, tmp_path / "out")) == contents(draw(ODD_FLOWS, tmp_path / "local"))
    assert rows[0][2] == ("" if writable else f"R cannot write to the folder {folder} on the server.")


def test_an_error_in_r_comes_back_as_data_with_its_unicode(tmp_path, volume):
    rows = run_batch(Picture(process="日本"), ODD_FLOWS, tmp_path, volume)
    with pytest.raises(RenderError, match="Nothing to draw: there are no flows in process 日本"):
        in_database.save(rows, tmp_path / "out")


@pytest.mark.parametrize("empty", ["NULL", "character(0)", "NA", "NA_character_", "factor('')"])
def test_an_empty_parameter_may_reach_r_in_any_form(tmp_path, empty):
    rows = run_batch(Picture(), ODD_FLOWS, tmp_path, "", empty)
    assert contents(in_database.save(rows, tmp_path / "out")) == contents(draw(ODD_FLOWS, tmp_path / "local"))

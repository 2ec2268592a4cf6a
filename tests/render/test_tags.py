"""Marks for tagged data."""

import json

import pytest

from mssql_lineage.render import in_database, local
from mssql_lineage.render.picture import Picture
from tests.helpers import flow, name, write_mapping
from tests.render.drawn import draw, geometry, job
from tests.render.test_in_database import ODD, ODD_FLOWS, contents, run_batch

FLOWS = [
    flow("a.Email", "b.To", "Copy"),
    flow("a.Id", "b.Id", "Copy"),
    flow("b.To", "c.Hash", "Hash", transformation="HASH(To)"),
    flow("c", "d", "Dump"),
    flow("b.Id", "e.Id", "Keys"),
]
STATES = {"a.Email": "copy", "b.To": "copy", "c.Hash": "derived", "d": "may hold"}
MARKS = {"tag": "100% PII", "tagged": tuple((name(each), state) for each, state in STATES.items())}


def marked(page):
    parts = [each for box in page["boxes"] for each in (box, *box["rows"])]
    return {each["name"].removeprefix("S.D.dbo."): each["tagged"] for each in parts if each["tagged"]}


def test_a_named_picture_marks_the_rows_and_boxes_that_tagged_lists(run, folder):
    run("load", write_mapping(folder / "m.csv", FLOWS))
    (folder / "lineage.toml").write_text(
        '[tags]\nPII = ["Email"]\n[pictures.p]\nlevel = "column"\nformat = "json"\ntag = "pii"'
    )
    assert run("render", "--picture", "p").code == 0
    (page,) = json.loads((folder / "output/p/ColumnDataFlow.json").read_text())["pages"]
    assert marked(page) == STATES | {"a": "copy", "b": "copy", "c": "derived"}
    assert "DECLARE @Tag nvarchar(max) = N'PII';" in run("sql", "--all-levels", "--tag", "*").out
    assert "Nothing to mark" in run("render", "--all-levels", "--match", "Fax").err


def test_a_box_has_the_strongest_mark_within_it(tmp_path):
    pages = geometry(FLOWS, tmp_path, ["database", "process", "drill"], **MARKS)
    assert marked(pages["database"][0]) == marked(pages["drill"][0]) == {"S.D": "copy"}
    assert marked(pages["process"][0]) == {"Copy": "copy", "Hash": "derived", "Dump": "may hold"}


def test_every_format_has_the_marks_and_their_legend(tmp_path):
    formats = ("svg", "drawio", "mermaid", "png", "pdf")
    jobs = [job(FLOWS, tmp_path / each, ["column"], format=each, **MARKS) for each in formats]
    plain = [job(FLOWS, tmp_path / "plain" / each, ["column"], format=each) for each in formats[3:]]
    svg, drawio, mermaid, *painted = (files[0].read_bytes() for files in local.draw_many([*jobs, *plain]))
    for text in (svg, drawio):
        assert b"Derived from 100% PII" in text
        # Two rows, their boxes and the legend.
        assert text.count(b'fill="#B0135B"') + text.count(b"fillColor=#B0135B") == 5
    assert all(words in mermaid.decode() for words in ('["To ●"]', '["Hash ○"]', "□ May hold 100#37; PII"))
    assert len(set(painted)) == 4


@pytest.mark.parametrize("level", ["table", "column"])
def test_the_front_page_and_the_pages_of_a_large_picture_are_marked(tmp_path, level):
    flows = [flow(f"s{n}.x", f"t{n}.x") for n in range(70)]
    marks = {"tag": "PII", "tagged": ((name("t3.x"), "derived"),)}
    front, *pages = geometry(flows, tmp_path, [level], max_side=1000, **marks)[level]
    assert set(marked(front).values()) == {"derived"}
    assert sum(marked(page).get("t3") == "derived" for page in pages) == 1


def test_the_server_draws_the_same_marks(tmp_path):
    options = {"levels": ("column",), "format": "svg", "tag": "Zürich's", "tagged": ((ODD, "copy"),)}
    files = in_database.save(run_batch(Picture(**options), ODD_FLOWS, tmp_path, ""), tmp_path / "out")
    assert contents(files) == contents(draw(ODD_FLOWS, tmp_path / "local", **options))
    assert files[0].read_bytes().count(b'fill="#B0135B"') == 3

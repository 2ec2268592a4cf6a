import random
import re
from xml.etree import ElementTree

import pytest
from PIL import Image

from mssql_lineage.base.errors import RenderError
from mssql_lineage.render.record import RECORD_NAME
from mssql_lineage.render.sources import r_files
from tests.helpers import EXAMPLE, flow, name
from tests.render.drawn import draw, geometry, read_flows


@pytest.mark.parametrize("format", ["png", "svg"])
def test_the_same_lineage_in_any_order_gives_the_same_bytes(tmp_path, format):
    flows = read_flows(EXAMPLE)
    first = draw(flows, tmp_path / "one", format=format)
    random.Random(1).shuffle(flows)
    second = draw(flows, tmp_path / "two 100% é", format=format)
    assert [file.stem for file in first] == [
        f"{n}DataFlow" for n in ("System", "Database", "Table", "Column")
    ]
    assert [file.read_bytes() for file in first] == [file.read_bytes() for file in second]


def test_text_stays_inside_its_box_in_the_png(tmp_path):
    flows = [flow("W" * 200 + "." + "売上" * 40, "Ünï." + "M" * 39)]
    (page,) = geometry(flows, tmp_path, ["column"])["column"]
    image = Image.open(draw(flows, tmp_path, ["column"])[0]).convert("L")
    assert image.size == (page["width"], page["height"])
    for box in page["boxes"]:
        left, top, right, bottom = box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]
        assert image.crop((left + 8, top + 8, right - 8, bottom - 8)).getextrema()[0] < 80
        assert image.crop((right - 10, top + 12, right - 4, bottom - 12)).getextrema()[0] > 150


def test_cjk_is_drawn_as_letters_not_as_one_missing_glyph(tmp_path):
    def ink(text):
        flows = [flow(f"a.{text}", "b.x")]
        row = geometry(flows, tmp_path, ["column"])["column"][0]["boxes"][0]["rows"][0]
        image = Image.open(draw(flows, tmp_path, ["column"])[0]).convert("L")
        area = (row["x"] + 8, row["y"] + 4, row["x"] + 90, row["y"] + row["height"] - 4)
        return sum(image.crop(area).histogram()[:128])

    # One stroke against many. Boxes for missing glyphs would hold about the same ink.
    assert 0 < 3 * ink("一") < ink("鬱")


def test_svg_has_names_as_real_text(tmp_path):
    odd = "<b>&\"'\\n %s"
    (file,) = draw([flow(f"a.{odd}", "b.売上")], tmp_path, ["column"], format="svg")
    texts = [text.text for text in ElementTree.parse(file).iterfind(".//{*}text")]
    assert {odd, "売上", "Column data flow"} <= set(texts)


def test_a_focused_picture_has_a_safe_name_of_its_own(tmp_path):
    flows = [flow("a/b.x", "a|b.x")]
    files = [draw(flows, tmp_path, ["table"], focus=name(table))[0] for table in ("a/b", "a|b")]
    assert files[0] != files[1]
    assert all(re.fullmatch(r"TableDataFlow-[\w-]+\.png", file.name) for file in files)


def test_a_picture_that_cannot_be_replaced_leaves_no_draft(tmp_path):
    (tmp_path / "TableDataFlow.png" / "kept").mkdir(parents=True)
    with pytest.raises(RenderError, match=r"Cannot write TableDataFlow\.png"):
        draw([flow("a.x", "b.x")], tmp_path, ["table"])
    assert {file.name for file in tmp_path.iterdir()} == {RECORD_NAME, "TableDataFlow.png"}


@pytest.mark.parametrize("file", r_files(), ids=lambda file: file.name)
def test_the_r_code_survives_a_t_sql_literal(file):
    code = file.read_bytes()
    assert code.isascii() and b"\r" not in code and b"\\\n" not in code

"""PDF, draw.io and Mermaid hold what the geometry holds, and names stay text in each."""

import re
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader
from shapely import LineString

from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.render import in_database
from mssql_lineage.render.picture import LEVEL_CHOICES, Picture
from tests.helpers import EXAMPLE, flow
from tests.render.drawn import draw, geometry, read_flows
from tests.render.test_in_database import contents, run_batch

FORMATS = {"pdf": ".pdf", "drawio": ".drawio", "mermaid": ".mmd"}
NAMES = [
    'O\'Neil "x"',
    "<b>a&amp;b</b>",
    "Größe Ωμέγα Счёт",
    "[a](b) {c} |d|",
    "Profit office",
    "`a` *b* _c_ $$d$$",
    "#35; 100%% \\n",
    "direction TB",
    "1. endobj",
    "end",
]
ODD = [Flow(Name("S", "D", "", "from", name), Name("S", "D", "", name, "to"), f"{name}!") for name in NAMES]
CHAIN = [flow(f"t{n}.x", f"t{n + 1}.x") for n in range(24)]
AREA = ("x", "y", "width", "height")


def drawn(flows, folder, level, format, **options):
    (file,) = draw(flows, folder, [level], format=format, **options)
    assert file.name == f"{level.title()}DataFlow{FORMATS[format]}"
    return file


def pages(flows, folder, level, **options):
    """The geometry at a scale of 1: a small PNG is doubled."""
    found = geometry(flows, folder, [level], **options)[level]
    return [scaled(page, 12 / page["font_px"]) for page in found]


def scaled(value, factor):
    if isinstance(value, dict):
        return {key: scaled(each, factor) for key, each in value.items()}
    if isinstance(value, list):
        return [scaled(each, factor) for each in value]
    return value * factor if type(value) in (int, float) else value


def parts(page):
    rows = [row for box in page["boxes"] for row in box["rows"]]
    return [*page["containers"], *page["boxes"], *rows]


def leads(page):
    return [part for part in parts(page) if part.get("page", "") not in ("", page["file"])]


@pytest.mark.parametrize("format", FORMATS)
def test_the_database_writes_the_same_bytes_at_every_level(tmp_path, format):
    flows = ODD + CHAIN
    options = {"format": format, "max_side": 1500}
    rows = run_batch(Picture(LEVEL_CHOICES, **options), flows, tmp_path, tmp_path / "missing")
    expected = contents(draw(flows[::-1], tmp_path / "local", LEVEL_CHOICES, **options))
    assert len(expected) == len(LEVEL_CHOICES)
    assert contents(in_database.save(rows, tmp_path / "out")) == expected


@pytest.mark.parametrize("level", ["table", "column"])
def test_a_pdf_has_each_page_at_its_size_with_its_links(tmp_path, level):
    expected = pages(CHAIN, tmp_path, level, max_side=1000)
    pdf = PdfReader(drawn(CHAIN, tmp_path, level, "pdf", max_side=1000), strict=True)
    assert len(expected) > 2
    assert [mark.title for mark in pdf.outline] == [page["title"] for page in expected]
    assert [pdf.get_destination_page_number(mark) for mark in pdf.outline] == list(range(len(expected)))
    files = {sheet.indirect_reference: page["file"] for sheet, page in zip(pdf.pages, expected, strict=True)}
    assert any(map(leads, expected))
    for sheet, page in zip(pdf.pages, expected, strict=True):
        assert list(sheet.mediabox) == [0, 0, page["width"], page["height"]]
        assert page["title"] in sheet.extract_text()
        assert not sheet.images
        links = [(link["/Rect"][0], link["/Rect"][3], files[link["/Dest"][0]]) for link in sheet["/Annots"]]
        assert sorted(links) == sorted((to["x"], page["height"] - to["y"], to["page"]) for to in leads(page))


def test_a_pdf_has_names_as_text_and_no_date(tmp_path):
    (page,) = pages(ODD, tmp_path, "table")
    file = drawn(ODD, tmp_path, "table", "pdf")
    pdf = PdfReader(file, strict=True)
    text = pdf.pages[0].extract_text()
    assert [name for name in NAMES if name not in text] == []
    assert list(pdf.pages[0].mediabox)[2:] == [page["width"], page["height"]]
    assert pdf.metadata is None
    assert b"CreationDate" not in file.read_bytes()


def test_a_pdf_page_stays_within_what_acrobat_shows(tmp_path):
    flows = [flow(f"wide.c{n}", f"copy.c{n}") for n in range(800)]
    (page,) = pages(flows, tmp_path, "column", max_side=32000)
    (sheet,) = PdfReader(drawn(flows, tmp_path, "column", "pdf", max_side=32000)).pages
    assert 14300 < sheet.mediabox.height <= 14400 < page["height"]
    (scale, *_), operator = sheet.get_contents().operations[0]
    assert (operator, scale * page["height"]) == (b"cm", pytest.approx(sheet.mediabox.height, abs=0.1))


class Diagram:
    def __init__(self, element):
        objects = element.findall(".//root/*")
        self.cells = {each.get("id"): each for each in objects}
        assert len(self.cells) == len(objects)
        self.parts = [each for each in objects if each.get("name")]
        self.edges = [each for each in objects if each.find("mxCell[@source]") is not None]

    def area(self, id):
        if id == "1":
            return [0, 0, 0, 0]
        cell = self.cells[id].find("mxCell")
        x, y, width, height = (float(cell.find("mxGeometry").get(key)) for key in AREA)
        left, top, _, _ = self.area(cell.get("parent"))
        return [left + x, top + y, width, height]

    def route(self, edge):
        cell = edge.find("mxCell")
        style = dict(re.findall(r"(\w+)=([^;]*)", cell.get("style")))

        def port(end, name):
            x, y, width, height = self.area(cell.get(end))
            return x + width * float(style[f"{name}X"]), y + height * float(style[f"{name}Y"])

        waypoints = [(float(point.get("x")), float(point.get("y"))) for point in cell.iter("mxPoint")]
        return LineString([port("source", "exit"), *waypoints, port("target", "entry")])

    def ends(self, edge):
        return tuple(self.cells[edge.find("mxCell").get(end)].get("name") for end in ("source", "target"))


@pytest.mark.parametrize(
    ("level", "max_side"), [("table", 4000), ("column", 4000), ("column", 1000), ("drill", 4000)]
)
def test_drawio_has_our_layout_with_attached_edges_and_links(tmp_path, level, max_side):
    flows = [*read_flows(EXAMPLE), flow("a.x", "b.x"), flow("b.x", "a.x"), flow("a.x", "a.y")]
    expected = pages(flows, tmp_path, level, max_side=max_side)
    root = ElementTree.parse(drawn(flows, tmp_path, level, "drawio", max_side=max_side)).getroot()
    assert [each.get("id") + ".png" for each in root] == [page["file"] for page in expected]
    assert (len(expected) > 1) == (max_side == 1000)
    for diagram, page in zip(map(Diagram, root), expected, strict=True):
        areas = [(part.get("name"), *diagram.area(part.get("id"))) for part in diagram.parts]
        assert sorted(areas) == sorted((part["name"], *(part[key] for key in AREA)) for part in parts(page))
        links = [(part.get("name"), part.get("link")) for part in diagram.parts if part.get("link")]
        assert sorted(links) == sorted((to["name"], f"data:page/id,{to['page'][:-4]}") for to in leads(page))
        for edge, line in zip(diagram.edges, page["edges"], strict=True):
            assert diagram.ends(edge) == (line["source"], line["target"])
            assert diagram.route(edge).hausdorff_distance(LineString(line["points"])) < 2.5


def test_a_drawio_junction_has_its_label_in_place_above_all_of_its_edges(tmp_path):
    flows = [flow(f"s{n}.x", "t.x", "Load") for n in range(3)]
    (page,) = pages(flows, tmp_path, "table")
    diagram = Diagram(ElementTree.parse(drawn(flows, tmp_path, "table", "drawio")).getroot()[0])
    (label,) = (cell for cell in diagram.cells.values() if cell.get("value") == "Load")
    assert label.get("parent") == diagram.edges[-1].get("id")
    x, y = diagram.route(diagram.edges[-1]).coords[-int(label.find("mxGeometry").get("x") == "1")]
    offset = label.find(".//mxPoint")
    place = [x + float(offset.get("x")), y + float(offset.get("y"))]
    assert place == pytest.approx([page["labels"][0][key] for key in "xy"], abs=0.2)


def test_a_drawio_box_lies_in_its_containers(tmp_path):
    flows = read_flows(EXAMPLE)
    (page,) = pages(flows, tmp_path, "drill")
    diagram = Diagram(ElementTree.parse(drawn(flows, tmp_path, "drill", "drawio")).getroot()[0])
    parent = {
        part.get("name"): diagram.cells[part.find("mxCell").get("parent")].get("name")
        for part in diagram.parts
    }
    assert page["containers"]
    for container in page["containers"]:
        for box in container["boxes"]:
            assert container["name"] in (parent[box], parent.get(parent[box]))


@pytest.mark.parametrize("level", ["table", "column"])
def test_drawio_labels_are_plain_text(tmp_path, level):
    root = ElementTree.parse(drawn(ODD, tmp_path, level, "drawio")).getroot()
    assert {each.get("label") for each in root.iter("UserObject")} >= set(NAMES)
    assert {each.get("processes") for each in root.iter("UserObject")} >= {f"{name}!" for name in NAMES}
    for cell in root.iter("mxCell"):
        assert not re.search("html=1|whiteSpace=wrap", cell.get("style", ""))


def decoded(label):
    return re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label)


def flowchart(file):
    """The first line of each label by its id, and the edges."""
    text = file.read_text("utf-8")
    nodes = re.findall(r'^ +(?:subgraph )?(\w+)[\[(]"([^"]*)"[\])]$', text, re.M)
    edges = re.findall(r'^ +(\w+) (-->|-\.->)(?:\|"([^"]*)"\|)? (\w+)$', text, re.M)
    return {id: decoded(label.split("<br>")[0]) for id, label in nodes}, edges


def test_mermaid_escapes_every_name(tmp_path):
    file = drawn(ODD, tmp_path, "table", "mermaid")
    labels, edges = flowchart(file)
    found = {(labels[source], decoded(label), labels[target]) for source, _, label, target in edges}
    assert found == {("from", f"{name}!", name) for name in NAMES}
    for label in re.findall(r'"([^"]*)"', file.read_text("utf-8")):
        assert not re.search(r"[<>&#;`*$%|\\\[\]{}]|\b_|direction |^1\. ", re.sub(r"#\d+;|<br>", "x", label))


def test_mermaid_has_columns_in_their_tables_and_dashes_indirect_flows(tmp_path):
    flows = [flow("a.x", "b.y"), flow("a.k", "b", kind="indirect")]
    file = drawn(flows, tmp_path, "column", "mermaid", indirect=True)
    labels, edges = flowchart(file)
    found = {(labels[source], arrow, labels[target].split(",")[0]) for source, arrow, _, target in edges}
    assert found == {("x", "-->", "y"), ("k", "-.->", "dbo.b")}
    assert re.search(r'subgraph \w+\["dbo.a.*\n.*"k"\]\n.*"x"\]\n +end\n', file.read_text("utf-8"))


@pytest.mark.parametrize("count", [500, 501])
def test_mermaid_keeps_every_pair_of_a_hub_and_says_when_it_passes_the_limits(tmp_path, count):
    flows = [flow("hub.x", f"t{n}.x") for n in range(count)]
    file = drawn(flows, tmp_path, "table", "mermaid", max_side=1000)
    labels, edges = flowchart(file)
    assert len({(labels[source], labels[target]) for source, _, _, target in edges}) == count
    assert file.read_text("utf-8").startswith("flowchart LR\n" if count == 500 else "%% Too large")


def test_mermaid_names_every_hub_on_its_targets_unless_all_lines_are_asked_for(tmp_path):
    hubs = [flow(f"hub{h}.x", f"t{n}.x") for h in range(5) for n in range(12)]
    flows = [*hubs, *(flow(f"s{n}.x", f"t{n % 12}.x") for n in range(96))]
    file = drawn(flows, tmp_path, "table", "mermaid")
    boxes = re.findall(r'\("(dbo.t\d+)(.*)"\)', file.read_text("utf-8"))
    noted = {(hub, box) for box, notes in boxes for hub in re.findall("<br>also from ([^<]*)", notes)}
    assert noted == {(f"dbo.{each.source.table}", f"dbo.{each.target.table}") for each in hubs}
    assert len(flowchart(file)[1]) == 96
    assert len(flowchart(drawn(flows, tmp_path, "table", "mermaid", all_lines=True))[1]) == len(flows)


def test_mermaid_tells_databases_apart_without_a_legend_and_says_what_is_left_out(tmp_path):
    flows = [Flow(Name("S", "A", "", f"t{n}"), Name("S", "B", "", f"t{n}"), "P") for n in range(20)]
    text = drawn(flows, tmp_path, "table", "mermaid", exclude=("t7",)).read_text("utf-8")
    assert re.findall(r'"t3<br>(.*)"', text) == ["A", "B"]
    assert "t7<br>" not in text
    assert re.search(r'note>".+"\]', text)


@pytest.mark.parametrize("format", FORMATS)
def test_a_slide_is_one_page_in_each_format(tmp_path, format):
    (file,) = draw(CHAIN, tmp_path, ["table"], format=format, fit="slide")
    if format == "pdf":
        assert [list(sheet.mediabox) for sheet in PdfReader(file).pages] == [[0, 0, 1920, 1080]]
    elif format == "drawio":
        assert len(ElementTree.parse(file).getroot()) == 1
    else:
        assert flowchart(file)[0]

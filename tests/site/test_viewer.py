"""A picture in a browser: its names, Expand, the swipe, its PNG, and paper."""

import io
import math
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect
from pypdf import PdfReader

from mssql_lineage import Lineage
from mssql_lineage.config.settings import Config
from mssql_lineage.render import local
from mssql_lineage.site import figures
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.links import process_link
from mssql_lineage.stores import open_store
from tests.helpers import flow, name, put
from tests.site.browsers import PHONE, in_each_browser
from tests.site.sites import ODD_FLOWS, page_of, publish

TALL = [flow(f"tall.c{number:03}", f"copy.c{number:03}", "Copy") for number in range(280)]
MIXED = [
    *(flow("a.x", "end.x", "P"), flow("a.k", "end", "P", "indirect"), flow("end.x", "a.y", "Back")),
    *(flow("end.x", "end.y"), *ODD_FLOWS),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer")
    with open_store(str(folder / "store.db"), create=True) as store:
        put(store, "f", *TALL, *MIXED)
        publish(store, folder / "site", config=Config(png="levels"))
        estate = Estate(store.records())
    figure = figures.of_table(estate, name("end"))
    local.draw(figure.flows, estate.places(), replace(figure.picture, format="svg"), folder / "alone")
    return folder


def view_box(page):
    return [float(each) for each in page.locator(".view svg").get_attribute("viewBox").split()]


def scale_of(page):
    return page.locator(".view").bounding_box()["width"] / view_box(page)[2]


def saved(page):
    address = page.url
    with page.expect_download() as download:
        page.locator(".tools").get_by_text("PNG").click()
    assert page.url == address and download.value.suggested_filename.endswith(".png")
    with Image.open(download.value.path()) as image:
        return image.convert("RGB")


def test_a_page_s_picture_has_the_names_and_the_look_of_the_stand_alone_one(folder, visit):
    (alone,) = (folder / "alone").glob("*.svg")
    root = ElementTree.parse(alone).getroot()
    page = visit(page_of(folder / "site", "end"))
    for kind in ("box", "row", "edge"):
        keys = ["data-name", "data-source", "data-target"]
        wanted = [[each.get(key) for key in keys] for each in root.iterfind(f".//*[@class='{kind}']")]
        found = page.locator(f".view .{kind}").evaluate_all(
            "(parts, keys) => parts.map((part) => keys.map((key) => part.getAttribute(key)))", keys
        )
        assert wanted and sorted(found) == sorted(wanted)
    size = {side: int(root.get(side)) for side in ("width", "height")}
    page.evaluate(
        "font => document.querySelector('.view svg').style.fontFamily = font", root.get("font-family")
    )
    made = saved(page)
    shot = visit(alone, viewport=size, device_scale_factor=made.width / size["width"]).screenshot()
    difference = ImageChops.difference(made.reduce(2), Image.open(io.BytesIO(shot)).convert("RGB").reduce(2))
    assert sum(difference.convert("L").histogram()[90:]) < 20


@in_each_browser
def test_the_png_of_a_very_tall_picture_is_whole(folder, visit):
    page = visit(page_of(folder / "site", "tall"))
    svg = page.locator(".view svg")
    made = svg.evaluate(
        "async (svg) => [...new Uint8Array(await (await lineage.png(svg)).arrayBuffer())].join()"
    )
    image = Image.open(io.BytesIO(bytes(map(int, made.split(",")))))
    assert image.size == (int(svg.get_attribute("width")), int(svg.get_attribute("height")))
    assert image.height > 5000
    strips = (image.crop((0, top, image.width, top + 100)) for top in range(0, image.height - 100, 100))
    assert all(strip.convert("L").getextrema()[0] < 140 for strip in strips)


def test_on_a_file_share_a_published_png_is_saved_too(folder, visit):
    assert saved(visit(folder / "site" / "pages" / "level-table.html")).width > 500


@in_each_browser
def test_expand_keeps_the_zoom_and_escape_ends_it_from_anywhere(folder, visit):
    page = visit(page_of(folder / "site", "tall"))
    for key in "+++":
        page.locator(".view").press(key)
    scale, narrow = scale_of(page), view_box(page)
    page.get_by_role("button", name="Expand").click()
    page.wait_for_function(
        "w => document.querySelector('.view svg').viewBox.baseVal.width > w", arg=narrow[2] + 1
    )
    assert scale_of(page) == pytest.approx(scale, rel=0.01)
    page.locator("figcaption").click()
    page.keyboard.press("Escape")
    expect(page.locator(".picture.wide")).to_have_count(0)


def test_a_table_s_picture_opens_at_its_table_below_the_buttons(folder, visit):
    page = visit(page_of(folder / "site", "copy"))
    page.wait_for_function("() => document.querySelector('.view svg').viewBox.baseVal.height < 1000")
    tools, box = (page.locator(each).bounding_box() for each in (".tools", ".box[data-name$='.copy']"))
    assert tools["y"] + tools["height"] < box["y"] < tools["y"] + 100


def test_a_job_s_picture_opens_whole(tmp_path, visit):
    step = "EXEC msdb.dbo.sp_add_jobstep @job_name = 'Long', @step_name = '{}', @on_success_action = 3;"
    steps = (step.format(f"Load the dimension of number {number} from staging") for number in range(16))
    code = ["INSERT b (x) SELECT x FROM a;", "EXEC msdb.dbo.sp_add_job @job_name = 'Long';", *steps]
    (tmp_path / "job.sql").write_text("\n".join(code))
    lineage = Lineage(str(tmp_path / "store.db"))
    lineage.load(tmp_path / "job.sql")
    lineage.publish(tmp_path / "site", png="levels")
    page = visit(tmp_path / "site" / "pages" / f"{process_link('Long').page}.html")
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert scale_of(page) < 0.6
    assert view_box(page)[2] >= int(page.locator(".view svg").get_attribute("width")) - 1


def test_without_scripts_no_room_is_kept_for_the_tree(folder, visit):
    page = visit(page_of(folder / "site", "a"), java_script_enabled=False)
    expect(page.locator("#tree")).to_be_hidden()
    assert page.locator("main").bounding_box()["x"] == 0


def test_each_level_has_the_tabs_of_the_front_page(folder, visit):
    for path in ("index.html", "pages/level-system.html"):
        tabs = visit(folder / "site" / path).locator(".tabs a")
        expect(tabs).to_have_text(["Map", "Systems", "Databases", "Tables", "Columns"])


def test_one_finger_on_a_tall_picture_scrolls_the_page(folder, visit):
    page = visit(page_of(folder / "site", "tall"), **PHONE, has_touch=True, is_mobile=True)
    before, frame = view_box(page), page.locator(".view").bounding_box()
    touch = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8]):
        point = {"x": 190, "y": frame["y"] + 220 - 25 * step}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("() => scrollY > 100")
    assert view_box(page) == before


def printed(page):
    """For each sheet of paper, each text and its size in points."""
    sheets = []

    def note(text, page_matrix, text_matrix, font, size):
        sheets[-1].append((text.strip(), size * math.hypot(*page_matrix[:2]) * math.hypot(*text_matrix[:2])))

    for sheet in PdfReader(io.BytesIO(page.pdf())).pages:
        sheets.append([])
        sheet.extract_text(visitor_text=note)
    return sheets


def test_a_picture_too_large_for_paper_follows_in_readable_parts(folder, visit):
    page = visit(page_of(folder / "site", "tall"))
    parts = [sheet for sheet in printed(page) if any("enlarged: row" in text for text, _ in sheet)]
    readable = " ".join(text for sheet in parts for text, size in sheet if size >= 6)
    assert all(each.source.column in readable for each in TALL)
    expect(page.locator(".leaf")).to_have_count(0)


def test_an_expanded_picture_prints_as_if_it_were_not(folder, visit):
    page = visit(page_of(folder / "site", "a"))
    plain = [[text for text, _ in sheet] for sheet in printed(page)]
    page.get_by_role("button", name="Expand").click()
    assert [[text for text, _ in sheet] for sheet in printed(page)] == plain

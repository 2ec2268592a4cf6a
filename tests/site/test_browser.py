"""The site in Chromium, from a file URL. `visit` also fails on console messages and outside requests."""

import re
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.names import Name
from mssql_lineage.site.links import process_link
from mssql_lineage.stores.base import NEVER, Feed
from tests.helpers import flow, name, put
from tests.site.sites import ODD_NAMES, page_of, publish

STAGED = Name("Business Intelligence System", "Staging", "", "F0411")
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def view_box(page):
    return [float(each) for each in page.locator(".view:visible svg").get_attribute("viewBox").split()]


def names_of(page, selector):
    return sorted(page.locator(selector).evaluate_all("all => all.map(each => each.dataset.name)"))


def test_each_kind_of_page_opens_cleanly_and_fits_a_phone(site, visit):
    page = visit(site / "index.html", **PHONE)
    kinds = {path.name.split("-")[0]: path for path in sorted((site / "pages").iterdir())}
    kinds["process"] = site / "pages" / f"{process_link('etl.StageSales').page}.html"
    for path in (*site.glob("*.html"), *kinds.values(), page_of(site, ODD_NAMES[-1])):
        page.goto(path.as_uri() + "#table")
        expect(page.locator("footer")).to_contain_text("Published")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path.name
    page.get_by_role("button", name="Browse").tap()
    expect(page.locator("#tree [aria-current]")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("typed", "kind", "title"),
    [
        ("receiptl", "table", "dbo.ReceiptLine"),
        ("DW.SALE", "table", "dw.Sale"),
        ("jde rpdivj", "column", "F0411"),
        ("Finance.JDE.[F0411].RPDIVJ", "column", "F0411"),
        ("stagesales", "procedure", "etl.StageSales"),
        ("<script>", "table", "<script>alert(1)</script>"),
        ("STRASSE", "table", "Straße"),
    ],
)
def test_search_answers_as_you_type_and_opens_by_keyboard(site, visit, typed, kind, title):
    page = visit(site / "index.html")
    page.keyboard.press("/")
    page.keyboard.type(typed)
    expect(page.get_by_role("option").first.locator(".tag")).to_have_text(kind)
    for key in ("ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text(title)
    assert ("#column=" in page.url) == (kind == "column")


@pytest.mark.parametrize("typed", ["dbo.[Größe]", "HAZY.größe"])
def test_a_name_that_only_unread_code_has_leads_to_that_code(site, visit, typed):
    page = visit(site / "index.html")
    page.fill("#search", typed)
    page.get_by_role("option").click()
    expect(page.locator("#summary")).to_contain_text("1 of 1 piece mentions")
    expect(page.locator("#unread tbody tr")).to_contain_text("load.sql, line 7")
    page.fill("#filter", "plain")
    expect(page.locator("#unread tbody tr")).to_be_hidden()


def test_pictures_lead_from_a_system_down_to_a_column(site, visit):
    page = visit(site / "index.html")
    page.get_by_role("link", name="Columns", exact=True).click()
    expect(page.locator(".view")).to_contain_text("Column data flow")
    page.get_by_role("link", name="Systems", exact=True).click()
    for box in ("Finance", "Finance.JDE", str(STAGED)):
        page.locator(f'.view:visible .box[data-name="{box}"]').click()
        page.wait_for_load_state()
        expect(page.locator("h1")).to_contain_text(box.split(".")[-1])
    page.wait_for_selector("#tree [aria-current]")
    page.locator('.row[data-name="Finance.JDE.F0411.RPDIVJ"]').click()
    expect(page.locator("#impact h2")).to_contain_text("Impact of RPDIVJ")
    assert page.url.endswith("#column=RPDIVJ")


def test_a_chosen_column_lights_its_whole_path_and_its_link_can_be_shared(site, visit):
    page = visit(page_of(site, STAGED), permissions=["clipboard-read", "clipboard-write"])
    page.locator("#columns").get_by_role("link", name="RPDIVJ", exact=True).press("Enter")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#summary")).to_have_text("The link is copied.")
    shared = visit(page_of(site, STAGED), "#" + page.evaluate("navigator.clipboard.readText()").split("#")[1])
    expect(shared.locator("#summary")).to_have_text("1 name upstream, 3 downstream")
    assert names_of(shared, ".row.up") == ["Finance.JDE.F0411.RPDIVJ"]
    assert [each.split(".")[-1] for each in names_of(shared, ".row.down")] == [
        *("Invoice Date - Gregorian", "Invoice Date - Julian", "Invoice Date")
    ]
    expect(shared.locator(".edge.lit")).to_have_count(4)
    shared.get_by_role("button", name="Clear").click()
    expect(shared.locator(".lit")).to_have_count(0)
    shared.go_back()
    expect(shared.locator(".edge.lit")).to_have_count(4)


def test_the_csv_is_what_impact_and_origin_print(site, visit, run):
    page = visit(site / "index.html")
    tangle = [name(each) for each in "a.x a.k b.y c.Y d.x a c".split()]
    sale = Name("Bakery", "Warehouse", "dw", "Sale", "Cost")
    for each in (*tangle, sale, sale.whole_table, name("end.x"), ODD_NAMES[0]):
        page.goto("about:blank")
        page.goto(
            page_of(site, each).as_uri() + (f"#column={quote(each.column)}" if each.column else "#table")
        )
        for task in ("impact", "origin"):
            expect(page.locator(f"#{task}")).to_be_visible()
            printed = run(task, str(each), "--format", "csv", "--store", site.parent / "store.db")
            assert printed.code == 0
            if printed.out.count("\n") == 1:
                expect(page.locator(f"#{task} li")).to_have_count(0)
                continue
            with page.expect_download() as download:
                page.locator(f"#{task}").get_by_role("button", name="CSV").click()
            assert download.value.path().read_bytes().decode() == printed.out, (task, each)


def test_a_column_of_any_name_can_be_chosen_in_the_picture(site, visit):
    page = visit(site / "index.html")
    for each in ODD_NAMES:
        page.goto(page_of(site, each).as_uri())
        page.locator(f'a[href$="{page_of(site, each).name}"] .row').click()
        expect(page.locator("#impact h2")).to_contain_text(f"Impact of {each.column}")
        expect(page.locator(".row.chosen")).to_have_count(1)


def test_nothing_depends_on_this_differs_from_we_could_not_see(site, visit):
    plain, hazy = (visit(page_of(site, table), "#column=X") for table in ("plain", "hazy"))
    expect(plain.locator("#impact .clear")).to_contain_text("Nothing depends on this column.")
    expect(hazy.locator("#impact .unseen")).to_contain_text("We could not see whether anything depends")
    expect(visit(page_of(site, "d"), "#column=x").locator("#impact .unseen")).to_contain_text("may use hazy")
    expect(visit(page_of(site, "d"), "#column=%E0").locator("#answer")).to_contain_text("No column called")


def test_a_column_that_code_only_reads_is_not_said_to_be_free(store, tmp_path, visit):
    reader = Usage(name("b.x"), "dbo.Search", "read", "search.sql", 3)
    put(store, "f", flow("a.x", "b.x"), flow("a.y", "b.y"), usages=[reader])
    publish(store, tmp_path / "site")
    read, free = (visit(page_of(tmp_path / "site", "b"), f"#column={column}") for column in "xy")
    expect(read.locator("#impact .used")).to_contain_text("uses it: dbo.Search.")
    expect(read.locator("#impact .clear")).to_have_count(0)
    expect(free.locator("#impact .clear")).to_contain_text("Nothing depends on this column.")


def test_a_failed_feed_shows_on_every_page_and_in_every_answer(store, tmp_path, visit):
    put(store, "f", flow("a.x", "b.x"))
    with store.writing() as writer:
        writer.save_feed(Feed("erp", "", 0, NEVER, [], "No route."))
    publish(store, tmp_path / "site", now=datetime.now(UTC))
    page = visit(page_of(tmp_path / "site", "b"), "#column=x")
    for place in ("#alerts .failed", "#impact .unseen", "#origin .unseen"):
        expect(page.locator(place)).to_contain_text("The feed “erp” failed to load.")


def test_a_picture_pans_and_zooms_by_keyboard_and_mouse(site, visit):
    page = visit(site / "pages" / "level-column.html")
    page.get_by_role("button", name="Fit").click()
    whole = view_box(page)
    for key in "++++":
        page.locator(".view").press(key)
    near = view_box(page)
    assert near[2] < whole[2] / 2
    page.keyboard.press("ArrowDown")
    lower = view_box(page)
    assert lower[1] > near[1]
    page.mouse.move(800, 400)
    page.mouse.down()
    page.mouse.move(800, 500, steps=4)
    page.mouse.up()
    assert view_box(page)[1] < lower[1] and page.url.endswith("level-column.html")
    page.keyboard.down("Control")
    page.mouse.wheel(0, 200)
    page.keyboard.up("Control")
    page.wait_for_function(
        "w => document.querySelector('.view svg').viewBox.baseVal.width > w", arg=near[2] + 1
    )
    page.keyboard.press("0")
    assert view_box(page) == pytest.approx(whole)


def test_two_fingers_zoom_a_picture(site, visit):
    page = visit(site / "pages" / "level-column.html", **PHONE)
    page.get_by_role("button", name="Fit").tap()
    before, frame = view_box(page), page.locator(".view").bounding_box()
    touch = page.context.new_cdp_session(page)
    for kind, gap in (("touchStart", 20), ("touchMove", 50), ("touchMove", 90), ("touchEnd", 0)):
        points = [{"x": 180 + side * gap, "y": frame["y"] + 100} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert view_box(page)[2] < before[2] / 2


def test_paper_has_the_map_whole_and_no_controls(site, visit):
    page = visit(site / "index.html")
    page.locator(".view:visible").press("+")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".bar:visible, #tree:visible, button:visible")).to_have_count(0)
    expect(page.locator(".view:visible svg")).to_have_count(1)
    for svg in page.locator(".view svg").all():
        whole = f"0 0 {svg.get_attribute('width')} {svg.get_attribute('height')}"
        expect(svg).to_have_attribute("viewBox", re.compile(f"^{whole}$"))

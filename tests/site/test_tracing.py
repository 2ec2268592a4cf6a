"""Tracing a column: the address, the history, the focus, and the empty answers."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Evidence
from mssql_lineage.model.reading import Problem
from mssql_lineage.stores import open_store
from tests.helpers import flow, name, put
from tests.site.browsers import PHONE, in_each_browser
from tests.site.sites import page_of, publish


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """The page of a table whose column x feeds 30 others."""
    folder = tmp_path_factory.mktemp("wide")
    flows = [flow("a.x", "b.x", "Fill"), flow("a.y", "b.y"), flow("a.z", "b.z"), flow("far.k", "away.k")]
    flows += [flow("b.x", f"c.x{number:02}", "Spread") for number in range(30)]
    with open_store(str(folder / "store.db"), create=True) as store:
        put(store, "f", *flows)
        publish(store, folder / "site")
    return page_of(folder / "site", "b")


def traced(visit, path, column="x", **device):
    page = visit(path, f"#column={column}", **device)
    expect(page.locator("#impact")).to_be_visible()
    return page


@in_each_browser
def test_links_within_the_page_keep_the_traced_column(wide, visit):
    page = traced(visit, wide)
    page.locator(".skip").press("Enter")
    expect(page.locator("#main")).to_be_focused()
    page.locator("#tree [aria-current]").click()
    page.locator("#jumps").get_by_role("link", name="Impact").click()
    expect(page.locator("#impact")).to_be_focused()
    assert page.evaluate("location.hash") == "#column=x"


@in_each_browser
def test_arrow_keys_in_trace_add_nothing_to_the_history(wide, visit):
    page = traced(visit, wide)
    before = page.evaluate("history.length")
    for column in "yz":
        page.locator("#column").press("ArrowDown")
        expect(page.locator("#impact h2")).to_contain_text(f"Impact of {column}")
    assert page.evaluate("[history.length, location.hash]") == [before, "#column=z"]


@in_each_browser
def test_back_restores_show_more_and_the_filter(wide, visit):
    page = traced(visit, wide)
    page.fill("#filter", "nothing")
    expect(page.locator("#unmatched")).to_have_text("No column has “nothing” in its name.")
    page.fill("#filter", "Y")
    expect(page.locator("#unmatched")).to_be_empty()
    page.locator("#impact .more").press("Enter")
    expect(page.locator("#impact li").nth(20)).to_be_focused()
    page.locator("#impact").get_by_role("link", name="x29").click()
    expect(page.locator("#origin h2")).to_contain_text("Origin of x29")
    page.evaluate("history.back()")
    expect(page.locator("#impact li")).to_have_count(30)
    expect(page.locator("#impact li").last).to_be_in_viewport()
    expect(page.locator("#filter")).to_have_value("Y")
    expect(page.locator("#columns [data-column]:visible")).to_have_attribute("data-column", "y")


@in_each_browser
def test_the_impact_csv_is_a_few_tabs_from_a_chosen_column(wide, visit):
    page = visit(wide)
    page.locator("#columns").get_by_role("link", name="x", exact=True).press("Enter")
    expect(page.locator("#impact")).to_be_visible()
    expect(page.locator("#column")).to_be_focused()
    for _ in range(6):
        page.keyboard.press("Tab")
    expect(page.locator("#jumps").get_by_role("button", name="Impact CSV")).to_be_focused()


@in_each_browser
def test_searching_for_the_traced_column_leads_to_its_trace(wide, visit):
    page = traced(visit, wide)
    page.locator("footer").scroll_into_view_if_needed()
    page.fill("#search", "b.x")
    expect(page.locator("#results a b").first).to_have_text("x")
    page.keyboard.press("Enter")
    expect(page.locator("#column")).to_be_focused()
    expect(page.locator("#column")).to_be_in_viewport()


@in_each_browser
def test_on_a_phone_origin_and_impact_come_before_the_picture(wide, visit):
    page = traced(visit, wide, **PHONE)
    expect(page.locator("#jumps")).to_be_in_viewport()
    assert page.locator("#impact").bounding_box()["y"] < page.locator(".picture").bounding_box()["y"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_trace_reads_only_the_tables_that_it_reaches_and_links_its_processes(wide, visit):
    page, asked = visit(wide), []
    page.on("request", lambda request: asked.append(request.url))
    page.select_option("#column", label="y")
    expect(page.locator("#impact")).to_be_visible()
    assert sorted(url.split("/")[-1].split("-")[1] for url in asked if "/data/table-" in url) == ["a", "b"]
    page.select_option("#column", label="x")
    page.locator("#impact").get_by_role("link", name="Spread").first.click()
    expect(page.locator("h1")).to_contain_text("Spread")


def test_a_column_with_no_flows_gets_the_right_empty_answer(store, tmp_path, visit):
    names = [name(each) for each in ("idle", "idle.free", "idle.read", "hazy", "hazy.x")]
    objects = [CatalogObject(each, "column" if each.column else "table") for each in names]
    usage = Usage(name("idle.read"), "dbo.Search", "filter", "search.sql", 3)
    unread = Problem("load.sql", "line 7", "EXEC: its text is not known", "etl.Dynamic", ("hazy",))
    put(
        store,
        "f",
        flow("a.k", "idle.k"),
        flow("a.k", "hazy.k"),
        objects=objects,
        usages=[usage],
        problems=[unread],
    )
    publish(store, tmp_path / "site")
    idle, hazy = (page_of(tmp_path / "site", table) for table in ("idle", "hazy"))
    expect(traced(visit, idle, "free").locator("#impact .notice")).to_contain_text("Nothing depends on this")
    read = traced(visit, idle, "read")
    expect(read.locator("#impact .notice")).to_contain_text("uses it: dbo.Search.")
    expect(read.locator("#column-users li")).to_have_text("dbo.Search filter search.sql:3")
    expect(traced(visit, hazy).locator("#impact .notice")).to_contain_text("We could not see whether")
    expect(visit(idle, "#table").locator("#impact .notice")).to_contain_text("uses it: dbo.Search.")
    expect(visit(idle, "#column=gone").locator("#answer")).to_contain_text("No column called “gone”")
    expect(visit(hazy, "#column=gone").locator("#answer .unseen")).to_contain_text("may use hazy")


def test_an_old_site_does_not_say_that_nothing_depends_on_a_column(store, tmp_path, visit):
    put(store, "f", flow("a.x", "b.x"))
    publish(store, tmp_path / "site")
    page = visit(tmp_path / "site" / "index.html")
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=40, hours=1))
    page.goto(page_of(tmp_path / "site", "b").as_uri() + "#column=x")
    expect(page.locator("#impact .unseen")).to_contain_text("published 40 days ago")


def test_the_csv_marks_uncertain_flows_as_the_command_does(store, tmp_path, visit, run):
    maybe = Evidence("code", uncertain=True)
    flows = [flow("a.x", "b.x", evidence=maybe), flow("b.x", "c.x"), flow("b.x", "d.x")]
    put(store, "f", *flows, flow("a.x", "e.x", kind="indirect"), flow("e.x", "d.x"))
    publish(store, tmp_path / "site")
    page = traced(visit, page_of(tmp_path / "site", "a"))
    with page.expect_download() as download:
        page.locator("#impact").get_by_role("button", name="CSV").click()
    printed = run("impact", str(name("a.x")), "--format", "csv", "--store", store.location).out
    assert "uncertain" in printed and download.value.path().read_bytes().decode() == printed

"""axe-core on each kind of page. A kind is the start of a file's name, and the tag of its heading."""

import re

import pytest
from playwright.sync_api import expect

from devtasks import axe
from mssql_lineage import Lineage
from mssql_lineage.base.errors import LineageError
from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import Config
from mssql_lineage.stores import open_store
from mssql_lineage.stores.base import NEVER, Feed
from tests.helpers import flow, put
from tests.site.browsers import DESKTOP, PHONE, missing
from tests.site.conftest import UNREAD
from tests.site.sites import page_of, publish

SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
  .filter((each) => ["serious", "critical"].includes(each.impact))
  .map((each) => `${each.id}: ${each.nodes.length} of ${each.nodes[0].html.slice(0, 160)}`)"""
at_each_size = pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])


@pytest.fixture(scope="module")
def faults_of():
    try:
        script = axe.script()
    except LineageError as error:
        missing(str(error))

    def faults_of(page):
        page.evaluate(script)
        return page.evaluate(SERIOUS)

    return faults_of


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """From a file to a report, with a group, tags, a change, unread code and a failed feed."""
    folder = tmp_path_factory.mktemp("whole")
    for example in ("bakery", "bakery-web", "bakery-reports"):
        Lineage(str(folder / "store.db")).load(resource("examples", example), system="Bakery")
    with open_store(str(folder / "store.db")) as store:
        put(store, "f", flow("a.x", "b.x"), flow("b.x", "hazy.x"))
        put(store, "f", flow("a.x", "hazy.x"), flow("a.x", "b.x"), problems=[UNREAD])
        with store.writing() as writer:
            writer.save_feed(Feed("erp", "", 0, NEVER, [], "No route."))
        config = Config(groups={"Marts": ["dw"]}, tags={"money": ("*Cost*",)}, png="levels")
        publish(store, folder / "site", config=config)
    return folder / "site"


def one_of_each_kind(site):
    """The largest, as it has the most parts. A page that only leads on to another is no kind."""
    kinds = {}
    for path in sorted(site.rglob("*.html"), key=lambda path: (path.stat().st_size, path.name)):
        html = path.read_text("utf-8")
        if 'http-equiv="refresh"' in html:
            continue
        tag = re.search(r'<h1>.*?class="tag">([^<]*)', html)
        start = path.name.split("-")[0] if re.search("-[0-9a-f]{12}$", path.stem) else path.stem
        kinds[start, tag and tag[1]] = path
    return list(kinds.values())


@at_each_size
def test_no_kind_of_page_has_a_serious_fault(whole, visit, faults_of, device):
    page, faults = visit(whole / "index.html", **device), {}
    for path in one_of_each_kind(whole):
        page.goto(path.as_uri())
        expect(page.locator("#tree h2").first).to_be_attached()
        faults[path.name] = faults_of(page)
    assert {"index.html", "health.html", "changes.html"} < faults.keys()
    assert {name: found for name, found in faults.items() if found} == {}


@at_each_size
def test_nor_have_a_trace_the_search_and_the_tree(whole, visit, faults_of, device):
    cost = Lineage(str(whole.parent / "store.db")).explain("dw.Sale.Cost").name
    page = visit(page_of(whole, cost), "#column=Cost", **device)
    expect(page.locator("#explain")).to_be_visible()
    faults = faults_of(page)
    for typed in ("s", "zzzz"):
        page.fill("#search", typed)
        expect(page.locator("#results p")).to_contain_text("more results" if typed == "s" else "Nothing")
        faults += faults_of(page)
    page.locator("#menu").dispatch_event("click")
    assert faults + faults_of(page) == []


def test_the_check_finds_a_button_with_no_name(whole, visit, faults_of):
    page = visit(whole / "health.html")
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert any(fault.startswith("button-name") for fault in faults_of(page))

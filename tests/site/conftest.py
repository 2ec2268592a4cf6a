from functools import cache, partial

import pytest
from playwright.sync_api import sync_playwright

from mssql_lineage import Lineage
from mssql_lineage.base.resources import resource
from mssql_lineage.model.flows import Evidence
from mssql_lineage.model.reading import Problem
from mssql_lineage.render import local
from mssql_lineage.stores import open_store
from tests.helpers import EXAMPLE, flow, put
from tests.site.browsers import DESKTOP, launch
from tests.site.sites import ODD_FLOWS, publish

LOCAL = ("file:", "blob:", "http://127.0.0.1:")
#: Cycles, whole tables, parallel processes, and a short indirect way beside a long direct one.
TANGLE = [
    flow("a.x", "b.x", "P", transformation='say "hi", twice', evidence=Evidence("code")),
    flow("a.x", "b.x", "Q", notes="-1\nmore"),
    flow("a.x", "d.x", kind="indirect"),
    flow("a.k", "b", "Filter", "indirect"),
    flow("b.x", "c.x"),
    flow("b.y", "c.Y"),
    flow("b.y", "b.z"),
    flow("c.x", "d.x", "R"),
    flow("c.Y", "d.x", "R"),
    flow("c", "e", "Copy"),
    flow("e.x", "a.x", "Back"),
    flow("e.x", "e.x", "Self"),
    flow("d.x", "hazy.x"),
    flow("d.x", "plain.x"),
]
UNREAD = Problem(
    "load.sql", "line 7", "EXEC: its text is not known", "etl.Dynamic", ("hazy", "grösse", "hunter2")
)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The examples, odd names and a tangle, published once. The store is `store.db` beside it."""
    folder = tmp_path_factory.mktemp("published")
    lineage = Lineage(str(folder / "store.db"))
    lineage.load(EXAMPLE)
    lineage.load(resource("examples", "bakery"), system="Bakery")
    with open_store(str(folder / "store.db")) as store:
        put(store, "odd", *ODD_FLOWS)
        put(store, "tangle", *TANGLE, problems=[UNREAD])
        put(store, "runs", flow("a.x", "b.x", "P", evidence=Evidence("run")))
        publish(store, folder / "the site #1")
    return folder / "the site #1"


@pytest.fixture
def drawn(monkeypatch):
    """The files that R is asked to draw, as "page/file"."""
    asked, draw = [], local._draw_page

    def spy(formats, *rest):
        asked.append(f"{formats[0].path.parent.name}/{formats[0].path.name}")
        return draw(formats, *rest)

    monkeypatch.setattr(local, "_draw_page", spy)
    return asked


@pytest.fixture(scope="module")
def browsers():
    """Each is started when a test first needs it."""
    with sync_playwright() as playwright:
        yield cache(partial(launch, playwright))


@pytest.fixture
def browser(request, browsers):
    return browsers(getattr(request, "param", "chromium"))


@pytest.fixture
def visit(browser):
    """Opens a file or a loopback address. The test fails on any console message, dialog or other request."""
    faults, contexts = [], []

    def visit(path, fragment="", **device):
        contexts.append(browser.new_context(**DESKTOP | device))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda each: each.url.startswith(LOCAL) or faults.append(each.url))
        page.goto(path if isinstance(path, str) else path.as_uri() + fragment)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []

"""A static server says nothing of caching, so a browser keeps a file for a tenth of its age."""

import os
import shutil
import time

from playwright.sync_api import expect

from mssql_lineage.base.resources import resource
from mssql_lineage.site import assets, output
from mssql_lineage.stores.base import NEVER, Feed
from tests.helpers import flow, put
from tests.site.browsers import in_each_browser, serving
from tests.site.sites import page_of, publish


def publish_days_ago(store, folder, days):
    publish(store, folder)
    for file in folder.rglob("*"):
        if file.stat().st_mtime > time.time() - 3600:
            os.utime(file, (time.time() - days * 86400,) * 2)


@in_each_browser
def test_a_browser_that_has_yesterdays_files_shows_todays_site(store, tmp_path, visit):
    site = tmp_path / "site"
    put(store, "f", flow("a.x", "b.x"))
    publish_days_ago(store, site, 3)
    with serving(site) as (address, asked):
        front, table = f"{address}index.html", f"{address}pages/{page_of(site, 'a').name}#column=x"
        page = visit(table)
        expect(page.locator("#summary")).to_have_text("0 names upstream, 1 downstream")
        page.fill("#search", "novel")
        expect(page.locator("#results p")).to_contain_text("Nothing")

        put(store, "f", flow("a.x", "b.x"), flow("b.x", "novel.x"), flow("a.added", "b.x"))
        with store.writing() as writer:
            writer.save_feed(Feed("erp", "", 0, NEVER, [], "No route."))
        publish_days_ago(store, site, 2)
        page.goto(front)
        page.goto(table)
        expect(page.locator("#columns")).to_contain_text("added")
        expect(page.locator("#alerts .failed")).to_contain_text("erp")
        expect(page.locator("#summary")).to_have_text("0 names upstream, 2 downstream")
        page.fill("#search", "novel")
        expect(page.locator("#results b")).to_contain_text(["novel"])

        put(store, "erp", flow("p.x", "q.x"))
        publish_days_ago(store, site, 1)
        page.reload()
        expect(page.locator("#summary")).to_have_text("0 names upstream, 2 downstream")
        expect(page.locator("#alerts .failed")).to_have_count(0)

        # With nothing published since, the cache serves all data but the status.
        page.goto(front)
        expect(page.locator("#tree a").first).to_be_attached()
        asked.clear()
        page.goto(table)
        expect(page.locator("#summary")).to_have_text("0 names upstream, 2 downstream")
        assert [path for path in asked if path.startswith(("/data/table", "/data/catalog"))] == []


def test_a_browser_takes_up_the_scripts_of_a_new_release(store, tmp_path, visit, monkeypatch):
    site = tmp_path / "site"
    put(store, "f", flow("a.x", "b.x"))
    publish_days_ago(store, site, 3)
    with serving(site) as (address, _):
        page = visit(f"{address}index.html")
        folder = shutil.copytree(resource("templates", "site", "assets"), tmp_path / "assets")
        with (folder / "core.js").open("a") as script:
            script.write('document.title = "Upgraded";\n')
        monkeypatch.setattr(assets, "FOLDER", folder)
        try:
            assets.version.cache_clear(), output.edition.cache_clear()
            publish(store, site)
        finally:
            assets.version.cache_clear(), output.edition.cache_clear()
        page.reload()
        expect(page).to_have_title("Upgraded")

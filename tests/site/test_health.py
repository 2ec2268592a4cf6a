"""What the site says of its feeds, and what it must not say."""

import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import Config, FeedSettings
from mssql_lineage.model.reading import Problem
from mssql_lineage.site.links import process_link
from mssql_lineage.site.sources import Sources
from mssql_lineage.stores.base import NEVER, Feed
from tests.helpers import flow, put, write_mapping
from tests.site.sites import broken_links, files_of, page_of, publish, text_of

FAILED = "The feed “f” failed to load."


def fail(store, failure):
    with store.writing() as writer:
        writer.save_feed(store.feeds()[0]._replace(failure=failure))


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_every_page_says_that_a_feed_failed_until_it_is_mended(store, tmp_path, drawn, format):
    site, now = tmp_path / "site", datetime.now(UTC)

    def night(days=0):
        config = Config(feeds={"f": FeedSettings(path="f.csv")})
        return publish(store, site, format, config=config, now=now + timedelta(days))

    put(store, "f", flow("a.x", "b.x"))
    night()
    well = files_of(site)
    drawn.clear()
    fail(store, "it broke")
    night()
    pages = [site / path for path in files_of(site) if path.endswith((".html", ".md"))]
    assert [page.stem[-6:] for page in pages if text_of(page).count(FAILED) < 1] == ["health"]
    assert format == "markdown" or broken_links(site) == []
    assert night(1).written <= 3
    fail(store, "")
    night()
    assert (files_of(site), drawn) == (well, [])


def test_a_failed_feed_that_was_renamed_leads_to_remove_feed(run, folder):
    write_mapping(folder / "one.csv", [flow("a.x", "b.x")])
    (folder / "lineage.toml").write_text("[feeds.one]\npath = 'one.csv'\n[feeds.old]\npath = 'no.csv'\n")
    site = folder / "output" / "site"
    assert "remove-feed" not in run("nightly").err + text_of(site / "health.html")
    (folder / "lineage.toml").write_text("[feeds.one]\npath = 'one.csv'\n")
    said = run("nightly").err
    assert "feed 'old' as failed" in said and "remove-feed" in said
    for page in (site / "index.html", site / "health.html", page_of(site, "b")):
        assert "“old” is not in lineage.toml" in text_of(page) and "remove-feed" in text_of(page)
    run("remove-feed", "old")
    assert "remove-feed" not in run("nightly").err
    assert [path for path, content in files_of(site).items() if "“old”".encode() in content] == []


@pytest.mark.parametrize(("loaded", "published", "is_aged"), [(6, 6, False), (8, 3, True), (40, 40, True)])
def test_green_turns_when_a_feed_or_the_site_has_aged(store, tmp_path, visit, loaded, published, is_aged):
    site, now = tmp_path / "site", datetime.now(UTC)
    put(store, "f", flow("a.x", "b.x"))
    with store.writing() as writer:
        writer.save_feed(store.feeds()[0]._replace(loaded=now - timedelta(loaded)))
    publish(store, site, now=now - timedelta(published))
    assert "is fresh" not in text_of(site / "health.html")
    health, table = visit(site / "health.html"), visit(page_of(site, "b"), "#column=x")
    expect(health.locator("#feeds .tag")).to_have_text("stale" if is_aged else "fresh")
    expect(health.locator("#feeds tbody")).to_contain_text(f"{loaded} days")
    expect(table.locator("#impact")).to_contain_text("We could not see" if is_aged else "Nothing depends")
    for page in (health, table):
        assert (page.locator(".clear").count() == 0) == is_aged
    assert ("published 40 days ago" in table.locator("#alerts").inner_text()) == (published == 40)


def test_no_file_of_the_site_has_a_feeds_folder(run, folder):
    hidden = folder / "hush hush" / "inner"
    write_mapping(hidden / "one.csv", [flow("a.x", "b.x")])
    (hidden / "bad.csv").write_text("a,b")
    (hidden / "run.sql").write_text("USE D; EXEC (@text); INSERT t (x) SELECT x FROM u;")
    paths = [hidden / "one.csv", hidden / "bad.csv", hidden / "run.sql", hidden / "no", "hush hush/inner/nor"]
    shutil.copy(resource("examples", "events.xml"), hidden)
    paths.append("hush hush/inner/events.xml")
    feeds = "".join(f"[feeds.f{n}]\npath = '{path}'\n" for n, path in enumerate(paths))
    (folder / "lineage.toml").write_text(f"{feeds}[feeds.q]\nquery = 'SELECT 1'\nsqlite = '{hidden}/x.db'")
    assert "3 loaded, 4 failed" in run("nightly").err
    site = folder / "output" / "site"
    assert "nor does not exist" in text_of(site / "health.html")
    words = (b"hush", b"inner/", folder.name.encode())
    assert [path for path, content in files_of(site).items() if any(each in content for each in words)] == []


@pytest.mark.parametrize(
    ("settings", "origin", "failure", "shown"),
    [
        (None, "a query", r"Cannot use C:\Our Data\etl\a.sql: denied.", "Cannot use a.sql: denied."),
        (None, "a query", r"\\files01\share\etl does not exist.", "etl does not exist."),
        (
            None,
            "box:/srv/my etl",
            "/srv/my etl has no code, and/or is empty.",
            "my etl has no code, and/or is empty.",
        ),
        (None, "a query", "../up there/etl does not exist.", "etl does not exist."),
        (
            None,
            "the code of mssql://ann@sql7:1433/DW",
            "Cannot reach mssql://ann@sql7:1433/DW: SQL7 refused ann.",
            "Cannot reach the server: *** refused ***.",
        ),
        (
            FeedSettings(query="q", connection="Server=tcp:sql7.corp,1433;UID=ann"),
            "a query",
            r"sql7.corp: Login failed for user 'CORP\bob'. Planned.",
            "***: Login failed for user '***'. Planned.",
        ),
    ],
)
def test_a_failure_names_no_folder_server_or_login(settings, origin, failure, shown):
    feed = Feed("f", origin, 0, NEVER, [], failure)
    assert Sources([feed], Config(feeds={"f": settings} if settings else {})).failure(feed) == shown


@pytest.mark.parametrize(
    "text",
    [
        "'CustomerKey =' is not understood",
        "'Password =' is not understood near 'x'",
        "ON a.DateKey = b.DateKey",
        "key=2024/job.sql, line 3",
        "loads/token=2024/job.sql",
        "the report /Sales/By month is not loaded",
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert Sources([], Config()).public(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "PWD={a;}}hunter};x",
        'Password = "a;hunter";x',
        "PASSWORD = ' a;hunter'",
        "near 'Password=hunter 2'",
        "pwd=a/hunter.sql",
        "AccountKey=ab/hunter==;x",
        "SharedAccessKey=hunter",
        "client_secret=hunter&x",
        "https://x/y?sig=hunter",
        "https://x/y?a=1&key=hunter",
        "https://me:hunter@x/y",
    ],
)
def test_a_secret_is_masked(text):
    shown = Sources([], Config()).public(text)
    assert "hunter" not in shown and "***" in shown


MANY = [
    *(
        Problem(f"p{n}.sql", f"line {n}", f"INSERT: c{n} may be in dbo.a or dbo.t{n}; define them", "P")
        for n in range(1, 3001)
    ),
    *(Problem("q.sql", "line 9", f"{'very ' * n}odd", "<i>", (f"word{n}",)) for n in range(30)),
]
LINKED = Config(feeds={"f": FeedSettings(path="code", code_url="https://github.com/us/dw/blob/main")})


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_thousands_of_problems_are_grouped_and_linked(store, tmp_path, format):
    put(store, "f", flow("a.x", "b.x", "P"), problems=MANY)
    [page] = publish(store, tmp_path / "site", format, config=LINKED).front.parent.glob("*ealth.*")
    said, written = text_of(page), page.read_text("utf-8")
    assert len(written) < 20_000
    assert "INSERT: … may be in …" in said and "And 2,980 more" in said and "Other causes" in said
    assert "https://github.com/us/dw/blob/main/p7.sql#L7" in written and process_link("P").page in written
    assert "<i>" not in written


def test_the_filter_finds_what_the_page_does_not_list(store, tmp_path, visit):
    put(store, "f", flow("a.x", "b.x", "P"), problems=MANY)
    publish(store, tmp_path / "site", config=LINKED)
    page = visit(tmp_path / "site" / "health.html", "#unread=dbo.word29")
    expect(page.locator("#unread tbody tr")).to_contain_text("<i>")
    page.fill("#filter", "p2999.sql")
    expect(page.locator("#unread .by a")).to_have_attribute("href", re.compile("p2999.sql#L2999$"))
    page.fill("#filter", "may be")
    expect(page.locator("#summary")).to_contain_text("3,000 of 3,030 pieces")
    page.fill("#filter", "")
    expect(page.locator("#causes")).to_be_visible()


def test_a_capture_is_named_without_its_server():
    assert Sources([], Config()).public("the capture on sql7.corp, event 3") == "the capture, event 3"

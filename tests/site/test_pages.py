"""The files of a site, read without a browser."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from mssql_lineage import Lineage
from mssql_lineage.base.errors import BadInput
from mssql_lineage.config.settings import Config, FeedSettings
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem
from mssql_lineage.site import figures
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.links import table_link
from mssql_lineage.stores import open_store
from mssql_lineage.stores.base import NEVER, Feed, Record
from tests.helpers import flow, name, put
from tests.site.sites import ODD_FLOWS, ODD_NAMES, Parsed, broken_links, files_of, page_of, publish, text_of

NOTHING, UNSEEN = "Nothing depends on this table.", "We could not see whether anything depends on this table."


def test_no_link_is_broken_and_none_leaves_the_site(site):
    assert broken_links(site) == []


def test_each_page_with_a_picture_has_its_png_of_the_same_size(site):
    pages = [page for page in (site / "pages").iterdir() if "<figure" in page.read_text("utf-8")]
    assert len(pages) == len(list((site / "pictures").iterdir()))
    assert {page.name.split("-")[0] for page in pages} >= {"level", "system", "database", "table", "process"}
    for page in pages:
        (svg,) = [attributes for tag, attributes in Parsed(page.read_text("utf-8")).tags if tag == "svg"]
        with Image.open(site / "pictures" / f"{page.stem}.png") as image:
            assert image.size == (int(svg["width"]), int(svg["height"]))


def test_every_box_is_a_link(site):
    for page in (site / "pages").iterdir():
        html = page.read_text("utf-8")
        assert html.count('<g class="box') == len(re.findall(r'<a href="[^"]+"><g class="box', html))
        assert ('<g class="box' in html) == ("<figure" in html)


def test_odd_names_get_short_distinct_files_that_windows_allows(site):
    assert len({page_of(site, each) for each in ODD_NAMES}) == len(ODD_NAMES)
    for path in files_of(site):
        assert re.fullmatch(r"([a-z]+/)?[a-z][a-z0-9-]{2,64}\.[a-z]+", path)
        assert not re.search(r"(^|/)(con|prn|aux|nul|com\d|lpt\d)\.", path)


def test_a_page_keeps_its_address_when_its_name_is_spelled_anew():
    assert table_link(Name("S", "D", "dbo", "Sale")).page == table_link(Name("s", "d", "DBO", "SALE")).page
    assert table_link(Name("S", "D", "dbo", "Sale")).page != table_link(Name("S", "D", "", "dbo.Sale")).page


def test_odd_names_stay_text(site):
    for each in ODD_NAMES:
        assert each.column in Parsed(page_of(site, each).read_text("utf-8")).text
    for page in site.rglob("*.html"):
        for tag, attributes in Parsed(page.read_text("utf-8")).tags:
            assert attributes.get("id") != "x" and (tag != "script" or "assets/" in attributes["src"])


def test_a_column_has_its_transformation_notes_feed_and_date(site):
    said = text_of(page_of(site, "b"))
    assert re.search(r'say "hi", twice ?P', said) and re.search("-1 more ?Q", said)
    assert re.search(r"P ?reads, writes ?feeds runs, tangle, since \d{4}-\d\d-\d\d", said)


def test_a_table_that_unread_code_mentions_does_not_claim_that_nothing_depends_on_it(site):
    plain, hazy = text_of(page_of(site, "plain")), text_of(page_of(site, "hazy"))
    assert NOTHING in plain and "could not see" not in plain
    assert UNSEEN in hazy and NOTHING not in hazy and "etl.Dynamic: EXEC: its text is not known" in hazy


@pytest.mark.parametrize(
    ("config", "days", "problems", "why"),
    [
        (Config(), 9, [], "“f” has not been loaded for over 7 days"),
        (Config(feeds={"new": FeedSettings(path="x")}), 0, [], "“new” was never loaded"),
        (Config(), 0, [Problem("p.sql", "", "it is encrypted")], "may use any table"),
    ],
)
def test_an_unwell_feed_puts_an_empty_answer_in_doubt(store, tmp_path, config, days, problems, why):
    put(store, "f", flow("a.x", "b.x"), problems=problems)
    publish(store, tmp_path / "site", config=config, now=datetime.now(UTC) + timedelta(days))
    said = text_of(page_of(tmp_path / "site", "b"))
    assert UNSEEN in said and why in said and NOTHING not in said
    assert ("stale 9 days" in text_of(tmp_path / "site" / "health.html")) == bool(days)


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_a_failed_feed_is_on_the_front_page_without_its_secrets(store, tmp_path, monkeypatch, format):
    monkeypatch.setenv("ITS_SECRET", "hunter1")
    config = Config(feeds={"erp": FeedSettings(query="q", connection="PWD=${ITS_SECRET}")})
    failure = (
        "Refused hunter1 at mssql://me:hunter3@db/x with PWD={hunter4;}}hunter5};Password = hunter6; end"
    )
    put(store, "f", flow("a.x", "b.x"), problems=[Problem("p.sql", "", "unread", "p", ("hunter2",))])
    with store.writing() as writer:
        writer.save_feed(Feed("erp", "the code of mssql://hunter7@db", 0, NEVER, [], failure))
    front = publish(store, tmp_path / "site", format, config=config).front
    assert "The feed “erp” failed to load." in text_of(front)
    assert "Refused *** at the server" in text_of(next(front.parent.glob("*ealth.*")))
    assert [path for path, content in files_of(front.parent).items() if b"hunter" in content] == []


def test_changes_are_listed_and_drawn_with_no_link_to_a_dropped_table(store, tmp_path):
    put(store, "f", flow("old.x", "b.x", "Gone"), flow("b.x", "c.x", notes="first"))
    publish(store, tmp_path / "site")
    assert "No flow has changed" in text_of(tmp_path / "site" / "changes.html")
    put(store, "f", flow("new.x", "b.x"), flow("b.x", "c.x", notes="second"))
    publish(store, tmp_path / "site")
    page = tmp_path / "site" / "changes.html"
    assert "1 added 1 removed 1 reworded 2 downstream of the removed" in text_of(page)
    tables = re.findall(r'class="box" data-name="S.D.dbo.(\w+)"', page.read_text("utf-8"))
    lines = re.findall(r'stroke="(#\w+)".*data-ends="(\d+) ', page.read_text("utf-8"))
    # The tables are numbered first, and then the one row of each.
    sources = {tables[int(row) - len(tables)]: colour for colour, row in lines}
    assert sources == {"new": "#00875F", "old": "#C1272D"}
    with Image.open(tmp_path / "site" / "pictures" / "changes.png") as image:
        colours = [colour for _, colour in image.getcolors(10**6)]
    assert any(r > 180 and g < 90 for r, g, _ in colours) and any(r < 70 < 125 < g > b for r, g, b in colours)
    assert not page_of(tmp_path / "site", "old").exists()
    assert broken_links(tmp_path / "site") == []


def test_the_wiki_has_whole_links_and_keeps_names_as_text(store, tmp_path):
    put(store, "<b id=x>", *ODD_FLOWS, flow("a.x", "b.x"))
    put(store, "<b id=x>", *ODD_FLOWS, flow("a.x", "a.y"))
    wiki = publish(store, tmp_path / "wiki", "markdown").front.parent
    assert {path.rpartition(".")[2] for path in files_of(wiki)} == {"md", "png"}
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    pages = {page.stem: Parsed(markdown.render(page.read_text("utf-8"))) for page in wiki.glob("*.md")}
    allowed = set("h1 h2 h3 p a img ul li strong em br blockquote table thead tbody tr th td".split())
    for page in pages.values():
        assert {tag for tag, _ in page.tags} <= allowed and "|---" not in page.text
        assert all((wiki / link).is_file() or link.removeprefix("./") in pages for link in page.links)
    for each in ODD_NAMES:
        assert each.column in pages[table_link(each).page].text
    assert [tag for tag, _ in pages["Lineage"].tags].count("img") == 1
    assert NOTHING in pages[table_link(name("end")).page].text


def figure_of(table, *flows):
    return figures.of_table(Estate(Record(each, "f", NEVER, None) for each in flows), name(table))


def test_a_table_s_picture_is_bounded_and_says_so():
    chain = [flow(f"t{n}.x", f"t{n + 1}.x") for n in range(30)]
    assert figure_of("t1", *chain[:4]).note == "Everything upstream and downstream is shown."
    long = figure_of("t15", *chain)
    assert (len(long.flows), long.note) == (10, "Shown to 5 steps each way; the lineage goes further.")
    hub = [flow("hub.x", f"t{n}.x") for n in range(200)]
    assert figure_of("a", flow("a.x", "hub.x"), *hub).flows == [flow("a.x", "hub.x")]
    assert figure_of("hub", *hub).picture.levels == ("table",)


def test_the_server_engine_needs_a_server(store, tmp_path):
    with pytest.raises(BadInput, match="needs an mssql:// store"):
        publish(store, tmp_path / "site", engine="server")


CODE = """
CREATE TABLE a (x int); CREATE TABLE b (x int PRIMARY KEY);
CREATE TABLE Dyn_1 (x int); CREATE TABLE c (x int);
INSERT b SELECT x FROM a; INSERT c SELECT x FROM a; INSERT Dyn_1 SELECT x FROM a;
GO
CREATE PROCEDURE Search AS
SELECT x FROM c;
GO
CREATE PROCEDURE Enter @x int AS INSERT a VALUES (@x);
GO
CREATE PROCEDURE Yearly @y varchar(4) AS EXEC ('SELECT x FROM dbo.Dyn_' + @y);
"""


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_only_a_table_that_no_code_can_use_is_said_to_have_no_dependents(tmp_path, format):
    (tmp_path / "code.sql").write_text(CODE)
    Lineage(str(tmp_path / "s.db")).load(tmp_path / "code.sql", system="S", database="D")
    with open_store(str(tmp_path / "s.db")) as store:
        publish(store, tmp_path / "site", format)
    a, b, c, yearly = (
        next(
            page
            for page in (tmp_path / "site").rglob(f"{table_link(name(table)).page}.*")
            if page.suffix in (".html", ".md")
        ).read_text("utf-8")
        for table in ("a", "b", "c", "Dyn_1")
    )
    assert NOTHING in b
    assert (
        "Used by 1 process" in c and "dbo.Search" in c and "code.sql:7" in Parsed(c).text and NOTHING not in c
    )
    assert "Written by 1 process" in a and "dbo.Enter" in a and "Nothing feeds" not in a
    assert "We could not see" in yearly and "dbo.Yearly" in yearly and NOTHING not in yearly

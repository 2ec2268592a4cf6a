"""Builds small sites, and reads them back."""

import re
from datetime import UTC, datetime
from html.parser import HTMLParser

from mssql_lineage.config.settings import Config
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.site.build import build
from mssql_lineage.site.folder import OWN_FOLDER, drafting
from mssql_lineage.site.links import table_link
from tests.helpers import name

ODD_TEXTS = [
    *("<script>alert(1)</script>", "../x", "CON", "a|b", "a_b", "a-b", "a b", "a.b", "[a]", "=1+1"),
    *('"><b id="x">', "Straße", "日本", "中国", "tab\tbed", "100% #1?", "*x* `y` [z](u)", "x" * 128),
]
#: Each odd text is every part of one name.
ODD_NAMES = [Name(*[text] * 5) for text in ODD_TEXTS]
ODD_FLOWS = [
    Flow(each, name("end.x"), each.table, "direct", each.table, f"{each.table}\n<!-- end of picture -->")
    for each in ODD_NAMES
]


def publish(store, folder, format="html", engine="auto", config=None, now=None):
    with drafting(folder) as draft:
        settings = {"config": config or Config(), "now": now or datetime.now(UTC)}
        return draft.commit(build(store, draft, format=format, engine=engine, **settings))


def page_of(folder, table):
    return folder / "pages" / f"{table_link(name(table) if isinstance(table, str) else table).page}.html"


def files_of(folder):
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {key: path.read_bytes() for key, path in found.items() if not key.startswith(OWN_FOLDER)}


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.links += [value for key, value in attributes if key in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def text_of(path):
    return " ".join(Parsed(path.read_text("utf-8")).text.split())


def broken_links(folder):
    pages = {page: Parsed(page.read_text("utf-8")).links for page in folder.rglob("*.html")}
    assert pages
    return [
        (page.name, link)
        for page, links in pages.items()
        for link in links
        if not (link.startswith("#") or (page.parent / re.split("[?#]", link)[0]).is_file())
    ]

"""The two forms of a site, and where each keeps its pages."""

import re
from functools import cache
from pathlib import Path

from mssql_lineage.base.console import count, printable
from mssql_lineage.base.resources import resource
from mssql_lineage.base.templating import fill
from mssql_lineage.render.sources import definition_files
from mssql_lineage.site import assets
from mssql_lineage.site.estate import digest
from mssql_lineage.site.folder import Draft
from mssql_lineage.site.links import Link, column_fragment

FRONT, HEALTH, CHANGES = "index", "health", "changes"
_WIKI_NAMES = {FRONT: "Lineage", HEALTH: "Lineage-health", CHANGES: "Lineage-changes"}
# An underscore inside a word, and a dot that starts no address, are plain in Markdown.
_MARKUP = re.compile(r"[!-'*+/:<->@\[-^`{-~]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|^[-.]|(?<=^\d)[.)]", re.I)


def markdown_text(text: object) -> str:
    """Character references, unlike backslashes, are text to every wiki, in a table's cell too."""
    lines = printable(str(text)).splitlines()
    return "<br>".join(_MARKUP.sub(lambda found: f"&#{ord(found[0])};", line) for line in lines)


@cache
def edition() -> str:
    """Changes when the same lineage might give other pages or pictures."""
    files = [*Path(__file__).parent.glob("*.py"), *resource("templates", "site").rglob("*.j2")]
    return digest(
        [file.read_text("utf-8") for file in [*sorted(files), *definition_files()]], assets.version()
    )


class Output:
    """A wiki's pages lie in one folder, as GitHub's has no others, and its links have no extension."""

    def __init__(self, draft: Draft, format: str) -> None:
        self.draft = draft
        self.format = format
        self.is_html = format == "html"

    def path(self, page: str) -> str:
        if not self.is_html:
            return f"{_WIKI_NAMES.get(page, page)}.md"
        return f"{page}.html" if page in _WIKI_NAMES else f"pages/{page}.html"

    def live(self, link: Link) -> Link:
        """With no page, unless this run has written or kept that page."""
        return link if self.draft.has(self.path(link.page)) else link._replace(page="")

    def root(self, page: str) -> str:
        """The way from a page to the site's folder."""
        return "../" * self.path(page).count("/")

    def href(self, page: str, to: Link | str) -> str:
        link = Link("", to) if isinstance(to, str) else to
        if not self.is_html:
            return "./" + self.path(link.page).removesuffix(".md")
        return self.root(page) + self.path(link.page) + (f"#{link.fragment}" if link.fragment else "")

    def fill(self, template: str, page: str, **values: object) -> str:
        return fill(
            f"site/{self.format}/{template}.{'html' if self.is_html else 'md'}.j2",
            page=page,
            root=self.root(page),
            href=lambda to: self.href(page, to),
            # From one page of pages/ to another.
            near=lambda to: self.href(page, to).removeprefix("../pages/"),
            column_fragment=column_fragment,
            count=count,
            text=markdown_text,
            # A name's system and database are left unsaid where they are `here`.
            **{"here": ""} | values,
        )

    def write(self, template: str, page: str, **values: object) -> str:
        text = self.fill(template, page, **values)
        text = assets.versioned(text) if self.is_html else text
        self.draft.write(self.path(page), text.encode(errors="replace"))
        return self.path(page)

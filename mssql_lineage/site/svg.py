"""Reads the renderer's SVG, and makes links of its boxes."""

import html
import re
from collections.abc import Callable, Iterable

from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.site.links import Link, database_link, system_link, table_link

_BOX = re.compile(r'^<g class="box( stub)?" data-name="([^"]*)"(?: data-page="([^"]*)")?>.*$', re.M)
_CONTENTS = re.compile(r'<g class="(?:box|row)" data-name="([^"]*)" data-page="([^"]*)">')
_ROW_OF_CONTENTS = re.compile(r'<g class="row" data-name="[^"]*" data-page="([^"]*)">.*?</g>')
_UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufdd0-\ufdef\ufffe\uffff]")


def _as_drawn(name: Name) -> str:
    """As `displayable` in r/text.R."""
    return _UNSEEN.sub("\ufffd", re.sub("[\t\r\n]+", " ", str(name)))


def box_links(flows: Iterable[Flow], level: str) -> dict[str, Link]:
    """Where each box of a picture leads, by its data-name."""
    parts, link = {"system": (1, system_link), "database": (2, database_link)}.get(level, (4, table_link))
    boxes = sorted({end[:parts] for flow in flows for end in (flow.source, flow.target)})
    return {_as_drawn(Name(*box)): link(Name(*box)) for box in boxes}


def contents(svg: str) -> dict[str, str]:
    """The title of each file that an overview lists."""
    return {file: html.unescape(title) for title, file in _CONTENTS.findall(svg)}


def linked(svg: str, of_box: Callable[[str], str], of_file: Callable[[str], str]) -> str:
    """A box leads to its own page; a stub, or a part of an overview, to the sheet that it stands for."""

    def link(href: str, inner: str) -> str:
        return f'<a href="{html.escape(href)}">{inner}</a>' if href else inner

    def box(found: re.Match[str]) -> str:
        # Links cannot nest, so a card of an overview that has rows leads on by these.
        rows, made = _ROW_OF_CONTENTS.subn(lambda row: link(of_file(row[1]), row[0]), found[0])
        if made:
            return rows
        return link(of_file(found[3]) if found[3] else of_box(html.unescape(found[2])), found[0])

    return _BOX.sub(box, svg)

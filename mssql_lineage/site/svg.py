"""Reads the site's form of SVG, from r/paint/svg_site.R, and makes links of what it names."""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from mssql_lineage.model.names import Name
from mssql_lineage.site.links import Link, database_link, group_link, schema_link, system_link, table_link

_BOX = re.compile(
    r'^(<g class="box(?: stub)?" data-name="(?P<name>[^"]*)"(?: data-page="(?P<file>[^"]*)")?)'
    r'(?: data-holds="(?P<holds>[^"]*)")?(?P<rest>.*)$',
    re.M,
)
_CONTAINER = re.compile(r'^<g class="container" data-name="([^"]*)">.*$', re.M)
_LABEL = re.compile(r'^<g class="label" data-process="([^"]*)"(.*)$', re.M)
_LISTED = re.compile(r'<text data-process="([^"]*)"(.*?</text>)')
_CONTENTS = re.compile(r' data-name="([^"]*)" data-page="([^"]*)"')
_ROW_OF_CONTENTS = re.compile(r'<g data-name="[^"]*" data-page="([^"]*)">.*?</g>')
_UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufdd0-\ufdef\ufffe\uffff]")

#: Where each thing leads, by its kind and its name as drawn, such as "schema Finance.JDE.dbo".
Targets = Mapping[str, Link]


def _as_drawn(kind: str, name: object) -> str:
    """As `displayable` in r/text.R."""
    return f"{kind} " + _UNSEEN.sub("\ufffd", re.sub("[\t\r\n]+", " ", str(name)))


@lru_cache(maxsize=1 << 14)
def _with_holders(table: tuple[str, ...]) -> Targets:
    kinds = {"system": system_link, "database": database_link, "schema": schema_link, "table": table_link}
    names = (Name(*table[:parts]) for parts in (1, 2, 3, 4))
    return {
        _as_drawn(kind, name): link(name) for (kind, link), name in zip(kinds.items(), names, strict=True)
    }


def targets(
    tables: Iterable[tuple[str, ...]], groups: Iterable[str], processes: Mapping[str, Link]
) -> Targets:
    found = {_as_drawn("process", name): link for name, link in processes.items()}
    found |= {_as_drawn("group", group): group_link(group) for group in groups}
    for table in sorted(tables):
        found |= _with_holders(table)
    return found


def contents(svg: str) -> dict[str, str]:
    """The title of each file that an overview lists. A stub names a table, not a file."""
    lines = (line for line in svg.split("\n") if line.startswith('<g class="box"'))
    return {file: html.unescape(title) for line in lines for title, file in _CONTENTS.findall(line)}


def linked(svg: str, level: str, href: Callable[[str], str], of_file: Callable[[str], str]) -> str:
    """`href` gives the address of one of the `targets`, or "".

    A stub, or a part of an overview, leads to the sheet that it stands for. So does a box of a map, if
    what it holds has no other page.
    """

    def link(address: str, inner: str) -> str:
        return f'<a href="{html.escape(address)}">{inner}</a>' if address else inner

    def to(kind: str, escaped: str) -> str:
        return href(f"{kind} {html.unescape(escaped)}")

    def box(found: re.Match[str]) -> str:
        drawn = found[1] + found["rest"]
        # Links cannot nest, so a card of an overview that has rows leads on by these.
        rows, made = _ROW_OF_CONTENTS.subn(lambda row: link(of_file(row[1]), row[0]), drawn)
        if made:
            return rows
        address = href(html.unescape(found["holds"])) if found["holds"] else ""
        address = address or (of_file(found["file"]) if found["file"] else to(kind, found["name"]))
        # For that reason too, the processes that a box lists lie on top of it, in a group of their own.
        listed = [link(to("process", name), f"<text{rest}") for name, rest in _LISTED.findall(drawn)]
        if not listed:
            return link(address, drawn)
        place = found["rest"].partition(">")[0]
        return f"{link(address, _LISTED.sub('', drawn))}<g{place}>{''.join(listed)}</g>"

    kind = "table" if level == "column" else level
    svg = _CONTAINER.sub(
        lambda found: link(to("database", found[1]) or to("system", found[1]), found[0]), svg
    )
    svg = _LABEL.sub(lambda found: link(to("process", found[1]), f'<g class="label"{found[2]}'), svg)
    return _BOX.sub(box, svg)

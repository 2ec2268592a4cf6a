"""What each page is called. A page's id is the same on every night, and safe as a file name anywhere."""

import hashlib
import json
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote as quote_url

from mssql_lineage.model.names import Name, fold, quote

_SLUG_LENGTH = 40


@lru_cache(maxsize=1 << 14)
def column_fragment(column: str) -> str:
    return f"column={quote_url(column, safe='', errors='replace')}"


class Link(NamedTuple):
    text: str
    page: str
    #: Where the thing lives, when its text does not say.
    place: str = ""
    column: str = ""
    #: The id of a row that is no column's, such as a step's.
    anchor: str = ""

    @property
    def fragment(self) -> str:
        """What follows # in its address."""
        return column_fragment(self.column) if self.column else self.anchor


def page_id(kind: str, words: str, key: object) -> str:
    """The kind keeps it from being a device such as CON, and the hash tells apart names with one slug."""
    plain = unicodedata.normalize("NFKD", fold(words)).encode("ascii", "ignore").decode()
    slug = re.sub("[^a-z0-9]+", "-", plain)[:_SLUG_LENGTH].strip("-")
    mark = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:12]
    return "-".join(filter(None, (kind, slug, mark)))


def _title_of(table: Name) -> str:
    return ".".join(quote(part) for part in (table.schema, table.table) if part)


def system_link(name: Name) -> Link:
    return Link(name.system, page_id("system", name.system, fold(name.system)))


def database_link(name: Name) -> Link:
    return Link(name.database, page_id("database", name.database, name.key[:2]), name.system)


def schema_link(name: Name) -> Link:
    """What has no schema is listed on its database's page."""
    if not name.schema:
        return database_link(name)
    return Link(name.schema, page_id("schema", name.schema, name.key[:3]), f"{name.system} › {name.database}")


def group_link(group: str) -> Link:
    return Link(group, page_id("group", group, fold(group)))


@lru_cache(maxsize=1 << 16)
def _title_page_and_place(*parts: str) -> tuple[str, str, str]:
    table = Name(*parts)
    page = page_id("table", table.table, table.key[:4])
    return _title_of(table), page, f"{table.system} › {table.database}"


def table_link(name: Name) -> Link:
    """To a table, or to a column on its table's page."""
    return Link(*_title_page_and_place(*name[:4]), name.column)


@lru_cache(maxsize=1 << 16)
def process_link(process: str) -> Link:
    return Link(process, page_id("process", process, fold(process)))


def step_anchor(process: str) -> str:
    """Of its row on the page of its job, package or pipeline."""
    return page_id("step", "", fold(process))


def level_link(level: str) -> Link:
    return Link(f"{level.title()}s", f"level-{level}")

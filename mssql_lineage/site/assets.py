"""The styles and scripts. Their addresses end in a version, so no browser keeps those of another release."""

import re
from functools import cache
from pathlib import Path

from mssql_lineage.base.resources import resource
from mssql_lineage.site.estate import digest
from mssql_lineage.site.folder import Draft

FOLDER = resource("templates", "site", "assets")
#: Each is published as one file, in this order: a tag for every part would weigh on every page.
_BUNDLES = {
    "site.css": ("frame", "content", "catalog", "picture", "trace"),
    "site.js": (
        "core",
        "names",
        "status",
        "catalog",
        "tree",
        "find",
        "search",
        "drawing",
        "viewer",
        "png",
        "paper",
    ),
    "trace.js": ("flows", "walk", "explain", "csv", "highlight", "panel", "answer", "made", "table"),
}
# Quotes in users' text are escaped, so only our own addresses match.
_ADDRESS = re.compile(r'="(?:\.\./)*assets/[\w-]+\.\w+(?=")')


@cache
def version() -> str:
    return digest([file.read_text("utf-8") for file in sorted(FOLDER.iterdir())], _BUNDLES)[:6]


def versioned(html: str) -> str:
    """Every address of an asset stands before `<main>`, so the rest is not searched."""
    head, main, rest = html.partition("<main ")
    return _ADDRESS.sub(rf"\g<0>?{version()}", head) + main + rest


def write(draft: Draft) -> None:
    files = {file.name: file.read_bytes() for file in sorted(FOLDER.iterdir())}
    for name, parts in _BUNDLES.items():
        files[name] = b"\n".join(files.pop(part + Path(name).suffix) for part in parts)
    for name, content in files.items():
        draft.write(f"assets/{name}", content)

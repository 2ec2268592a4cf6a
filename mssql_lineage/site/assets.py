"""The styles and scripts. Their addresses end in a version, so no browser keeps those of another release."""

import re
from functools import cache

from mssql_lineage.base.resources import resource
from mssql_lineage.site.estate import digest
from mssql_lineage.site.folder import Draft

FOLDER = resource("templates", "site", "assets")
# Quotes in users' text are escaped, so only our own addresses match.
_ADDRESS = re.compile(r'="(?:\.\./)*assets/[\w-]+\.\w+(?=")')


@cache
def version() -> str:
    return digest([file.read_text("utf-8") for file in sorted(FOLDER.iterdir())])[:6]


def versioned(html: str) -> str:
    return _ADDRESS.sub(rf"\g<0>?{version()}", html)


def write(draft: Draft) -> None:
    for file in sorted(FOLDER.iterdir()):
        draft.write(f"assets/{file.name}", file.read_bytes())

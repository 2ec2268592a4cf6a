"""Says on every page which feeds cannot be relied on, for wikis and for browsers with no JavaScript.

The notice is put into finished pages, so a change of it draws nothing again. It holds no age or date.
"""

import re

from mssql_lineage.site.estate import digest
from mssql_lineage.site.health import Health
from mssql_lineage.site.output import CHANGES, FRONT, HEALTH, Output

#: As in assets/status.js.
_MOST_NAMED = 3
_IN_HTML = re.compile(rb'(?<=<div id="alerts">).*?(?=</div>)', re.S)
_IN_MARKDOWN = re.compile(rb"\A(?:> .*\n\n)?")


def _notice(output: Output, health: Health, page: str) -> bytes:
    """The front page names its failed feeds itself."""
    unwell = [each for each in health.doubts if each.state != "unread"]
    unwell = [each for each in unwell if page != FRONT or each.state != "failed"]
    unwell.sort(key=lambda each: each.state != "failed")
    if not (unwell or health.advice):
        return b""
    return (
        output.fill(
            "alerts",
            page,
            named=unwell[:_MOST_NAMED],
            more=len(unwell[_MOST_NAMED:]),
            advice=list(health.advice.values())[:1],
        )
    ).encode(errors="replace")


def put_on_every_page(output: Output, health: Health) -> None:
    """Health is left out: it has all this, and more."""
    draft, slot = output.draft, _IN_HTML if output.is_html else _IN_MARKDOWN
    # The way to Health depends on a page's folder.
    notices = {output.path(page).count("/"): _notice(output, health, page) for page in (CHANGES, "any")}
    on_front = _notice(output, health, FRONT)
    key = digest(notices[0].decode(), on_front.decode())
    paths = draft.paths(written=True) if notices[0] else []
    if draft.reuse("alerts", key) is None:
        paths += draft.paths(written=False)
        draft.note("alerts", key, [])
    for path in paths:
        if path.endswith((".html", ".md")) and path != output.path(HEALTH):
            page = draft.read(path)
            notice = on_front if path == output.path(FRONT) else notices[path.count("/")]
            if found := slot.search(page):
                draft.amend(path, page[: found.start()] + notice + page[found.end() :])

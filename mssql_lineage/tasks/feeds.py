"""Tasks that keep the feeds current."""

from invoke.context import Context
from invoke.exceptions import Exit

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import count, say
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import CONFIG_FILE
from mssql_lineage.feeds.refresh import Refreshed
from mssql_lineage.stores.base import NEVER
from mssql_lineage.tasks.load import report, saying_what_changed
from mssql_lineage.tasks.support import command, whole_number
from mssql_lineage.writers import answers
from mssql_lineage.writers.native import feed_json

_FORMAT = "table, csv or json."


@command()
def init(c: Context) -> None:
    """Write a commented lineage.toml in the current folder."""
    if CONFIG_FILE.exists():
        raise BadInput(f"{CONFIG_FILE} exists already, and was left as it is.")
    CONFIG_FILE.write_bytes(resource("templates", "lineage.toml").read_bytes())
    say(f"Wrote {CONFIG_FILE}. Add your feeds to it, then run `refresh`.")


def report_refresh(refreshed: Refreshed, store: str) -> None:
    for loaded in refreshed.loaded:
        report(loaded, store)
    for name, cause in refreshed.failed.items():
        say(f"The feed '{name}' failed, and keeps its last good flows: {cause}")


@command(
    feed="Load only this feed.",
    force="Load a feed that is emptied, is over max_loss, or seems cut short.",
)
def refresh(c: Context, feed: str = "", force: bool = False, store: str = "") -> None:
    """Load every feed of lineage.toml. One that fails does not stop the others."""
    lineage = Lineage(store)
    with saying_what_changed(lineage):
        refreshed = lineage.refresh(feed=feed, force=force)
        report_refresh(refreshed, lineage.location)
    if refreshed.failed:
        raise Exit(code=1)


@command(format=_FORMAT)
def feeds(c: Context, format: str = "table", store: str = "") -> None:
    """List the feeds, each with its count of flows, last load and problems."""
    found = Lineage(store).feeds()
    rows = []
    for feed in found:
        loaded = "never" if feed.loaded == NEVER else f"{feed.loaded:%Y-%m-%d %H:%M} UTC"
        rows.append((feed.name, feed.flows, loaded, len(feed.problems), feed.origin, feed.failure))
    header = ("feed", "flows", "loaded", "problems", "origin", "failure")
    answers.print_answer(format, header, rows, map(feed_json, found))
    for feed in found if format == "table" else ():
        for problem in feed.problems:
            say(f"{feed.name}: {problem}")


@command(name="The feed.")
def remove_feed(c: Context, name: str, store: str = "") -> None:
    """Remove a feed and its flows. They stay in the history."""
    lineage = Lineage(store)
    feed = lineage.remove_feed(name)
    say(f"Removed the feed '{feed.name}' and its {count(feed.flows, 'flow')}.")
    if feed.name in lineage.config.feeds:
        say(f"Take it out of {CONFIG_FILE} too, or `refresh` will load it again.")


@command(
    max_age="Days after which a feed is stale. Default: max_age_days in lineage.toml, else 7.",
    format=_FORMAT,
    exit_code="Exit with 2 if there is a finding.",
)
def check(
    c: Context, max_age: str = "", format: str = "table", exit_code: bool = False, store: str = ""
) -> None:
    """Report names that no definition has or that may split one table, and stale or failed feeds."""
    found = Lineage(store).check(whole_number(max_age, "--max-age"))
    items = (each._asdict() | {"names": [name._asdict() for name in each.names]} for each in found)
    answers.print_answer(format, ("check", "message"), [each[:2] for each in found], items)
    say(f"{count(len(found), 'finding')}.")
    if found and exit_code:
        raise Exit(code=2)

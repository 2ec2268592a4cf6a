"""Tasks that publish the site, and say what has changed since."""

from pathlib import Path
from typing import TYPE_CHECKING

from invoke.context import Context
from invoke.exceptions import Exit

from mssql_lineage.api import Lineage
from mssql_lineage.api.publish import SITE
from mssql_lineage.base.console import count, printable, say
from mssql_lineage.base.errors import one_of
from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import Config
from mssql_lineage.model.names import fold
from mssql_lineage.questions.changes import Changes
from mssql_lineage.tasks.load import report
from mssql_lineage.tasks.support import command
from mssql_lineage.writers import answers
from mssql_lineage.writers.changes import print_changes

if TYPE_CHECKING:
    from mssql_lineage.site.folder import Published

_SITE_FLAGS = {
    "format": "html, or markdown for a wiki.",
    "engine": "Who draws: server, local, or auto for the store's own.",
    "png": "all, or levels for PNG files of levels, systems and databases only. Default: as set, or all.",
}


def _summary(found: Changes) -> str:
    return (
        f"Since {found.since:%Y-%m-%d %H:%M} UTC: {count(len(found.added), 'flow')} added, "
        f"{len(found.removed):,} removed and {len(found.reworded):,} reworded, "
        f"with {count(len(found.downstream), 'name')} downstream of the removed."
    )


def _report(site: "Published") -> None:
    say(f"Site files: {site.written:,} written, {site.unchanged:,} unchanged, {site.removed:,} removed.")
    print(printable(str(site.front)))


@command(
    since="A date such as 2026-01-31, or a time, in UTC. Default: the last publication.",
    removed_only="Leave out added and reworded flows.",
    format="table, csv or json.",
    exit_code="Exit with 2 if there is a change.",
)
def changes(
    c: Context,
    since: str = "",
    removed_only: bool = False,
    format: str = "table",
    exit_code: bool = False,
    store: str = "",
) -> None:
    """List the flows added, removed and reworded, and what lies downstream of the removed ones.

    Example: changes --since 2026-01-31 --removed-only --exit-code
    """
    one_of(format, answers.FORMATS, "format")
    found = Lineage(store).changes(since)
    listed = found._replace(added=[], reworded=[]) if removed_only else found
    print_changes(listed, format)
    say(_summary(found))
    if exit_code and (listed.added or listed.removed or listed.reworded):
        raise Exit(code=2)


@command(output="The site's folder.", **_SITE_FLAGS)
def publish(
    c: Context, output: str = SITE, format: str = "html", engine: str = "auto", store: str = "", png: str = ""
) -> None:
    """Write the lineage as a static site, and print the page to open.

    Example: publish --format markdown --output wiki
    """
    _report(Lineage(store).publish(output, format=format.lower(), engine=engine.lower(), png=png.lower()))


@command(output="The folder for the pictures. The site goes into its folder `site`.", **_SITE_FLAGS)
def nightly(
    c: Context,
    output: str = "output",
    format: str = "html",
    engine: str = "auto",
    store: str = "",
    png: str = "",
) -> None:
    """Refresh, render and publish. A failed feed is shown on the site, and gives exit code 1."""
    from mssql_lineage.site.health import UNLISTED

    lineage = Lineage(store)
    night = lineage.nightly(output, format=format.lower(), engine=engine.lower(), png=png.lower())
    loaded, failed = night.refreshed
    problems = sum(len(each.problems) for each in loaded)
    if loaded or failed:
        hint = " `feeds` lists them." if problems else ""
        say(f"Feeds: {len(loaded):,} loaded, {len(failed):,} failed, {count(problems, 'problem')}.{hint}")
    else:
        say("Feeds: lineage.toml names none, so the store is published as it is.")
    for name, cause in failed.items():
        say(f"The feed '{name}' failed, and keeps its last good flows: {cause}")
    listed = set(map(fold, lineage.config.feeds))
    for feed in lineage.feeds():
        if feed.failure and fold(feed.name) not in listed:
            say(f"The site still shows the feed '{feed.name}' as failed. It {UNLISTED}")
    say(_summary(night.changes) if night.changes else "This is the first publication.")
    say(f"Pictures: {len(night.pictures):,} in {output}.")
    for name, cause in night.failed_pictures.items():
        say(f"The picture '{name}' failed: {cause}")
    _report(night.published)
    if failed or night.failed_pictures:
        raise Exit(code=1)


@command(output="The folder to write to.")
def demo(c: Context, output: str = "output") -> None:
    """Load the bundled examples into a store of their own, draw them, and publish their site."""
    lineage = Lineage(Path(output) / "demo.db")
    # The user's own lineage.toml has no bearing on the examples.
    lineage.config = Config()
    report(lineage.load(resource("examples", "finance-hr.csv"), feed="finance-hr"), lineage.location)
    report(lineage.load(resource("examples", "bakery"), feed="bakery", system="Bakery"), lineage.location)
    report(lineage.load(resource("examples", "bakery-reports"), feed="bakery-reports"), lineage.location)
    for file in lineage.render(lineage.picture(), Path(output)):
        print(printable(str(file)), flush=True)
    site = lineage.publish(Path(output) / "site", png="levels")
    say(f"Try the task: impact Finance.JDE.F0411.RPDIVJ --store {lineage.location}\nOr open the site:")
    print(printable(str(site.front.resolve())))

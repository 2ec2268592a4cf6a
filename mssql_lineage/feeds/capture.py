"""Starts, loads and stops the capture on a server, which is named by a URL or by a feed of lineage.toml."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.config.settings import CONFIG_FILE, Config, FeedSettings, with_secrets
from mssql_lineage.feeds import loader
from mssql_lineage.feeds.loader import Loaded
from mssql_lineage.feeds.refresh import Readings
from mssql_lineage.model.names import fold
from mssql_lineage.readers.runtime import event_session
from mssql_lineage.server.connection import Server
from mssql_lineage.server.url import parse
from mssql_lineage.stores import is_server, open_store, shown


def _feed(server: str, config: Config) -> tuple[str, FeedSettings]:
    """The feed that the capture goes to. It is never one that reads something else from that server."""
    feeds = {name: each for name, each in config.feeds.items() if each.server}
    if is_server(server):
        name = next((own for own, each in feeds.items() if shown(each.server) == shown(server)), "")
        name, settings = name or parse(server).host, feeds.get(name) or FeedSettings(server=server)
    elif name := next((own for own in feeds if fold(own) == fold(server)), ""):
        settings = feeds[name]
    else:
        raise BadInput(f"Name the server as mssql://user@host/database, or by its feed in {CONFIG_FILE}.")
    if settings.read == "events":
        return name, settings
    twins = (item for item in feeds.items() if (item[1].server, item[1].read) == (settings.server, "events"))
    return next(twins, (f"{name} events", replace(settings, read="events", process="")))


def _connect(server: str, config: Config, otherwise: str) -> Server:
    settings = _feed(server, config)[1]
    return event_session.connect(with_secrets(settings.server), settings.database or otherwise)


def start(server: str, config: Config, databases: Sequence[str], all_databases: bool, file: str) -> list[str]:
    """Give the databases that are captured: none for all."""
    if databases and all_databases:
        raise BadInput("Give --databases or --all-databases, not both.")
    with _connect(server, config, "master" if databases or all_databases else "") as connected:
        return event_session.start(connected, databases, all_databases, file)


def stop(server: str, config: Config) -> bool:
    """Whether there was a capture."""
    with _connect(server, config, "master") as connected:
        return event_session.stop(connected)


def load(
    server: str,
    config: Config,
    location: str,
    feed: str,
    system: str,
    process: str,
    dry_run: bool,
    force: bool,
) -> Loaded:
    name, settings = _feed(server, config)
    settings = replace(settings, system=system or settings.system, process=process or settings.process)
    feeds = config.feeds | {name: settings}
    if all(each.server != settings.server for each in config.feeds.values()):
        # Only for its definitions, which say what `*` and an INSERT without a list mean.
        feeds = {f"{name} code": replace(settings, read="code")} | feeds
    with without_cycle_collection():
        reading = Readings(feeds, config.aliases).read(name)
        has_no_store = dry_run and not is_server(location) and not Path(location).exists()
        with open_store(":memory:" if has_no_store else location, create=True) as store:
            origin = f"the events of {shown(settings.server)}"
            return loader.load(store, reading, origin, feed or name, force, dry_run)

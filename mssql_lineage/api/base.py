"""Where a `Lineage` finds its store and its settings."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from mssql_lineage.base.errors import BadInput, StoreError
from mssql_lineage.base.times import Moment, moment
from mssql_lineage.config.settings import Config, read_config, store_location
from mssql_lineage.feeds.loader import origin_of
from mssql_lineage.stores import open_store, shown
from mssql_lineage.stores.base import Store
from mssql_lineage.stores.past import PastStore


def same_file(first: str, second: Path) -> bool:
    return Path(first).expanduser().resolve() == second.resolve()


class LineageBase:
    def __init__(self, store: str | Path = "", *, as_of: Moment = "") -> None:
        self._location = store_location(str(store))
        #: Where the store is, without any password.
        self.location = shown(self._location)
        #: The time whose lineage is read, if it is not now.
        self.as_of = moment(as_of, day_ends=True) if as_of else None

    @cached_property
    def config(self) -> Config:
        """What lineage.toml in the current folder says."""
        return read_config()

    def _refuse_overwriting(self, path: Path) -> None:
        """The store, and a feed's own file, hold work that may be nowhere else."""
        if same_file(self.location, path):
            raise BadInput(f"{path} is the store itself. Write to another file.")
        if not path.exists():
            return
        names = [name for name, feed in self.config.feeds.items() if feed.path and same_file(feed.path, path)]
        with suppress(StoreError), open_store(self._location) as store:
            names += [feed.name for feed in store.feeds() if feed.origin == origin_of(path, store)]
        if names:
            raise BadInput(f"{path} is what the feed '{names[0]}' is loaded from. Write to another file.")

    def _open(self, create: bool = False) -> Store:
        if self.as_of is None:
            return open_store(self._location, create)
        past = PastStore(open_store(self._location), self.as_of)
        if past.is_empty():
            past.close()
            raise StoreError(f"The store {past.location} had no flows. Give a later date.")
        return past

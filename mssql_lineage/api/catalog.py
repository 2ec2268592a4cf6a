"""The methods that answer from the catalog."""

from collections.abc import Iterable

from mssql_lineage.api.query import QueryMethods
from mssql_lineage.base.errors import one_of
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.model.catalog import KINDS, CatalogObject, Usage
from mssql_lineage.model.names import Name
from mssql_lineage.questions import unread
from mssql_lineage.questions.catalog import Catalog
from mssql_lineage.questions.names import candidates, require_lineage, resolve
from mssql_lineage.questions.trace import Walk


class CatalogMethods(QueryMethods):
    def objects(self, pattern: str = "", *, kind: str = "", tag: str = "") -> list[CatalogObject]:
        """What exists, in the order of its names."""
        kind = kind and one_of(kind.strip().lower(), KINDS, "kind")
        with self._open() as store, without_cycle_collection():
            require_lineage(store)
            return Catalog(store).objects(pattern, kind, tag)

    def names(self, name: str | Name) -> list[Name]:
        """Each full name that a typed one fits."""
        with self._open() as store:
            return candidates(store, str(name), self.config.aliases)[0]

    def resolve(self, name: str | Name, *, flows_first: bool = False) -> Name:
        """The one full name that a typed one fits. With `flows_first`, one that is in a flow wins."""
        with self._open() as store:
            return resolve(store, str(name), self.config.aliases, flows_first=flows_first)

    def usages(self, name: str | Name, *, downstream: bool = False) -> list[Usage]:
        """Every place that names it, or anything inside it. With `downstream`, all that it feeds too."""
        start = self.resolve(name)
        with self._open() as store:
            fed = [row.name for row in Walk(store, "down").reached(start, None)] if downstream else []
            return Catalog(store).usages([start, *fed])

    def usages_of(self, names: Iterable[Name]) -> list[Usage]:
        """The same for many full names, such as those of an answer."""
        with self._open() as store:
            return Catalog(store).usages(list(names))

    def gaps(self) -> list[str]:
        """Why any answer may be short: feeds that failed, and files that could not be read at all."""
        with self._open() as store:
            return unread.gaps(store.feeds())

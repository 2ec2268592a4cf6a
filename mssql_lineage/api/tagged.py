"""Where tagged data has spread."""

from collections.abc import Iterable, Sequence

from mssql_lineage.api.catalog import CatalogMethods
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.model.names import Name
from mssql_lineage.questions import unread
from mssql_lineage.questions.names import require_lineage
from mssql_lineage.questions.tagged import Spread, Tagged, survey
from mssql_lineage.questions.unread import Unread


class TaggedMethods(CatalogMethods):
    def tagged(self, tag: str = "", match: Sequence[str] = ()) -> list[Tagged]:
        """Each name that has a tag or gets its data. `match` tags what fits its patterns, for this call."""
        return self.tag_survey(tag, match).rows

    def tag_survey(self, tag: str = "", match: Sequence[str] = ()) -> Spread:
        """The rows of `tagged`, and the patterns that fit nothing."""
        with self._open() as store, without_cycle_collection():
            require_lineage(store)
            return survey(store, self.config.tags, tag, match)

    def unread_of(self, names: Iterable[Name]) -> list[Unread]:
        """The code that was not understood, and that may use any of these full names."""
        names = list(names)
        with self._open() as store:
            return unread.mentioning(store, str(names[0]), names, self.config.aliases) if names else []

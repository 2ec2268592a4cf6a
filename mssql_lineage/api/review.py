"""What a change of code breaks."""

from collections.abc import Mapping
from pathlib import Path

from mssql_lineage.api.catalog import CatalogMethods
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.model.review import Review


class ReviewMethods(CatalogMethods):
    def review(
        self,
        path: str | Path = "",
        *,
        base: str,
        system: str = "",
        database: str = "",
        variables: Mapping[str, str] | None = None,
        input_format: str = "",
        encoding: str = "",
    ) -> Review:
        """Compare the working tree with a git revision. It reads lineage.toml's feeds too, and no store."""
        from mssql_lineage.feeds.review import rules
        from mssql_lineage.feeds.review.versions import Versions, chosen

        flags = {"system": system, "database": database, "format": input_format, "encoding": encoding}
        feeds, reviewed = chosen(self.config.feeds, str(path), flags, variables or {})
        versions = Versions(feeds, reviewed, self.config.aliases)
        with without_cycle_collection():
            return Review(rules.findings(versions.read(base), self.config.tags), versions.remarks)

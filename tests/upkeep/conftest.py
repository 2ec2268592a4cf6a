import json

import pytest

from mssql_lineage.api import Lineage


@pytest.fixture
def code(folder):
    """Loads batches of T-SQL as a feed, and gives the store."""

    def code(*batches, feed="code", entry_points=(), store=""):
        (folder / f"{feed}.sql").write_text("\nGO\n".join(("USE D", *batches)), encoding="utf-8")
        (folder / "lineage.toml").write_text(f"entry_points = {json.dumps(entry_points)}", encoding="utf-8")
        Lineage(store).load(folder / f"{feed}.sql", system="S")
        return Lineage(store)

    return code

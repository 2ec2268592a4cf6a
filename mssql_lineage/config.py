"""Which store the tasks use."""

import os
import tomllib
from pathlib import Path

from mssql_lineage.errors import BadInput
from mssql_lineage.files import read_text

CONFIG_FILE = Path("lineage.toml")
DEFAULT_STORE = "lineage.db"


def store_location(given: str = "") -> str:
    """`--store`, else LINEAGE_STORE, else lineage.toml, else lineage.db in the current folder."""
    if location := given or os.environ.get("LINEAGE_STORE"):
        return location
    try:
        settings = tomllib.loads(read_text(CONFIG_FILE)) if CONFIG_FILE.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{CONFIG_FILE}: {error}") from error
    return str(settings.get("store", DEFAULT_STORE))

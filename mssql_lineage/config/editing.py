"""Points lineage.toml at a store, and keeps all else in the file."""

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import read_text, replacing
from mssql_lineage.config.settings import CONFIG_FILE


def read_settings() -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(read_text(CONFIG_FILE) if CONFIG_FILE.exists() else "")
    except TOMLKitError as error:
        raise BadInput(f"{CONFIG_FILE}: {error}") from error


def set_store(location: str) -> str:
    """Give the store that the file named before, or ""."""
    settings = read_settings()
    before = str(settings.get("store", ""))
    if before != location:
        settings["store"] = location
        with replacing(CONFIG_FILE) as draft:
            draft.write_bytes(settings.as_string().encode())
    return before

"""Gives the parameters of a pipeline, dataset or linked service their values."""

import json
import re
from contextlib import suppress
from typing import Any

from mssql_lineage.readers.pipelines.documents import Json, get, word
from mssql_lineage.tsql.syntax.passwords import SECRET_WORD
from mssql_lineage.tsql.syntax.words import HOLE

#: The name of a secret in Key Vault is no secret.
_VAULT_NAME = re.compile("secret_?name", re.I)


def is_secret(name: str) -> bool:
    return bool(SECRET_WORD.search(_VAULT_NAME.sub(" ", name)))


def typed(value: Any, kind: str) -> Any:
    """The editor saves a list or an object that was typed in as text."""
    if isinstance(value, str) and kind in ("array", "object", "bool", "int"):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def bound(declared: Json, passed: Json, default: str = "defaultValue") -> Json:
    """One with no value is known only at run time. A secret is never looked at."""
    values = Json()
    for name, each in declared.items():
        kind, value = word(each, "type").lower(), get(passed, name)
        value = get(each, default) if value is None else value
        is_hidden = kind == "securestring" or (is_secret(name) and HOLE not in str(value))
        values[name] = HOLE if value is None or is_hidden else typed(value, kind)
    return values

"""The code that names a table and moves none of its data. No flow shows it, and it breaks all the same."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.flows import Direction
from mssql_lineage.model.names import Name, fold
from mssql_lineage.site.estate import Estate


class User(NamedTuple):
    process: str
    uses: list[str]
    #: The file's name, and the first line in it.
    code: str


def _is_own(usage: Usage) -> bool:
    """A table's own keys and indexes go when it goes."""
    return usage.use == "define" and f".{fold(usage.process)}".endswith(f".{'.'.join(usage.name.key[2:4])}")


def users_of(estate: Estate, name: Name, way: Direction) -> list[User]:
    """Up, the code that writes a table or column. Down, all that uses it, but for the flows into it."""
    flowing = {way: {record.flow.process for record in estate.leaving(name, way)} for way in ("up", "down")}

    def is_unshown(usage: Usage) -> bool:
        if usage.use == "write":
            return usage.process not in flowing["up"]
        return (
            way == "down" and usage.process not in flowing["down"] and bool(name.column or not _is_own(usage))
        )

    return _by_process(filter(is_unshown, estate.usages_of(name)))


def _by_process(usages: Iterable[Usage]) -> list[User]:
    groups: dict[str, list[Usage]] = defaultdict(list)
    for usage in usages:
        groups[usage.process].append(usage)
    users = []
    for process in sorted(groups, key=fold):
        file, line = min((each.file, each.line) for each in groups[process])
        code = PurePosixPath(file).name + (f", line {line}" if line else "")
        users.append(User(process, sorted({each.use for each in groups[process]}), code))
    return users

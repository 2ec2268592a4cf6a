"""Marks a source that a value only may have.

The mark is part of the name, so it goes wherever the value does, and stays apart from the same source
where that is certain.
"""

from collections.abc import Mapping

from mssql_lineage.model.names import Name

_MARK = "\ue00f"


def marked(name: Name) -> Name:
    """A name with no system is a placeholder, and stays as it is."""
    return name.with_column(_MARK + name.column) if name.system and not is_marked(name) else name


def all_marked(sources: Mapping[Name, str]) -> dict[Name, str]:
    return {marked(name): how for name, how in sources.items()}


def is_marked(name: Name) -> bool:
    return name.column[:1] == _MARK


def plain(name: Name) -> Name:
    if type(name) is Name and not is_marked(name):
        return name
    return name.with_column(name.column.removeprefix(_MARK))


def whole_table(name: Name) -> Name:
    """Its table, which keeps any mark."""
    return name.with_column(_MARK if is_marked(name) else "")

"""What the tree and the search read. assets/catalog.js and find.js say what is done with it."""

from collections import defaultdict

from mssql_lineage.model.external_names import REPORTING_SYSTEMS
from mssql_lineage.model.names import Name
from mssql_lineage.site import kinds
from mssql_lineage.site.estate import Estate, Findable
from mssql_lineage.site.trace_data import address

_NONE = -1


def _last_part(name: Name) -> str:
    return next(filter(None, reversed(name)), "")


def _holder(name: Name, numbers: dict[Name, int]) -> int:
    """A table with no schema is in its database."""
    holders = (Name(*name[:size]) for size in (4, 3, 2, 1))
    return next((numbers[each] for each in holders if each != name and each in numbers), _NONE)


def _about(found: Findable) -> str:
    return " ".join(filter(None, (found.description, *(f"[{tag}]" for tag in found.tags))))


def search_data(estate: Estate) -> dict[str, object]:
    """By the name of its file. All but columns is an entry, and is known by its number."""
    entries: list[tuple[str, int, int, str]] = []
    numbers: dict[Name, int] = {}
    kind_numbers: dict[str, int] = {}
    #: The entries that have a column of each name and kind.
    columns: dict[tuple[str, int], list[int]] = defaultdict(list)
    described: dict[str, list[tuple[int, tuple[str, int] | None]]] = defaultdict(list)
    groups = []
    for found in estate.findable():
        name, kind, column = found.name, kind_numbers.setdefault(found.kind, len(kind_numbers)), None
        if name and name.column:
            number, column = numbers[name.whole_table], (name.column, kind)
            columns[column].append(number)
        elif name:
            number = numbers[name] = len(entries)
            entries.append((_last_part(name), kind, _holder(name, numbers), address(found.link)))
        else:
            number = len(entries)
            entries.append((found.link.text, kind, _NONE, address(found.link)))
            if found.kind == "group":
                groups.append([number, [numbers[each] for each in estate.groups[found.link.text]]])
        if found.description or found.tags:
            described[_about(found)].append((number, column))
    listed = {column: number for number, column in enumerate(sorted(columns))}
    reporting = [numbers[each] for each in estate.contents if each.system in REPORTING_SYSTEMS]
    return {
        "catalog": {
            "kinds": [[kind, kinds.plural(kind)] for kind in kind_numbers],
            # A few long lists are read quicker than many short ones.
            "entries": [[entry[part] for entry in entries] for part in range(4)],
            "groups": groups,
            "reporting": reporting,
        },
        "columns": [
            [column for column, _ in listed],
            [kind for _, kind in listed],
            [columns[each] for each in listed],
        ],
        "descriptions": {
            "texts": list(described),
            "owners": [
                [part for entry, column in owners for part in (entry, listed[column] if column else _NONE)]
                for owners in described.values()
            ],
        },
    }

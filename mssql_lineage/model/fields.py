"""What a report can name in the models and cubes of a load, in whichever feeds they are."""

from dataclasses import dataclass, field
from pathlib import Path

from mssql_lineage.model.names import Name, fold


@dataclass
class Fields:
    """Those of one model or cube."""

    system: str
    database: str
    #: Its file or folder, resolved.
    path: Path
    #: Other names that a connection may give it, such as a cube's own.
    other_names: tuple[str, ...] = ()
    _names: dict[tuple[str, ...], Name] = field(default_factory=dict)

    def add(self, name: Name, *called: str) -> None:
        """A report calls it by a table; a table and a column or measure; "" and a measure; or a table, a
        hierarchy and a level. A level of a column's date hierarchy has the column after its table.
        """
        self._names.setdefault(tuple(map(fold, called)), name)

    def find(self, *called: str) -> Name | None:
        return self._names.get(tuple(map(fold, called)))

    def levels(self, *hierarchy: str) -> list[Name]:
        """Those of a hierarchy, which is called as its levels are, without the level."""
        key = tuple(map(fold, hierarchy))
        return [name for called, name in self._names.items() if called[:-1] == key]


@dataclass
class Models:
    """Readers add theirs as they prepare, so all are here when the first report is read."""

    all: list[Fields] = field(default_factory=list)

    def at(self, path: Path) -> Fields | None:
        return next((each for each in self.all if each.path == path.resolve()), None)

    def named(self, name: str) -> list[Fields]:
        return [each for each in self.all if fold(name) in map(fold, (each.database, *each.other_names))]

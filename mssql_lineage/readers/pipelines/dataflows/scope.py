"""What the names in one transformation's expressions mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mssql_lineage.model.catalog import Use
from mssql_lineage.model.names import fold
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.readers.pipelines.dataflows.streams import Cell, Column, Stream, either_cell
from mssql_lineage.readers.pipelines.dataflows.syntax import Node


@dataclass
class Environment:
    """What the transformations of one script share. Streams and caches are by their folded names."""

    step: OuterStep
    functions: Mapping[str, Node] = field(default_factory=dict)
    parameters: dict[str, Cell | Node] = field(default_factory=dict)
    streams: dict[str, Stream] = field(default_factory=dict)
    #: The rows of each cache sink, and the names of its keys.
    caches: dict[str, tuple[Stream, list[str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Scope:
    environment: Environment
    #: The transformation's name.
    name: str = ""
    stream: Stream = field(default_factory=Stream)
    #: Locals as `:name`, `#item` and its like, and the words of a column pattern or a library's function.
    bound: Mapping[str, Cell] = field(default_factory=dict)
    use: Use = "read"

    def fault(self, cause: str) -> None:
        self.environment.step.fault(f"{self.name}: {cause}" if self.name else cause)

    def used(self, column: Column) -> Cell:
        if base := column.cell.lineage.base:
            self.environment.step.note(base, self.use)
        return column.cell

    def find(self, name: str, stream_name: str = "") -> Cell | None:
        found, (prefix, _, bare) = self.stream.named(name), name.rpartition("@")
        if not (found or stream_name) and fold(prefix) in self.environment.streams:
            # The designer may put both in one pair of braces, as in `{Orders@id}`.
            return self.find(bare, prefix)
        if stream_name:
            # The designer may write a stream's name twice, as in `Keys@Keys@id`.
            own = [each for each in found if fold(each.origin) in fold(stream_name).split("@")[:1]]
            earlier = self.environment.streams.get(fold(stream_name), self.stream)
            # A split's output stands for the first of two columns of one name. The other keeps its origin.
            found = own or earlier.named(name)[:1] or list(filter(None, [earlier.drift.find(name)])) or found
        if len(found) > 1:
            return either_cell([self.used(each.as_uncertain()) for each in found])
        column = found[0] if found else self.stream.drift.find(name)
        return self.used(column) if column else None

    def column(self, name: str, stream_name: str = "") -> Cell:
        if not name.strip():
            self.fault("one of its mappings has been left empty")
            return Cell()
        if (cell := self.find(name, stream_name)) is None:
            self.fault(f"no column {name} reaches it")
            return Cell(self.stream.whole_tables.as_uncertain())
        return cell

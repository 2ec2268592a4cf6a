"""What other code needs to know of a batch, so that an unchanged one need not be made into tokens."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from mssql_lineage.model.names import Name
from mssql_lineage.tsql.declarations.control_tables import TableWrite, writes_in
from mssql_lineage.tsql.syntax.batches import Unclosed, batches, tokenized
from mssql_lineage.tsql.syntax.definitions import Context, Module, Parameter, module_start, read_module
from mssql_lineage.tsql.syntax.runs import without_long_runs
from mssql_lineage.tsql.syntax.seeds import Seeds, seeds_in, without_seeds
from mssql_lineage.tsql.syntax.splitter import Statement, split
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import Parts


class Outline(NamedTuple):
    """Of a procedure that is all of its batch, and defines nothing else. Of the text, it holds only names."""

    name: Parts
    line: int
    callees: set[Parts]
    tables: list[Parts]
    runs_text: bool
    outer_temporaries: bool
    writes: list[TableWrite]


class BatchOutline(NamedTuple):
    """Of statements outside modules."""

    #: Where they start and end among the tokens of their batch.
    stretch: tuple[int, int]
    writes: list[TableWrite]


@dataclass
class Outlines:
    """All that is known of one script, by the digests of its texts once their variables are filled in."""

    #: A batch that defines anything but one procedure has none.
    batches: dict[bytes, Outline | BatchOutline] = field(default_factory=dict)
    seeds: dict[bytes, Seeds] = field(default_factory=dict)
    without_runs: set[bytes] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.batches) + len(self.seeds) + len(self.without_runs)

    def shortened(self, text: str, seed_rows: Counter[str]) -> str:
        """Without its constant rows and its long runs of like writes. `seed_rows` counts for the feed."""
        if (key := batch_digest(text, 1)) not in self.seeds:
            self.seeds[key] = seeds_in(text)
        rest = without_seeds(text, seed_rows, self.seeds[key])
        key = key if rest == text else batch_digest(rest, 1)
        shorter = rest if key in self.without_runs else without_long_runs(rest)
        if shorter == rest:
            self.without_runs.add(key)
        return shorter


def batch_digest(text: str, first_line: int) -> bytes:
    return sha256(f"{first_line} {text}".encode(errors="surrogatepass")).digest()


class Outlined(NamedTuple):
    outline: Outline | BatchOutline
    text: str
    first_line: int


def batches_of(script: str, outlines: Outlines, line: int = 1) -> list[Code | Unclosed | Outlined]:
    """Those with no outline are made into tokens."""
    found: list[Code | Unclosed | Outlined] = []
    for batch in batches(script, line):
        outline = outlines.batches.get(batch_digest(*batch)) if outlines.batches else None
        found += [Outlined(outline, *batch)] if outline else tokenized(*batch)
    return found


def outline_of(name: Parts, module: Module) -> Outline:
    known = (module.line, module.callees, module.tables, module.runs_text, module.outer_temporaries)
    return Outline(name, *known, writes_in(module.body))


class OutlinedProcedure(Module):
    """Its text is read only once something asks for its span, parameters or body."""

    def __init__(self, name: Name, context: Context, outline: Outline, text: str, first_line: int) -> None:
        self.kind, self.name, self.context, self.columns = "procedure", name, context, []
        self.line, self.callees, self.tables = outline.line, outline.callees, outline.tables
        self.runs_text, self.outer_temporaries = outline.runs_text, outline.outer_temporaries
        self.writes, self.text, self._first_line = outline.writes, text, first_line

    @property
    def content(self) -> list[object]:
        return [self.name, self.context, batch_digest(self.text, self._first_line)]

    @cached_property
    def in_full(self) -> Module:
        span = Code(self.text, self._first_line).span()
        module = Module(self.kind, self.name, self.context, span.copy())
        module_start(span)
        read_module(module, span)
        return module

    @cached_property
    def span(self) -> Span:  # type: ignore[override]
        return self.in_full.span

    @cached_property
    def parameters(self) -> list[Parameter]:  # type: ignore[override]
        return self.in_full.parameters

    @cached_property
    def body(self) -> list[Statement]:  # type: ignore[override]
        return self.in_full.body


@dataclass(eq=False)
class Batch:
    """Statements outside modules. Their text is read only once something asks for the body."""

    context: Context
    outline: BatchOutline
    text: str
    first_line: int

    @property
    def content(self) -> list[object]:
        return [self.context, self.outline.stretch, batch_digest(self.text, self.first_line)]

    @cached_property
    def body(self) -> list[Statement]:
        return split(Span(Code(self.text, self.first_line), *self.outline.stretch))

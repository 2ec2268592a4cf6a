"""The first pass: finds every definition in the scripts, so that the order of files does not matter."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from mssql_lineage.base.forks import cores_for, in_copies
from mssql_lineage.base.limits import MAX_LOOSE_SQL
from mssql_lineage.model.catalog import process_names
from mssql_lineage.model.names import Name
from mssql_lineage.tsql.declarations.control_tables import Writer, note_seeds, writes_in
from mssql_lineage.tsql.declarations.outlines import (
    Batch,
    BatchOutline,
    Outlined,
    OutlinedProcedure,
    Outlines,
    batch_digest,
    batches_of,
    outline_of,
)
from mssql_lineage.tsql.declarations.schema import Schema, may_define
from mssql_lineage.tsql.state.outcome import Outcome, Place
from mssql_lineage.tsql.statements.dynamic import GATHERED
from mssql_lineage.tsql.syntax.batches import Unclosed, expanded
from mssql_lineage.tsql.syntax.definitions import Context, Module, module_start, read_module
from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.syntax.splitter import Simple, module_pieces, simple_statements, split
from mssql_lineage.tsql.syntax.tokens import Code, Span, mentions_in
from mssql_lineage.tsql.syntax.unclosed import unclosed_at
from mssql_lineage.tsql.syntax.words import STRING, Unreadable

_DEFINES = re.compile(
    r"\b(?:CREATE|ALTER)\s+(?:PROC(?:EDURE)?|FUNCTION|TRIGGER|VIEW)\s+((?:\[[^\]\n]+\]|[\w$#]+|\.)+)", re.I
)
_STARTS_DEFINITION = re.compile(r"\b(?:CREATE|ALTER)\s+(?:PROC|FUNCTION|TRIGGER|VIEW)", re.I)
_MAY_DEFINE = re.compile(
    r"(?:CREATE|ALTER)\s+(?:PROC|FUNCTION|TRIGGER|VIEW|SYNONYM|TYPE|TABLE\s+[^#\s])", re.I
)
_TABLES = re.compile(r"(?:INTO|INSERT|UPDATE|MERGE|USING|FROM|JOIN)\s+((?:\[[^\]\n]{1,128}\]|[\w.])+)", re.I)
_IDLE = frozenset("PRINT GRANT DENY REVOKE RAISERROR BEGIN COMMIT ROLLBACK DROP".split())


@dataclass(eq=False)
class Codebase:
    """The code of one feed."""

    modules: list[Module] = field(default_factory=list)
    #: Each script's statements outside modules.
    scripts: list[list[Batch]] = field(default_factory=list)
    #: The keys of all else that it defines.
    defined: set[Name] = field(default_factory=set)
    migrations: set[str] = field(default_factory=set)
    #: Batches and modules that could not be split into statements.
    unread: list[Outcome] = field(default_factory=list)

    @cached_property
    def processes(self) -> set[str]:
        """Those of its modules."""
        return {module.context.process for module in self.modules}


def process_of(name: Name) -> str:
    return f"{name.schema}.{name.table}"


def _is_whole_batch(span: Span) -> bool:
    return (span.at, span.end) == (0, len(span.code.words))


def _leaves_definitions(statement: Simple) -> bool:
    """For one outside modules: whether it surely changes no definition, and not the database."""
    span = statement.span
    if statement.verb in ("CREATE", "DROP") and span.peek(1) == "TABLE" and span.peek(2)[:1] == "#":
        return statement.verb == "CREATE" or "," not in span.words
    return statement.verb not in ("USE", "CREATE", "ALTER", "DROP", "EXEC", "EXECUTE")


class _Gatherer:
    def __init__(self, script: Script, outlines: Outlines, schema: Schema, codebase: Codebase) -> None:
        self.outlines = outlines
        self.script, self.schema, self.codebase, self.catalog = script, schema, codebase, schema.catalog
        system = self.catalog.system_of(script.system)
        self.context = Context(system, script.database, "dbo", script.process, script.file)
        self.batches: list[Batch] = []

    def unread(self, cause: object, line: int, process: str, mentions: set[str]) -> None:
        place = Place(process or self.context.process, self.context.file, line)
        self.codebase.unread.append(Outcome.unparsed(place, cause, mentions))

    def read(self, found: list[Code | Unclosed | Outlined]) -> None:
        for each in found:
            if isinstance(each, Unclosed):
                self._unclosed(*each)
            elif isinstance(each, Code):
                for piece in module_pieces(each):
                    self._piece(piece)
            elif isinstance(each.outline, BatchOutline):
                self.batches.append(Batch(self.context, each.outline, each.text, each.first_line))
            else:
                name = self.catalog.full_name(each.outline.name, self.context)
                self._add(OutlinedProcedure(name, self.context, each.outline, each.text, each.first_line))

    def _unclosed(self, batch: str, first: int, cause: str) -> None:
        found = _DEFINES.search(batch)
        parts = tuple(part.strip("[]") for part in found[1].split(".")) if found else ()
        process = process_of(self.catalog.full_name(parts, self.context)) if parts else ""
        blank = len(batch) - len(batch.lstrip()) if found is None else found.start()
        line = first + batch.count("\n", 0, unclosed_at(batch) or blank)
        self.unread(cause, line, process, mentions_in(batch))

    def _piece(self, span: Span) -> None:
        whole = span.copy()
        try:
            if start := module_start(span):
                self._module(*start, whole, span)
            self._loose(span)
        except Unreadable as cause:
            self.unread(cause, whole.line, "", whole.mentions())

    def _module(self, kind: str, parts: tuple[str, ...], whole: Span, span: Span) -> None:
        name = self.catalog.full_name(parts, self.context)
        module = Module(kind, name, self.context, whole)
        try:
            read_module(module, span)
        except Unreadable as cause:
            module.fault, module.body, module.query, span.at = str(cause), [], None, span.end
        if len(parts) == 1 and module.on:
            # A trigger is in its table's schema.
            module.name = name._replace(schema=self.catalog.full_name(module.on, self.context).schema)
        defining = list(filter(may_define, simple_statements(module.body)))
        if (
            kind == "procedure"
            and _is_whole_batch(whole)
            and not (defining or module.fault or module.external)
        ):
            module = self._outlined(parts, module)
        self._add(module)
        for statement in defining:
            self._define(statement, module.context, in_module=True)

    def _outlined(self, parts: tuple[str, ...], module: Module) -> Module:
        """It is of the class that it will have in the next load, so that its traces serve then."""
        batch = module.span.code.text, module.span.code.first_line
        self.outlines.batches[batch_digest(*batch)] = outline = outline_of(parts, module)
        procedure = OutlinedProcedure(module.name, module.context, outline, *batch)
        procedure.in_full = module
        return procedure

    def _add(self, module: Module) -> None:
        module.context = self.context._replace(schema=module.name.schema, process=process_of(module.name))
        self.schema.define_module(module, self.script)
        self.codebase.modules.append(module)

    def _define(self, statement: Simple, context: Context, *, in_module: bool) -> None:
        try:
            self.codebase.defined.update(
                self.schema.note(statement, context, self.script, in_module=in_module)
            )
        except Unreadable as cause:
            self.unread(cause, statement.span.line, context.process, statement.span.mentions())

    def _in_quotes(self, span: Span) -> None:
        """EXEC of a literal definition, as guards and generated scripts have it."""
        words = span.words
        if words.count(STRING) == 1 and "+" not in words:
            at = span.at + words.index(STRING)
            text = span.code.parts[at][0]
            runs = words[1] == "(" or span.code.parts[span.at + 1][-1:] in (
                ("sp_executesql",),
                ("SP_EXECUTESQL",),
            )
            if runs and _STARTS_DEFINITION.search(text):
                span.code.memo[GATHERED, span.at] = True
                self.read(batches_of(text, self.outlines, span.code.line(at)))

    def _loose(self, whole: Span) -> None:
        body = split(whole.copy())
        start, active = self.context, any(not isinstance(statement, Simple) for statement in body)
        for statement in simple_statements(body):
            span = statement.span.copy()
            active |= statement.verb not in _IDLE or span.peek(1) == "SENSITIVITY"
            if span.take("USE") and span.is_name():
                parts = span.name()
                system = self.catalog.system_of(parts[0]) if len(parts) > 1 else self.context.system
                self.context = self.context._replace(system=system, database=parts[-1])
            elif statement.verb in ("EXEC", "EXECUTE"):
                self._in_quotes(span)
            self._define(statement, self.context, in_module=False)
        if not active:
            return
        outline = BatchOutline((whole.at, whole.end), writes_in(body))
        batch = Batch(start, outline, whole.code.text, whole.code.first_line)
        batch.body = body
        self.batches.append(batch)
        if _is_whole_batch(whole) and all(map(_leaves_definitions, simple_statements(body))):
            self.outlines.batches[batch_digest(batch.text, batch.first_line)] = outline


def _qualify_namesakes(modules: list[Module]) -> None:
    processes = process_names(module.name for module in modules)
    for module in modules:
        module.context = module.context._replace(process=processes[module.name.key])


def _size(text: str) -> int:
    """Blanks and rules of dashes cost next to nothing. The lines of dropped rows are left blank."""
    return len(text) - sum(map(text.count, " \t\n-"))


def _too_long(text: str) -> str:
    advice = "split it among several feeds" if _size(text) > MAX_LOOSE_SQL else "load it as a feed of its own"
    return (
        f"scripts that define nothing are over the limit of {MAX_LOOSE_SQL // 10**6} million characters "
        f"in one feed, and this is among the longest; {advice}"
    )


def _over_the_limit(texts: list[str]) -> set[int]:
    """The longest of the scripts that define nothing. So much of them is generated reference data."""
    if sum(map(len, texts)) <= MAX_LOOSE_SQL or sum(map(_size, texts)) <= MAX_LOOSE_SQL:
        return set()
    loose = sorted((_size(text), at) for at, text in enumerate(texts) if not _MAY_DEFINE.search(text))
    totals = accumulate(size for size, _ in loose)
    return {at for (_, at), total in zip(loose, totals, strict=True) if total > MAX_LOOSE_SQL}


def _as_writer(module: Module) -> Writer:
    writes = module.writes if isinstance(module, OutlinedProcedure) else writes_in(module.body)
    return Writer(module.text, writes, module.context, in_module=True)


def gather(scripts: Iterable[Script], outlines: Iterable[Outlines], schema: Schema) -> Codebase:
    """`outlines` has those that are known of each script, and gains the rest."""
    codebase, texts, gatherers, shortened = Codebase(), [], [], set()
    seed_rows = Counter[str]()
    for script, known in zip(scripts, outlines, strict=True):
        whole = expanded(script.text, script.variables)
        texts.append(known.shortened(whole, seed_rows))
        if len(texts[-1]) != len(whole):
            shortened.add(script.file)
        if script.migration:
            codebase.migrations.add(script.file)
        gatherers.append(_Gatherer(script._replace(text=""), known, schema, codebase))
    too_long = _over_the_limit(texts)
    jobs = [("" if at in too_long else text, gatherers[at].outlines) for at, text in enumerate(texts)]
    cores = cores_for(sum(len(text) for text, known in jobs if not known.batches))
    with closing(in_copies(lambda job: batches_of(*job), jobs, cores)) as found:
        for at, (gatherer, text) in enumerate(zip(gatherers, texts, strict=True)):
            if at in too_long:
                gatherer.unread(_too_long(text), 1, "", mentions_in(" ".join(set(_TABLES.findall(text)))))
            gatherer.read(next(found))
            if gatherer.batches:
                codebase.scripts.append(gatherer.batches)
    # Of one feed's definitions of an object, the last counts, unless a later script of it drops the object.
    last = [module for module in codebase.modules if schema.catalog.modules.get(module.name.key) is module]
    _qualify_namesakes(list(schema.catalog.modules.values()))
    loose = (batch for script in codebase.scripts for batch in script)
    writers = [Writer(each.text, each.outline.writes, each.context, in_module=False) for each in loose]
    note_seeds([*writers, *map(_as_writer, last)], shortened, schema.catalog)
    return replace(codebase, modules=last)

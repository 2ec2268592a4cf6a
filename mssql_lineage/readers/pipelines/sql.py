"""Follows the SQL and the procedures that activities run."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import islice

from mssql_lineage.base.templating import identifier
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.dialects import as_tsql
from mssql_lineage.readers.pipelines import parameters
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import Json, get
from mssql_lineage.readers.pipelines.linked_services import Service
from mssql_lineage.readers.pipelines.values import TAG, as_text, plain
from mssql_lineage.tsql.constants import control_tables, grammar, selects
from mssql_lineage.tsql.constants.evaluator import Evaluator, Place
from mssql_lineage.tsql.state import uncertainty, unread
from mssql_lineage.tsql.state.frame import Frame, Slot
from mssql_lineage.tsql.state.rows import Rows
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.state.values import Relation, Value, mixed
from mssql_lineage.tsql.statements import dynamic
from mssql_lineage.tsql.syntax.batches import batches
from mssql_lineage.tsql.syntax.definitions import Context, module_start
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import HOLE, Parts, Unreadable

_PASTED = f"{HOLE}{TAG.pattern}?"
#: A hole that is all of a string, or is compared with something, is a value. It cannot hide a name.
_VALUE = re.compile(
    rf"--[^\n]*|/\*.*?(?:\*/|\Z)|\[[^\]]*\]|(?P<string>(?:\bN)?'(?:[^']++|'')*+'?)"
    rf"|(?P<sign>[=<>]\s*)(?P<bare>{_PASTED})(?![\w.{HOLE}])",
    re.S,
)
_EMPTIED = re.compile(r"\b(?:TRUNCATE|DROP)\s+TABLE\s+(?:IF\s+EXISTS\s+)?([^\s;#']+)", re.I)
_NAME_PART = re.compile(r'\s*(?:\[((?:[^\]]|\]\])*)\]|"([^"]*)"|`([^`]*)`|([^.]*))\s*(?:\.|\Z)')


def parts_of(written: str) -> Parts:
    """Those of a dotted name, in any make's quotes."""
    found = [each for each in _NAME_PART.finditer(written.strip()) if each[0]]
    return tuple("".join(filter(None, each.groups())).replace("]]", "]").strip() for each in found)


def quoted(parts: Parts) -> str:
    """A part that is all a hole stays bare, as it may hold several."""
    return ".".join(part if part in ("", HOLE) else identifier(part) for part in parts)


def inner_step(step: ActivityStep, context: Context) -> Step:
    inner = Step(step.step.run, Frame(context), step.step.span, "")
    inner.outcome = step.outcome
    return inner


def patterns(step: ActivityStep, context: Context, parts: Parts) -> set[Name]:
    return unread.patterns_of([Text(quoted(parts))], inner_step(step, context))


def may_use(step: ActivityStep, value: Value) -> None:
    """These columns go into something that is not followed."""
    step.outcome.columns.update(uncertainty.plain(name) for name in value.labelled("") if name.system)


def _with_variables(step: ActivityStep, text: str) -> tuple[str, dict[str, Slot]]:
    """A value that a Lookup pastes into SQL becomes a variable, which has its sources."""
    given, holes = dict[str, Slot](), step.findings.holes

    def variable(found: re.Match[str]) -> str:
        pasted = found["bare"] or found["string"] or ""
        if not (found["bare"] or TAG.search(pasted)):
            return found[0]
        texts = (Text(plain(pasted).removeprefix("N").strip("'").replace("''", "'")),)
        given[name := f"@pasted{len(given) + 1}"] = holes.sources(pasted)._replace(texts=texts)
        return f"{found['sign'] or ''} {name} "

    text = _VALUE.sub(variable, text) if HOLE in text else text
    may_use(step, holes.sources(text))
    return plain(text), given


def _passed(given: Mapping[str, Slot]) -> set[Name]:
    values = [each for each in given.values() if isinstance(each, Value)]
    for rows in (each.relation for each in given.values() if not isinstance(each, Value)):
        values += [*rows.values, rows.unlisted, Value(rows=rows.rows)]
    return set(map(uncertainty.plain, mixed(values).labelled("")))


def _followed(
    step: ActivityStep, context: Context, text: str, given: Mapping[str, Slot], *, has_results: bool
) -> list[Relation]:
    """What the activity passes to a procedure is the activity's own flow, and stays or goes with its file."""
    found, passed = step.step.run, _passed(given)
    before = len(found.flows)
    results = step.sql(context, text, given, has_results=has_results)
    process, file, line = step.outcome.place
    for key in reversed(list(islice(reversed(found.flows), len(found.flows) - before))):
        if key[0] in passed and key in found.callee_flows:
            del found.callee_flows[key]
            flow, own = found.flows.pop(key), (key[0], key[1], process, key[3])
            was = flow.evidence
            evidence = was._replace(
                file=file, line=line, via_process=flow.process, via_file=was.file, via_line=was.line
            )
            found.flows.setdefault(own, flow._replace(process=process, evidence=evidence))
            step.outcome.has_sources = True
    return results


def _after_definitions(step: ActivityStep, context: Context, text: str) -> str:
    """Follow the batches that make views and the like, as dynamic SQL does. Gives the others."""
    others = []
    for batch, _ in batches(text):
        if module_start(Code(batch).span()):
            dynamic.follow_text(batch, inner_step(step, context))
        else:
            others.append(batch)
    return "\nGO\n".join(others)


def run(
    step: ActivityStep,
    service: Service,
    context: Context,
    text: str,
    given: Mapping[str, Slot] | None = None,
    *,
    has_results: bool = True,
) -> list[Relation]:
    """Follow SQL in the service's dialect, and give its result sets. The text may have holes."""
    if not plain(text).strip(f"{HOLE} \r\n\t;"):
        may_use(step, step.findings.holes.sources(text))
        step.outcome.tables |= (anything := patterns(step, context, (HOLE,)))
        step.outcome.procedures |= anything
        raise Unreadable("its SQL is known only at run time")
    if make := service.make:
        try:
            text = as_tsql(text, make)
        except Unreadable:
            mention(step, text)
            if HOLE not in text:
                raise
            step.outcome.tables |= patterns(step, context, (HOLE,))
            raise Unreadable("part of its SQL is known only at run time") from None
    text, pasted = _with_variables(step, text)
    if parts_of(text) and re.fullmatch(r"\s*(?:\[[^\]]*\]|[\w.])+\s*;?\s*", text):
        text = f"EXEC {text}"
    for name in _EMPTIED.findall(text):
        if HOLE in name:
            step.outcome.tables |= patterns(step, context, parts_of(name))
            step.fault("the table that it empties or drops is known only at run time")
    text = _after_definitions(step, context, text)
    return _followed(step, context, text, {**pasted, **(given or {})}, has_results=has_results)


def mention(step: ActivityStep, text: str) -> None:
    """The names after FROM, JOIN and the like, in SQL that is not followed. Its strings may be secrets."""
    names = re.findall(r"\b(?:FROM|JOIN|INTO|UPDATE|TABLE|CALL)\s+([\w.$`\"\[\]]+)", text, re.I)
    step.outcome.mentions.update(fold(each) for name in names for each in parts_of(name)[-1:] if each)


def variables(step: ActivityStep, values: Json) -> dict[str, Slot]:
    """Values that have been worked out, by their names with `@`."""
    found = dict[str, Slot]()
    for name, value in values.items():
        texts = () if value is None else (Text(plain(as_text(value))),)
        hidden = parameters.is_secret(name)
        sources = step.findings.holes.sources(value)
        found["@" + re.sub(r"[^\w$#]", "", name)] = sources if hidden else sources._replace(texts=texts)
    return found


def arguments(step: ActivityStep, written: Json) -> dict[str, Slot]:
    """Those of `storedProcedureParameters`."""
    return variables(step, {name: step.value(get(each, "value")) for name, each in written.items()})


def call(
    step: ActivityStep,
    service: Service,
    context: Context,
    procedure: str,
    given: Mapping[str, Slot],
    *,
    has_results: bool = True,
) -> list[Relation]:
    parts = parts_of(procedure)
    if not parts:
        raise Unreadable("it names no procedure")
    if HOLE in procedure:
        step.outcome.procedures |= patterns(step, context, parts)
        for each in given.values():
            may_use(step, each if isinstance(each, Value) else each.relation.unlisted)
        raise Unreadable("its procedure is known only at run time")
    text = f"EXEC {quoted(parts)} " + ", ".join(f"{name} = {name}" for name in given)
    return _followed(step, context, text, given, has_results=has_results)


def _seeded(step: Step, parts: Parts) -> Rows:
    return control_tables.rows_of(step, step.catalog.resolve(parts, step.frame.context))


def known_rows(step: ActivityStep, context: Context, text: str) -> Rows | None:
    """Those of a query of constants, or of tables that the loaded code seeds."""
    inner = Step(step.step.run, Frame(context), step.step.span, "")
    with suppress(*grammar.FAILURES):
        span = Code(plain(text).strip().rstrip(";")).span()
        query = grammar.query(span)
        if not span:
            known = Evaluator(inner, {}, partial(_seeded, inner), selects.rows_of)
            return selects.rows_of(known, query, Place())
    return None

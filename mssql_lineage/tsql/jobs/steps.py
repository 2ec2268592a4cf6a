"""Follows a step's command. Its lines count from 1 meanwhile, and become those of its file at the end."""

import re
from collections.abc import Iterable
from functools import partial

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.external_names import is_local
from mssql_lineage.model.names import fold
from mssql_lineage.tsql.jobs import command_lines
from mssql_lineage.tsql.jobs.command_lines import Opaque, Package, Query
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE, Catalog
from mssql_lineage.tsql.state.frame import Frame
from mssql_lineage.tsql.state.job_calls import LIKELY_DATABASE, Command
from mssql_lineage.tsql.state.outcome import Outcome, Place
from mssql_lineage.tsql.state.step import Run, Step
from mssql_lineage.tsql.statements import agent, dynamic, interpreter
from mssql_lineage.tsql.syntax import batches
from mssql_lineage.tsql.syntax.definitions import Context, module_start
from mssql_lineage.tsql.syntax.passwords import without_settings
from mssql_lineage.tsql.syntax.splitter import split
from mssql_lineage.tsql.syntax.tokens import Code, mentions_in
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

VERB = "JOB STEP"
_NUMBERS = "JOBID|STEPID|STEPCT|DATE|TIME|STRTDT|STRTTM|A-ERR|A-SEV"
_TOKEN = re.compile(
    rf"\$\((?:ESCAPE_\w+\((?:[\w-]+|WMI\(\w+\))\)|{_NUMBERS}|SRVR|MACH|INST|JOBNAME|STEPNAME)\)"
)
_QUOTED_OR_NUMBER = re.compile(rf"('[^']*'|--.*)|(?<![\w\[.])\$\(ESCAPE_NONE\((?:{_NUMBERS})\)\)(?!\w)")
_AFTER_A_VERB = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE|TABLE|EXEC(?:UTE)?|bcp)\s+\"?([\w.\[\]]+)", re.I)


def mentions(text: str, catalog: Catalog) -> set[str]:
    """Any word of a command may be a password, so only those count that are known to be names."""
    text = without_settings(text)
    defined = {key.table for key in (*catalog.tables, *catalog.modules, *catalog.synonyms)}
    return (mentions_in(text) & defined) | mentions_in(" ".join(_AFTER_A_VERB.findall(text)))


def _without_tokens(sql: str) -> str:
    """Agent fills these in as the step starts. A number that stands alone names nothing."""
    return _TOKEN.sub(HOLE, _QUOTED_OR_NUMBER.sub(lambda found: found[1] or "0", sql)) if "$(" in sql else sql


def _note_unknown_database(text: str, place: Place, run: Run, likely: str = "") -> None:
    cause = "its database is known only at run time" + (f", and is taken to be {likely}" if likely else "")
    run.outcomes[place, cause] = Outcome(
        VERB, place, faults={cause: None}, mentions=mentions(text, run.catalog)
    )


def _in_likely_database(text: str, context: Context, run: Run) -> None:
    """An installer mostly points its steps at its own database. What follows from that is not certain."""
    run.follow_calls = False
    _sql(text, context, 1, run)
    _note_unknown_database(text, Place(context.process, context.file, 1), run, context.database)
    run.usages = {key: each._replace(certain=False) for key, each in run.usages.items()}
    for key, flow in run.flows.items():
        run.flows[key] = flow._replace(evidence=flow.evidence._replace(uncertain=True))
    run.defects.clear()


def _sql(text: str, context: Context, line: int, run: Run) -> None:
    if HOLE in context.database:
        _note_unknown_database(text, Place(context.process, context.file, line), run)
    frame = Frame(context)
    for batch, first in batches.batches(batches.expanded(_without_tokens(text), {}), line):
        try:
            span = Code(batch, first).span()
            if module_start(span.copy()):
                step = Step(run, frame, span, span.peek())
                interpreter.attempt(step, partial(dynamic.follow_text, batch, step), step)
            else:
                interpreter.follow(split(span), run, frame)
        except Unreadable as cause:
            place = Place(context.process, context.file, first)
            run.outcomes[place, text] = Outcome.unparsed(place, cause, mentions(batch, run.catalog))
        frame.end_batch()


def _query(query: Query, context: Context, run: Run) -> None:
    server = _TOKEN.sub(HOLE, query.server)
    is_here = not server or HOLE in server or is_local(server)
    system = context.system if is_here else run.catalog.system_of(server)
    database = _TOKEN.sub(HOLE, query.database) or ("master" if is_here else DEFAULT_DATABASE)
    _sql(query.text, context._replace(system=system, database=database), 1 + query.offset, run)


def _package(package: Package, step: Step) -> None:
    name, place = agent.started_package(_TOKEN.sub(HOLE, package.path)), step.outcome.place
    if HOLE in name.table or not name.table:
        work = partial(agent.note_start, name._replace(table=name.table or HOLE), "package", step)
        interpreter.attempt(step, work, step)
    else:
        # The rest of its line may hold a password.
        text = f"dtexec {name.table}.dtsx"
        step.run.usages[name, "call", place] = Usage(name, place.process, "call", *place[1:], text)


def _actions(subsystem: str, text: str) -> Iterable[Package | Query | Opaque]:
    if fold(subsystem) in ("ssis", "dts"):
        return [command_lines.ssis(text)]
    if fold(subsystem) in ("cmdexec", "powershell"):
        return command_lines.shell(text, powershell=fold(subsystem) == "powershell")
    if HOLE in subsystem:
        return [Opaque("its subsystem is known only at run time")]
    return [Opaque(f"a step of the subsystem {subsystem} is not followed")]


def _other(subsystem: str, text: str, context: Context, run: Run) -> None:
    place = Place(context.process, context.file, 1)
    unread = Outcome(VERB, place, moves_data=True)
    for action in _actions(subsystem, _TOKEN.sub(HOLE, text) if fold(subsystem) == "powershell" else text):
        if isinstance(action, Query):
            _query(action, context, run)
        elif isinstance(action, Package):
            _package(action, Step(run, Frame(context), Code("").span(), VERB))
        else:
            unread.faults[action.cause] = None
    if unread.faults:
        unread.mentions = mentions(text, run.catalog)
        run.outcomes[VERB] = unread


def _move_to_file(run: Run, process: str, lines: tuple[int, ...]) -> None:
    def line(owner: str, own: int) -> int:
        return lines[min(max(own, 1), len(lines)) - 1] if owner == process else own

    def moved(place: Place) -> Place:
        return place._replace(line=line(place.process, place.line))

    for key, flow in run.flows.items():
        evidence = flow.evidence._replace(line=line(flow.process, flow.evidence.line))
        run.flows[key] = flow._replace(evidence=evidence)
    run.usages = {key: each._replace(line=line(each.process, each.line)) for key, each in run.usages.items()}
    run.defects = {each._replace(line=line(each.process, each.line)): None for each in run.defects}
    run.made = {name: (kind, moved(place)) for name, (kind, place) in run.made.items()}
    # Statements of several lines may now share one, so their places no longer tell them apart.
    run.outcomes = dict(enumerate(run.outcomes.values()))
    for outcome in run.outcomes.values():
        outcome.place = moved(outcome.place)


def follow(
    command: Command, values: dict[str, str], system: str, process: str, run: Run, among: int = 1
) -> None:
    """`values` has the other arguments of its sp_add_jobstep. A step's commands share one budget."""
    run.budget //= among
    context = Context(
        system, values.get("database_name", "").strip() or "master", "dbo", process, command.file
    )
    subsystem, run.is_job_step = values.get("subsystem", "TSQL").strip(), True
    if fold(subsystem) != "tsql":
        _other(subsystem, command.text, context, run)
    elif context.database == HOLE and LIKELY_DATABASE in values:
        _in_likely_database(command.text, context._replace(database=values[LIKELY_DATABASE]), run)
    else:
        _sql(command.text, context, 1, run)
    _move_to_file(run, process, command.lines)

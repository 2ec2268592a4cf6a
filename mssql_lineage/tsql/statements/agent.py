"""Notes the calls that make, change or start a SQL Agent job, or that start an SSIS package."""

from collections import defaultdict
from itertools import islice

from mssql_lineage.base.limits import MAX_SQL_TEXTS
from mssql_lineage.model.external_names import job_name, package_name
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.tsql.state import run_time_names, usages
from mssql_lineage.tsql.state.job_calls import LIKELY_DATABASE, PARAMETERS, Command, JobCall
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.texts import UNKNOWN_TEXT, Text
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.statements.arguments import Argument, note_unknown_text
from mssql_lineage.tsql.syntax import commands
from mssql_lineage.tsql.syntax.passwords import masked_settings
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import HOLE, STRING, Parts

Texts = tuple[Text, ...]
Values = dict[str, str]

#: Before a name, it stands for the id of that job or schedule.
_ID = "\ue008"
_NAMES = ("job_name", "step_name", "package_name", "command", "database_name")
#: In a query of sysjobs, how many tokens the variable and the job's name may be from the table.
_LOOK_UP = 12


def is_agent_call(parts: Parts) -> bool:
    name = fold(parts[-1]) if parts else ""
    return name in PARAMETERS and (name != "create_execution" or fold("".join(parts[-2:-1])) == "catalog")


def _look_ups(code: Code) -> list[tuple[str, int]]:
    """For each `@id = job_id FROM sysjobs WHERE name = ...`, the variable and the position of that name."""
    words, found = code.words, []
    names = [fold("".join(parts[-1:])) for parts in code.parts]
    for table in (at for at, name in enumerate(names) if name in ("sysjobs", "sysjobs_view")):
        before = range(table - 1, max(table - _LOOK_UP, -1), -1)
        start = next((at for at in before if words[at][0] == "@"), table)
        if "=" in words[start:table] and "job_id" in names[start:table]:
            after = range(table, min(table + _LOOK_UP, len(words) - 3))
            tests = (at for at in after if names[at] == "name" and words[at + 1] == "=")
            found += [(words[start], at + 2) for at in islice(tests, 1) if words[at + 3] != "+"]
    return found


def _looked_up(step: Step) -> Texts:
    """The name by which the batch last found the id that this call is given."""
    code, own = step.span.code, step.span.words
    if _look_ups not in code.memo:
        code.memo[_look_ups] = _look_ups(code)
    variable = own[own.index("@JOB_ID") + 2 :][:1] if "@JOB_ID" in own else []
    for name, at in reversed(code.memo[_look_ups]):
        if [name] == variable and at < step.span.at:
            if code.words[at] == STRING:
                return (Text(code.parts[at][0]),)
            slot = step.frame.get(fold(code.words[at]))
            return slot.texts if isinstance(slot, Value) else UNKNOWN_TEXT
    return UNKNOWN_TEXT


def _names_of(ids: Texts) -> Texts:
    return tuple(Text(text[1:], arms) for text, arms in ids if text[:1] == _ID)


def _texts(procedure: str, given: dict[str, Argument], step: Step) -> dict[str, Texts]:
    """What each argument may hold, with names in place of ids. One that is NULL is left out."""
    texts = {
        name: each.slot.texts
        for name, each in given.items()
        if isinstance(each.slot, Value) and each.slot.texts and not each.output
    }
    job, schedule = texts.pop("job_id", ()), texts.pop("schedule_id", ())
    if "job_name" in PARAMETERS[procedure] and "job_name" not in texts:
        texts["job_name"] = _names_of(job) or _looked_up(step)
    if "name" in texts:
        texts["schedule_name"] = texts.pop("name")
    elif schedule and "schedule_name" not in texts:
        texts["schedule_name"] = _names_of(schedule) or UNKNOWN_TEXT
    return texts


def _together(texts: dict[str, Texts]) -> list[Values]:
    """Each set of values that the arguments may hold at once."""
    worlds: list[tuple[Values, frozenset[tuple[int, int]]]] = [({}, frozenset())]
    for name in sorted(texts, key=lambda name: name != "command"):
        more = [
            ({**values, name: run_time_names.plain(text)}, arms | own)
            for values, arms in worlds
            for text, own in texts[name]
            if len(dict(arms | own)) == len(arms | own)
        ]
        fits = 0 < len(more) <= MAX_SQL_TEXTS
        worlds = more if fits else [({**values, name: HOLE}, arms) for values, arms in worlds]
    return [values for values, _ in worlds]


def _unless_crossed(worlds: list[Values]) -> list[Values]:
    """Where any of several jobs may get any of several commands, it is not known which gets which."""
    jobs, own = defaultdict(set), defaultdict(set)
    for values in worlds:
        jobs[values.get("command")].add(values.get("job_name"))
        own[values.get("job_name")].add(values.get("command"))
    is_crossed = all(len(each) > 1 for each in (*jobs.values(), *own.values()))
    return [values | {"job_name": HOLE} for values in worlds] if is_crossed else worlds


def _command(text: str, step: Step) -> Command:
    """Its string is in this code, or in that of the caller that passed it."""
    homes = [(step.written, step.outcome.place.file)]
    homes += [(origin.span, origin.place.file)] if (origin := step.frame.text_origin) else []
    for span, file in homes:
        if lines := commands.literal_lines(text, span):
            return Command(text, file, lines)
    return Command(text, homes[-1][1], commands.built_lines(text, homes[-1][0]))


def note_start(name: Name, what: str, step: Step) -> None:
    """A job or package is started."""
    if HOLE not in name.table:
        usages.note(step, name, step.span.code, step.span.at, "call")
        return
    step.outcome.unread[f"the {what} that it starts is known only at run time"] = None
    step.outcome.procedures.add(
        Name(exactly(name.system), "*", name.schema, exactly(name.table).replace(HOLE, "*"))
    )


def started_package(path: str) -> Name:
    name = package_name(path)
    return name._replace(database="") if HOLE in name.database else name


def _record(procedure: str, system: str, values: Values, step: Step) -> JobCall:
    text = values.pop("command", None)
    if text is not None and (log := step.catalog.journal.log):
        # A command may hold a secret, so this run stays out of the cache.
        log.complete = False
    if values.get("database_name") == HOLE and fold(step.frame.context.database) != "msdb":
        values[LIKELY_DATABASE] = step.frame.context.database
    if "description" in values:
        values["description"] = masked_settings(values["description"])
    return JobCall(
        procedure,
        system,
        values,
        step.outcome.place,
        None if text is None else _command(text, step),
        step.callee.name if step.callee else None,
        step.written.code.first_line,
        step.frame.state.is_in_arm,
    )


def note_call(parts: Parts, arguments: list[Argument], step: Step) -> bool:
    """Gives whether any SQL in it will be followed, as a job's step."""
    procedure, system = fold(parts[-1]), step.catalog.full_name(parts, step.frame.context).system
    order = PARAMETERS[procedure]
    named = ((each.name[1:] or "".join(order[at : at + 1]), each) for at, each in enumerate(arguments))
    given = {name: each for name, each in named if name in order}
    if "job_name" in order and given.keys().isdisjoint(("job_name", "job_id")):
        return False
    if procedure == "sp_add_jobstep" and "step_name" not in given:
        step.outcome.unread["it adds a step with no @step_name, which SQL Server refuses"] = None
    if step.frame.state.skips_dynamic_sql and not all(each.is_literal for each in given.values()):
        # The loop's rounds have made this call already, with their own values.
        return True
    texts = _texts(procedure, given, step)
    if any(HOLE in text for name in _NAMES for text, _ in texts.get(name, ())):
        note_unknown_text(step)
    for kind in ("job", "schedule"):
        if (made := given.get(f"{kind}_id")) and made.output:
            ids = tuple(Text(_ID + text, arms) for text, arms in texts.get(f"{kind}_name", UNKNOWN_TEXT))
            step.frame.set(made.output, Value(texts=ids))
    for values in _unless_crossed(_together(texts)):
        if procedure == "create_execution":
            path = f"{values.get('project_name', '')}/{values.get('package_name', HOLE)}"
            note_start(started_package(path), "package", step)
            continue
        if procedure == "sp_start_job":
            note_start(job_name(system, values["job_name"].strip()), "job", step)
        if step.run.job_calls is not None:
            step.run.job_calls.append(_record(procedure, system, values, step))
    return step.run.job_calls is not None and procedure != "create_execution"

"""Turns the requests that ran into a reading: flows without literals, each kept until it expires."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cache

from mssql_lineage.base.console import count
from mssql_lineage.model.catalog import process_names
from mssql_lineage.model.flows import Evidence, Flow
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.runtime.calls import Ran, Request
from mssql_lineage.readers.runtime.interpreter import CallInterpreter
from mssql_lineage.readers.runtime.modules import Known
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.literals import without_literals

_LONGEST_TEXT = 2000


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


def _as_stored(last: Mapping[Flow, tuple[Ran, str]]) -> Iterator[Flow]:
    bare = cache(without_literals)
    for flow, (ran, verb) in last.items():
        text = bare(ran.text)
        text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
        evidence = Evidence("run", "", 0, _stamp(ran.time), verb, ran.query_hash, text, ran.session)
        evidence = evidence._replace(uncertain=flow.evidence.uncertain)
        yield flow._replace(transformation=bare(flow.transformation), evidence=evidence)


def _oldest(now: datetime | None, days: int) -> str:
    """The earliest last run that has not expired. It is never empty, as a flow that never ran has none."""
    return (
        _stamp(now - timedelta(days)) if now and (now - datetime.min.replace(tzinfo=UTC)).days > days else "0"
    )


def replay(
    requests: list[Request], options: ReadOptions, label: str, system: str, known: Known, now: datetime | None
) -> Reading:
    """Flows expire counting back from `now`. With None, none does."""
    workspace = options.shared.workspace
    client = Context(options.shared.aliases(system), options.database, "dbo", options.process, label)
    last = {request.session: request for request in requests}
    # The catalog is complete only once a session has been asked for.
    sessions = {"": workspace.session(follow_calls=False)}
    interpreter = CallInterpreter(workspace.catalog, known, client)
    for request in requests:
        if request.session not in sessions:
            sessions[request.session] = workspace.session(follow_calls=False)
        interpreter.follow(request.batch, sessions[request.session], client)
        if request is last[request.session]:
            del sessions[request.session]

    oldest = _oldest(now, options.expire_days)

    def fresh(flow: Flow) -> bool:
        return flow.evidence.last_run >= oldest

    flows = list(filter(fresh, _as_stored(interpreter.last)))
    remarks = [
        f"{label} does not show the schema of {name}. Add its code as a feed to be sure of it."
        for name in sorted(interpreter.modules.unsure)
    ]
    if old := len(interpreter.last) - len(flows):
        remarks.append(f"Left out as expired: {count(old, 'flow')}, last run before {oldest[:10]}.")
    remarks.append(
        f"A flow stays until it has not run for {count(options.expire_days, 'day')} (expire_days)."
    )
    coverage = list(interpreter.coverage.values())
    reading = Reading(flows, list(interpreter.problems), keeps=fresh, coverage=coverage, remarks=remarks)
    reading.usages = [
        usage._replace(file="", line=0, text=without_literals(usage.text), last_run=_stamp(ran.time))
        for usage, ran in interpreter.last_usages.values()
        if _stamp(ran.time) >= oldest
    ]
    reading.objects = list(interpreter.ran.values())
    processes = process_names(each.name for each in reading.objects)
    return reading.with_processes({fold(each.process): processes[each.name.key] for each in reading.objects})

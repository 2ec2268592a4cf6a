"""Reads a live server's SQL Agent jobs, as the scripts that would make them. It changes nothing there."""

from collections.abc import Iterator, Sequence
from typing import Any

from mssql_lineage.model.flows import Flow
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.sql.live_queries import JOB_LISTS
from mssql_lineage.server.connection import Server, ServerFault
from mssql_lineage.tsql.syntax.scripts import Script

Rows = Sequence[tuple[Any, ...]]

_FOLDER = "msdb/jobs/"
#: The parameters that take the columns of each query.
_JOB = "job_name enabled description start_step_id"
_STEP = """job_name step_name step_id subsystem database_name on_success_action on_success_step_id
    on_fail_action on_fail_step_id command"""
_SCHEDULE = """job_name name enabled freq_type freq_interval freq_subday_type freq_subday_interval
    freq_relative_interval freq_recurrence_factor active_start_date active_end_date active_start_time
    active_end_time"""
#: Azure SQL Database refuses a name in another database. Elsewhere, the table is not there.
_NO_AGENT = frozenset((40515, 208))
#: No SELECT on a table or column, and no access to the database.
_NO_PERMISSION = frozenset((229, 230, 916))
_GRANT = "Ask for SELECT on sysjobs, sysjobsteps, sysjobschedules and sysschedules in msdb."


def is_of_job(flow: Flow) -> bool:
    return flow.evidence.file.startswith(_FOLDER)


def _literal(cell: object) -> str:
    return "N'" + cell.replace("'", "''") + "'" if isinstance(cell, str) else str(cell)


def _call(procedure: str, parameters: str, row: tuple[Any, ...]) -> str:
    given = zip(parameters.split(), row, strict=True)
    arguments = ", ".join(f"@{name} = {_literal(cell)}" for name, cell in given if cell is not None)
    return f"EXEC msdb.dbo.{procedure} {arguments};\n"


def scripts_of(jobs: Rows, steps: Rows, schedules: Rows, system: str) -> Iterator[Script]:
    """A step has a script of its own, so that its lines are those of its command."""
    texts = {row[0]: _call("sp_add_job", _JOB, row) for row in jobs}
    for row in schedules:
        texts[row[0]] = texts.get(row[0], "") + _call("sp_add_jobschedule", _SCHEDULE, row)
    for job, text in texts.items():
        yield Script(_FOLDER + job, text, system, "msdb", job)
    for row in steps:
        yield Script(
            f"{_FOLDER}{row[0]}/{row[1]}", _call("sp_add_jobstep", _STEP, row), system, "msdb", row[0]
        )


def read(server: Server, system: str) -> tuple[list[Script], Reading]:
    """If the jobs cannot be read, the feed goes on, and keeps those that it had."""
    try:
        jobs, steps, schedules = map(server.rows, JOB_LISTS)
    except ServerFault as fault:
        if fault.numbers & _NO_AGENT:
            remark = f"{system} has no SQL Agent, so no jobs were read."
        else:
            cause = f"The login may not see them. {_GRANT}" if fault.numbers & _NO_PERMISSION else fault
            remark = f"The SQL Agent jobs of {system} were not read, and any read before stay. {cause}"
        return [], Reading(remarks=[remark], keeps=is_of_job)
    return list(scripts_of(jobs, steps, schedules, system)), Reading()

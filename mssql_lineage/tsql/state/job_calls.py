"""A call of a procedure that makes or changes a SQL Agent job, with the values of its arguments."""

from typing import NamedTuple

from mssql_lineage.model.names import Name
from mssql_lineage.tsql.state.outcome import Place

_JOB = "job_id job_name"
_STEP = f"""{_JOB} step_id step_name subsystem command additional_parameters cmdexec_success_code
    on_success_action on_success_step_id on_fail_action on_fail_step_id server database_name"""
_TIMES = """enabled freq_type freq_interval freq_subday_type freq_subday_interval freq_relative_interval
    freq_recurrence_factor active_start_date active_end_date active_start_time active_end_time"""
_IN_ORDER = {
    "sp_add_job": """job_name enabled description start_step_id category_name category_id owner_login_name
        notify_level_eventlog notify_level_email notify_level_netsend notify_level_page
        notify_email_operator_name notify_netsend_operator_name notify_page_operator_name delete_level
        job_id""",
    "sp_update_job": f"{_JOB} new_name enabled description start_step_id",
    "sp_delete_job": _JOB,
    "sp_add_jobstep": _STEP,
    "sp_update_jobstep": _STEP,
    "sp_delete_jobstep": f"{_JOB} step_id",
    "sp_add_jobschedule": f"{_JOB} name {_TIMES} schedule_id",
    "sp_add_schedule": f"schedule_name {_TIMES} owner_login_name schedule_uid schedule_id",
    "sp_update_schedule": f"schedule_id name new_name {_TIMES}",
    "sp_attach_schedule": f"{_JOB} schedule_id schedule_name",
    "sp_detach_schedule": f"{_JOB} schedule_id schedule_name",
    "sp_start_job": "job_name job_id",
    "create_execution": "folder_name project_name package_name",
}
#: Each procedure's parameters in their order, up to the last that matters here.
PARAMETERS = {procedure: names.split() for procedure, names in _IN_ORDER.items()}
#: Among the values of a step whose database is not known: that of the code which makes the step.
LIKELY_DATABASE = "likely_database"


class Command(NamedTuple):
    text: str
    file: str
    #: For each of its lines, the line of that file.
    lines: tuple[int, ...]


class JobCall(NamedTuple):
    procedure: str
    system: str
    #: By parameter, without `@`. A job or schedule is given by its name, even where the code gave an id.
    values: dict[str, str]
    place: Place
    command: Command | None = None
    #: The procedure that it is in, if a caller's run was following that.
    callee: Name | None = None
    #: The first line of its batch, and whether it is under an IF or in a loop there.
    batch: int = 0
    is_conditional: bool = False
    #: The callers of its procedure name the job, and their runs have this call too.
    is_template: bool = False

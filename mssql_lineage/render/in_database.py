"""Has SQL Server draw, by sending it r/ in a call to sp_execute_external_script."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mssql_lineage.base.console import say
from mssql_lineage.base.errors import BadInput, RenderError, StoreError
from mssql_lineage.base.files import replacing
from mssql_lineage.base.templating import fill, nvarchar
from mssql_lineage.render import record
from mssql_lineage.render.local import COLUMNS, Job, job_rows
from mssql_lineage.render.picture import MAX_SIDES, SERVER_FOLDER, Picture
from mssql_lineage.render.sources import SERVER_ENTRY, definition_files
from mssql_lineage.server.container.log import log_behind
from mssql_lineage.server.faults import ServerFault

if TYPE_CHECKING:
    from mssql_lineage.server.connection import Server

_PLAIN_FILE = re.compile(r"[\w-]+(\.[\w-]+)+", re.ASCII)


class Parameter(NamedTuple):
    """A value on its way to R, where it is called `name`."""

    name: str
    value: str | int

    @property
    def variable(self) -> str:
        return "@" + self.name.title().replace("_", "")

    @property
    def type(self) -> str:
        return "nvarchar(max)" if isinstance(self.value, str) else "int"

    @property
    def literal(self) -> str:
        return nvarchar(self.value) if isinstance(self.value, str) else str(self.value)

    @property
    def blank(self) -> str:
        """What stands for NULL, which is never sent to R."""
        return "N''" if isinstance(self.value, str) else "0"


def script(picture: Picture, server_folder: str = SERVER_FOLDER, database: str = "DataLineage") -> str:
    """A complete script for SSMS or sqlcmd."""
    if not (database.strip() and database.isprintable()):
        raise BadInput(f"'{database}' is not the name of a database.")
    return _fill("script", _parameters(picture, server_folder), database=database)


def procedure_script() -> str:
    """One batch that creates or alters dbo.Render_Data_Lineage."""
    return _fill("procedure", _parameters(Picture(), SERVER_FOLDER))


def batch(picture: Picture, server_folder: str = SERVER_FOLDER) -> tuple[str, list[str | int]]:
    """What `draw` sends, and the values of its parameters."""
    parameters = _parameters(picture, server_folder, return_bytes=True)
    return _fill("batch", parameters), [parameter.value for parameter in parameters]


def draw(server: "Server", picture: Picture, output: Path, server_folder: str = SERVER_FOLDER) -> list[Path]:
    """Draw into the server's folder if R may write there, and into `output` in any case."""
    rows = _ask(server, *batch(picture, server_folder))
    files = save(rows, output)
    if server_folder and (problem := rows[0][2]):
        say(f"{problem} The pictures are in {output} only.")
    return files


def job_batch(job: Job) -> tuple[str, list[str | int]]:
    """Like `batch`, but R gets the job's flows, not all current ones. Nothing is saved on the server."""
    parameters = _parameters(job.picture, "", return_bytes=True)
    values = [*(parameter.value for parameter in parameters), json.dumps(job_rows(job))]
    return _fill("batch", parameters, COLUMNS), values


def draw_job(server: "Server", job: Job) -> list[Path]:
    return save(_ask(server, *job_batch(job)), job.output)


def _ask(server: "Server", sql: str, values: list[str | int]) -> Sequence[Sequence[Any]]:
    try:
        return server.rows(sql, *values)
    except StoreError as error:
        log = log_behind(server.address) if isinstance(error, ServerFault) and error.in_r else ""
        hint = "To draw on this machine, which needs no Machine Learning Services, add --engine local."
        raise RenderError("\n".join(filter(None, [str(error), log, hint]))) from error


def save(rows: Sequence[Sequence[Any]], output: Path) -> list[Path]:
    """Write rows of FileName, Content and Problem into a folder, and remove our outdated pages."""
    for name, content, problem in rows:
        if not name:
            raise RenderError(problem)
        if not (content and _PLAIN_FILE.fullmatch(name)):
            raise RenderError(f"The server's answer for '{name}' is not a picture.")
    contents = {name: content for name, content, _ in rows}
    digests = {name: record.digest_of(content) for name, content in contents.items()}
    record.expect(output, digests)
    for name, content in contents.items():
        # When `output` is the mounted folder, the file is there already and belongs to the server.
        if not ((output / name).is_file() and (output / name).read_bytes() == content):
            with replacing(output / name) as draft:
                draft.write_bytes(content)
    record.finish(output, digests, digests)
    return [output / name for name, _, _ in rows]


def _parameters(picture: Picture, server_folder: str, return_bytes: bool = False) -> list[Parameter]:
    options = [Parameter(*each) for each in picture.options().items()]
    # Callers may pass the procedure's parameters by position, so these two keep theirs.
    at = list(picture.options()).index("max_side") + 1
    options[at:at] = [Parameter("output_dir", server_folder), Parameter("return_bytes", int(return_bytes))]
    return options


def _fill(template: str, parameters: list[Parameter], given: Sequence[str] = (), **more: str) -> str:
    """`given` names the columns of flows that come as JSON, if they do."""
    files = [*definition_files(), SERVER_ENTRY]
    sources = [file.read_text(encoding="ascii") for file in files]
    r_script = fill("sql/call.R.j2", options=parameters, sources=sources)
    return fill(
        f"sql/{template}.sql.j2",
        parameters=parameters,
        script=r_script,
        given=given,
        max_sides=MAX_SIDES,
        **more,
    )

"""Tasks that run SQL Server in Docker."""

import getpass
import os
import sys
from dataclasses import replace
from pathlib import Path

from invoke.context import Context

from mssql_lineage.base.console import printable, say
from mssql_lineage.base.errors import BadInput, StoreError, one_of
from mssql_lineage.config.settings import CONFIG_FILE
from mssql_lineage.render.in_database import procedure_script
from mssql_lineage.server.container import host, lifecycle
from mssql_lineage.server.container.docker import require_docker
from mssql_lineage.tasks.support import command, whole_number

_YEAR = "The version of SQL Server: 2025 or 2022."
_CONTAINER_FLAGS = {
    "accept_eula": "You accept Microsoft's licence for SQL Server. Or set ACCEPT_EULA=Y.",
    "accept_ml_eula": "You accept Microsoft's Machine Learning Services licence. Or set ACCEPT_EULA_ML=Y.",
    "year": _YEAR,
    "cpuset_cpus": "The CPUs to use, such as 0-3, or `all`. Default: LINEAGE_CPUSET, else a power of two.",
}


@command(year=_YEAR)
def build_image(c: Context, year: str = "2025") -> None:
    """Build the Docker image of SQL Server with R."""
    one_of(year, lifecycle.YEARS, "SQL Server version")
    _check_docker(year)
    say(f"Built {lifecycle.build(year)}.")


@command(
    **_CONTAINER_FLAGS,
    port="The port on 127.0.0.1.",
    output="The folder that SQL Server writes pictures to.",
)
def up(
    c: Context,
    accept_eula: bool = False,
    accept_ml_eula: bool = False,
    year: str = "2025",
    port: str = "1433",
    output: str = "output",
    cpuset_cpus: str = "",
) -> None:
    """Start SQL Server in Docker, install the lineage database, and make it the store.

    The password of `sa` is LINEAGE_PASSWORD, else MSSQL_SA_PASSWORD, else asked for.

    Example: up --accept-eula --accept-ml-eula
    """
    from mssql_lineage.config import editing
    from mssql_lineage.server import connection, install, url
    from mssql_lineage.server.container import startup

    settings = lifecycle.Settings(year, whole_number(port, "--port") or 0, Path(output))
    _require_licences(accept_eula, accept_ml_eula)
    # A fault in the file should show now, and not after minutes of waiting.
    editing.read_settings()
    _check_docker(year)
    settings = replace(settings, cpuset=host.cpuset(cpuset_cpus))
    connection.require_driver()
    location = lifecycle.local_url(settings.port)
    given = url.parse(location)
    address = replace(given, password=given.password or _ask_password())
    lifecycle.check_password(address.password)

    lifecycle.start(settings, address.password)
    say(f"Waiting for SQL Server {year} in the container {lifecycle.NAME}.")
    r_fault = startup.make_ready(lifecycle.NAME, address)
    install.install(address, procedure_script())
    _report_store(location, editing.set_store(location))
    if not given.password:
        say("The password is not saved. Set LINEAGE_PASSWORD for the next tasks.")
    if r_fault:
        raise StoreError(
            f"{r_fault}\nSQL Server is up and can store lineage, but R does not run in it. "
            "`render --engine local` draws meanwhile, and `doctor --report FILE` writes a bug report."
        )
    say(f"SQL Server is ready. Its data is in the volume {settings.volume}, and pictures go to {output}.")


@command()
def down(c: Context) -> None:
    """Stop and remove the SQL Server container. Its data stays for the next `up`."""
    require_docker()
    if lifecycle.stop():
        say(f"Stopped. The data stays in its volume, and {CONFIG_FILE} is unchanged: `up` brings it back.")
    else:
        say(f"There is no container called {lifecycle.NAME}.")


@command(**_CONTAINER_FLAGS, output="The folder for both engines' pictures, and the report.")
def self_test(
    c: Context,
    accept_eula: bool = False,
    accept_ml_eula: bool = False,
    year: str = "2025",
    output: str = "output/self-test",
    cpuset_cpus: str = "",
) -> None:
    """Build the image, have SQL Server draw the example, compare with the local engine, and give a verdict.

    It uses a container of its own, which it removes. Your store and settings are not touched.

    Example: self-test --accept-eula --accept-ml-eula
    """
    from mssql_lineage.api.self_test import SelfTest
    from mssql_lineage.server.connection import require_driver

    one_of(year, lifecycle.YEARS, "SQL Server version")
    _require_licences(accept_eula, accept_ml_eula)
    _check_docker(year)
    require_driver()
    test = SelfTest(year, host.cpuset(cpuset_cpus), Path(output))
    failed = test.run(lambda finding: print(printable(str(finding)), flush=True))
    if failed:
        raise StoreError(
            f"Verdict: FAILED at {', '.join(failed)}. {test.report} is the file for a bug report."
        )
    print(f"Verdict: PASSED. SQL Server {year} draws all four levels as the local engine does.")


def _check_docker(year: str) -> None:
    require_docker()
    if warning := host.cgroup_warning(year):
        say(warning)


def _require_licences(server: bool, machine_learning: bool) -> None:
    given = {"--accept-eula": server, "--accept-ml-eula": machine_learning}
    pairs = zip(given, lifecycle.LICENCES, strict=True)
    if missing := [flag for flag, variable in pairs if not (given[flag] or lifecycle.accepted(variable))]:
        raise BadInput(
            "SQL Server and its Machine Learning Services each have a licence from Microsoft: see "
            f"https://go.microsoft.com/fwlink/?linkid=857698. If you accept, add {' '.join(missing)}"
        )


def _ask_password() -> str:
    if not sys.stdin.isatty():
        raise BadInput("Set LINEAGE_PASSWORD to a password of your choice for the login sa.")
    password = getpass.getpass("Password for sa: ")
    if password != getpass.getpass("Again: "):
        raise BadInput("The two passwords differ.")
    return password


def _report_store(location: str, before: str) -> None:
    replaced = f", in place of {_without_password(before)}" if before not in ("", location) else ""
    say(f"The store in {CONFIG_FILE} is {location}{replaced}.")
    if not before and Path("lineage.db").exists():
        say("lineage.db is no longer used. To move its flows, run `export --store lineage.db`, then `load`.")
    if os.environ.get("LINEAGE_STORE", "") not in ("", location):
        say(f"LINEAGE_STORE is set, and overrides {CONFIG_FILE}. Unset it to use this server.")


def _without_password(location: str) -> str:
    from mssql_lineage.server.url import parse

    if not {"@", "="} & set(location):
        return location
    try:
        return str(parse(location))
    except BadInput:
        return "a store that is not shown, as it may hold a password"

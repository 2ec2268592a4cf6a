"""Takes a container that has just started to the point where it runs R."""

import time

from mssql_lineage.base.console import say
from mssql_lineage.base.errors import StoreError
from mssql_lineage.server.connection import NoDriver, Server
from mssql_lineage.server.container.docker import DockerError, docker
from mssql_lineage.server.container.log import crashed_on_cpus, in_brief, read_log
from mssql_lineage.server.install import enable_scripts
from mssql_lineage.server.probes import PROBE_SECONDS, r_fault
from mssql_lineage.server.url import Address

START_SECONDS = 300
# A new server also refuses the right password, until it has set it.
REFUSAL_SECONDS = 60


def make_ready(container: str, address: Address) -> str:
    """Wait for the server and turn scripts on. Gives why R does not run, even after a restart, or ""."""
    wait_for_login(container, address)
    enable_scripts(address)
    if not r_fault(address):
        return ""
    say("R does not answer yet. Restarting the container.")
    docker("restart", container)
    wait_for_login(container, address)
    # launchpadd may be ready later than the engine. A probe that hangs uses up all of this time.
    deadline = time.monotonic() + PROBE_SECONDS
    while fault := r_fault(address):
        if time.monotonic() >= deadline:
            return address.masked(f"{fault}\n{in_brief(read_log(container))}")
        time.sleep(5)
    return ""


def wait_for_login(container: str, address: Address) -> None:
    deadline = time.monotonic() + START_SECONDS
    refused_since = None
    while fault := _login_fault(address):
        if docker("inspect", "--format={{.State.Running}}", container) != "true":
            raise DockerError(f"The container stopped. {in_brief(read_log(container))}")
        # After a crash, the container lives on for minutes to write a dump.
        if crashed_on_cpus(log := read_log(container)):
            raise DockerError(in_brief(log))
        now = time.monotonic()
        refused_since = (refused_since or now) if "(18456)" in fault else None
        if refused_since and now - refused_since > REFUSAL_SECONDS:
            raise StoreError(
                "SQL Server refuses the password. The data volume keeps the one given at the first `up`."
            )
        if now > deadline:
            raise StoreError(f"No login after {START_SECONDS} seconds. {fault}\n{in_brief(log)}")
        time.sleep(2)


def _login_fault(address: Address) -> str:
    try:
        with Server(address, "master") as server:
            server.rows("SELECT 1")
    except NoDriver:
        raise
    except StoreError as error:
        return str(error)
    return ""

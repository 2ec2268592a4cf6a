"""Takes a container that has just started to the point where it runs R."""

import time

from mssql_lineage.base.console import say
from mssql_lineage.base.errors import StoreError
from mssql_lineage.server.connection import NoDriver, Server
from mssql_lineage.server.container.docker import DockerError, docker
from mssql_lineage.server.doctor import scripts_work
from mssql_lineage.server.install import enable_scripts
from mssql_lineage.server.url import Address

START_SECONDS = 300
# A new server also refuses the right password, until it has set it.
REFUSAL_SECONDS = 60


def make_ready(container: str, address: Address) -> bool:
    """Wait for the server and turn scripts on. False if R does not answer, even after a restart."""
    wait_for_login(container, address)
    enable_scripts(address)
    if scripts_work(address):
        return True
    say("R does not answer yet. Restarting the container.")
    docker("restart", container)
    wait_for_login(container, address)
    # launchpadd may be ready later than the engine.
    for _ in range(3):
        if scripts_work(address):
            return True
        time.sleep(5)
    return False


def wait_for_login(container: str, address: Address) -> None:
    deadline = time.monotonic() + START_SECONDS
    refused_since = None
    while fault := _login_fault(address):
        if docker("inspect", "--format={{.State.Running}}", container) != "true":
            raise DockerError(f"The container stopped. {_log(container)}")
        now = time.monotonic()
        refused_since = (refused_since or now) if "(18456)" in fault else None
        if refused_since and now - refused_since > REFUSAL_SECONDS:
            raise StoreError(
                "SQL Server refuses the password. The data volume keeps the one given at the first `up`."
            )
        if now > deadline:
            raise StoreError(f"No login after {START_SECONDS} seconds. {fault}\n{_log(container)}")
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


def _log(container: str) -> str:
    return f"Its log ends:\n{docker('logs', '--tail=20', container)}"

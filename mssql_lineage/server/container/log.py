"""The container's log, which has the causes that never reach a client."""

from contextlib import suppress

from mssql_lineage.server.container.docker import DockerError, docker
from mssql_lineage.server.container.host import CPUSET_VARIABLE
from mssql_lineage.server.container.lifecycle import NAME
from mssql_lineage.server.url import Address

_SHOWN_LINES = 20
# The dump that follows a crash pushes its cause far from the end.
_SEARCHED_LINES = 2000
_CPU_CURE = (
    "SQL Server crashed on this machine's CPUs (an ASSERT in sosnumap.cpp), as it can on Intel hybrid CPUs "
    f"and uneven counts. Give it a smaller power of two: --cpuset-cpus 0-1, or {CPUSET_VARIABLE}=0-1."
)


def read_log(container: str) -> str:
    return docker("logs", f"--tail={_SEARCHED_LINES}", container)


def crashed_on_cpus(log: str) -> bool:
    return "sosnumap.cpp" in log


def in_brief(log: str) -> str:
    end = "\n".join(["The container's log ends:", *log.splitlines()[-_SHOWN_LINES:]])
    return f"{end}\n{_CPU_CURE}" if crashed_on_cpus(log) else end


def log_behind(address: Address) -> str:
    """The end of the log, if the address is that of the container that `up` made. Else ""."""
    if address.host in ("127.0.0.1", "localhost"):
        with suppress(DockerError):
            if docker("port", NAME, "1433/tcp", timeout=30).endswith(f":{address.port or 1433}"):
                return address.masked(in_brief(read_log(NAME)))
    return ""

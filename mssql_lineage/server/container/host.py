"""What the machine that runs Docker's engine must offer SQL Server."""

import os
import re

from mssql_lineage.base.errors import BadInput
from mssql_lineage.server.container.docker import docker

CPUSET_VARIABLE = "LINEAGE_CPUSET"
_CPU_LIST = re.compile(r"\d+(-\d+)?(,\d+(-\d+)?)*", re.ASCII)


def cpuset(given: str = "") -> str:
    """The CPUs for the container, as Docker lists them, or "" for all.

    SQL Server 2025 can crash at start on hybrid CPUs and on uneven counts, unless it has a power of two.
    """
    given = (given or os.environ.get(CPUSET_VARIABLE, "")).replace(" ", "")
    if given.lower() == "all":
        return ""
    if not given:
        # Docker Desktop's virtual machine may have fewer CPUs than this one.
        reported = docker("info", "--format={{.NCPU}}")
        count = int(reported) if reported.isdecimal() else os.cpu_count()
        power_of_two = 1 << ((count or 1).bit_length() - 1)
        return f"0-{power_of_two - 1}"
    if not _CPU_LIST.fullmatch(given):
        raise BadInput(
            f"--cpuset-cpus and {CPUSET_VARIABLE} take `all` or a list such as 0-3, not '{given}'."
        )
    return given


def cgroup_warning(year: str) -> str:
    if year != "2022" or docker("info", "--format={{.CgroupVersion}}") != "2":
        return ""
    return (
        "Warning: R in SQL Server 2022 needs cgroup v1, and Docker here has cgroup v2. The server will store "
        "lineage, but may not draw. Use --year 2025, or draw with `render --engine local`."
    )

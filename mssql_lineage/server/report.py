"""The file of `doctor --report`: what a bug report needs, and no secret."""

import platform
from collections.abc import Callable, Iterable
from importlib.metadata import version

from mssql_lineage.base.errors import LineageError
from mssql_lineage.server.connection import odbc
from mssql_lineage.server.container.docker import docker
from mssql_lineage.server.doctor import Finding
from mssql_lineage.server.url import Address

_ENGINE = "{{.ServerVersion}} on {{.OperatingSystem}}, {{.NCPU}} CPUs, cgroup v{{.CgroupVersion}}"


def report_text(address: Address, findings: Iterable[Finding], log: str) -> str:
    """`log` is that of our container, if the server is in it."""
    lines = [
        f"mssql-lineage {version('mssql-lineage')}",
        f"Python {platform.python_version()} on {platform.platform()}",
        "ODBC: " + _or_fault(lambda: ", ".join([f"pyodbc {odbc().version}", *odbc().drivers()])),
        f"Server: {address}",
        "",
        *map(str, findings),
    ]
    if log:
        lines += ["", "Docker: " + _or_fault(lambda: docker("info", f"--format={_ENGINE}")), log]
    return address.masked("\n".join(lines) + "\n")


def _or_fault(ask: Callable[[], str]) -> str:
    try:
        return ask()
    except LineageError as error:
        return str(error)

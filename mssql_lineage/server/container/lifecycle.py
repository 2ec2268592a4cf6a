"""Builds the SQL Server image, and starts and stops its container."""

import hashlib
import os
import secrets
import socket
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.base.resources import resource
from mssql_lineage.server.container.docker import DockerError, docker, docker_aloud

IMAGE = "mssql-server-mlservices"
YEARS = ("2025", "2022")
NAME = "mssql-lineage"
IMAGES_FOLDER = "/var/opt/mssql/images"
PLATFORM = "linux/amd64"
LICENCES = ("ACCEPT_EULA", "ACCEPT_EULA_ML")
# Beyond Docker's defaults, what the one set-up reported to run R on cgroup v2 had.
CAPABILITIES = ("SYS_ADMIN", "NET_ADMIN", "SYS_PTRACE")
SECURITY_OPTIONS = ("apparmor=unconfined", "seccomp=unconfined")
_LABEL = "mssql-lineage.settings"


@dataclass(frozen=True)
class Settings:
    year: str
    port: int
    output: Path
    #: As Docker lists CPUs, or "" for all.
    cpuset: str = ""
    name: str = NAME

    def __post_init__(self) -> None:
        one_of(self.year, YEARS, "SQL Server version")
        if not 0 < self.port < 65536:
            raise BadInput(f"The port must be from 1 to 65535, not {self.port}.")

    @property
    def volume(self) -> str:
        """Only the container of `up` keeps its data."""
        # One for each version, since 2025 would upgrade 2022's files for good.
        return f"{NAME}-data-{self.year}" if self.name == NAME else ""


def local_url(port: int, password: str = "") -> str:
    login = f"sa:{quote(password, safe='')}" if password else "sa"
    # The container's certificate is its own, and the traffic never leaves this machine.
    return f"mssql://{login}@127.0.0.1:{port}/DataLineage?trust_server_certificate=yes"


def new_password() -> str:
    return f"Aa1-{secrets.token_hex(12)}"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def accepted(variable: str) -> bool:
    return os.environ.get(variable, "").strip().upper() in ("Y", "YES")


def check_password(password: str) -> None:
    """SQL Server's own rule. With a weaker password it starts, logs the fault and exits."""
    tests = (str.isupper, str.islower, str.isdigit, lambda character: not character.isalnum())
    if not 8 <= len(password) <= 128 or sum(any(map(test, password)) for test in tests) < 3:
        raise BadInput(
            "SQL Server needs a password of 8 to 128 characters, with three of these: "
            "capitals, small letters, digits, symbols."
        )


def build(year: str) -> str:
    """Build the image, and give its name."""
    image = f"{IMAGE}:{year}"
    options = [f"--platform={PLATFORM}", f"--build-arg=SQL_YEAR={year}", f"--tag={image}", f"--tag={IMAGE}"]
    docker_aloud("build", *options, str(resource("docker")))
    return image


def start(settings: Settings, password: str) -> None:
    """Start the container, unless it already runs with this image and these settings.

    The caller has the user's consent to both licences.
    """
    image = docker("images", "--quiet", f"{IMAGE}:{settings.year}")
    if not image:
        raise DockerError(f"There is no image yet. Run the task: build-image --year {settings.year}")
    settings.output.mkdir(parents=True, exist_ok=True)
    options = _run_options(settings)
    wanted = hashlib.sha256(ascii((image, options, os.environ.get("MSSQL_PID"))).encode()).hexdigest()
    if _state(settings.name) == ("running", wanted):
        return
    stop(settings.name)
    env = dict.fromkeys(LICENCES, "Y") | {"MSSQL_SA_PASSWORD": password}
    docker("run", "--detach", f"--label={_LABEL}={wanted}", *options, env=env)


def stop(name: str = NAME) -> bool:
    """Remove the container, but not its data volume. False if there was none."""
    if _state(name) is None:
        return False
    docker("stop", name)
    docker("rm", name)
    return True


def _state(name: str) -> tuple[str, str] | None:
    """The container's state, and the digest of the settings that it was made with."""
    template = '{{.State}} {{.Label "' + _LABEL + '"}}'
    found = docker("ps", "--all", f"--filter=name=^/?{name}$", f"--format={template}")
    if not found:
        return None
    state, _, digest = found.partition(" ")
    if not digest:
        raise DockerError(f"A container called {name} exists, and `up` did not make it. Rename or remove it.")
    return state, digest


def _run_options(settings: Settings) -> list[str]:
    # --mount is read as a line of CSV, and a folder's name may hold commas and quotes.
    source = str(settings.output.resolve()).replace('"', '""')
    # Naming a variable that is not set here would remove the image's own value.
    edition = ["MSSQL_PID"] if os.environ.get("MSSQL_PID") else []
    data = [f"--mount=type=volume,source={settings.volume},target=/var/opt/mssql"] if settings.volume else []
    cpus = [f"--cpuset-cpus={settings.cpuset}"] if settings.cpuset else []
    return [
        f"--name={settings.name}",
        # SQL Server records the name of the host that made its files.
        f"--hostname={NAME}",
        f"--platform={PLATFORM}",
        "--stop-timeout=60",
        f"--publish=127.0.0.1:{settings.port}:1433",
        *cpus,
        *data,
        f'--mount=type=bind,"source={source}",target={IMAGES_FOLDER}',
        *(f"--env={name}" for name in (*LICENCES, "MSSQL_SA_PASSWORD", *edition)),
        *(f"--cap-add={name}" for name in CAPABILITIES),
        *(f"--security-opt={option}" for option in SECURITY_OPTIONS),
        f"{IMAGE}:{settings.year}",
    ]

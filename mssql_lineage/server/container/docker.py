"""Runs the docker command."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping

from mssql_lineage.base.errors import LineageError


class DockerError(LineageError):
    """Docker is missing, or it or the container failed."""


def find_docker() -> str:
    if found := shutil.which("docker"):
        return found
    raise DockerError("Docker is not installed: there is no docker command on the PATH.")


def docker(*arguments: str, env: Mapping[str, str] | None = None, timeout: int = 180) -> str:
    """What the command printed. Secrets go in `env`, where no process list shows them."""
    try:
        done = subprocess.run(
            [find_docker(), *arguments],
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            # A container's log is in both streams.
            stderr=subprocess.STDOUT if arguments[0] == "logs" else subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired as error:
        raise DockerError(f"docker {arguments[0]} gave no answer in {timeout} seconds.") from error
    if done.returncode:
        raise DockerError(f"docker {arguments[0]} failed: {(done.stderr or done.stdout).strip()}")
    return done.stdout.strip()


def docker_aloud(*arguments: str) -> None:
    """Run a long command, whose output is progress."""
    if subprocess.call([find_docker(), *arguments], stdin=subprocess.DEVNULL, stdout=sys.stderr):
        raise DockerError(f"docker {arguments[0]} failed. Its output, above, gives the cause.")


def require_docker() -> None:
    find_docker()
    try:
        # Unlike `docker info`, this fails in every version when there is no engine.
        system = docker("version", "--format", "{{.Server.Os}}", timeout=30)
    except DockerError as error:
        raise DockerError(f"Docker is not running, or you may not use it. {error}") from error
    if system != "linux":
        raise DockerError(f"Docker runs {system} containers here. Switch it to Linux containers.")

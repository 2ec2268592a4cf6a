"""A real SQL Server: the one in LINEAGE_TEST_SERVER, else our image in a container."""

import os
import secrets
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock

from mssql_lineage.base.errors import LineageError
from mssql_lineage.render.in_database import procedure_script
from mssql_lineage.server.connection import Server, require_driver
from mssql_lineage.server.container import host, lifecycle
from mssql_lineage.server.container.docker import find_docker, require_docker
from mssql_lineage.server.container.startup import make_ready
from mssql_lineage.server.install import install
from mssql_lineage.server.url import Address, parse


class Live(NamedTuple):
    address: Address
    images: Path | None


def unavailable(reason):
    if os.environ.get("LINEAGE_REQUIRE_SERVER") == "1":
        pytest.fail(f"LINEAGE_REQUIRE_SERVER is set. {reason}", pytrace=False)
    pytest.skip(reason)


def why_no_server(existing):
    try:
        if not existing:
            find_docker()
            if not all(map(lifecycle.accepted, lifecycle.LICENCES)):
                return "Set ACCEPT_EULA=Y and ACCEPT_EULA_ML=Y if you accept Microsoft's licences."
            require_docker()
        require_driver()
    except LineageError as error:
        return str(error)
    return ""


@contextmanager
def in_docker(images):
    from testcontainers.core.container import DockerContainer

    image = lifecycle.build(os.environ.get("LINEAGE_TEST_YEAR", lifecycle.YEARS[0]))
    password = lifecycle.new_password()
    box = DockerContainer(
        image,
        env=dict.fromkeys(lifecycle.LICENCES, "Y") | {"MSSQL_SA_PASSWORD": password},
        volumes=[(str(images), lifecycle.IMAGES_FOLDER, "rw")],
        platform=lifecycle.PLATFORM,
        cpuset_cpus=host.cpuset() or None,
        cap_add=list(lifecycle.CAPABILITIES),
        security_opt=list(lifecycle.SECURITY_OPTIONS),
    )
    # with_bind_ports() cannot name an interface, and a port that Docker picks changes at a restart.
    port = lifecycle.free_port()
    box.ports["1433/tcp"] = ("127.0.0.1", port)
    with box:
        address = replace(parse(lifecycle.local_url(port)), password=password)
        # If R does not run, the tests that need it fail with the server's own words.
        make_ready(box.get_wrapped_container().id, address)
        yield Live(address, images)


@pytest.fixture(scope="session")
def live(tmp_path_factory):
    existing = os.environ.get("LINEAGE_TEST_SERVER")
    if reason := why_no_server(existing):
        unavailable(f"No SQL Server to test on. {reason}")
    # xdist's workers take turns, as each container needs gigabytes. Their folders have one parent.
    with FileLock(tmp_path_factory.getbasetemp().parent / "sql-server.lock"):
        if existing:
            yield Live(parse(existing), None)
        else:
            with in_docker(tmp_path_factory.mktemp("images")) as started:
                yield started


@pytest.fixture
def location(live, monkeypatch):
    """The URL of a newly installed, empty database."""
    address = replace(live.address, database=f"LineageTest_{secrets.token_hex(8)}")
    if address.password:
        monkeypatch.setenv("LINEAGE_PASSWORD", address.password)
    try:
        install(address, procedure_script())
        yield str(address)
    finally:
        with Server(address, "master") as master:
            if master.rows("SELECT 1 FROM sys.databases WHERE name = ?", address.database):
                master.run(
                    f"ALTER DATABASE [{address.database}] SET SINGLE_USER WITH ROLLBACK IMMEDIATE; "
                    f"DROP DATABASE [{address.database}];"
                )


@pytest.fixture
def volume(live):
    """The folder that is mounted at /var/opt/mssql/images, emptied."""
    if live.images is None:
        pytest.skip("The images folder of an existing server cannot be seen from here.")
    for file in live.images.iterdir():
        file.unlink()
    return live.images

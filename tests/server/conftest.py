"""Microsoft's ODBC driver, a stub for it to talk to, and a stand-in for `docker`."""

import ctypes.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from mssql_lineage.server.connection import Server
from mssql_lineage.server.url import parse
from tests.server.fake_docker import Docker
from tests.server.tds.listener import Stub


@pytest.fixture(scope="session")
def microsoft_driver():
    """The path of ODBC Driver 18, which a connection string takes in place of its name."""
    refuse = pytest.fail if os.environ.get("LINEAGE_REQUIRE_DRIVER") else pytest.skip
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        refuse("The tests through Microsoft's driver need Linux x86-64.")
    try:
        import mssql_python_odbc
        import pyodbc  # noqa: F401
    except ImportError as error:
        refuse(f"The tests through Microsoft's driver need the dev extra and unixODBC: {error}")
    if not (shutil.which("openssl") and ctypes.util.find_library("gssapi_krb5")):
        refuse("The tests through Microsoft's driver need openssl and libgssapi-krb5-2.")
    (library,) = Path(mssql_python_odbc.get_libs_dir()).glob("linux/debian_ubuntu/x86_64/lib/libmsodbcsql-*")
    return str(library)


@pytest.fixture(scope="session")
def certificate(microsoft_driver, tmp_path_factory):
    """The files of a self-signed certificate for the loopback address, and of its key."""
    folder = tmp_path_factory.mktemp("tls")
    # The driver does not accept the address as an IP name alone.
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -out certificate.pem -keyout key.pem "
        "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1,DNS:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem", folder / "key.pem"


@pytest.fixture
def stub(certificate):
    with Stub(*certificate) as listening:
        listening.answer("SET NOCOUNT, XACT_ABORT ON;")
        yield listening


@pytest.fixture
def stub_url(stub, microsoft_driver, monkeypatch):
    """Makes a URL of the stub. The password is in LINEAGE_PASSWORD, unless `login` has one."""
    monkeypatch.setenv("LINEAGE_PASSWORD", "Hush-4-now")

    def stub_url(database="DataLineage", login="loader", trust="yes"):
        options = f"driver={quote(microsoft_driver)}&trust_server_certificate={trust}"
        return f"mssql://{login}@127.0.0.1:{stub.port}/{quote(database, safe='')}?{options}"

    return stub_url


@pytest.fixture
def connected(stub_url):
    with Server(parse(stub_url())) as server:
        yield server


@pytest.fixture(autouse=True)
def docker(tmp_path_factory, monkeypatch):
    """No test here reaches the machine's own Docker."""
    programs = tmp_path_factory.mktemp("docker") / "bin"
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    return Docker(programs)

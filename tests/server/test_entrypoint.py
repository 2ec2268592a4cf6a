"""The image's entry point runs in bash, with small scripts in place of the programs that it starts."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from mssql_lineage.base.resources import resource
from mssql_lineage.render import record

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The entry point runs on Linux only.")

VARIABLES = {"ACCEPT_EULA": "Y", "ACCEPT_EULA_ML": "Y", "MSSQL_SA_PASSWORD": "Secret-123"}
NOTE = 'note() { echo "${0##*/} $*" >> "$LINEAGE_ROOT/log"; }'
SERVICE = """
trap 'trap "" TERM; sleep 0.2; note stopped; exit' TERM
note "started as $USER with [$*] and password [$MSSQL_SA_PASSWORD]"
until [[ -e $LINEAGE_ROOT/end-${0##*/} ]]; do sleep 0.05; done
"""
PROGRAMS = {
    "opt/mssql/bin/launchpadd": SERVICE,
    "opt/mssql/bin/sqlservr": SERVICE,
    "opt/mssql/bin/mssql-conf": 'note "$@"; [[ ! -e $LINEAGE_ROOT/fail-conf ]]',
    "bin/setfacl": 'note "$@"; [[ ! -e $LINEAGE_ROOT/fail-acl ]]',
    "bin/getent": 'echo "$2:x:900:901::/home/$2:/bin/false"',
    "bin/setpriv": 'note "${@:1:5}"; exec "${@:6}"',
}


class Box:
    def __init__(self, root):
        self.root = root
        self.process = None
        for name, body in PROGRAMS.items():
            self.write(name, f"#!/bin/bash\n{NOTE}\n{body}\n").chmod(0o755)
        self.write("log")

    def write(self, name, text=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def start(self, **changes):
        env = {"PATH": f"{self.root}/bin:{os.defpath}", "LINEAGE_ROOT": str(self.root)} | VARIABLES | changes
        command = ["bash", resource("docker", "entrypoint.sh")]
        self.process = subprocess.Popen(
            command, env=env, stderr=subprocess.PIPE, text=True, start_new_session=True
        )

    def start_both(self):
        self.start()
        deadline = time.monotonic() + 20
        while self.log().count(" started ") < 2:
            assert time.monotonic() < deadline, self.log()
            time.sleep(0.02)

    def log(self):
        return (self.root / "log").read_text()

    def end(self):
        return self.process.wait(20), self.log(), self.process.stderr.read()


@pytest.fixture
def box(tmp_path):
    box = Box(tmp_path)
    yield box
    if box.process is None:
        return
    if box.process.poll() is None:
        os.killpg(box.process.pid, signal.SIGKILL)
    box.process.communicate()


@pytest.mark.parametrize(
    "variable, value",
    [("ACCEPT_EULA", ""), ("ACCEPT_EULA", "N"), ("ACCEPT_EULA_ML", ""), ("MSSQL_SA_PASSWORD", "")],
)
def test_nothing_starts_without_both_licences_and_a_password(box, variable, value):
    box.start(**{variable: value})
    code, log, err = box.end()
    assert (code, log) == (1, "")
    assert err.replace("=", ".").startswith(f"Set {variable}.")


def test_r_is_configured_and_then_each_service_starts_as_its_own_user(box):
    box.start_both()
    settings, services = box.log().split("setpriv", 1)
    assert "mssql-conf set EULA accepteulaml Y" in settings
    assert "mssql-conf set extensibility rbinpath /usr/local/lib/R/bin/R" in settings
    assert "--reuid mssql --regid 901" in services
    assert "--reuid mssql_launchpadd --regid 901" in services
    assert "sqlservr started as mssql with [] and password [Secret-123]" in services
    assert "as mssql_launchpadd with [-usens=false -usesameuser=true] and password []" in services


@pytest.mark.parametrize("dead, other", [("launchpadd", "sqlservr"), ("sqlservr", "launchpadd")])
def test_when_one_service_ends_the_other_is_stopped_and_the_container_fails(box, dead, other):
    box.start_both()
    box.write(f"end-{dead}")
    code, log, err = box.end()
    assert code == 1
    assert f"{other} stopped" in log
    assert f"{dead} ended" in err
    assert f"{other} ended" not in err


def test_a_service_that_ends_at_once_is_noticed(box):
    box.write("end-launchpadd")
    box.start()
    code, _, err = box.end()
    assert code == 1
    assert "launchpadd ended" in err


def test_a_stop_signal_waits_for_both_services(box):
    box.start_both()
    box.process.terminate()
    code, log, _ = box.end()
    assert code == 0
    assert "sqlservr stopped" in log
    assert "launchpadd stopped" in log


def test_nothing_starts_if_the_settings_cannot_be_written(box):
    box.write("fail-conf")
    box.start()
    code, log, _ = box.end()
    assert code == 1
    assert "started" not in log


def test_r_is_let_into_the_images_folder_but_not_into_the_users_files(box):
    picture = box.write("var/opt/mssql/images/TableDataFlow.png")
    picture.parent.parent.chmod(0o770)
    box.start_both()
    assert (
        f"-m u:mssql_launchpadd:rwx,d:u:mssql_launchpadd:rwx,d:u:{os.getuid()}:rwx {picture.parent}\n"
        in box.log()
    )
    assert picture.name not in box.log()
    assert picture.parent.parent.stat().st_mode & 0o777 == 0o771


@pytest.mark.parametrize("mode", [0o700, 0o750])
@pytest.mark.parametrize("drawn_before", [False, True])
def test_r_can_read_the_record_that_the_user_writes_in_a_private_folder(box, mode, drawn_before):
    images = box.root / "var/opt/mssql/images"
    images.mkdir(mode, parents=True)
    if not (setfacl := shutil.which("setfacl")) or subprocess.call(
        [setfacl, "-m", "u:1:r", box.root / "log"]
    ):
        pytest.skip("This needs setfacl, and a file system with access lists.")
    if drawn_before:
        box.write(images / record.RECORD_NAME).chmod(0o600)
    box.write("bin/setfacl", f'#!/bin/bash\nexec {setfacl} "${{@//mssql_launchpadd/900}}"\n')
    box.start_both()
    record.expect(images, {"TableDataFlow.png": record.digest_of(b"drawn")})
    rights = subprocess.check_output(["getfacl", "-pne", images / record.RECORD_NAME], text=True)
    assert re.search(r"^user:900:rw.\s+#effective:rw", rights, re.MULTILINE), rights


def test_a_folder_without_access_lists_gets_a_warning_and_the_server_starts(box):
    box.write("fail-acl")
    box.start_both()
    box.process.terminate()
    assert "Could not give R access" in box.end()[2]


def test_old_r_sessions_go_and_the_databases_stay(box):
    session = box.write("var/opt/mssql-extensibility/data/session/file")
    database = box.write("var/opt/mssql/data/master.mdf")
    box.start_both()
    assert list(session.parent.parent.iterdir()) == []
    assert database.exists()

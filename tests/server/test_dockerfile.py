"""The step of the build that fetches the extensibility package runs in bash, with stand-ins for apt."""

import os
import re
import subprocess

import pytest

from mssql_lineage.base.resources import resource

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The step is a bash script.")

STAND_INS = """
curl() { :; }
gpg() { cat > /dev/null; echo key; }
apt-cache() { echo "$2 | $ON_OFFER"; }
apt-get() { [[ $1 == update ]] || { [[ $ON_OFFER == ${2#*=} ]] && touch "${2%=*}_$ON_OFFER.deb"; }; }
"""


def fetch(folder, on_offer):
    dockerfile = resource("docker", "Dockerfile").read_text()
    step = re.search(r"^RUN (case .*?[^\\])$", dockerfile, re.MULTILINE | re.DOTALL)[1]
    # Every absolute path becomes a file in the test's folder.
    step = re.sub(r" (/[\w./*-]+)", lambda path: " " + path[1].replace("/", "_"), step)
    env = {"PATH": os.defpath, "SQL_YEAR": "2025", "ON_OFFER": on_offer}
    command = ["bash", "-c", STAND_INS + step]
    return subprocess.run(command, cwd=folder, env=env, input="", capture_output=True, text=True)


@pytest.mark.parametrize("version", ["17.0.5005.3-1", "17.0.5005.3-2"])
def test_any_build_of_the_engines_version_will_do(tmp_path, version):
    assert fetch(tmp_path, version).returncode == 0
    assert (tmp_path / "extensibility.deb").exists()


def test_another_version_stops_the_build_and_is_listed(tmp_path):
    done = fetch(tmp_path, "17.0.6000.1-1")
    assert done.returncode == 1
    assert "on offer:\nmssql-server-extensibility | 17.0.6000.1-1" in done.stderr

"""What `build-image`, `up` and `down` ask of Docker, and tell the user.

A script stands in for `docker`, and no server is reached, so this does not show that the image works.
"""

import csv
import json
import os
import re
import sys
import tomllib
from itertools import count
from types import SimpleNamespace

import pytest

from mssql_lineage.base.errors import LineageError
from mssql_lineage.base.resources import resource
from mssql_lineage.server import connection, install
from mssql_lineage.server.container import lifecycle, startup

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-in for docker is a script.")

PASSWORD = "Secret-123"
UP = ("up", "--accept-eula", "--accept-ml-eula")
URL = lifecycle.local_url(1433)
DOCKER = """
import json, os, sys
here, words = os.path.dirname(sys.argv[0]), sys.argv[1:]
with open(f"{here}/calls", "a") as calls:
    print(json.dumps([words, os.environ.get("MSSQL_SA_PASSWORD")]), file=calls)
with open(f"{here}/answers") as file:
    answers = json.load(file)
if words[0] in answers["fail"]:
    sys.exit("Docker's own words")
print(answers.get(words[0], ""))
"""


class Docker:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.answers = {"version": "linux", "images": "abc123", "inspect": "true", "fail": []}
        (folder / "docker").write_text(f"#!{sys.executable} -S\n{DOCKER}")
        (folder / "docker").chmod(0o755)
        self.answer()

    def answer(self, **answers):
        """Change what commands print, and forget the calls so far."""
        self.answers |= answers
        (self.folder / "answers").write_text(json.dumps(self.answers))
        (self.folder / "calls").write_text("")

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def changes(self):
        return [words[0] for words, _ in self.calls() if words[0] in ("stop", "rm", "run", "restart")]

    def words(self, command):
        (words,) = (words for words, _ in self.calls() if words[0] == command)
        return words


@pytest.fixture(autouse=True)
def docker(folder, monkeypatch):
    for name in (*lifecycle.LICENCES, "MSSQL_SA_PASSWORD", "MSSQL_PID"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LINEAGE_PASSWORD", PASSWORD)
    monkeypatch.setenv("PATH", str(folder / "bin"))
    return Docker(folder / "bin")


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """The steps taken on the server, and the answers that it gives in turn."""
    server = SimpleNamespace(steps=[], faults=iter([]), probes=iter([]))
    monkeypatch.setattr(connection, "require_driver", lambda: None)
    monkeypatch.setattr(startup, "time", SimpleNamespace(monotonic=count(1, 25).__next__, sleep=int))
    monkeypatch.setattr(startup, "_login_fault", lambda address: next(server.faults, ""))
    monkeypatch.setattr(startup, "scripts_work", lambda address: next(server.probes, True))
    monkeypatch.setattr(startup, "enable_scripts", lambda address: server.steps.append("enable"))
    monkeypatch.setattr(install, "install", lambda address, _: server.steps.append(address.password))
    return server


@pytest.mark.parametrize("flags, year", [((), "2025"), (("--year", "2022"), "2022")])
def test_the_image_is_built_from_the_bundled_folder(run, docker, flags, year):
    assert run("build-image", *flags).code == 0
    words = docker.words("build")
    assert {f"--build-arg=SQL_YEAR={year}", f"--tag=mssql-server-mlservices:{year}"} <= set(words)
    assert words[-1] == str(resource("docker"))


def test_the_build_checks_the_fonts_that_the_renderer_names():
    def fonts(*path):
        return set(re.findall('"(.+?)"', re.search(r"families <- c\(.*", resource(*path).read_text())[0]))

    assert fonts("docker", "draw.R") == fonts("r", "theme.R") - {"sans-serif"}


@pytest.mark.parametrize("task", [("build-image",), UP, ("down",)])
def test_docker_that_is_missing_stopped_or_set_to_windows_is_named(run, docker, task):
    docker.answer(version="windows")
    assert "Switch it to Linux" in run(*task).err
    docker.answer(fail=["version"])
    assert "not running" in run(*task).err
    (docker.folder / "docker").unlink()
    assert run(*task)[::2] == (1, "Docker is not installed: there is no docker command on the PATH.\n")


@pytest.mark.parametrize(
    "words, password, message",
    [
        (("up",), PASSWORD, "add --accept-eula --accept-ml-eula"),
        (("up", "--accept-eula"), PASSWORD, "add --accept-ml-eula"),
        (("up", "--accept-ml-eula"), PASSWORD, "add --accept-eula\n"),
        (UP, "", "Set LINEAGE_PASSWORD"),
        (UP, "Sh0rt!", "8 to 128"),
        (UP, "lettersand123", "three of these"),
        ((*UP, "--port", "70000"), PASSWORD, "1 to 65535"),
        ((*UP, "--year", "2019"), PASSWORD, "2025, 2022"),
    ],
)
def test_up_refuses_before_it_changes_anything(run, docker, folder, monkeypatch, words, password, message):
    monkeypatch.setenv("LINEAGE_PASSWORD", password)
    result = run(*words)
    assert (result.code, docker.changes(), list(folder.iterdir())) == (1, [], [docker.folder])
    assert message in result.err


def test_the_licences_can_be_accepted_in_the_environment(run, monkeypatch):
    monkeypatch.setenv("ACCEPT_EULA", "Y")
    monkeypatch.setenv("ACCEPT_EULA_ML", "N")
    assert run("up").code == 1
    monkeypatch.setenv("ACCEPT_EULA_ML", "y")
    assert run("up").code == 0


def test_up_publishes_on_loopback_and_mounts_any_folder(run, docker, folder):
    assert run(*UP, "--port", "14330", "--output", 'my, "pictures"').code == 0
    words = docker.words("run")
    assert [word for word in words if word.startswith("--publish")] == ["--publish=127.0.0.1:14330:1433"]
    pictures = folder.resolve() / 'my, "pictures"'
    assert list(csv.reader(word[8:] for word in words if word.startswith("--mount="))) == [
        ["type=volume", "source=mssql-lineage-data-2025", "target=/var/opt/mssql"],
        ["type=bind", f"source={pictures}", "target=/var/opt/mssql/images"],
    ]
    assert pictures.is_dir()


def test_the_password_reaches_docker_by_its_environment_alone(run, docker, folder, server):
    result = run(*UP)
    assert server.steps == ["enable", PASSWORD]
    assert [password for words, password in docker.calls() if words[0] == "run"] == [PASSWORD]
    assert "--env=MSSQL_SA_PASSWORD" in docker.words("run")
    assert PASSWORD not in str([result, docker.words("run"), (folder / "lineage.toml").read_text()])


def test_up_again_keeps_the_container_unless_something_changed(run, docker):
    run(*UP)
    (digest,) = (word.split("=")[-1] for word in docker.words("run") if word.startswith("--label"))
    for state, image, flags, changes in [
        ("running", "abc123", (), []),
        ("running", "abc123", ("--port", "1500"), ["stop", "rm", "run"]),
        ("running", "rebuilt", (), ["stop", "rm", "run"]),
        ("exited", "abc123", (), ["stop", "rm", "run"]),
    ]:
        docker.answer(ps=f"{state} {digest}", images=image)
        assert (run(*UP, *flags).code, docker.changes()) == (0, changes)


@pytest.mark.parametrize("task", [UP, ("down",)])
def test_another_container_of_the_same_name_is_left_alone(run, docker, task):
    docker.answer(ps="running ")
    assert "did not make it" in run(*task).err
    assert docker.changes() == []


def test_a_missing_image_and_a_failed_start_are_explained_and_leave_the_store(run, docker, folder):
    docker.answer(fail=["run"])
    assert "Docker's own words" in run(*UP).err
    docker.answer(images="")
    assert "build-image --year 2025" in run(*UP).err
    assert not (folder / "lineage.toml").exists()


def test_down_keeps_the_volume_and_the_store(run, docker, folder):
    run(*UP)
    docker.answer(ps="running digest")
    assert run("down").code == 0
    assert (docker.changes(), docker.words("rm")) == (["stop", "rm"], ["rm", "mssql-lineage"])
    assert tomllib.loads((folder / "lineage.toml").read_text()) == {"store": URL}
    docker.answer(ps="")
    assert (run("down").code, docker.changes()) == (0, [])


def test_up_changes_only_the_store_in_the_settings_and_says_so(run, folder):
    text = '# Café\r\nstore = "old.db"  # ours\r\n\r\n[[feed]]\r\nstore = "x"\r\n'
    settings = folder / "lineage.toml"
    settings.write_bytes(text.encode("utf-8-sig"))
    settings.chmod(0o600)
    assert "in place of old.db" in run(*UP).err
    assert settings.read_bytes().decode() == text.replace("old.db", URL)
    assert settings.stat().st_mode & 0o777 == 0o600


def test_a_new_store_line_goes_above_the_tables(run, folder):
    (folder / "lineage.toml").write_text('[[feed]]\npath = "a"')
    run(*UP)
    assert tomllib.loads((folder / "lineage.toml").read_text()) == {"store": URL, "feed": [{"path": "a"}]}


def test_broken_settings_stop_up_at_once(run, docker, folder):
    (folder / "lineage.toml").write_text("store = old.db")
    assert run(*UP).err.startswith("lineage.toml: ")
    assert docker.calls() == []


@pytest.mark.parametrize("before", ["mssql://sa:hunter2@127.0.0.1/Old", "Server=127.0.0.1;PWD=hunter2"])
def test_a_password_in_the_replaced_store_is_not_shown(run, folder, before):
    (folder / "lineage.toml").write_text(f'store = "{before}"')
    result = run(*UP)
    assert "in place of" in result.err
    assert "hunter2" not in result.err


def test_up_warns_when_the_environment_overrides_the_store(run, monkeypatch):
    assert "LINEAGE_STORE" not in run(*UP).err
    monkeypatch.setenv("LINEAGE_STORE", "other.db")
    assert "LINEAGE_STORE is set" in run(*UP).err


@pytest.mark.parametrize("probes, code", [([False, False, True], 0), ([False] * 9, 1)])
def test_the_container_is_restarted_once_when_r_does_not_answer(run, docker, server, probes, code):
    server.probes = iter(probes)
    result = run(*UP)
    assert (result.code, docker.changes()) == (code, ["run", "restart"])
    assert server.steps == ["enable", PASSWORD]
    assert ("R does not run" in result.err) == bool(code)


def test_a_login_refused_while_the_server_starts_is_tried_again(run, server):
    server.faults = iter(["No answer", "Login failed (18456)", "Login failed (18456)"])
    assert run(*UP).code == 0


@pytest.mark.parametrize(
    "fault, running, message",
    [
        ("Login failed (18456)", "true", "keeps the one given at the first"),
        ("No answer", "true", "(?s)No login after 300 seconds. No answer.*last line"),
        ("No answer", "false", "(?s)The container stopped.*last line"),
    ],
)
def test_waiting_ends_with_the_cause(docker, server, fault, running, message):
    docker.answer(inspect=running, logs="last line")
    server.faults = iter([fault] * 99)
    with pytest.raises(LineageError, match=message):
        startup.wait_for_login("box", None)


@pytest.mark.parametrize("edition, passed", [(None, False), ("", False), ("Express", True)])
def test_the_images_edition_stays_unless_the_user_names_one(docker, folder, monkeypatch, edition, passed):
    if edition is not None:
        monkeypatch.setenv("MSSQL_PID", edition)
    lifecycle.start(lifecycle.Settings("2025", 1433, folder / "output"), PASSWORD)
    assert ("--env=MSSQL_PID" in docker.words("run")) == passed

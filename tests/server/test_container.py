"""What `build-image`, `up` and `down` ask of Docker, and tell the user.

A script stands in for `docker`, and no server is reached, so this does not show that the image works.
"""

import csv
import os
import re
import tomllib
from itertools import count
from types import SimpleNamespace

import pytest

from mssql_lineage.base.errors import LineageError
from mssql_lineage.base.resources import resource
from mssql_lineage.server import connection, install
from mssql_lineage.server.container import lifecycle, startup
from mssql_lineage.server.probes import PROBE_SECONDS

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-in for docker is a script.")

PASSWORD = "Secret-123"
UP = ("up", "--accept-eula", "--accept-ml-eula")
URL = lifecycle.local_url(1433)


@pytest.fixture(autouse=True)
def alone(docker, folder, monkeypatch):
    for name in (*lifecycle.LICENCES, "MSSQL_SA_PASSWORD", "MSSQL_PID", "LINEAGE_CPUSET"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LINEAGE_PASSWORD", PASSWORD)
    monkeypatch.setenv("PATH", str(docker.folder))


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """The steps taken on the server, and the answers that it gives in turn."""
    server = SimpleNamespace(steps=[], faults=iter([]), probes=iter([]))
    monkeypatch.setattr(connection, "require_driver", lambda: None)
    monkeypatch.setattr(startup, "time", SimpleNamespace(monotonic=count(1, 25).__next__, sleep=int))
    monkeypatch.setattr(startup, "_login_fault", lambda address: next(server.faults, ""))
    monkeypatch.setattr(startup, "r_fault", lambda address: next(server.probes, ""))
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
    assert (result.code, docker.changes(), list(folder.iterdir())) == (1, [], [])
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


@pytest.mark.parametrize("probes, code", [(["No R", "No R", ""], 0), (["No R"] * 9, 1)])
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


@pytest.mark.parametrize("cpus, expected", [(1, "0-0"), (8, "0-7"), (12, "0-7"), (20, "0-15"), (22, "0-15")])
def test_the_container_gets_a_power_of_two_of_the_engines_cpus(run, docker, cpus, expected):
    docker.answer(info=str(cpus))
    run(*UP)
    assert f"--cpuset-cpus={expected}" in docker.words("run")


@pytest.mark.parametrize(
    "variable, flags, expected",
    [
        ("2-3", (), ["--cpuset-cpus=2-3"]),
        ("2-3", ("--cpuset-cpus", "0, 2"), ["--cpuset-cpus=0,2"]),
        ("", ("--cpuset-cpus", "all"), []),
    ],
)
def test_the_user_may_choose_the_cpus(run, docker, monkeypatch, variable, flags, expected):
    monkeypatch.setenv("LINEAGE_CPUSET", variable)
    run(*UP, *flags)
    assert [word for word in docker.words("run") if "cpuset" in word] == expected


def test_a_mistyped_list_of_cpus_is_refused(run, docker):
    assert "a list such as 0-3, not 'four'" in run(*UP, "--cpuset-cpus", "four").err
    assert docker.changes() == []


@pytest.mark.parametrize("running", ["true", "false"])
def test_a_crash_on_the_cpus_is_recognised_at_once_however_long_its_dump(run, docker, server, running):
    crash = "Message: ASSERT: Expression=(result * DrtlGetProcessorCoreCount()) File=sosnumap.cpp Line=208"
    docker.answer(inspect=running, logs=crash + "\nCapturing a dump" * 300)
    server.faults = iter(["No answer"] * 99)
    result = run(*UP)
    assert result.code == 1 and "--cpuset-cpus 0-1" in result.err
    assert len(list(server.faults)) == 98


@pytest.mark.parametrize(
    "year, cgroup, warned", [("2022", "2", True), ("2022", "1", False), ("2025", "2", False)]
)
def test_2022_on_cgroup_v2_gets_a_warning_before_the_build(run, docker, year, cgroup, warned):
    docker.answer(**{"info --format={{.CgroupVersion}}": cgroup}, fail=["build"])
    assert ("needs cgroup v1" in run("build-image", "--year", year).err) == warned
    assert ("needs cgroup v1" in run(*UP, "--year", year).err) == warned


def test_up_waits_for_two_hung_probes_at_most_and_shows_the_cause_and_the_log(run, docker, monkeypatch):
    waited = []
    monkeypatch.setattr(startup, "time", SimpleNamespace(monotonic=lambda: sum(waited), sleep=waited.append))
    monkeypatch.setattr(startup, "r_fault", lambda address: waited.append(PROBE_SECONDS) or "R hangs.")
    docker.answer(logs=f"launchpadd: no libR.so, with {PASSWORD}")
    result = run(*UP)
    assert sum(waited) == 120
    assert "R hangs.\nThe container's log ends:\nlaunchpadd: no libR.so, with ***\n" in result.err

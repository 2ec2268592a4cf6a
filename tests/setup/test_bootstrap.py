"""bootstrap.py, on a tiny project that installs with no network."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bootstrap

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
# Its wheel holds a stand-in for Invoke that prints how it was called.
BACKEND = """
import zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    name = "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.writestr("invoke.py", "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(7)")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return name
"""


def test_it_sets_up_once_then_passes_on_the_arguments_and_the_exit_code(tmp_path):
    project = tmp_path.resolve() / "my projéct"
    project.mkdir()
    shutil.copy(bootstrap.__file__, project)
    (project / "pyproject.toml").write_text(PYPROJECT)
    (project / "backend.py").write_text(BACKEND)
    command = [sys.executable, project / "bootstrap.py", "impact", "Invoice Date; $HOME"]
    first, second = (subprocess.run(command, cwd=tmp_path, capture_output=True) for _ in range(2))
    assert (first.returncode, second.returncode) == (7, 7), first.stderr
    assert json.loads(first.stdout) == ["--search-root", str(project), "impact", "Invoice Date; $HOME"]
    assert b"Setting up" in first.stderr
    assert second.stderr == b""


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """What bootstrap does, recorded in place of being done."""
    done = []
    venv = tmp_path / ".venv"
    places = {"ROOT": tmp_path, "VENV": venv, "PYTHON": venv / "python", "STAMP": venv / "stamp"}
    for name, path in places.items():
        monkeypatch.setattr(bootstrap, name, path)
    (tmp_path / "pyproject.toml").write_text("one")

    def make_environment(clear):
        done.append("remake" if clear else "make")
        venv.mkdir(exist_ok=True)
        bootstrap.PYTHON.touch()

    monkeypatch.setattr(bootstrap, "make_environment", make_environment)
    monkeypatch.setattr(bootstrap, "install", lambda dev: done.append("dev" if dev else "plain"))
    monkeypatch.setattr(bootstrap, "run_task", lambda arguments: 0)
    return done


def test_developer_tools_are_installed_only_for_developer_tasks_and_then_kept(steps):
    for task in ["demo", "demo", "test", "lint", "demo"]:
        bootstrap.main([task])
    assert steps == ["make", "plain", "dev"]


def test_a_changed_pyproject_is_installed_again(steps):
    bootstrap.main(["test"])
    (bootstrap.ROOT / "pyproject.toml").write_text("two")
    bootstrap.main(["demo"])
    assert steps == ["make", "dev", "dev"]


def test_an_interrupted_install_starts_afresh(steps, monkeypatch):
    def interrupt(dev):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(bootstrap, "install", interrupt)
        assert bootstrap.main(["demo"]) == 130
    bootstrap.main(["demo"])
    assert steps == ["make", "remake", "plain"]


def test_an_environment_of_another_python_is_made_again(steps, monkeypatch):
    bootstrap.main(["demo"])
    monkeypatch.setattr(sys, "base_prefix", str(Path(sys.base_prefix) / "other"))
    bootstrap.main(["demo"])
    assert steps == ["make", "plain", "remake", "plain"]


def test_an_old_python_is_told_which_is_needed(steps, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as refusal:
        patch.setattr(sys, "version_info", (3, 10, 4))
        bootstrap.main(["demo"])
    assert refusal.value.code == "mssql-lineage needs Python 3.11 or later, and this is Python 3.10."
    assert steps == []

"""The package works once installed, far from the checkout."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from mssql_lineage.render.sources import r_files

ROOT = Path(__file__).resolve().parents[2]
PICTURES = ["ColumnDataFlow.png", "DatabaseDataFlow.png", "SystemDataFlow.png", "TableDataFlow.png"]


def run(*command, cwd):
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the checkout as it is now, uncommitted work included."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run("git", *settings, "commit", "--no-verify", "-m", "Snapshot", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, cwd=repository)
    (built,) = folder.glob("*.whl")
    return built


def pictures_of_the_demo(requirement, folder):
    venv.create(folder / "venv", symlinks=os.name != "nt")
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv"]
    run(*pip, "install", "--no-compile", requirement, cwd=folder)
    work = folder / "my work"
    work.mkdir()
    run(programs / "mssql-lineage", "demo", cwd=work)
    pictures = sorted((work / "output").glob("*.png"))
    for path in pictures:
        with Image.open(path) as picture:
            darkest, lightest = picture.convert("L").getextrema()
            assert darkest < 100 < lightest, f"{path.name} is blank"
    return [path.name for path in pictures]


def test_the_demo_works_from_a_wheel(wheel, tmp_path):
    assert pictures_of_the_demo(wheel, tmp_path) == PICTURES


def test_the_wheel_holds_one_package_with_the_whole_renderer_and_the_licence(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"mssql_lineage"}
    renderer = {f"mssql_lineage/bundled/r/{path.relative_to(ROOT / 'r').as_posix()}" for path in r_files()}
    assert renderer
    assert renderer <= set(names)
    assert any(name.endswith("/LICENSE") for name in names)


def test_the_demo_works_from_a_git_url(repository, tmp_path):
    assert pictures_of_the_demo(f"git+{repository.as_uri()}", tmp_path) == PICTURES

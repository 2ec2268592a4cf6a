"""Finding R, and installing it."""

import json
import os
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from io import BytesIO

import pytest

from mssql_lineage.base.errors import RenderError
from mssql_lineage.render import rinstall, rprobe, rscript
from mssql_lineage.render.rinstall import install_environment, installed_environment
from mssql_lineage.render.rscript import find_rscript, rscript_at

posix = pytest.mark.skipif(os.name == "nt", reason="The stand-in for Rscript is a shell script.")


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine with no R, an empty cache, and a folder in place of conda-forge."""
    for name in ("LINEAGE_RSCRIPT", "LINEAGE_NO_DOWNLOAD", "PROGRAMFILES", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LINEAGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(rinstall, "CHANNEL", (tmp_path / "channel").as_uri())
    monkeypatch.setattr(rscript, "PRIVATE_SPECS", ("tiny",))
    return tmp_path.resolve()


@pytest.fixture
def channel(bare):
    folder = bare / "channel" / "noarch"
    folder.mkdir(parents=True)
    index = {"name": "tiny", "version": "1", "build": "0", "build_number": 0, "subdir": "noarch"}
    files = {"info/index.json": json.dumps(index), "info/files": "tiny.txt\n", "tiny.txt": "whole"}
    with tarfile.open(folder / "tiny-1-0.tar.bz2", "w:bz2") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, BytesIO(text.encode()))
    packages = {"tiny-1-0.tar.bz2": index | {"size": 500}}
    (folder / "repodata.json").write_text(json.dumps({"info": {"subdir": "noarch"}, "packages": packages}))
    return folder


def stand_in(folder, verdict):
    """An Rscript that gives this verdict, and counts its starts."""
    (folder / "library").mkdir(parents=True)
    (folder / "verdict").write_text(verdict + "\n")
    path = folder / "Rscript"
    path.write_text(
        f"#!/bin/sh\ncd '{folder}'\necho >> starts\nread -r verdict < verdict\n"
        f"echo probe:$verdict\necho 'probe:{folder}/library'\n"
    )
    path.chmod(0o755)
    return path


def starts(path):
    return len((path.parent / "starts").read_text())


def test_a_real_r_passes_the_probe_and_reads_utf8_whatever_the_users_settings(tmp_path, monkeypatch):
    path = find_rscript().path
    for name, value in {"LC_ALL": "C", "R_HOME": "nowhere", "LINEAGE_CACHE": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    found = rscript_at(path)
    assert rprobe.fault_of(found.path, found.env) == ""
    command = [found.path, "--vanilla", "-e", "cat(l10n_info()[['UTF-8']])"]
    assert subprocess.check_output(command, env=found.env) == b"TRUE"


def test_a_conda_r_ignores_the_users_libraries_and_another_r_keeps_them(bare, monkeypatch):
    monkeypatch.setenv("R_LIBS", "mine")
    (bare / "conda" / "conda-meta").mkdir(parents=True)
    conda = rscript.rscript_in(bare / "conda")
    assert "R_LIBS" not in conda.env
    assert conda.env["PATH"].startswith(str(bare / "conda"))
    assert rscript_at(bare / "bin" / "Rscript").env["R_LIBS"] == "mine"


def test_on_windows_a_conda_r_gets_the_folders_of_its_libraries(bare, monkeypatch):
    monkeypatch.setattr(rscript, "_on_windows", lambda: True)
    (bare / "conda-meta").mkdir()
    found = rscript.rscript_in(bare)
    assert found.path == bare / "Scripts" / "Rscript.exe"
    assert str(bare / "Library" / "bin") in found.env["PATH"].split(os.pathsep)


def test_a_named_rscript_that_is_missing_is_an_error(bare, monkeypatch):
    monkeypatch.setenv("LINEAGE_RSCRIPT", str(bare / "absent"))
    with pytest.raises(RenderError, match="absent, which is not a program"):
        find_rscript()


def test_a_named_program_that_is_not_r_is_an_error(bare, monkeypatch):
    monkeypatch.setenv("LINEAGE_RSCRIPT", sys.executable)
    with pytest.raises(RenderError, match="does not run as Rscript"):
        find_rscript()


@posix
@pytest.mark.parametrize(
    ("verdict", "words"), [("igraph", "cannot load the igraph"), ("cairo", "cannot draw"), ("old", "older")]
)
def test_a_named_rscript_that_cannot_draw_is_an_error(bare, monkeypatch, verdict, words):
    monkeypatch.setenv("LINEAGE_RSCRIPT", str(stand_in(bare / "named", verdict)))
    with pytest.raises(RenderError, match=words):
        find_rscript()


@posix
def test_the_first_r_on_path_that_can_draw_is_used_and_each_is_probed_once(bare, monkeypatch):
    unfit, fit = stand_in(bare / "a", "igraph"), stand_in(bare / "b", "ready")
    monkeypatch.setenv("PATH", os.pathsep.join([str(unfit.parent), str(fit.parent)]))
    assert [find_rscript().path for _ in range(3)] == [fit] * 3
    assert (starts(unfit), starts(fit)) == (1, 1)


@posix
def test_r_is_found_where_its_windows_installer_puts_it(bare, monkeypatch):
    path = stand_in(bare / "R" / "R-4.4.1" / "bin", "ready")
    monkeypatch.setenv("PROGRAMFILES", str(bare))
    assert path.rename(path.with_suffix(".exe")) == find_rscript().path


@posix
def test_installing_igraph_by_hand_is_noticed(bare, monkeypatch):
    monkeypatch.setenv("LINEAGE_NO_DOWNLOAD", "1")
    path = stand_in(bare / "bin", "igraph")
    os.utime(path.parent / "library", (0, 0))
    with pytest.raises(RenderError, match="cannot load the igraph package"):
        find_rscript()
    (path.parent / "library" / "igraph").mkdir()
    (path.parent / "verdict").write_text("ready\n")
    assert find_rscript().path == path


def test_a_forbidden_download_says_what_to_install(bare, monkeypatch):
    monkeypatch.setenv("LINEAGE_NO_DOWNLOAD", "1")
    with pytest.raises(RenderError, match=r'R was not found.*install\.packages\("igraph"\)'):
        find_rscript()
    assert not (bare / "cache").exists()


def test_with_no_r_a_private_one_is_announced_and_installed_once(bare, channel, monkeypatch, capsys):
    found = find_rscript()
    assert "R was not found. A private R" in capsys.readouterr().err
    assert found.path.is_relative_to(bare / "cache" / "envs" / "R")
    monkeypatch.setenv("LINEAGE_NO_DOWNLOAD", "1")
    assert find_rscript().path == found.path
    assert capsys.readouterr().err == ""


@posix
def test_a_cache_that_r_cannot_run_from_is_refused_before_the_download(bare, monkeypatch):
    monkeypatch.setenv("LINEAGE_CACHE", str(bare / "my cache"))
    with pytest.raises(RenderError, match="Set LINEAGE_CACHE to a folder with no space"):
        find_rscript()


def test_a_failed_download_is_one_error_and_the_next_run_succeeds(channel):
    package = channel / "tiny-1-0.tar.bz2"
    whole = package.read_bytes()
    package.write_bytes(whole[:40])
    with pytest.raises(RenderError, match="Could not install tools from conda-forge"):
        install_environment("tools", ["tiny"])
    assert installed_environment("tools", ["tiny"]) is None
    package.write_bytes(whole)
    assert (install_environment("tools", ["tiny"]) / "tiny.txt").read_text() == "whole"


def test_what_an_interrupted_install_left_is_replaced(bare, channel):
    prefix = bare / "cache" / "envs" / "tools"
    (prefix / "conda-meta").mkdir(parents=True)
    (prefix / "conda-meta" / "tiny-1-0.json").write_text("{")
    (prefix / "tiny.txt").write_text("wh")
    assert (install_environment("tools", ["tiny"]) / "tiny.txt").read_text() == "whole"


def test_other_specs_or_a_moved_cache_do_not_count_as_installed(bare, channel, monkeypatch):
    prefix = install_environment("tools", ["tiny"])
    assert installed_environment("tools", ["tiny"]) == prefix
    assert installed_environment("tools", ["tiny 2"]) is None
    monkeypatch.setenv("LINEAGE_CACHE", str((bare / "cache").rename(bare / "moved")))
    assert installed_environment("tools", ["tiny"]) is None


def test_two_installs_at_once_download_once(channel, monkeypatch):
    both_started, said = threading.Barrier(2, timeout=60), []

    def say(message):
        said.append(message.split()[0])
        if message.startswith("Installing"):
            both_started.wait()

    monkeypatch.setattr(rinstall, "say", say)
    with ThreadPoolExecutor(2) as pool:
        prefixes = list(pool.map(lambda _: install_environment("tools", ["tiny"]), range(2)))
    assert [(prefix / "tiny.txt").read_text() for prefix in prefixes] == ["whole", "whole"]
    assert said == ["Installing", "Installing", "Fetching"]


def test_the_bar_ends_at_the_size_of_the_download(channel, monkeypatch):
    moves = []
    monkeypatch.setattr(rinstall, "progress", lambda label: nullcontext(lambda *move: moves.append(move)))
    install_environment("tools", ["tiny"])
    assert moves[-1] == (500, 500)


def test_an_unwritable_cache_names_the_setting(bare):
    (bare / "cache").write_text("a file")
    with pytest.raises(RenderError, match="Set LINEAGE_CACHE to a writable folder"):
        install_environment("tools", ["tiny"])

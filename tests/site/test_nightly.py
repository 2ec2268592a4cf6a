import json
import subprocess
import sys
from pathlib import Path

import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.site.folder import OWN_FOLDER, drafting
from tests.helpers import flow, write_mapping


def publish(folder, files):
    with drafting(folder) as draft:
        for path, text in files.items():
            draft.write(path, text.encode())
        return draft.commit("index.html")


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and OWN_FOLDER not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_only_our_own_changed_files_are_touched(tmp_path):
    (tmp_path / "CNAME").write_text("theirs")
    publish(tmp_path, {"same.html": "1", "changed.html": "1", "t/gone.html": "1"})
    before = (tmp_path / "same.html").stat()
    assert publish(tmp_path, {"same.html": "1", "changed.html": "2"})[1:] == (1, 1, 1)
    assert contents(tmp_path) == {"CNAME": b"theirs", "same.html": b"1", "changed.html": b"2"}
    assert (tmp_path / "same.html").stat().st_ino == before.st_ino
    assert not (tmp_path / "t").exists()


def test_anothers_file_is_never_replaced(tmp_path):
    (tmp_path / "index.html").write_text("theirs")
    with pytest.raises(BadInput, match="was not published by"):
        publish(tmp_path, {"a.html": "1", "index.html": "1"})
    assert contents(tmp_path) == {"index.html": b"theirs"}


def test_a_record_cannot_name_a_file_outside_the_site(tmp_path):
    (tmp_path / "mine.txt").write_text("1")
    publish(tmp_path / "site", {})
    record = {"format": 1, "files": {"../mine.txt": ["", 1]}, "groups": {}}
    (tmp_path / "site" / OWN_FOLDER / "files.json").write_text(json.dumps(record))
    publish(tmp_path / "site", {})
    assert (tmp_path / "mine.txt").exists()


def test_files_are_reused_until_their_inputs_change_or_one_is_missing(tmp_path):
    with drafting(tmp_path) as draft:
        draft.write("a.png", b"1")
        draft.note("a", "v1", ["a.png"])
        draft.commit("")
    with drafting(tmp_path) as draft:
        assert (draft.reuse("a", "v2"), draft.reuse("a", "v1")) == (None, ["a.png"])
        assert draft.commit("")[1:] == (0, 1, 0)
    (tmp_path / "a.png").unlink()
    with drafting(tmp_path) as draft:
        assert draft.reuse("a", "v1") is None


def test_a_killed_run_leaves_the_last_site_and_no_lock(tmp_path):
    publish(tmp_path, {"index.html": "old"})
    script = """import os, sys, pathlib
from mssql_lineage.site.folder import drafting
with drafting(pathlib.Path(sys.argv[1])) as draft:
    draft.write("index.html", b"new")
    os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    assert contents(tmp_path) == {"index.html": b"old"}
    assert publish(tmp_path, {"index.html": "next"}).written == 1


def test_a_move_that_was_cut_short_is_mended(tmp_path, monkeypatch):
    publish(tmp_path, {"a.html": "1", "b.html": "1"})
    replace = Path.replace

    def failing(source, target):
        if target.name == "b.html":
            raise OSError("the share is gone")
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="share"):
        patch.setattr(Path, "replace", failing)
        publish(tmp_path, {"a.html": "2", "b.html": "2", "new.html": "2"})
    publish(tmp_path, {"a.html": "1", "b.html": "1"})
    assert contents(tmp_path) == {"a.html": b"1", "b.html": b"1"}


@pytest.fixture
def night(run, folder):
    write_mapping(folder / "one.csv", [flow("a.x", "b.x"), flow("dropped.x", "b.y")])
    write_mapping(folder / "two.csv", [flow("b.x", "c.x")])
    (folder / "lineage.toml").write_text("[feeds.one]\npath = 'one.csv'\n[feeds.two]\npath = 'two.csv'\n")
    first = run("nightly")
    assert (first.code, first.out.strip()) == (0, str(Path("output/site/index.html")))
    return run


def test_a_night_follows_the_feeds(night, folder):
    site = folder / "output" / "site"
    assert (folder / "output" / "ColumnDataFlow.png").exists()
    assert any("dropped" in path for path in contents(site))
    write_mapping(folder / "one.csv", [flow("a.x", "b.x")])
    assert "0 flows added, 1 removed" in night("nightly").err
    assert not any("dropped" in path for path in contents(site))
    assert night("changes", "--exit-code").code == 0


def test_a_failed_feed_is_on_the_site_and_in_the_exit_code(night, folder):
    (folder / "two.csv").unlink()
    result = night("nightly")
    assert result.code == 1
    assert "1 loaded, 1 failed" in result.err
    assert any(b"two.csv does not exist" in page for page in contents(folder / "output" / "site").values())


def test_a_second_run_is_refused_before_it_loads(night, folder):
    write_mapping(folder / "one.csv", [flow("other.x", "b.x")])
    with drafting(folder / "output" / "site"):
        result = night("nightly")
    assert (result.code, "Another run" in result.err) == (1, True)
    assert night("changes", "--exit-code").code == 0


def test_a_run_that_cannot_draw_leaves_the_site(night, folder):
    before = contents(folder / "output" / "site")
    write_mapping(folder / "one.csv", [flow("other.x", "b.x")])
    night("refresh")
    assert night("publish", "--engine", "server").code == 1
    assert contents(folder / "output" / "site") == before


@pytest.mark.parametrize("task", ["publish", "nightly"])
def test_definitions_with_no_flow_get_their_pages(run, folder, task):
    (folder / "tables.sql").write_text("CREATE TABLE crm.Person (Email nvarchar(80));")
    assert run("load", "tables.sql", "--database", "Shop").code == 0
    assert run(task).code == 0
    [page] = (folder / "output" / "site" / "pages").glob("table-person-*.html")
    assert "nvarchar(80)" in page.read_text("utf-8")
    assert "1 table" in (folder / "output" / "site" / "index.html").read_text("utf-8")

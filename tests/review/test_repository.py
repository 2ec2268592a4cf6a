"""What is compared: files, paths, feeds and revisions."""

import shutil

import pytest

from mssql_lineage.base.errors import BadInput

TABLE = "CREATE TABLE dbo.T (a int, b int)"
READER = "CREATE PROC p AS SELECT b FROM dbo.T"
BROKEN = ["missing-column db/é p.sql:1"]


@pytest.fixture
def changed(repo):
    repo.commit({"db/t.sql": TABLE, "db/é p.sql": READER, ".gitattributes": "*.sql export-ignore"})
    repo.edit("db/t.sql", ", b int", "")
    return repo


def test_nothing_is_written(changed, run):
    def state():
        return {path: path.read_bytes() for path in changed.root.rglob("*") if path.is_file()}

    changed.git("config", "core.splitIndex", "true")
    before = state()
    assert run("review", "--base", "HEAD").code == 2
    assert state() == before


@pytest.mark.parametrize("path", ["", ".", "db", "db/../db/"])
def test_files_are_named_from_the_root(changed, path):
    assert changed.faults(path) == BROKEN


def test_from_a_subfolder_and_from_outside(changed, monkeypatch):
    monkeypatch.chdir("db")
    assert changed.faults() == BROKEN
    monkeypatch.chdir(changed.root.parent)
    assert changed.faults(changed.root / "db") == BROKEN


def test_one_file_says_that_the_rest_is_not_reviewed(changed):
    found = changed.review("db/t.sql")
    assert found.findings == []
    assert "1 file of code elsewhere in the repository, such as db/é p.sql" in found.remarks[0]


def test_a_file_of_a_feed_stands_for_the_feed(changed):
    changed.write({"lineage.toml": '[feeds.db]\npath = "db"'})
    assert changed.faults("db/t.sql") == BROKEN


def test_an_untracked_file_counts_and_an_ignored_one_does_not(changed):
    changed.write({".gitignore": "zz/", "db/zz/deploy.sql": TABLE})
    assert changed.faults() == BROKEN
    with pytest.raises(BadInput, match="git ignores"):
        changed.review("db/zz")
    changed.write({"db/u.sql": "ALTER TABLE dbo.T ADD b int"})
    assert changed.faults() == []


def test_a_file_left_out_of_a_sparse_checkout_is_not_deleted(repo):
    repo.commit({"a/t.sql": TABLE, "b/p.sql": READER})
    repo.git("sparse-checkout", "set", "b")
    assert repo.faults() == []


def test_a_folder_that_is_new(repo):
    repo.commit({"README": "x"})
    repo.write({"db/t.sql": TABLE, "db/p.sql": READER})
    assert repo.review("db") == ([], ["At HEAD, db is not there, so all of it counts as new."])


def test_a_deleted_feed_breaks_the_others(repo):
    feeds = "".join(f'[feeds.{name}]\npath = "{name}"\ndatabase = "D"\n' for name in "ab")
    repo.commit({"a/t.sql": TABLE, "b/p.sql": READER, "lineage.toml": feeds})
    shutil.rmtree("a")
    assert repo.faults() == ["missing-object b/p.sql:1"]


def test_a_mapping_breaks_and_no_server_is_read(changed):
    header = ",".join(
        f"{end}_{part}_name"
        for end in ("source", "target")
        for part in ("system", "database", "schema", "table", "column")
    )
    feeds = '[feeds.map]\npath = "map.csv"\n[feeds.live]\nserver = "${NOT_SET}"'
    changed.write({"lineage.toml": feeds, "map.csv": f"{header}\nS,D,dbo,T,b,BI,Sales,r,Page,Total\n"})
    assert changed.faults("db", system="S", database="D") == [*BROKEN, "missing-column map.csv:2"]
    assert changed.review("db").remarks[0] == "Not read, as a review connects to no server: live."


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--base", "nowhere"], "has no commit 'nowhere'"),
        (["--base=--output=x"], "must be a branch, tag or commit"),
        ([], "Give the revision"),
        (["nothing", "--base", "HEAD"], "nothing does not exist"),
        (["--base", "HEAD", "--fail-on", "all"], "Unknown severity"),
    ],
)
def test_a_mistake_gets_one_message(changed, run, words, cause):
    code, out, err = run("review", *words)
    assert (code, out) == (1, "")
    assert cause in err


def test_no_repository(changed):
    (changed.root / ".git").rename(changed.root / ".was-git")
    with pytest.raises(BadInput, match="needs a git repository"):
        changed.review()


def test_a_shallow_clone_is_named_as_the_cause(changed):
    changed.commit({})
    changed.git("clone", "--quiet", "--depth=1", changed.root.as_uri(), "shallow")
    with pytest.raises(BadInput, match="shallow: fetch more"):
        changed.review("shallow", base="HEAD~1")


def test_a_base_that_has_moved_on_is_said(changed):
    changed.commit({})
    changed.git("checkout", "--quiet", "HEAD~1")
    assert "main has commits that this branch lacks" in changed.review(base="main").remarks[0]

"""A commit that is stopped at any step breaks no link, and the next one mends all."""

import hashlib
import json
import random
import shutil
from itertools import count
from pathlib import Path

import pytest

from mssql_lineage.site.folder import OWN_FOLDER, drafting
from tests.site.sites import files_of

NAMES = [*(f"pages/{n}.html" for n in range(5)), "a.md", "b.md", "data/a.js", "data/b.js", "pictures/a.png"]


class Killed(BaseException):
    pass


def random_site(chance):
    paths = ["index.html", *chance.sample(NAMES, 6)]
    links = {path: [] if path.endswith(".png") else chance.sample(paths, 3) for path in paths}
    return {path: " ".join(["links", *links[path]]).encode() for path in paths}


def broken(folder):
    files = files_of(folder)
    links = (link for text in files.values() if text.startswith(b"links") for link in text.split()[1:])
    return [link for link in links if link.decode() not in files]


def commit(folder, site, stop_at=None):
    """Whether it got to the end."""
    steps = count()

    def stopping(act):
        def step(*arguments, **more):
            if next(steps) == stop_at:
                raise Killed
            return act(*arguments, **more)

        return step

    with drafting(folder) as draft, pytest.MonkeyPatch.context() as patch:
        for path, content in site.items():
            if draft.reuse(path, content.decode()) is None:
                draft.write(path, content)
                draft.note(path, content.decode(), [path])
        for act in ("replace", "unlink", "write_bytes", "write_text", "mkdir", "rmdir"):
            patch.setattr(Path, act, stopping(getattr(Path, act)))
        try:
            draft.commit("index.html")
        except Killed:
            return False
    return True


@pytest.mark.parametrize("seed", range(4))
def test_no_step_of_a_commit_leaves_a_broken_link(tmp_path, seed):
    chance, folder = random.Random(seed), tmp_path / "site"
    first, second, third = (random_site(chance) for _ in range(3))
    for step in count():
        if seed:
            commit(folder, first)
        ended = commit(folder, second, step)
        assert broken(folder) == [], step
        commit(folder, third, chance.randrange(30))
        assert broken(folder) == [], step
        last = chance.choice([first, second, third])
        commit(folder, last)
        assert files_of(folder) == last, step
        shutil.rmtree(folder)
        if ended:
            break
    assert step > 15


def test_a_record_of_format_1_is_reused(tmp_path):
    (tmp_path / OWN_FOLDER).mkdir()
    for name in ("a.png", "b.png", "gone.png"):
        (tmp_path / name).write_bytes(b"1")
    files = dict.fromkeys(("a.png", "b.png", "gone.png"), (hashlib.sha256(b"1").hexdigest()[:32], 1))
    record = {"format": 1, "files": files, "groups": {"a": ["v1", ["a.png"]]}}
    (tmp_path / OWN_FOLDER / "files.json").write_text(json.dumps(record))
    for removed in (1, 0):
        with drafting(tmp_path) as draft:
            assert draft.reuse("a", "v1") == ["a.png"]
            draft.write("b.png", b"1")
            assert draft.commit("")[1:] == (0, 2, removed)


def test_the_record_names_each_file_once(tmp_path):
    with drafting(tmp_path) as draft:
        draft.write("pages/table-sale.html", b"1")
        for key in ("estate", "page table-sale", "picture table-sale"):
            draft.note(key, "v1", ["pages/table-sale.html"])
        draft.commit("")
    assert (tmp_path / OWN_FOLDER / "files.json").read_text().count("table-sale") == 1

import os
import subprocess

import pytest

from mssql_lineage.api import Lineage


class Repo:
    """A git repository in the current folder."""

    def __init__(self, root):
        self.root = root
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *words):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        return subprocess.run(["git", *who, *words], cwd=self.root, check=True, capture_output=True).stdout

    def write(self, files):
        """None deletes a file."""
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=change")

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write({name: text.replace(old, new)})

    def review(self, path="", base="HEAD", **options):
        return Lineage().review(path, base=base, **options)

    def faults(self, path="", **options):
        """The errors and warnings."""
        found = self.review(path, **options).findings
        return [f"{each.rule} {each.file}:{each.line}" for each in found if each.severity != "note"]


@pytest.fixture
def repo(folder, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(folder.parent))
    return Repo(folder)

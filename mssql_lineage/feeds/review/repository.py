"""Copies a revision, and the working tree, out of a git repository. It writes nothing there."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from mssql_lineage.base.errors import BadInput

#: Under other settings, git would write beside the real index, or run a hook.
_SETTINGS = ("core.splitIndex=false", "core.sparseCheckout=false", f"core.hooksPath={os.devnull}")
_SUBMODULE = "160000"


def _git(folder: Path, *words: str, given: bytes = b"", index: Path | None = None) -> tuple[int, str]:
    """Its exit code, and what it printed: the answer, or else the cause."""
    # A hook has these set, as paths from a folder that this may not be.
    env = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}
    env |= {"GIT_INDEX_FILE": str(index)} if index else {}
    command = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *words]
    try:
        done = subprocess.run(command, cwd=folder, input=given, env=env, capture_output=True, check=False)
    except FileNotFoundError:
        raise BadInput("A review needs git, which is not on the PATH.") from None
    return done.returncode, os.fsdecode(done.stderr if done.returncode else done.stdout).rstrip("\r\n")


class Repository:
    def __init__(self, path: Path) -> None:
        """The one that holds a path, which need not exist."""
        folder = next(each for each in (path, *path.parents) if each.is_dir())
        failed, said = _git(folder, "rev-parse", "--show-toplevel")
        if failed:
            raise BadInput(f"A review needs a git repository, and none can be read at {folder}. git: {said}")
        self.root = Path(said).resolve()

    def _ask(self, *words: str, given: bytes = b"", index: Path | None = None) -> str:
        failed, said = _git(self.root, *words, given=given, index=index)
        if failed:
            raise BadInput(f"git {words[0]} failed in {self.root}: {said}")
        return said

    def _list(self, *words: str) -> list[str]:
        return list(filter(None, self._ask(words[0], "-z", *words[1:]).split("\0")))

    def commit(self, ref: str) -> str:
        if not ref.strip() or ref.startswith("-"):
            raise BadInput(f"--base must be a branch, tag or commit, not '{ref}'.")
        failed, found = _git(self.root, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        if not failed:
            return found
        shallow = self._ask("rev-parse", "--is-shallow-repository") == "true"
        hint = " This clone is shallow: fetch more, as with `git fetch --unshallow`." if shallow else ""
        raise BadInput(f"The repository {self.root} has no commit '{ref}'.{hint}")

    def is_behind(self, commit: str) -> bool:
        """Whether the commit has changes that the checked-out branch lacks."""
        return _git(self.root, "merge-base", "--is-ancestor", commit, "HEAD")[0] == 1

    def ignores(self, file: str) -> bool:
        return file != "." and _git(self.root, "check-ignore", "--quiet", "--", f"./{file}")[0] == 0

    def submodules(self) -> list[str]:
        listed = (line.partition("\t") for line in self._list("ls-files", "--stage"))
        return [file for about, _, file in listed if about.startswith(_SUBMODULE)]

    def files(self) -> list[str]:
        """Those that are tracked, or that `git add` would take. A deleted one is still listed."""
        return list(dict.fromkeys(self._list("ls-files", "--cached", "--others", "--exclude-standard")))

    def not_checked_out(self) -> set[str]:
        """Those that a sparse checkout leaves out. They are not deleted."""
        skipped = (line[2:] for line in self._list("ls-files", "-t") if line[0] == "S")
        return {file for file in skipped if not (self.root / file).exists()}

    def copy_revision(self, commit: str, wanted: Callable[[str], bool], to: Path) -> None:
        """Through an index of its own. `git archive` would leave out what is marked export-ignore."""
        to.mkdir(parents=True)
        index = to.parent.with_suffix(".index")
        files = list(filter(wanted, self._list("ls-tree", "-r", "--name-only", commit)))
        self._ask("read-tree", commit, index=index)
        given = b"".join(os.fsencode(file) + b"\0" for file in files)
        self._ask("checkout-index", "-z", "--stdin", f"--prefix={to.as_posix()}/", given=given, index=index)
        for file in files:
            self._mend_link(file, to)

    def copy_working_tree(self, wanted: Callable[[str], bool], to: Path) -> None:
        to.mkdir(parents=True)
        for file in filter(wanted, self.files()):
            if (path := self.root / file).is_file() or path.is_symlink():
                (to / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, to / file, follow_symlinks=False)
                self._mend_link(file, to)

    def _mend_link(self, file: str, copy: Path) -> None:
        """A link that leaves the repository must lead to the same place from the copy."""
        if (link := copy / file).is_symlink():
            target = Path(os.path.normpath((self.root / file).parent / link.readlink()))
            link.unlink()
            link.symlink_to(
                copy / target.relative_to(self.root) if target.is_relative_to(self.root) else target
            )

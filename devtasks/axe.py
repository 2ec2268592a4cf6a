"""Deque's axe-core, which checks the site's accessibility. It is kept in the cache, and never shipped."""

import hashlib
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from filelock import FileLock

from mssql_lineage.base.errors import LineageError
from mssql_lineage.render.rinstall import cache_folder, download_forbidden, install_environment

_PACKAGE = "axe-core@4.14.1"
_SHA256 = "e6b0ce02b84d892e2e33e403485e7f3d6c29e2be6df65daf44d89ba564139745"


def script() -> str:
    file = cache_folder() / f"axe-{_SHA256[:12]}.js"
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
                with tarfile.open(_download(Path(scratch))) as archive:
                    member = archive.extractfile("package/axe.min.js")
                    assert member
                    Path(scratch, "axe.js").write_bytes(member.read())
                Path(scratch, "axe.js").rename(file)
    return file.read_text("utf-8")


def _download(folder: Path) -> Path:
    if download_forbidden():
        raise LineageError(f"LINEAGE_NO_DOWNLOAD forbids downloading {_PACKAGE}.")
    npm = Path(shutil.which("npm") or install_environment("nodejs", ["nodejs 22.*"]) / "bin" / "npm")
    # npm looks for node on the path.
    path = os.pathsep.join((str(npm.parent), os.environ["PATH"]))
    command = [str(npm), "pack", "--silent", "--ignore-scripts", _PACKAGE]
    if subprocess.call(command, cwd=folder, env=os.environ | {"PATH": path}) != 0:
        raise LineageError(f"npm could not download {_PACKAGE}.")
    (package,) = folder.glob("*.tgz")
    if hashlib.sha256(package.read_bytes()).hexdigest() != _SHA256:
        raise LineageError(f"{package.name} does not have the expected SHA-256.")
    return package

"""Installs programs from conda-forge into the user's cache. It needs no root rights and no conda."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from mssql_lineage.base.cache import cache_folder as cache_folder
from mssql_lineage.base.console import count, progress, say
from mssql_lineage.base.errors import RenderError

CHANNEL = "conda-forge"
_FINISHED = "installed-specs.txt"


def download_forbidden() -> bool:
    return os.environ.get("LINEAGE_NO_DOWNLOAD", "").strip().lower() not in ("", "0", "false", "no", "off")


def installed_environment(name: str, specs: Sequence[str]) -> Path | None:
    """The environment's folder, if an install of exactly these specs ran to its end there."""
    prefix = cache_folder() / "envs" / name
    try:
        return prefix if (prefix / _FINISHED).read_bytes() == _receipt(prefix, specs) else None
    except OSError:
        return None


def install_environment(name: str, specs: Sequence[str]) -> Path:
    """The folder of an environment that holds these conda-forge packages, installed now if need be."""
    if prefix := installed_environment(name, specs):
        return prefix
    if download_forbidden():
        raise RenderError(f"LINEAGE_NO_DOWNLOAD forbids installing {', '.join(specs)} from conda-forge.")
    from filelock import FileLock

    prefix = cache_folder() / "envs" / name
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        say(f"Installing {name} into {prefix}")
        with FileLock(prefix.parent / f"{name}.lock"):
            # Another process may have done the work while this one waited for the lock.
            if not installed_environment(name, specs):
                _install_afresh(prefix, specs)
    except OSError as error:
        raise RenderError(
            f"Cannot install {name} into {prefix}: {error.strerror or error}. "
            "Set LINEAGE_CACHE to a writable folder with 3 GB free."
        ) from error
    return prefix


def _receipt(prefix: Path, specs: Sequence[str]) -> bytes:
    # Packages have the prefix written into them, so a moved cache must be installed again.
    return b"\n".join([os.fsencode(prefix), *(spec.encode() for spec in specs), b""])


def _install_afresh(prefix: Path, specs: Sequence[str]) -> None:
    import asyncio

    (prefix / _FINISHED).unlink(missing_ok=True)
    if prefix.exists():
        shutil.rmtree(prefix)
    try:
        with progress(f"Installing {prefix.name}") as advance:
            asyncio.run(_download(prefix, specs, advance))
    except Exception as error:  # rattler's many exceptions have no base class of their own.
        cause = " ".join(str(error).split())[:400]
        raise RenderError(
            f"Could not install {prefix.name} from conda-forge: {cause}\n"
            "Check the network, HTTPS_PROXY and the free disk space, then run the command again."
        ) from error
    (prefix / _FINISHED).write_bytes(_receipt(prefix, specs))


async def _download(prefix: Path, specs: Sequence[str], advance: Callable[[int, int], None]) -> None:
    import rattler
    from rattler.install import InstallerReporter

    cache = cache_folder()
    records = await rattler.solve(
        [CHANNEL],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    sizes = {record.name.normalized: record.size or 0 for record in records}
    total = sum(sizes.values())
    say(f"Fetching {count(len(records), 'package')}, {total // 1_000_000:,} MB at most.")
    names = list(sizes)
    fetched = [0] * len(names)

    class Reporter(InstallerReporter):
        """Moves the bar by bytes. Each token that rattler hands back is a position in `names`."""

        def on_populate_cache_start(self, operation: int, package_name: str) -> int:
            return names.index(package_name)

        def on_download_start(self, cache_entry: int) -> int:
            return cache_entry

        def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
            move(download_idx, progress)

        def on_populate_cache_complete(self, cache_entry: int) -> None:
            move(cache_entry, sizes[names[cache_entry]])

    def move(position: int, done: int) -> None:
        fetched[position] = done
        advance(sum(fetched), total)

    reporter = Reporter()  # type: ignore[abstract]  # Each method of the protocol has a default.
    # Packages' post-link scripts stay off, as they are by default: drawing needs none of them.
    await rattler.install(records, prefix, cache_dir=cache / "packages", reporter=reporter)

"""Asks an R whether it can draw, and remembers the answer until that R or its libraries change."""

import hashlib
import json
import subprocess
from contextlib import suppress
from pathlib import Path

from mssql_lineage.render.rinstall import cache_folder

_FAULTS = {
    "ready": "",
    "old": "is older than R 3.5",
    "igraph": "cannot load the igraph package",
    "cairo": "cannot draw with cairo",
}
# One line with no double quote, so that it survives the Windows command line.
_PROBE = (
    "draws = function() { png(tempfile(), type = 'cairo'); dev.off(); TRUE }; "
    "verdict = if (getRversion() < '3.5') 'old' "
    "else if (!requireNamespace('igraph', quietly = TRUE)) 'igraph' "
    "else if (!tryCatch(draws(), condition = function(e) FALSE)) 'cairo' else 'ready'; "
    "user = strsplit(Sys.getenv('R_LIBS_USER'), .Platform[['path.sep']])[[1]]; "
    "writeLines(c('', paste0('probe:', c(verdict, .libPaths(), path.expand(user)))))"
)


def fault_of(path: Path, env: dict[str, str]) -> str:
    """Why this Rscript cannot draw, as the end of a sentence; empty if it can."""
    libraries = sorted(item for item in env.items() if item[0].startswith("R_LIBS"))
    key = hashlib.sha256(ascii((str(path), libraries)).encode()).hexdigest()[:24]
    memo = cache_folder() / "probes" / f"{key}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        verdict, watched, times = json.loads(memo.read_bytes())
        if _change_times(watched) == times:
            return _FAULTS[verdict]
    try:
        verdict, *folders = _ask(path, env)
    except (OSError, subprocess.SubprocessError) as error:
        return f"does not run as Rscript ({error})"
    # Cairo is mended by installing system libraries, which no watched folder would show.
    if verdict != "cairo":
        watched = [str(path), *folders]
        with suppress(OSError):
            memo.parent.mkdir(parents=True, exist_ok=True)
            memo.write_text(json.dumps([verdict, watched, _change_times(watched)]), encoding="ascii")
    return _FAULTS[verdict]


def _change_times(paths: list[str]) -> list[int | None]:
    return [path.stat().st_mtime_ns if path.exists() else None for path in map(Path, paths)]


def _ask(path: Path, env: dict[str, str]) -> list[str]:
    """The verdict, then the folders that this R loads packages from."""
    done = subprocess.run(
        [path, "--vanilla", "-e", _PROBE],
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=120,
    )
    answer = [line.removeprefix("probe:") for line in done.stdout.splitlines() if line.startswith("probe:")]
    if not answer or answer[0] not in _FAULTS:
        raise subprocess.SubprocessError(" ".join(done.stderr.split())[:200] or "it gave no answer")
    return answer

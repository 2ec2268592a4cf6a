"""Gives each unit its traces from earlier loads, and keeps the new ones."""

from functools import partial
from typing import NamedTuple

from mssql_lineage.base.cache import Cache
from mssql_lineage.tsql.incremental import pickles
from mssql_lineage.tsql.incremental.secrets import Secrets, written_texts
from mssql_lineage.tsql.incremental.storage import key_of
from mssql_lineage.tsql.incremental.traces import Trace, Tracer, Unit
from mssql_lineage.tsql.state.fingerprints import Fingerprints

#: For each unit, besides those of the last load. They serve a review, or a switch back to another branch.
_OLDER_TRACES = 2


class _Kept(NamedTuple):
    traces: list[Trace]
    had_secret: bool


class CachedTraces:
    def __init__(self, units: list[Unit], fingerprint: Fingerprints, cache: Cache) -> None:
        """Gives each unit the traces that it had before."""
        self._cache, self._secrets = cache, Secrets(units)
        self._keys = {unit: key_of("traces", fingerprint(unit.subject)) for unit in units}
        found = cache.get(self._keys.values())
        self._before: dict[Unit, _Kept] = {}
        for unit, key in self._keys.items():
            self._before[unit] = pickles.load(found[key]) if key in found else _Kept([], had_secret=False)
            unit.traces = list(self._before[unit].traces)

    def _updated(self, unit: Unit, used: list[Trace], tracer: Tracer) -> _Kept:
        before = self._before[unit]
        # The search for secrets reads all code, so it is not made again for a unit that had one.
        is_secret = written_texts if before.had_secret else partial(self._secrets.are_in, unit)
        safe = [each for each in used if each in before.traces or not is_secret(tracer.entries(each) or [])]
        older = [each for each in before.traces if each not in safe]
        traces = before.traces if {*safe} <= {*before.traces} else safe + older[:_OLDER_TRACES]
        return _Kept(traces, before.had_secret or safe != used)

    def save(self, used: dict[Unit, list[Trace | None]], tracer: Tracer) -> None:
        changed = {}
        for unit, traces in used.items():
            kept = self._updated(unit, list(filter(None, dict.fromkeys(traces))), tracer)
            if kept != self._before[unit]:
                changed[self._keys[unit]] = pickles.dump(kept)
        self._cache.put(changed)

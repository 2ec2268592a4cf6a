"""The rule for the models and reports that depend on what is gone."""

from collections import defaultdict
from collections.abc import Iterator

from mssql_lineage.feeds.review.version import Change
from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.external_names import REPORTING_SYSTEMS
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.review import ReviewFinding, short

_MOST_NAMED = 10


class _Breaks:
    """A break spreads through views, models and reports. A table that is filled from it only goes stale."""

    def __init__(self, change: Change, errors: list[ReviewFinding]) -> None:
        self._after = after = change.after
        #: The files in which each process still names each thing.
        self._broken: dict[tuple[str, Name], set[str]] = defaultdict(set)
        for each in errors:
            self._broken[fold(each.process), each.name.key].add(each.file)
        self._leaving: dict[Name, list[Flow]] = defaultdict(list)
        self._onward: dict[Name, list[Name]] = defaultdict(list)
        for flow in filter(self._passes, change.before.reading.flows):
            for key in {flow.source.key, flow.source.whole_table.key}:
                self._leaving[key].append(flow)
        # A broken view may have lost flows, so one that was there counts while its process has an error.
        with_errors = {fold(each.process) for each in errors}
        lost = (flow for flow in change.before.reading.flows if fold(flow.process) in with_errors)
        for flow in filter(self._passes, (*after.reading.flows, *lost)):
            self._onward[flow.source.key].append(flow.target.key)
        for key in after.objects:
            if key.column:
                self._onward[key.whole_table].append(key)

    def _passes(self, flow: Flow) -> bool:
        table = self._after.objects.get(flow.target.whole_table.key)
        return flow.target.system in REPORTING_SYSTEMS or (table is not None and table.kind == "view")

    def _is_broken(self, flow: Flow, gone: Name) -> bool:
        """The visuals of a page are one process, but may have a file each."""
        files, target = self._broken.get((fold(flow.process), gone)), self._after.objects.get(flow.target.key)
        return bool(files and target and (target.kind != "visual" or target.file in files))

    def of(self, gone: Name) -> list[CatalogObject]:
        """What stays in models and reports, and still depends on it."""
        queue = [flow.target.key for flow in self._leaving.get(gone, ()) if self._is_broken(flow, gone)]
        seen = set(queue)
        for key in queue:
            new = [other for other in self._onward.get(key, ()) if other not in seen]
            seen.update(new)
            queue += new
        found = filter(None, map(self._after.objects.get, dict.fromkeys(queue)))
        return [each for each in found if each.name.system in REPORTING_SYSTEMS]


def _listed(parts: list[CatalogObject]) -> str:
    kinds: dict[str, list[str]] = defaultdict(list)
    for each in parts:
        kinds[each.kind].append(f"'{each.name.column}'")
    return " and ".join(
        f"the {kind}{'s' * (len(names) > 1)} {', '.join(names[:_MOST_NAMED])}"
        + (f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else "")
        for kind, names in kinds.items()
    )


def findings(
    change: Change, gone: dict[Name, CatalogObject], errors: list[ReviewFinding]
) -> Iterator[ReviewFinding]:
    """One for each table or page that each thing breaks."""
    if not gone or not any(each.name.system in REPORTING_SYSTEMS for each in change.after.reading.objects):
        return
    breaks = _Breaks(change, errors)
    for key, old in gone.items():
        tables: dict[Name, list[CatalogObject]] = defaultdict(list)
        for each in breaks.of(key):
            tables[each.name.whole_table].append(each)
        for table, found in tables.items():
            first, parts = found[0], [each for each in found if each.name.column]
            what = f"{_listed(parts)} of {short(table)}" if parts else short(table)
            message = f"The {old.kind} {short(old.name)} is gone, which breaks {what}."
            place = f"{table.database} / {table.table}", first.file, first.line
            yield ReviewFinding.of("broken-report", message, old.name, place)

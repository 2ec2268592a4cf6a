"""Rules for code that names what is not there, or that no longer fits it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from mssql_lineage.feeds.review.version import Change, Version
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.external_names import REPORTING_SYSTEMS
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import UNDEFINED, Defect
from mssql_lineage.model.review import ReviewFinding, short


def _place(each: Usage | Defect) -> tuple[str, str, int]:
    return each.process, each.file, each.line


def _only_stated(old: CatalogObject, new: CatalogObject) -> bool:
    """Code defined it, and now only dbt says that it is there, as a source."""
    return [each.file.endswith((".yml", ".yaml")) for each in (old, new)] == [False, True]


def dropped(change: Change) -> dict[Name, CatalogObject]:
    """What is gone, by its key, but for the columns of what is gone whole. What is now unread is not gone."""
    after = change.after
    with_columns = {key.whole_table for key in after.objects if key.column}
    unread: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for problem in after.reading.problems:
        if not problem.place or problem.cause.startswith("BATCH"):
            unread[problem.file].append(problem.mentions)

    def is_gone(key: Name, old: CatalogObject) -> bool:
        if old.kind == "measure" and key.whole_table in after.objects:
            return True
        # DAX names a measure without its table, so it is listed even if that is gone too.
        if key.column and old.kind != "measure":
            return key.whole_table in with_columns
        return old.kind != "file" and not any(key.table in names or not names for names in unread[old.file])

    return {
        key: old
        for key, old in change.before.objects.items()
        if (key not in after.objects or _only_stated(old, after.objects[key])) and is_gone(key, old)
    }


def _lacking(version: Version) -> set[Name]:
    """The columns that code names, and that a table whose columns are all known lacks."""
    return {each.name.key for each in version.reading.defects if each.rule == "missing-column"}


class References:
    def __init__(self, change: Change, gone: dict[Name, CatalogObject]) -> None:
        self._change, self._gone = change, gone
        self._gone_fields = {
            key._replace(table=""): old
            for key, old in gone.items()
            if key.column and old.name.system in REPORTING_SYSTEMS and old.kind in ("measure", "column")
        }

    def _meant(self, key: Name) -> CatalogObject | None:
        """What is gone, if this names it. DAX may name a measure or column without its table."""
        old = self._gone.get(key.whole_table) or self._gone.get(key)
        if old or key in self._change.after.objects:
            return old
        return self._gone_fields.get(key._replace(table=""))

    @cached_property
    def _missing_in(self) -> set[tuple[str, Name]]:
        defects = self._change.after.reading.defects
        return {(fold(each.process), each.name.key) for each in defects if each.rule == "missing-column"}

    def _of_dropped(self) -> Iterator[ReviewFinding]:
        reading = self._change.after.reading
        undefined = (each for each in reading.defects if each.rule == UNDEFINED)
        for usage in (
            *reading.usages,
            *(Usage(d.name, d.process, "define", d.file, d.line) for d in undefined),
        ):
            key = usage.name.key
            if not (old := self._meant(key)):
                continue
            what = f"The {old.kind} {short(old.name)} is gone"
            # Of several tables that all lack a column, the one that had it was meant.
            sure = usage.certain or not old.name.column or (fold(usage.process), key) in self._missing_in
            if usage.last_run or not sure:
                how = "was seen to use it" if usage.last_run else "may mean it"
                yield ReviewFinding.of("possible-use", f"{what}, and this {how}.", old.name, _place(usage))
            elif old.name.column:
                yield ReviewFinding.of(
                    "missing-column", f"{what}, and is still used.", old.name, _place(usage)
                )
            elif not key.column or (usage.process, usage.file, key.whole_table) not in self._named_whole:
                yield ReviewFinding.of(
                    "missing-object", f"{what}, and is still used.", old.name, _place(usage)
                )

    @cached_property
    def _named_whole(self) -> set[tuple[str, str, Name]]:
        """Where a table itself is named, each of its columns need not be reported too."""
        usages = self._change.after.reading.usages
        return {(each.process, each.file, each.name.key) for each in usages if not each.name.column}

    def _of_defects(self, reported: set[tuple[str, str]]) -> Iterator[ReviewFinding]:
        """`reported` has each process and column that has an error already."""
        before, after = self._change.before, self._change.after
        lacking, lines = _lacking(after), defaultdict(list)
        for usage in after.reading.usages:
            if usage.name.key in lacking:
                lines[usage.process, usage.name.key].append(usage)
        by_column = defaultdict(list)
        for key, old in self._gone.items():
            by_column[key.column].append(old.name)

        def identity(defect: Defect) -> object:
            return defect.rule, defect.name.key, defect.detail

        seen = set()
        defects = (each for each in after.reading.defects if each.rule != UNDEFINED)
        for defect in self._change.caused(before.reading.defects, defects, identity):
            name, column, places = defect.name, fold(defect.name.column), [_place(defect)]
            if name.system in REPORTING_SYSTEMS and self._meant(name.key):
                continue
            if defect.rule == "missing-column":
                if (defect.process, column) in reported or (_place(defect), column) in seen:
                    continue
                seen.add((_place(defect), column))
                places = list(map(_place, lines[defect.process, name.key])) or places
                if not name.system:
                    used = (
                        n
                        for n in by_column[column]
                        if (fold(defect.process), n.whole_table.key) in after.uses
                    )
                    name = next(used, name)
            for place in places:
                yield ReviewFinding.of(defect.rule, defect.message, name, place)

    def _rebound(self) -> Iterator[ReviewFinding]:
        """An unqualified name may now mean a column of an outer query, or of an undefined table."""
        before, after = self._change.before, self._change.after

        def words(usage: Usage) -> tuple[str, str, str]:
            return fold(usage.process), fold(usage.name.column), "".join(fold(usage.text).split())

        meant = {
            words(u): u.name for u in before.reading.usages if u.name.column and u.name.key in self._gone
        }
        if not meant:
            return
        still = {words(each) for each in after.reading.usages if each.name.key in self._gone}
        for usage in after.reading.usages:
            old, process, table = meant.get(words(usage)), fold(usage.process), usage.name.whole_table.key
            if not old or words(usage) in still or table == old.whole_table.key:
                continue
            if (process, old.whole_table.key) in after.uses and (process, table) in before.uses:
                message = f"The column {short(old)} is gone, so this now means {short(usage.name)}"
                if usage.name.key in after.objects:
                    yield ReviewFinding.of("rebound-column", f"{message}.", old, _place(usage))
                elif table not in after.objects:
                    yield ReviewFinding.of("possible-use", f"{message}, if that exists.", old, _place(usage))

    def _undefined(self) -> Iterator[ReviewFinding]:
        """It may be made outside the repository, so this is only a warning."""
        before, after = self._change.before, self._change.after
        schemas = {
            key[:3] for key, each in after.objects.items() if each.kind in ("table", "view", "procedure")
        }
        # Where code already names tables that are made elsewhere, one more is no news.
        schemas -= {name[:3] for _, name in before.uses if name not in before.objects}
        known = after.objects.keys() | before.objects.keys() | {name for _, name in before.uses}
        for usage in after.reading.usages:
            key = usage.name.key
            if not key.column and key[:3] in schemas and key not in known and not key.table.startswith("sys"):
                known.add(key)
                message = f"Nothing that was read defines {short(usage.name)}."
                yield ReviewFinding.of("undefined-object", message, usage.name, _place(usage))

    def findings(self) -> list[ReviewFinding]:
        found = list(self._of_dropped())
        reported = {(each.process, fold(each.name.column)) for each in found if each.rule == "missing-column"}
        return [*found, *self._of_defects(reported), *self._rebound(), *self._undefined()]

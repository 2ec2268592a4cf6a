"""What exists, and where it is used. A feed with no usages of its own has those that its flows show."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PureWindowsPath

from mssql_lineage.model.catalog import CatalogObject, Usage, usages_of_flow
from mssql_lineage.model.external_names import is_file
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import ends_with, fits, split_pattern
from mssql_lineage.stores.base import Record, Selection, Store
from mssql_lineage.stores.encoding import read_row

#: The kinds that stand in a column's place.
_IN_TABLES = ("column", "measure", "visual")


class Catalog:
    def __init__(self, store: Store) -> None:
        self._store = store
        feeds = store.feeds()
        self._files = {feed.name: PureWindowsPath(feed.origin).name for feed in feeds}
        self._only_flows = {feed.name for feed in feeds if not feed.usages}

    def place_of(self, record: Record) -> tuple[str, int]:
        """The file and line of a flow's code, or of its row in a mapping."""
        if not record.row:
            return record.flow.evidence.file, record.flow.evidence.line
        sheet, row = read_row(record.row)
        file = self._files.get(record.feed, record.feed)
        return f"{file}, sheet '{sheet}'" if sheet else file, row

    def shown_by(self, records: Iterable[Record]) -> Iterator[Usage]:
        for record in records:
            if record.feed in self._only_flows:
                yield from usages_of_flow(record.flow, *self.place_of(record))

    def _touching(self, tables: Collection[Name]) -> set[Record]:
        if not (tables and self._only_flows):
            return set()
        return {*self._store.touching(tables, "up"), *self._store.touching(tables, "down")}

    def _stated(self, records: Iterable[Record]) -> Iterator[CatalogObject]:
        """Each table and column, at the first row that names it."""
        firsts: dict[Name, tuple[str, int]] = {}
        for usage in self.shown_by(records):
            for name in (usage.name, usage.name.whole_table):
                firsts[name] = min(firsts.get(name, (usage.file, usage.line)), (usage.file, usage.line))
        for name, (file, line) in firsts.items():
            kind = "column" if name.column else "file" if is_file(name) else "table"
            yield CatalogObject(name, kind, file=file, line=line)

    def _fitting(self, patterns: list[str], kind: str, *, stated: bool) -> Iterator[CatalogObject]:
        """At least those whose last part fits: as a table's, or as a column's."""
        *_, owner, last = "*", *patterns
        selections = [] if kind in _IN_TABLES else [Selection(table=last, column="")]
        if kind in ("", *_IN_TABLES):
            selections.append(Selection(table=owner, column=last))
        for selection in selections:
            yield from self._store.objects(selection)
        if stated and self._only_flows and owner == last == "*" and len(patterns) == 1:
            yield from self._stated(self._store.records())
        elif stated and self._only_flows:
            tables = {
                table for each in selections for table in self._store.matching(each.table, each.column or "*")
            }
            yield from self._stated(self._touching([table for table in tables if _may_hold(table, patterns)]))

    def objects(self, pattern: str = "", kind: str = "", tag: str = "") -> list[CatalogObject]:
        patterns = split_pattern(pattern or "*")
        found = self._fitting(patterns, kind, stated=not tag and kind in ("", "table", "column", "file"))
        return [
            each
            for each in merged(each for each in found if ends_with(each.name, patterns))
            if kind in ("", each.kind) and (not tag or any(fits(fold(tag), own) for own in each.tags))
        ]

    def within(self, table: Name) -> list[CatalogObject]:
        """A table, or whatever is in a table's place, and its columns."""
        found = [*self._store.objects(Selection([table.table])), *self._stated(self._touching([table]))]
        return merged(each for each in found if each.name.whole_table.key == table.key)

    def _naming(self, names: Collection[Name]) -> list[Usage]:
        """All usages of these names' tables, and perhaps of others."""
        keys = {name.key for name in names}
        tables = {name.whole_table for name in names if name.table}
        if all(name.table for name in names):
            stored = self._store.usages(Selection({table.table for table in tables})) if tables else iter(())
        else:
            stored = self._store.usages()
            tables.update(table for table in self._store.tables() if _is_within(table.key, keys))
        return [*stored, *self.shown_by(self._touching(tables))]

    def _defined(self, tables: Collection[str], *kinds: str) -> list[CatalogObject]:
        found = self._store.objects(Selection(tables, column="")) if tables else ()
        return [each for each in found if each.kind in kinds]

    def _through_synonyms(self, usages: list[Usage]) -> Iterator[Usage]:
        """Code that was loaded apart from a synonym names only that."""
        targets = {(each.file, fold(each.process)): each.name for each in usages if each.use == "define"}
        named = {process.rpartition(".")[2] for _, process in targets}
        stands_for = {
            each.name: target
            for each in self._defined(named, "synonym")
            if (target := targets.get((each.file, fold(".".join(each.name[2:4])))))
        }
        for usage in self._naming(stands_for):
            if target := stands_for.get(usage.name.whole_table):
                yield usage._replace(name=target.with_column(usage.name.column))

    def usages(self, names: Collection[Name]) -> list[Usage]:
        """Those of these names and of all inside them. A column also has those that may be of any column."""
        keys, naming = {name.key for name in names}, self._naming(names)
        of_columns = {key.whole_table for key in keys if key.column}
        # Whatever calls a procedure, or has a table type, may depend on any column of it.
        used_whole = {
            each.name.key for each in self._defined({key.table for key in of_columns}, "procedure", "type")
        }
        found = set()
        for usage in (*naming, *self._through_synonyms(naming)):
            if _is_within(key := usage.name.key, keys):
                found.add(usage)
            elif key in of_columns and (key in used_whole or not usage.certain):
                found.add(usage._replace(certain=False))
        return sorted(
            found, key=lambda each: (fold(each.process), each.file, each.line, each.name.key, each[2:])
        )

    def of_process(self, process: str) -> list[Usage]:
        return [
            *self._store.usages(Selection(process=process)),
            *self.shown_by(self._store.records(process=process)),
        ]


def _is_within(key: Name, keys: Collection[Name]) -> bool:
    return any(Name(*key[:size]) in keys for size in range(1, 6))


def _may_hold(table: Name, patterns: list[str]) -> bool:
    return ends_with(table, patterns) or len(patterns) == 1 or ends_with(table, patterns[:-1])


def merged(found: Iterable[CatalogObject]) -> list[CatalogObject]:
    """One for each name, in order. The first that has a file counts, and others fill its gaps."""
    by_name: dict[Name, list[CatalogObject]] = defaultdict(list)
    for each in found:
        by_name[each.name].append(each)
    ones = []
    for name in sorted(by_name, key=lambda name: name.key):
        # A module that was only seen to run has no file.
        first, *others = sorted(by_name[name], key=lambda each: not each.file)
        for other in others:
            first = first._replace(
                data_type=first.data_type or other.data_type,
                description=first.description or other.description,
                tags=tuple(sorted({*first.tags, *other.tags})),
            )
        ones.append(first)
    return ones

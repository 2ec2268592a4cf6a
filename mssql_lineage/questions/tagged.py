"""Where tagged data has spread, along direct flows that are not uncertain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput, UnknownName
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import ends_with, fits, split_pattern
from mssql_lineage.questions.copies import is_copy
from mssql_lineage.stores.base import Store

_WITH_DATA = ("table", "view", "file", "column")
NO_TAGS = (
    "Nothing is tagged: give --match '*Email*', add [tags] to lineage.toml, "
    "or load code with sensitivity classifications."
)


class Tagged(NamedTuple):
    name: Name
    tag: str
    #: The nearest name that was given the tag. For such a name, itself.
    source: Name
    #: From the source to the name: a shortest path of copies if there is one, else a shortest path.
    path: list[Name]
    #: False once an expression has changed the value on every path.
    copied: bool
    #: False where every path passes a flow whose columns are not known, so the name only may hold the data.
    certain: bool = True


class Spread(NamedTuple):
    rows: list[Tagged]
    #: The patterns that fit nothing, and so tag nothing.
    idle: list[str]


class _Estate:
    """The names that can hold data, and the direct flows between them."""

    def __init__(self, store: Store) -> None:
        #: By table, and then by column. A procedure's result set counts, as it hands data out.
        self.leaving: dict[Name, dict[str, list[Flow]]] = defaultdict(lambda: defaultdict(list))
        self.classified: dict[str, set[Name]] = defaultdict(set)
        names, flows = set[Name](), [record.flow for record in store.records()]
        for each in store.objects():
            if each.kind in _WITH_DATA:
                names.add(each.name)
            for tag in each.tags:
                self.classified[tag].add(each.name)
            flows += [source.flow(each.name) for source in each.sources]
        for flow in flows:
            names.update(() if flow.evidence.uncertain else flow[:2])
            if flow.surely_moves:
                self.leaving[flow.source.whole_table][flow.source.column].append(flow)
        self._columns: dict[Name, list[Name]] = defaultdict(list)
        self._by_last_part: dict[str, list[Name]] = defaultdict(list)
        for name in names:
            self._columns[name.whole_table] += [name] if name.column else []
        for name in names.union(self._columns):
            self._by_last_part[name.column or name.table].append(name)

    def fitting(self, pattern: str) -> list[Name]:
        """One word means columns if any fits: `*Email*` does not tag the keys of a table EmailLog."""
        parts = split_pattern(pattern)
        likely = (names for last, names in self._by_last_part.items() if fits(parts[-1], last))
        found = [name for names in likely for name in names if ends_with(name, parts)]
        return [name for name in found if name.column or len(parts) > 1] or found

    def with_columns(self, names: Iterable[Name]) -> set[Name]:
        return {each for name in names for each in (name, *self._columns.get(name, ()))}

    def steps(self, row: Tagged) -> Iterator[tuple[Name, Flow, bool]]:
        """Each name that the data goes to next, its flow, and whether it surely goes there."""
        own = self.leaving.get(row.name.whole_table, {})
        for column in {row.name.column, ""}:
            for flow in own.get(column, ()):
                yield flow.target, flow, bool(column and flow.target.column)
        if not (row.name.column or row.certain):
            # Which column holds the data is not known, and so only the tables that it may reach are.
            for column in filter(None, own):
                yield from ((flow.target.whole_table, flow, False) for flow in own[column])


def _follow(estate: _Estate, tag: str, sources: set[Name]) -> Iterable[Tagged]:
    """Breadth first, three times: along copies, then along expressions too, then along whole tables too."""
    rows = {name: Tagged(name, tag, name, [name], True) for name in sources}
    for allows_derived, allows_unsure in ((False, False), (True, False), (True, True)):
        by_length: dict[int, list[Tagged]] = defaultdict(list)
        for row in rows.values():
            by_length[len(row.path)].append(row)
        length = 0
        while by_length:
            length += 1
            found: dict[Name, Tagged] = {}
            for row in sorted(by_length.pop(length, ())):
                for name, flow, is_sure in estate.steps(row):
                    if name in rows or not (is_sure or allows_unsure) or name == row.name.whole_table:
                        continue
                    copied = row.copied and is_copy(flow)
                    if (copied or allows_derived) and (name not in found or copied > found[name].copied):
                        path = [*row.path, name]
                        found[name] = Tagged(name, tag, row.source, path, copied, row.certain and is_sure)
            rows.update(found)
            if found:
                by_length[length + 1] += found.values()
    return rows.values()


def _chosen(known: Mapping[str, str], tag: str, has_match: bool) -> list[str]:
    """The folded tags that were asked for."""
    if not tag:
        return [] if has_match else list(known)
    chosen = [fold(tag)] if fold(tag) in known else [key for key in known if fits(fold(tag), key)]
    if not (chosen or has_match):
        listed = f"The tags are: {', '.join(sorted(known.values(), key=fold))}." if known else NO_TAGS
        raise UnknownName(f"There is no tag '{tag}'. {listed}")
    return chosen


def survey(
    store: Store, tags: Mapping[str, Sequence[str]], tag: str = "", match: Sequence[str] = ()
) -> Spread:
    """`spread`, and the patterns that played no part in it."""
    match = [match] if isinstance(match, str) else match
    if not all(each.strip() for each in match):
        raise BadInput("--match takes a pattern, such as '*Email*'.")
    estate, tag = _Estate(store), tag.strip()
    spelling = {fold(each): each for each in (*sorted(estate.classified), *tags)}
    sources: dict[str, set[Name]] = {key: set() for key in _chosen(spelling, tag, bool(match))}
    for each, names in estate.classified.items():
        sources.get(fold(each), set()).update(names)
    patterns = [(each, pattern) for each in tags if fold(each) in sources for pattern in tags[each]]
    idle = []
    for each, pattern in (*patterns, *((tag or pattern, pattern) for pattern in match)):
        spelling.setdefault(fold(each), each)
        sources.setdefault(fold(each), set()).update(fitting := estate.fitting(pattern))
        idle += [] if fitting else [pattern]
    rows = [
        row
        for key, names in sources.items()
        for row in _follow(estate, spelling[key], estate.with_columns(names))
    ]
    rows.sort(key=lambda row: (fold(row.tag), row.source.key, [name.key for name in row.path]))
    return Spread(rows, idle)


def spread(
    store: Store, tags: Mapping[str, Sequence[str]], tag: str = "", match: Sequence[str] = ()
) -> list[Tagged]:
    """A row for each tag and each name that has it or gets its data. Each comes after the one that feeds it.

    `tags` gives the patterns of each tag. What fits a pattern of `match` is tagged `tag`, or else with
    that pattern. With neither `tag` nor `match`, all tags are followed.
    """
    return survey(store, tags, tag, match).rows

"""Writes the store in SQL Server. What to change is worked out here, and not in T-SQL."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.server.connection import Server
from mssql_lineage.stores.base import NEVER, Change, Feed, Writer
from mssql_lineage.stores.diff import NO_PROCESS, Row, diff_feed
from mssql_lineage.stores.encoding import write_problems
from mssql_lineage.stores.mssql import statements
from mssql_lineage.stores.mssql.names import Entity, NameTree

_BATCH_ROWS = 5000


def sql_time(time: datetime) -> str:
    return time.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")


def _batches(rows: Sequence[object]) -> Iterator[str]:
    """One JSON parameter is a whole batch: a call takes 2,100 parameters at most."""
    for start in range(0, len(rows), _BATCH_ROWS):
        yield json.dumps(rows[start : start + _BATCH_ROWS], separators=(",", ":"))


class MssqlWriter(Writer):
    def __init__(self, server: Server) -> None:
        self._server = server

    def save_feed(self, feed: Feed, removed: bool = False) -> int:
        known = {fold(name): number for number, name in self._server.rows(statements.FEED_NUMBERS)}
        number: int = known.get(fold(feed.name), max(known.values(), default=1) + 1)
        texts = (feed.name, feed.origin, sql_time(feed.loaded), write_problems(feed.problems), feed.failure)
        self._server.run(statements.SAVE_FEED, number, *texts, removed)
        return number

    def note_publication(self, time: datetime) -> None:
        self._server.run(statements.SAVE_PUBLICATION, sql_time(time))

    def replace(self, feed: str, origin: str, reading: Reading, now: datetime) -> Change:
        number = self.save_feed(Feed(feed, origin, 0, now, reading.problems))
        # A feed with no flows from format 1 has had its catalog all along.
        of_code = {fold(name) for (name,) in self._server.rows(statements.FEEDS_OF_CODE)}
        self._server.run(statements.SAVE_CATALOG, number, sql_time(now if fold(feed) in of_code else NEVER))
        entities, rows = self._entities(after=0), self._server.rows
        processes = [(name, spelled_by) for _, name, spelled_by in rows(statements.PROCESSES)]
        tree = NameTree(entities, processes + rows(statements.PROCESSES_OF_FLOWS), number)
        catalog = (
            self._catalog_of(each, number, tree)
            for each in (statements.OBJECTS_OF_FEED, statements.USAGES_OF_FEED)
        )
        flows, objects, usages = diff_feed(reading, tree.spellings, [self._flows_of(number, tree), *catalog])
        process_ids = self._save_processes(tree, {fold(name) for name, _ in processes})
        named = (
            *(part for row in flows.added for part in row[:2]),
            *(row[0] for row in objects.added + usages.added),
        )
        ids = self._save_entities(tree, entities, named)
        fixed = (number, sql_time(now))
        added = [
            (ids[source], ids[target], tree.spelling(process), "indirect" if indirect else "direct", *texts)
            for source, target, process, indirect, *texts in flows.added
        ]
        self._save(statements.SAVE_FLOWS, fixed, flows.ended, flows.revised, added)
        for statement, diff in ((statements.SAVE_OBJECTS, objects), (statements.SAVE_USAGES, usages)):
            added = [(ids[name], process_ids.get(process), *rest) for name, process, *rest in diff.added]
            self._save(statement, fixed, diff.ended, diff.revised, added)
        return Change(flows.total, len(flows.added), len(flows.ended))

    def _entities(self, after: int) -> list[Entity]:
        rows = self._server.rows(statements.ENTITIES, after)
        return [Entity(number, Name(*parts), bool(declared), feed) for number, *parts, declared, feed in rows]

    def _flows_of(self, feed: int, tree: NameTree) -> Iterator[Row]:
        for number, source, target, process, kind, *texts in self._server.rows(
            statements.FLOWS_OF_FEED, feed
        ):
            ends = tree.part_of[source], tree.part_of[target]
            yield number, *ends, tree.stored_process(process), int(kind == "indirect"), *texts

    def _catalog_of(self, query: str, feed: int, tree: NameTree) -> Iterator[Row]:
        for number, entity, process, *rest in self._server.rows(query, feed):
            yield number, tree.part_of[entity], tree.stored_process(process) if process else NO_PROCESS, *rest

    def _save_processes(self, tree: NameTree, stored: set[str]) -> dict[int, int]:
        """`stored` has the keys of those with a row. Gives the row's id for each process's part."""
        respelled = tree.settle()
        added = [(part.spelling, part.feed) for part in tree.processes() if part.key not in stored]
        self._save(statements.SAVE_PROCESSES, (), added, respelled)
        ids = {fold(name): number for number, name, _ in self._server.rows(statements.PROCESSES)}
        return {part.id: ids[part.key] for part in tree.processes()}

    def _save_entities(self, tree: NameTree, stored: list[Entity], named: Iterable[int]) -> dict[int, int]:
        """Gives the entity's id for each of the named parts."""
        parts = dict.fromkeys(named)
        changes = [*tree.changed_entities(), *tree.new_entities(parts)]
        for batch in _batches([(each.id, *each.name, each.declared, each.feed) for each in changes]):
            self._server.run(statements.SAVE_ENTITIES, batch)
        entities = stored + self._entities(after=stored[-1].id if stored else 0)
        ids = {entity.name.key: entity.id for entity in reversed(entities)}
        return {part: ids[tree.entity(part).name.key] for part in parts}

    def _save(self, statement: str, fixed: Sequence[object], *lists: Sequence[object]) -> None:
        """Call a procedure with the fixed values and then the lists: a batch of one list at a time."""
        for position, rows in enumerate(lists):
            for batch in _batches(rows):
                arguments = [batch if other == position else "[]" for other in range(len(lists))]
                self._server.run(statement, *fixed, *arguments)

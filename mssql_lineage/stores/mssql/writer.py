"""Writes the store in SQL Server. What to change is worked out here, and not in T-SQL."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.server.connection import Server
from mssql_lineage.stores.base import Change, Feed, Writer
from mssql_lineage.stores.diff import StoredFlow, diff_flows
from mssql_lineage.stores.encoding import write_evidence, write_problems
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
        entities = self._entities(after=0)
        tree = NameTree(entities, self._server.rows(statements.PROCESSES), number)
        tree.spellings.declare(reading.declared)
        diff = diff_flows(self._flows_of(number, tree), reading.flows, tree.spellings)
        for batch in _batches(tree.settle()):
            self._server.run(statements.SAVE_PROCESSES, batch)
        ids = self._save_entities(tree, entities, (part for identity in diff.added for part in identity[:2]))
        added = [
            (
                ids[source],
                ids[target],
                tree.spelling(process),
                flow.kind,
                flow.transformation,
                flow.notes,
                write_evidence(flow.evidence),
            )
            for (source, target, process, _), flow in diff.added.items()
        ]
        self._save(statements.SAVE_FLOWS, number, now, diff.ended, diff.revised, added)
        return Change(diff.total, len(added), len(diff.ended))

    def _entities(self, after: int) -> list[Entity]:
        rows = self._server.rows(statements.ENTITIES, after)
        return [Entity(number, Name(*parts), bool(declared), feed) for number, *parts, declared, feed in rows]

    def _flows_of(self, feed: int, tree: NameTree) -> Iterator[StoredFlow]:
        for number, source, target, process, kind, *texts in self._server.rows(
            statements.FLOWS_OF_FEED, feed
        ):
            identity = (
                tree.part_of[source],
                tree.part_of[target],
                tree.stored_process(process),
                int(kind == "indirect"),
            )
            yield StoredFlow(number, identity, *texts)

    def _save_entities(self, tree: NameTree, stored: list[Entity], named: Iterable[int]) -> dict[int, int]:
        """Gives the entity's id for each of the named parts."""
        parts = dict.fromkeys(named)
        changes = [*tree.changed_entities(), *tree.new_entities(parts)]
        for batch in _batches([(each.id, *each.name, each.declared, each.feed) for each in changes]):
            self._server.run(statements.SAVE_ENTITIES, batch)
        entities = stored + self._entities(after=stored[-1].id if stored else 0)
        ids = {entity.name.key: entity.id for entity in reversed(entities)}
        return {part: ids[tree.entity(part).name.key] for part in parts}

    def _save(self, statement: str, feed: int, now: datetime, *lists: Sequence[object]) -> None:
        """Call a procedure that takes several lists of rows, with a batch of one list at a time."""
        for position, rows in enumerate(lists):
            for batch in _batches(rows):
                arguments = [batch if other == position else "[]" for other in range(len(lists))]
                self._server.run(statement, feed, sql_time(now), *arguments)

"""Replaces a feed's flows in the embedded store."""

import sqlite3
from collections.abc import Iterable
from itertools import chain, islice

from mssql_lineage.model.flows import Flow, combine
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.base import Change
from mssql_lineage.stores.encoding import write_evidence
from mssql_lineage.stores.sqlite.format import INDEXES, NAME_ROOT, PROCESS_ROOT

# Flags are 0 or 1 throughout, as sqlite3 binds a bool several times more slowly.
Identity = tuple[int, int, int, int]


def _insert(
    db: sqlite3.Connection, table: str, row: str, rows: Iterable[Iterable[object]], count: int
) -> None:
    """Many rows to a statement. Indexes are quicker built afresh when the table more than doubles."""
    (before,) = db.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()
    rebuilt = [name for name in INDEXES if name.startswith(table) and count > max(before, 10_000)]
    for name in rebuilt:
        db.execute(f"DROP INDEX {name}")
    rows = iter(rows)
    while batch := list(islice(rows, 100)):
        db.execute(f"INSERT INTO {table} VALUES {','.join([row] * len(batch))}", [*chain(*batch)])
    for name in rebuilt:
        db.execute(INDEXES[name])


class _Nodes:
    """Gives each name its id, adding new names and settling their spelling.

    A declared spelling beats any other. Otherwise the first one stays, until its own feed changes it.
    """

    def __init__(self, db: sqlite3.Connection, feed: int) -> None:
        self._db = db
        self._feed = feed
        self._last_old: int = db.execute("SELECT coalesce(max(id), 0) FROM node").fetchone()[0]
        self._new: list[tuple[int, int, int, str, str, int]] = []
        self._respelled: list[tuple[str, int, int, int]] = []
        self._children: dict[int, dict[str, int]] = {}
        self._unsettled: dict[int, tuple[str, int, int]] = {}
        self._tables: dict[tuple[str, ...], int] = {}
        self.declaring = 0

    def child(self, parent: int, level: int, name: str) -> int:
        children = self._children.get(parent)
        if children is None:
            children = self._children[parent] = self._stored_children(parent)
        key = fold(name)
        node = children.get(key)
        if node is None:
            node = children[key] = self._last_old + len(self._new) + 1
            self._new.append((node, parent, level, key, name, self.declaring))
        elif node in self._unsettled:
            self._settle(node, name)
        return node

    def column(self, name: Name) -> int:
        path = name[:4]
        table = self._tables.get(path)
        if table is None:
            table = NAME_ROOT
            for level, part in enumerate(path, 1):
                table = self.child(table, level, part)
            self._tables[path] = table
        return self.child(table, 5, name[4])

    def save(self) -> bool:
        """Whether a name is now spelled differently."""
        _insert(self._db, "node", f"(?, ?, ?, ?, ?, ?, {self._feed})", self._new, len(self._new))
        self._db.executemany(
            "UPDATE node SET name = ?, declared = ?, spelled_by = ? WHERE id = ?", self._respelled
        )
        return bool(self._respelled)

    def _stored_children(self, parent: int) -> dict[str, int]:
        children: dict[str, int] = {}
        if parent <= self._last_old:
            query = "SELECT id, key, name, declared, spelled_by FROM node WHERE parent = ?"
            for node, key, name, declared, feed in self._db.execute(query, (parent,)):
                children[key] = node
                self._unsettled[node] = (name, declared, feed)
        return children

    def _settle(self, node: int, name: str) -> None:
        stored, declared, feed = self._unsettled.pop(node)
        corrected = self.declaring == declared and feed == self._feed and name != stored
        if corrected or self.declaring > declared:
            self._respelled.append((name, self.declaring, self._feed, node))


def _identify(flows: Iterable[Flow], nodes: _Nodes) -> dict[Identity, Flow]:
    found: dict[Identity, Flow] = {}
    column, child = nodes.column, nodes.child
    for flow in flows:
        source, target, process, kind = flow[:4]
        identity = (column(source), column(target), child(PROCESS_ROOT, 0, process), int(kind == "indirect"))
        first = found.setdefault(identity, flow)
        if first is not flow:
            found[identity] = combine(first, flow)
    return found


def replace_flows(db: sqlite3.Connection, feed: int, reading: Reading, now: int) -> Change:
    nodes = _Nodes(db, feed)
    nodes.declaring = 1
    for name in reading.declared:
        nodes.column(name)
    nodes.declaring = 0
    wanted = _identify(reading.flows, nodes)
    respelled = nodes.save()
    total = len(wanted)
    ended, revised = [], []
    for row in db.execute(
        """SELECT source, target, process, indirect, transformation, notes, id, evidence
           FROM flow WHERE feed = ? AND until IS NULL""",
        (feed,),
    ):
        flow = wanted.get(row[:4])
        if flow and flow[4:6] == row[4:6]:
            del wanted[row[:4]]
            if (evidence := write_evidence(flow.evidence)) != row[7]:
                revised.append((evidence, row[6]))
        else:
            ended.append((now, row[6]))
    db.executemany("UPDATE flow SET until = ? WHERE id = ?", ended)
    db.executemany("UPDATE flow SET evidence = ? WHERE id = ?", revised)
    rows = ((*identity, flow[4], flow[5], write_evidence(flow[6])) for identity, flow in wanted.items())
    _insert(db, "flow", f"(NULL, ?, ?, ?, ?, ?, ?, ?, {feed}, {now}, NULL)", rows, len(wanted))
    if respelled or ended or revised or wanted:
        db.execute("UPDATE revision SET token = hex(randomblob(16))")
    return Change(total, len(wanted), len(ended))

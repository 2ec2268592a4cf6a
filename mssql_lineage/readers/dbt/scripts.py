"""Makes a manifest's scripts, and notes what has to do without one."""

from pathlib import Path
from typing import NamedTuple

from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Problem
from mssql_lineage.readers.dbt import project_files, statements
from mssql_lineage.readers.dbt.hooks import Hooks
from mssql_lineage.readers.dbt.manifest import Column, Manifest, Node
from mssql_lineage.readers.dbt.other_engines import in_tsql
from mssql_lineage.readers.dbt.projects import HOW_TO_COMPILE
from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.syntax.tokens import mentions_in
from mssql_lineage.tsql.syntax.words import Unreadable

#: Tests that use only the column that they are on, so that their code need not be read.
_PLAIN_TESTS = ("not_null", "unique", "accepted_values")
_TABLES_ONLY = "so only its tables are known"


class Origin(NamedTuple):
    """What a script was made from."""

    node: Node
    #: The line of the node's file for each line of the script that has one.
    lines: dict[int, int]
    is_query: bool = False
    is_stand_in: bool = False


class Scripts:
    def __init__(self, manifest: Manifest, root: Path, target: Path) -> None:
        """`root` is where the nodes' files start from, and `target` is the manifest's folder."""
        self._manifest, self._root, self._target, self._hooks = manifest, root, target, Hooks(manifest)
        self.scripts: list[Script] = []
        #: By the `file` of each script, which is only a key.
        self.origins: dict[str, Origin] = {}
        self.problems: list[Problem] = []
        #: The nodes whose query is not read, of those the ones where it is not understood, and
        #: the nodes whose code came from a file.
        self.unread: set[Node] = set()
        self.not_understood: set[Node] = set()
        self.from_files: list[Node] = []
        self._columns: dict[tuple[str, str], list[str]] = {}
        for node in manifest.in_order():
            self._node(node)

    def _add(self, origin: Origin, text: str, process: str) -> None:
        key, manifest = origin.node.id, self._manifest
        while key in self.origins:
            key += "+"
        self.origins[key] = origin
        database = origin.node.table.database if origin.node.table else manifest.database
        self.scripts.append(
            Script(key, text, manifest.system, database, process, stand_in=origin.is_stand_in)
        )

    def _problem(self, node: Node, cause: str, process: str = "", sql: str = "") -> None:
        mentions = tuple(sorted(mentions_in(sql)))
        self.problems.append(Problem(node.file, "", cause, process or node.process, mentions))

    def _declare(self, node: Node) -> None:
        if node.table and node.catalogued:
            text = statements.declaration(node.table, (each.name for each in node.catalogued.values()))
            self._add(Origin(node, {}, is_stand_in=True), text, node.process)

    def _tsql(self, sql: str) -> str:
        return in_tsql(sql, self._manifest.make, self._columns) if self._manifest.make else sql

    def _lines(self, node: Node, before: int) -> dict[int, int]:
        """Transpiled code has lines of its own."""
        source = "" if self._manifest.make else project_files.text_within(self._root, node.file)
        found = project_files.source_lines(node.code, source) if source else {}
        return {line + before: there for line, there in found.items()}

    def _find_code(self, node: Node) -> None:
        if not node.code.strip():
            node.code = project_files.compiled_code(node, self._target).strip(" ")
            self.from_files += [node] if node.code and node.table else []

    def _query(self, node: Node) -> None:
        assert node.table
        self._find_code(node)
        if node.is_python:
            self._problem(node, f"it is a Python model, {_TABLES_ONLY}.")
        elif not node.code.strip():
            self._problem(node, f"it is not compiled, {_TABLES_ONLY}. {HOW_TO_COMPILE} for its columns.")
        else:
            try:
                is_snapshot = node.kind == "snapshot"
                query = statements.snapshot_query(node, self._tsql) if is_snapshot else self._tsql(node.code)
            except Unreadable as cause:
                self._problem(node, f"once compiled, {cause}, {_TABLES_ONLY}.", sql=node.code)
                self.not_understood.add(node)
            else:
                # It may read itself, and keeps a column that its query has lost.
                if node.materialized == "incremental":
                    self._declare(node)
                origin = Origin(node, self._lines(node, 1), is_query=True)
                self._add(origin, statements.creation(node.table, query), node.process)
                return
        self.unread.add(node)
        self._declare(node)

    def _statements(self, node: Node, what: str, sql: str, process: str) -> None:
        try:
            if "{{" in sql or "{%" in sql:
                raise Unreadable("its Jinja is worked out only as dbt runs")
            self._add(Origin(node, {}), self._tsql(sql), process)
        except Unreadable as cause:
            self._problem(node, f"{what}: {cause}.", process, sql)

    def _test(self, node: Node) -> None:
        is_plain = node.json["test_metadata"]["name"].text() in _PLAIN_TESTS
        if is_plain and node.json["column_name"].text().isidentifier() and not node.json["config"]["where"]:
            return
        self._find_code(node)
        try:
            if node.code.strip():
                lines = self._lines(node, 0) if node.path.endswith(".sql") else {}
                self._add(Origin(node, lines), self._tsql(node.code), node.process)
        except Unreadable:
            self.unread.add(node)

    def _seed(self, node: Node) -> None:
        if header := project_files.seed_header(node, project_files.text_within(self._root, node.file)):
            node.catalogued = {fold(name): node.catalogued.get(fold(name), Column(name)) for name in header}
        self._declare(node)

    def _node(self, node: Node) -> None:
        if node.kind == "source":
            self._declare(node)
        elif node.kind == "seed":
            self._seed(node)
        elif node.table:
            self._query(node)
        elif node.kind == "test":
            self._test(node)
        elif node.kind == "operation":
            # Only a run compiles it for certain.
            raw = "" if node.json["compiled"].flag() else node.json["raw_code"].text()
            if (sql := node.code or raw).strip():
                self._statements(node, "hook", sql, node.process)
        if node.table:
            self._columns[node.table.key[2], node.table.key[3]] = [
                each.name for each in node.catalogued.values()
            ]
        for setting, sql in self._hooks.of(node):
            # A view is no step to run, but its hook is.
            process = f"dbt {node.id.partition('.')[2]}" if node.is_view else node.process
            self._statements(node, setting, sql, process)

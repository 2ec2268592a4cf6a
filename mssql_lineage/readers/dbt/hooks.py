"""Gives the SQL of a node's hooks. The manifest has them as templates, so only names can be filled in."""

import re
from collections.abc import Iterator
from functools import cached_property

from mssql_lineage.model.names import Name
from mssql_lineage.readers.dbt.manifest import Manifest, Node

_EXPRESSION = re.compile(r"\{\{-?([^{}]*?)-?\}\}")
_CALL = re.compile(r"""(ref|source)\s*\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?\)""")
_PARTS = {"this.database": 1, "this.schema": 2, "this.name": 3, "this.identifier": 3, "this.table": 3}
#: Macros of the adapters for SQL Server that only make or drop indexes.
_INDEXES = re.compile(r"(?:create_(?:non)?clustered_\w*index|drop_\w*(?:indexes|constraints)\w*)\s*\(")
_GRANT = re.compile(r"\s*(?:GRANT|REVOKE|DENY)\b[^;\n]*;?\s*", re.I)


class Hooks:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest

    @cached_property
    def _by_call(self) -> dict[tuple[str, ...], Node]:
        found: dict[tuple[str, ...], Node] = {}
        for node in self._manifest.nodes.values():
            if node.kind == "source":
                found["source", node.json["source_name"].text(), node.label] = node
            elif node.table and node.json["version"].value == node.json["latest_version"].value:
                found["ref", node.label] = found["ref", node.package, node.label] = node
        return found

    def _filled(self, found: re.Match[str], node: Node, table: Name) -> str:
        expression = found[1].strip()
        if expression in _PARTS:
            return table[_PARTS[expression]]
        if _INDEXES.match(expression):
            return ""
        other = node if expression == "this" else None
        if call := _CALL.fullmatch(expression):
            other = self._by_call.get(tuple(filter(None, call.groups())))
        if not (other and other.table):
            return found[0]
        return other.json["relation_name"].text() or ".".join(f'"{part}"' for part in other.table[1:4])

    def of(self, node: Node) -> Iterator[tuple[str, str]]:
        """Each hook's setting and SQL, in which Jinja may be left."""
        for setting in ("pre-hook", "post-hook") if (table := node.table) else ():
            for hook in node.json["config"][setting]:
                template = hook.text() if type(hook.value) is str else hook["sql"].text()
                assert table
                sql = _EXPRESSION.sub(lambda found: self._filled(found, node, table), template)
                if sql.strip() and not _GRANT.fullmatch(sql):
                    yield setting, sql

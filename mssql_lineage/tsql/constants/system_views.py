"""Gives the rows of sys.columns, INFORMATION_SCHEMA.COLUMNS and their like, from the definitions."""

import re
from collections.abc import Iterator, Mapping

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.constants.grammar import Unknown
from mssql_lineage.tsql.constants.scalars import is_hole
from mssql_lineage.tsql.state import run_time_names, temporaries
from mssql_lineage.tsql.state.rows import Cell, Row, Rows
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.syntax.columns import BUILT_IN_TYPES, Column
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import HOLE, Parts

_OF_COLUMNS = (
    "object_id name column_id is_identity is_computed is_nullable is_hidden user_type_id system_type_id"
)
_OF_TABLES = "object_id name schema_id type type_desc is_ms_shipped"
_STANDARD = "table_catalog table_schema table_name"
#: The columns that are known of each view. The id of a schema or type is its name here.
VIEWS = {
    ("sys", "columns"): f"{_OF_COLUMNS} generated_always_type max_length precision scale",
    ("sys", "all_columns"): f"{_OF_COLUMNS} generated_always_type max_length precision scale",
    ("sys", "tables"): _OF_TABLES,
    ("sys", "views"): _OF_TABLES,
    ("sys", "objects"): _OF_TABLES,
    ("sys", "schemas"): "schema_id name",
    ("sys", "types"): "user_type_id system_type_id name",
    ("sys", "indexes"): "object_id index_id is_primary_key",
    ("sys", "index_columns"): "object_id index_id column_id key_ordinal",
    ("information_schema", "tables"): f"{_STANDARD} table_type",
    ("information_schema", "columns"): f"{_STANDARD} column_name ordinal_position data_type is_nullable "
    "character_maximum_length numeric_precision numeric_scale",
}
_PROPERTIES = {"isidentity": "is_identity", "iscomputed": "is_computed", "columnid": "column_id"}
Facts = dict[str, Cell]


def view_of(parts: Parts) -> tuple[str, str] | None:
    key = (fold(parts[-2]), fold(parts[-1])) if len(parts) > 1 else None
    return key if key in VIEWS else None


def key_columns(view: tuple[str, str]) -> tuple[str, ...]:
    """A condition on one of these says which table is asked about."""
    if view[0] != "sys":
        return ("table_name",)
    return {_OF_TABLES: ("object_id", "name")}.get(VIEWS[view], ("object_id",) * ("object_id" in VIEWS[view]))


def _defined(step: Step, table: Name) -> list[Column] | None:
    step.run.depend_on(table.key)
    return step.catalog.columns_of(table)


def _columns(step: Step, table: Name) -> list[Column]:
    if not table.system:
        known = run_time_names.temporary(step, table.table)
        if known is None or known.relation.unknown_from is not None:
            raise Unknown
        return known.table.columns
    if (columns := _defined(step, table)) is None:
        raise Unknown
    return columns


def _named(step: Step, text: str) -> Name:
    with step.only_for_usages(step.use):
        text = run_time_names.settled(text, step)
    if HOLE in text or len((code := Code(text)).words) != 1:
        raise Unknown
    parts = code.parts[0]
    return temporaries.name_of(parts[-1]) if parts[-1][:1] == "#" else step.resolve(parts)


def _column_facts(step: Step, table: Name) -> Iterator[Facts]:
    for at, column in enumerate(_columns(step, table), 1):
        kind, *size = re.split(r"[(,)]", column.data_type or HOLE)
        length = int(size[0]) if size and size[0].isdigit() else -1 if size[:1] == ["max"] else HOLE
        yield {
            **dict.fromkeys(("name", "column_name"), column.name),
            **dict.fromkeys(("column_id", "ordinal_position"), at),
            **dict.fromkeys(
                ("data_type", "user_type_id", "system_type_id"), kind if kind in BUILT_IN_TYPES else HOLE
            ),
            **{f"is_{role}": int(column.role == role) for role in ("identity", "computed", "hidden")},
            "generated_always_type": HOLE if column.role in ("generated", "hidden") else 0,
            "is_nullable": HOLE if column.nullable is None else int(column.nullable),
            "character_maximum_length": length
            if "char" in kind or "binary" in kind or kind == HOLE
            else None,
            "is_primary_key": int("primary key" in column.keys),
        }


def _tables(step: Step, home: Name, wanted: Mapping[str, Cell]) -> list[Name]:
    """The tables that a query may be about. One that it names must be defined."""
    if "object_id" in wanted:
        table = run_time_names.object_of(wanted["object_id"])
        here = table[:2] == home[:2] or table.key[:2] == home.key[:2]
        if not (here if table.system else fold(home.database) == "tempdb" or "$" in table.table):
            raise Unknown
        return [table]
    name = wanted.get("table_name", wanted.get("name"))
    if fold(home.database) == "tempdb":
        # A #table's name is padded there, so code asks for it with LIKE.
        return [_named(step, str(name or wanted["like"]).rstrip("%").removesuffix("[_]"))]
    if is_hole(name):
        return [_named(step, f"{wanted.get('table_schema', 'dbo')}.{name}")]
    found = list(step.catalog.tables_in(home))
    if name is not None:
        schemas = (
            [wanted["table_schema"]] if "table_schema" in wanted else ["dbo", *(t.schema for t in found)]
        )
        names = (home._replace(schema=str(each), table=str(name)) for each in dict.fromkeys(schemas))
        known = {each.key: each for each in names if _defined(step, each)}
        found = list(known.values())
    if not found:
        raise Unknown
    return found


def _facts(
    step: Step, view: tuple[str, str], home: Name, wanted: Mapping[str, Cell]
) -> Iterator[Mapping[str, Cell]]:
    if view[1] == "types":
        yield from (dict.fromkeys(VIEWS[view].split(), name) for name in sorted(BUILT_IN_TYPES))
        return
    if view[1] == "schemas":
        names = {fold(t.schema): t.schema for t in step.catalog.tables_in(home)}
        yield from ({"schema_id": name, "name": name} for name in ({"dbo": "dbo"} | names).values())
        return
    for table in _tables(step, home, wanted):
        is_view = step.catalog.is_view(table)
        facts: Facts = {
            "object_id": run_time_names.object_id(table),
            **dict.fromkeys(("name", "table_name"), table.table),
            **dict.fromkeys(("schema_id", "table_schema"), table.schema or "dbo"),
            "table_catalog": home.database,
            "type": "V" if is_view else "U",
            "type_desc": "VIEW" if is_view else "USER_TABLE",
            "table_type": "VIEW" if is_view else "BASE TABLE",
            "is_ms_shipped": 0,
            "index_id": 1,
        }
        if not table.system:
            asked = str(wanted.get("table_name") or wanted.get("name") or wanted.get("like", "")).rstrip("%")
            facts |= dict.fromkeys(("name", "table_name"), asked) if is_hole(asked) else {}
        if view[1] == "indexes":
            # Only the primary key is known, so a query must ask for that.
            if wanted.get("is_primary_key") != 1:
                raise Unknown
            yield facts | {"is_primary_key": 1}
        elif view[1] == "index_columns":
            if "index_id" not in wanted:
                raise Unknown
            keys = (each for each in _column_facts(step, table) if each["is_primary_key"])
            yield from (facts | each | {"key_ordinal": at} for at, each in enumerate(keys, 1))
        elif view[1].endswith("columns"):
            for each in _column_facts(step, table):
                answer = {0: "NO", 1: "YES"}.get(each["is_nullable"], HOLE)  # type: ignore[arg-type]
                yield facts | each | ({} if view[0] == "sys" else {"is_nullable": answer})
        elif view != ("sys", "tables" if is_view else "views"):
            yield facts


def rows_of(step: Step, parts: Parts, wanted: Mapping[str, Cell]) -> Rows:
    """`wanted` has the values that the query's conditions ask for."""
    view, home = view_of(parts), step.catalog.full_name(parts, step.frame.context)
    if view is None or HOLE in "".join(home):
        raise Unknown
    names = tuple(VIEWS[view].split())
    found = _facts(step, view, home, wanted)
    return Rows(names, tuple(Row(tuple(facts.get(name, HOLE) for name in names)) for facts in found))


def function(step: Step, name: str, arguments: list[Cell]) -> Cell:
    """One of `FUNCTIONS`. Whether a table exists just then is not known, so none gives NULL for that."""
    first = arguments[0] if arguments else HOLE
    if name == "OBJECT_ID" and first is not None:
        try:
            _columns(step, table := _named(step, str(first)))
        except Unknown:
            return HOLE
        return run_time_names.object_id(table)
    if first is None or is_hole(first) or name in ("SCHEMA_ID", "SCHEMA_NAME", "TYPE_NAME"):
        return HOLE if is_hole(first) else first
    table = run_time_names.object_of(first)
    if name in ("OBJECT_NAME", "OBJECT_SCHEMA_NAME"):
        return table.table if name == "OBJECT_NAME" else table.schema
    if name == "COL_NAME":
        return next((c["name"] for c in _column_facts(step, table) if c["column_id"] == arguments[1]), HOLE)
    asked, column = _PROPERTIES[fold(str(arguments[2]))], fold(str(arguments[1]))
    return next((c[asked] for c in _column_facts(step, table) if fold(str(c["name"])) == column), HOLE)


FUNCTIONS = frozenset(
    "OBJECT_ID OBJECT_NAME OBJECT_SCHEMA_NAME SCHEMA_ID SCHEMA_NAME TYPE_NAME COL_NAME COLUMNPROPERTY".split()
)

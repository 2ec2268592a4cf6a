"""Puts a model for another engine into T-SQL that uses the same columns in the same way."""

from collections.abc import Iterator, Mapping
from functools import partial

from sqlglot import exp
from sqlglot.errors import OptimizeError
from sqlglot.optimizer.qualify import qualify

from mssql_lineage.model.names import fold
from mssql_lineage.readers.dbt.other_functions import as_plain_calls
from mssql_lineage.readers.dialects import Make, as_tsql
from mssql_lineage.tsql.syntax.words import RESERVED, Unreadable

#: The columns of the tables that have all of theirs known, by folded schema and table.
Columns = Mapping[tuple[str, str], list[str]]
#: In these, an item of a list may name an earlier one.
_LATERAL_ALIASES = ("clickhouse", "databricks", "duckdb", "redshift", "snowflake", "spark", "teradata")
_MOST_ALIAS_USES = 16
_STAR_CHANGES = ("except_", "replace", "rename", "ilike")


def _changes_star(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star) and any(map(node.args.get, _STAR_CHANGES))


def _joins_by_name(node: exp.Expr) -> bool:
    return isinstance(node, exp.Join) and bool(node.args.get("using") or node.method == "NATURAL")


def _alias_uses(select: exp.Expr, make: Make) -> Iterator[tuple[exp.Column, exp.Expr]]:
    """Each name that may mean an earlier item of the same list, with that item."""
    aliases: dict[str, exp.Expr] = {}
    clauses = (select.args.get(clause) for clause in ("where", "having", "qualify"))
    for item in (*select.expressions, *filter(None, clauses)):
        may_use = make.dialect in _LATERAL_ALIASES or isinstance(item, exp.Having | exp.Qualify)
        for each in list(item.find_all(exp.Column)) if aliases and may_use else ():
            if not each.table and fold(each.name) in aliases and each.parent_select is select:
                yield each, aliases[fold(each.name)]
        if item.alias and all(fold(each.name) != fold(item.alias) for each in item.find_all(exp.Column)):
            aliases[fold(item.alias)] = item


def _without_alias_uses(tree: exp.Expr, make: Make) -> None:
    """Each becomes a call on the item's columns. Copies of whole items could double at each step."""
    for select in reversed(list(tree.find_all(exp.Select))):
        for column, item in _alias_uses(select, make):
            own = (each for each in item.find_all(exp.Column) if each.parent_select is select)
            call = exp.Anonymous(this="VALUE_OF", expressions=[each.copy() for each in dict.fromkeys(own)])
            column.replace(call.as_(column.this) if column.parent is select else call)


def _needs_columns(node: exp.Expr) -> bool:
    """T-SQL has no way to say these without the names of the columns."""
    return _changes_star(node) or _joins_by_name(node)


def _qualified(tree: exp.Expr, make: Make, known: Columns) -> exp.Expr:
    """sqlglot's schema goes by the table's name alone, so each is called by a number meanwhile."""
    tables = [table for table in tree.find_all(exp.Table) if table.db]
    schema: dict[str, object] = {}
    written = {}
    for at, table in enumerate(tables):
        written[key := f"dbt_table_{at}"] = {part: table.args.get(part) for part in ("this", "db", "catalog")}
        if columns := known.get((fold(table.db), fold(table.name))):
            schema[key] = dict.fromkeys(
                (exp.to_identifier(each.lower(), True).sql() for each in columns), "text"
            )
        table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this.copy()))
        for part, value in (("this", exp.to_identifier(key)), ("db", None), ("catalog", None)):
            table.set(part, value)
    # Names here know no case, whatever the engine's rule is.
    for identifier in tree.find_all(exp.Identifier):
        identifier.set("this", identifier.name.lower())
    dialect = "duckdb" if make.dialect != "bigquery" else make.dialect
    tree = qualify(
        tree,
        dialect,
        schema=schema,
        expand_alias_refs=make.dialect in _LATERAL_ALIASES or bool(tree.find(exp.Having, exp.Qualify)),
        validate_qualify_columns=False,
        allow_partial_qualification=True,
        quote_identifiers=False,
    )
    for table in tree.find_all(exp.Table):
        for part, value in written.get(table.name, {}).items():
            table.set(part, value and value.copy())
    return tree


def _without_fields(tree: exp.Expr) -> None:
    """A field of a struct, as in `address.city`, comes from the struct's column."""
    tables = {fold(each.name) for each in tree.find_all(exp.Table, exp.TableAlias)}
    for column in [each for each in tree.find_all(exp.Column) if each.table and not each.is_star]:
        parts = column.parts
        last = next((at + 1 for at, part in enumerate(parts[:-1]) if fold(part.name) in tables), 0)
        if last < len(parts) - 1:
            whole = exp.Column(this=parts[last].copy(), table=parts[last - 1].copy() if last else None)
            path = exp.Literal.string(".".join(part.name for part in parts[last + 1 :]))
            field: exp.Expr = exp.Anonymous(this="FIELD", expressions=[whole, path])
            column.replace(field.as_(column.this) if isinstance(column.parent, exp.Select) else field)


def _plainer(make: Make, known: Columns, tree: exp.Expr) -> exp.Expr:
    _without_fields(tree)
    alias_uses = sum(1 for select in tree.find_all(exp.Select) for _ in _alias_uses(select, make))
    if alias_uses > _MOST_ALIAS_USES:
        _without_alias_uses(tree, make)
    if alias_uses or any(map(_needs_columns, tree.walk())):
        try:
            tree = _qualified(tree.copy(), make, known)
        except OptimizeError:
            _without_alias_uses(tree, make)
    for node in list(tree.walk()):
        if _changes_star(node):
            raise Unreadable("it leaves out or changes some of a `*` whose columns are not known")
        if isinstance(node, exp.Identifier) and node.name.upper() in RESERVED:
            node.set("quoted", True)
        if isinstance(node, exp.SetOperation) and node.args.get("by_name"):
            raise Unreadable("UNION BY NAME is not understood")
        if isinstance(node, exp.Join) and (using := node.args.get("using")):
            keys = (exp.column(each.name, node.alias_or_name, quoted=True) for each in using)
            node.set("using", None)
            node.set("on", exp.and_(*(key.is_(exp.null()) for key in keys)))
        elif isinstance(node, exp.Group) and node.args.get("all") and isinstance(node.parent, exp.Select):
            listed = (each.unalias() for each in node.parent.selects if not each.is_star)
            node.set("all", None)
            node.set(
                "expressions", [each.copy() for each in listed if not each.find(exp.AggFunc, exp.Window)]
            )
            if not node.expressions:
                node.pop()
    as_plain_calls(tree)
    return tree


def in_tsql(sql: str, make: Make, known: Columns) -> str:
    try:
        return as_tsql(sql, make, partial(_plainer, make, known))
    except (RecursionError, AssertionError, AttributeError, LookupError, TypeError, ValueError):
        # sqlglot accepts much that is not SQL, and then meets a tree of an unexpected shape.
        raise Unreadable(f"its {make.title} SQL is not understood") from None

"""Puts a model for another engine into T-SQL that uses the same columns in the same way."""

from collections.abc import Mapping
from functools import partial

from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

from mssql_lineage.model.names import fold
from mssql_lineage.readers.dialects import Make, as_tsql
from mssql_lineage.tsql.syntax.tokens import Unreadable

#: The columns of the tables that have all of theirs known, by folded schema and table.
Columns = Mapping[tuple[str, str], list[str]]
_STAR_CHANGES = ("except_", "replace", "rename", "ilike")


def _changes_star(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star) and any(map(node.args.get, _STAR_CHANGES))


def _joins_by_name(node: exp.Expr) -> bool:
    return isinstance(node, exp.Join) and bool(node.args.get("using") or node.method == "NATURAL")


def _uses_own_alias(select: exp.Expr) -> bool:
    aliases: set[str] = set()
    clauses = (select.args.get(clause) for clause in ("where", "having", "qualify"))
    for item in (*select.expressions, *filter(None, clauses)):
        if aliases and any(
            not each.table and fold(each.name) in aliases for each in item.find_all(exp.Column)
        ):
            return True
        aliases.update([fold(item.alias)] if item.alias else [])
    return False


def _needs_columns(node: exp.Expr) -> bool:
    """T-SQL has no way to say these without the names of the columns."""
    if isinstance(node, exp.Select):
        return _uses_own_alias(node)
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
    if any(map(_needs_columns, tree.walk())):
        tree = _qualified(tree, make, known)
    for node in list(tree.walk()):
        if _changes_star(node):
            raise Unreadable("it leaves out or changes some of a `*` whose columns are not known")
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
    return tree


def in_tsql(sql: str, make: Make, known: Columns) -> str:
    try:
        return as_tsql(sql, make, partial(_plainer, make, known))
    except (RecursionError, AssertionError, AttributeError, LookupError, TypeError, ValueError):
        # sqlglot accepts much that is not SQL, and then meets a tree of an unexpected shape.
        raise Unreadable(f"its {make.title} SQL is not understood") from None

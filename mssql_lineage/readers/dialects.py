"""Puts the SQL of another make of database into T-SQL that uses the same columns in the same way."""

import logging
import re
from collections.abc import Callable
from typing import NamedTuple

from sqlglot import Dialect, ErrorLevel, exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from mssql_lineage.base.limits import MAX_SUBQUERY_NESTING
from mssql_lineage.model.names import Name
from mssql_lineage.tsql.syntax.words import Unreadable

# It logs the start of each statement that it does not know, such as one that sets a password.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


class Make(NamedTuple):
    title: str
    #: Matches the names of its providers and drivers.
    drivers: str
    #: sqlglot's name for it. Empty for standard SQL.
    dialect: str
    #: Where a table with no schema is. Empty if that depends on the login.
    schema: str = ""


_MAKES = (
    Make("Oracle", "oracle|oraoledb|msdaora", "oracle"),
    Make("PostgreSQL", "postgres|npgsql|pgnp|psqlodbc", "postgres", "public"),
    Make("MySQL", "mysql|mariadb", "mysql"),
    Make("Db2", "db2|ibmda|iseries|ibm i access|client access", ""),
    Make("Teradata", "teradata|tdoledb", "teradata"),
    Make("Snowflake", "snowflake", "snowflake"),
)
#: Oracle writes these like columns.
_PSEUDO = frozenset("ROWNUM ROWID NEXTVAL CURRVAL SYSTIMESTAMP".split())
_DB2_REGISTER = re.compile(r"\bCURRENT\s+(?=DATE\b|TIME(?:STAMP)?\b)", re.I)
_DB2_LOCKING = re.compile(
    r"\b(?:WITH\s+(?:UR|CS|RS|RR)|FOR\s+(?:READ|FETCH)\s+ONLY)\b(?!\s*(?:\(|AS\b))", re.I
)
#: Snowflake and MySQL allow a JOIN with no ON. Each one doubles the time of the parser.
_MOST_OPEN_JOINS = 3
_T = TokenType


def make_of(driver: str) -> Make | None:
    return next((make for make in _MAKES if re.search(make.drivers, driver, re.I)), None)


def in_its_schema(name: Name, make: Make) -> Name:
    """The T-SQL reader puts a table with no schema into dbo. What MySQL calls a schema is a database."""
    if name.schema == "dbo":
        return name._replace(schema=make.schema)
    return name._replace(database=name.schema, schema="") if make.dialect == "mysql" and name.schema else name


def _check_size(tokens: list[Token]) -> None:
    """sqlglot's compiled parser has no guard on its stack, and tries every way to nest joins with no ON."""
    depth = signs = open_joins = 0
    for token in tokens:
        kind = token.token_type
        depth += (kind in (_T.L_PAREN, _T.L_BRACKET, _T.CASE)) - (kind in (_T.R_PAREN, _T.R_BRACKET, _T.END))
        depth = max(depth, 0)
        signs = signs + 1 if kind in (_T.DASH, _T.PLUS, _T.NOT, _T.TILDE) else 0
        open_joins += (kind == _T.JOIN) - (kind in (_T.ON, _T.USING, _T.CROSS, _T.NATURAL))
        if depth + signs > MAX_SUBQUERY_NESTING:
            raise Unreadable(f"it is nested more than {MAX_SUBQUERY_NESTING} deep")
    if open_joins > _MOST_OPEN_JOINS:
        raise Unreadable("a JOIN has no ON")


def _without_using(select: exp.Select) -> None:
    """A key stays bare where it may be in any of several earlier tables."""
    joins, first = select.args.get("joins") or [], select.args.get("from_")
    #: The tables that a key with no table stands for.
    owners: dict[str, list[str]] = {}
    for at, join in enumerate(joins):
        tests, right = [], join.alias_or_name
        for key in join.args.get("using") or ():
            earlier = owners.get(key.name.lower(), [first.alias_or_name if first and not at else ""])
            left, own = (exp.column(key.name, each or None, quoted=True) for each in (earlier[0], right))
            tests.append(left.eq(own))
            if not earlier[0] and at and joins[at - 1].args.get("on"):
                # Only in the join before is the key sure not to be taken for this table's.
                joins[at - 1].on(exp.Anonymous(this="USING_KEY", expressions=[left]).eq(1), copy=False)
            owners[key.name.lower()] = {"RIGHT": [right], "FULL": [*earlier, right]}.get(join.side, earlier)
        if tests:
            join.set("using", None)
            join.set("on", exp.and_(*tests))
    for column in list(select.find_all(exp.Column)) if owners else ():
        tables = owners.get(column.name.lower(), [""])
        if all(tables) and not column.table and column.parent_select is select:
            own, *others = (exp.column(column.name, each, quoted=True) for each in tables)
            value = exp.Coalesce(this=own, expressions=others) if others else own
            column.replace(value.as_(column.this) if others and column.parent is select else value)


def _plainer(node: exp.Expr, make: Make) -> None:
    """Rewrite what sqlglot would leave as it is, and T-SQL would refuse or take for something else."""
    if isinstance(node, exp.Connect | exp.Command):
        raise Unreadable(f"this form of {make.title}'s SQL is not understood")
    if isinstance(node, exp.Table) and "@" in node.name:
        table, _, link = node.name.partition("@")
        node.set("this", exp.to_identifier(table, quoted=True))
        node.set("db", node.args.get("db") or exp.to_identifier("dbo"))
        node.set("catalog", exp.Dot.build([exp.to_identifier(each, True) for each in (link, "(default)")]))
    elif isinstance(node, exp.From) and node.name.upper() in ("DUAL", "SYSDUMMY1"):
        node.pop()
    elif isinstance(node, exp.Column) and make.dialect == "oracle" and node.name.upper() in _PSEUDO:
        if not node.this.args.get("quoted"):
            node.replace(exp.Anonymous(this=node.name))
    elif isinstance(node, exp.Interval) and not isinstance(node.parent, exp.Func):
        node.replace(exp.Anonymous(this="INTERVAL", expressions=[node.this]))
    elif isinstance(node, exp.Join) and (node.kind or node.side) and node.kind != "CROSS":
        if not any(map(node.args.get, ("on", "using", "method"))):
            node.set("on", exp.Literal.number(1).eq(1))
    elif isinstance(node, exp.Select):
        _without_using(node)
    elif isinstance(node, exp.ILike):
        node.replace(exp.Like(**node.args))
    elif isinstance(node, exp.Ordered):
        node.set("nulls_first", not node.args.get("desc"))
    elif isinstance(node, exp.Group) and isinstance(select := node.parent, exp.Select):
        # A key may be a position in the list, or an alias from it.
        listed = {str(at): each for at, each in enumerate(select.selects, 1)}
        listed |= {each.alias.lower(): each for each in select.selects if each.alias}
        for key in node.expressions:
            if (key.is_int or (isinstance(key, exp.Column) and not key.table)) and key.name.lower() in listed:
                key.replace(listed[key.name.lower()].unalias().copy())


def as_tsql(sql: str, make: Make, rewrite: Callable[[exp.Expr], exp.Expr] = lambda tree: tree) -> str:
    if not make.dialect:
        sql = _DB2_LOCKING.sub("", _DB2_REGISTER.sub("CURRENT_", sql))
    dialect = Dialect.get_or_raise(make.dialect)
    try:
        tokens = dialect.tokenize(sql)
        _check_size(tokens)
        trees = [rewrite(tree) for tree in dialect.parser().parse(tokens, sql) if tree]
        for tree in trees:
            for node in reversed(list(tree.walk())):
                _plainer(node, make)
        return ";\n".join(
            tree.sql("tsql", comments=False, unsupported_level=ErrorLevel.IGNORE) for tree in trees
        )
    except SqlglotError as cause:
        line = f" on line {cause.errors[0]['line']}" if isinstance(cause, ParseError) and cause.errors else ""
        raise Unreadable(f"its {make.title} SQL{line} is not understood") from None

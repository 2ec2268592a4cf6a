"""M's operators, and access to fields and items, on abstract values."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mssql_lineage.readers.bi.power_query.abstract import (
    NULL,
    Abstract,
    Document,
    Each,
    Items,
    Navigator,
    Record,
    Row,
    Scalar,
    Table,
    Unlisted,
    is_null,
    lineage_of,
)
from mssql_lineage.readers.bi.power_query.calls import read_column
from mssql_lineage.readers.bi.power_query.files import document, file_in
from mssql_lineage.readers.bi.power_query.library import text_value
from mssql_lineage.readers.bi.power_query.nodes import FieldAccess
from mssql_lineage.readers.bi.power_query.tables import (
    any_of,
    appended,
    as_table,
    guided,
    item_of,
    only,
    side_by_side,
    steered,
)
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import Value

_MOST_ITEMS = 100_000
_ON_NUMBERS: dict[str, Callable[[Any, Any], float | bool]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


def truth(value: Abstract) -> bool | None:
    return value.constant if isinstance(value, Scalar) and isinstance(value.constant, bool) else None


def _concatenated(left: Abstract, right: Abstract) -> Abstract:
    if (
        isinstance(left, Items)
        and isinstance(right, Items)
        and len(left.items) + len(right.items) < _MOST_ITEMS
    ):
        return Items([*left.items, *right.items])
    if isinstance(left, Record) and isinstance(right, Record):
        return Record({**left.fields, **right.fields})
    if isinstance(left, Table) or isinstance(right, Table):
        return appended([as_table(left), as_table(right)])
    if isinstance(left, Row | Record) or isinstance(right, Row | Record):
        return Row(side_by_side([as_table(left), as_table(right)]))
    if isinstance(left, Items | Each) or isinstance(right, Items | Each):
        return Each(any_of([item_of(left), item_of(right)]))
    return text_value(left.text + right.text, lineage_of([left, right]))


def binary(sign: str, left: Abstract, right: Abstract) -> Abstract:
    if sign == "&":
        return _concatenated(left, right)
    if sign == "??":
        return right if is_null(left) else any_of([left, right])
    value = lineage_of([left, right])
    if sign == "..":
        return Each(Scalar(value))
    if isinstance(left, Scalar) and isinstance(right, Scalar) and left.is_known and right.is_known:
        if sign in ("=", "<>"):
            return Scalar(value, (left.constant == right.constant) == (sign == "="))
        if sign in ("and", "or"):
            return right
        if sign in _ON_NUMBERS and isinstance(left.constant, float) and isinstance(right.constant, float):
            return Scalar(value, _ON_NUMBERS[sign](left.constant, right.constant))
    return Scalar(value)


def unary(sign: str, operand: Abstract) -> Abstract:
    if sign == "not" and (known := truth(operand)) is not None:
        return Scalar(constant=not known)
    if sign == "-" and isinstance(operand, Scalar) and isinstance(operand.constant, float):
        return Scalar(constant=-operand.constant)
    return Scalar(operand.lineage)


def _field(step: OuterStep, target: Abstract, name: str, optional: bool) -> Abstract:
    match target:
        case Record():
            return target.get(name)
        case Row() | Table():
            table = as_table(target)
            if optional and not table.may_have(name):
                return NULL
            cell = read_column(step, table, name, step.step.use)
            return Each(cell, table.rows) if target is table else guided(cell, Value(steering=table.rows))
        case Document():
            return Document(target.name.with_column(name.strip()))
        case Navigator():
            return (
                target
                if name == "Data" or target.listing is None
                else _field(step, target.listing, name, optional)
            )
    return Scalar(target.lineage)


def fields(step: OuterStep, target: Abstract, access: FieldAccess) -> Abstract:
    if not access.projects:
        return _field(step, target, access.names[0], access.optional)
    table = as_table(target)
    row = Row(replace(table, rows={}))
    chosen = only(table, {name: _field(step, row, name, access.optional) for name in access.names})
    return chosen if isinstance(target, Table | Navigator) else Row(chosen)


def item(step: OuterStep, target: Abstract, key: Abstract) -> Abstract:
    fields = {name: key.get(name) for name in key.fields} if isinstance(key, Record) else {}
    texts = {name: value.text for name, value in fields.items() if not is_null(value)}
    if isinstance(target, Navigator):
        return _navigated(target.child(texts))
    if isinstance(target, Items) and key.text.isdecimal():
        return target.items[int(key.text)] if int(key.text) < len(target.items) else NULL
    if isinstance(target, Table) and target.folder and "Item" in texts:
        # Direct Lake reads a lakehouse's table from its folder.
        path = "/".join((target.folder, "Tables", texts.get("Schema", ""), texts["Item"]))
        return _navigated(as_table(document(step, path)))
    if isinstance(target, Table) and target.folder and "Name" in texts:
        content = file_in(step, target.folder, texts)
        return Row(replace(target, columns={**target.columns, "Content": content}, rows={}))
    if isinstance(target, Table):
        compared = [read_column(step, target, name, "filter") for name in fields]
        return Row(steered(target, lineage_of([*compared, key]).labelled("")))
    return guided(item_of(target), key.lineage)


def _navigated(child: Abstract) -> Abstract:
    """Connectors call the field that leads on `Data`, `Items`, `Content` and other things."""
    return Row(Table(unlisted=Unlisted(lambda _: child, child.lineage)))

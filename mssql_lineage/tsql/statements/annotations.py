"""Follows what code says about objects: descriptions, and sensitivity classifications as tags."""

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.values import Relation, Value
from mssql_lineage.tsql.statements.arguments import Argument
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, STRING, Parts

_PARAMETERS = (
    "@name",
    "@value",
    *(f"@level{level}{part}" for level in range(3) for part in ("type", "name")),
)
#: Before SQL Server 2019, SSMS kept a classification in extended properties.
_TAGS = {"sys_sensitivity_label_name": "LABEL", "sys_information_type_name": "INFORMATION_TYPE"}


def _text(argument: Argument) -> str:
    texts = argument.slot.texts if isinstance(argument.slot, Value) else ()
    return texts[0].text if len(texts) == 1 and HOLE not in texts[0].text else ""


def _described(given: dict[str, str], scope: Scope) -> Name | None:
    """None for what is no object of ours, such as an index or a parameter."""
    schema, table, inner = (given.get(f"@level{level}name", "") for level in range(3))
    kind = fold(given.get("@level2type", ""))
    if not table or kind not in ("", "column", "trigger"):
        return None
    name = scope.step.catalog.full_name(
        (schema, inner if kind == "trigger" else table), scope.step.frame.context
    )
    return name.with_column(inner if kind == "column" else "")


def extended_property(_: Parts, arguments: list[Argument], scope: Scope, __: list[Relation] | None) -> None:
    """sp_addextendedproperty and sp_updateextendedproperty."""
    given = {each.name or name: _text(each) for each, name in zip(arguments, _PARAMETERS, strict=False)}
    catalog, what, text = scope.step.catalog, fold(given.get("@name", "")), given.get("@value", "").strip()
    if not (text and (name := _described(given, scope))):
        return
    if what in _TAGS:
        catalog.tags[name.key][_TAGS[what]] = text
    elif what == "ms_description" or (what == "description" and name.key not in catalog.descriptions):
        catalog.descriptions[name.key] = text


def classification(span: Span, scope: Scope) -> None:
    """ADD or DROP SENSITIVITY CLASSIFICATION. Either one replaces what a column had."""
    span.skip()
    if not span.take("SENSITIVITY", "CLASSIFICATION"):
        return
    span.skip()
    step, columns, tags = scope.step, [each.name() for each in span.until(("WITH",)).items()], {}
    for option in span.group().items() if span.take("WITH") else ():
        if option.peek() in _TAGS.values() and option.peek(2) == STRING:
            tags[option.peek()] = option.code.parts[option.at + 2][0].strip()
    for parts in columns:
        step.catalog.tags[
            step.catalog.full_name(parts[:-1], step.frame.context).with_column(parts[-1]).key
        ] = dict(tags)

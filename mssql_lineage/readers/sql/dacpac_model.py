"""Writes the T-SQL for each element of a dacpac's model.xml."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import PROPERTIES
from mssql_lineage.readers.sql import ddl

_TABLES = ("SqlTable", "SqlExternalTable", "SqlTableType")
_KEYS = {"SqlPrimaryKeyConstraint": "PRIMARY KEY", "SqlUniqueConstraint": "UNIQUE"}
_MODULE = re.compile(
    r"Sql(View|Procedure|DmlTrigger|DatabaseDdlTrigger|ScalarFunction|\w+TableValuedFunction)"
)


def parts_of(name: str) -> list[str]:
    return [part.replace("]]", "]") for part in re.findall(r"\[((?:[^\]]|\]\])*)\]", name)] or [name]


def _property(element: Element, name: str) -> str:
    found = element.find(f"{{*}}Property[@Name='{name}']")
    return "" if found is None else found.get("Value") or found.findtext("{*}Value", "")


def _related(element: Element, name: str) -> list[Element]:
    """The first child of each entry: an element, or a reference to one."""
    entries = element.iterfind(f"{{*}}Relationship[@Name='{name}']/{{*}}Entry")
    return [entry[0] for entry in entries if len(entry)]


def _names(element: Element, relationship: str) -> list[str]:
    return [each.get("Name", "") for each in _related(element, relationship)]


def _name(element: Element, relationship: str) -> str:
    return "".join(_names(element, relationship)[:1])


def _data_type(column: Element) -> str:
    """A property that has its default value is left out."""
    for kind in _related(column, "TypeSpecifier"):
        length, precision, scale = (
            int(_property(kind, each) or 0) for each in ("Length", "Precision", "Scale")
        )
        if name := _name(kind, "Type"):
            return ddl.data_type(name, -1 if _property(kind, "IsMax") == "True" else length, precision, scale)
    return "sql_variant"


def _column(element: Element) -> ddl.Column:
    return ddl.Column(
        parts_of(element.get("Name", ""))[-1],
        identity=_property(element, "IsIdentity") == "True",
        hidden=_property(element, "IsHidden") == "True",
        generated=_property(element, "GeneratedAlwaysType") not in ("", "0"),
        formula=_property(element, "ExpressionScript"),
        data_type=_data_type(element),
        nullable=_property(element, "IsNullable") != "False",
    )


def _columns(element: Element, *relationships: str) -> list[str]:
    """An entry refers to a column, or holds a specification that does."""
    entries = (each for name in relationships for each in _related(element, name))
    return [parts_of(each.get("Name") or _name(each, "Column"))[-1] for each in entries]


def _module(element: Element) -> str:
    """Empty if the model lacks its text."""
    holder = next(iter(_related(element, "FunctionBody")), element)
    body = _property(holder, "BodyScript") or _property(holder, "QueryScript")
    note = holder.find("{*}Annotation[@Type='SysCommentsObjectAnnotation']")
    if note is None or not body or not (header := _property(note, "HeaderContents")):
        return ""
    parent = "".join(each.get("Name", "") for each in _related(element, "Parent"))
    return (
        f"{ddl.renamed(header, element.get('Name', ''), parent)} {body} {_property(note, 'FooterContents')}"
    )


def definition(element: Element) -> str | None:
    """None for an object that has no part in lineage."""
    kind, name = element.get("Type", ""), element.get("Name", "")
    if kind in _TABLES and (columns := _related(element, "Columns")):
        return ddl.table(name, map(_column, columns), kind == "SqlTableType")
    if kind == "SqlSequence":
        return ddl.sequence(name)
    if kind == "SqlUserDefinedDataType":
        return ddl.alias_type(name, _name(element, "Type"))
    if kind == "SqlSecurityPolicy":
        predicates = _related(element, "Predicates")
        return ddl.policy(
            name, ((_property(each, "BodyScript"), _name(each, "TargetObject")) for each in predicates)
        )
    if kind == "SqlSynonym":
        return ddl.synonym(name, _property(element, "ForObjectScript"))
    return _module(element) if _MODULE.fullmatch(kind) else None


def _rule(kind: str, element: Element) -> str:
    if kind in _KEYS:
        return ddl.key(_KEYS[kind], _columns(element, "ColumnSpecifications"))
    if kind == "SqlForeignKeyConstraint":
        return ddl.foreign_key(
            _columns(element, "Columns"), _name(element, "ForeignTable"), _columns(element, "ForeignColumns")
        )
    if kind == "SqlCheckConstraint":
        return ddl.check(_property(element, "CheckExpressionScript"))
    if kind == "SqlDefaultConstraint":
        return ddl.default(
            _property(element, "DefaultExpressionScript"), parts_of(_name(element, "ForColumn"))[-1]
        )
    return ""


def _extended_property(element: Element) -> Iterator[tuple[str, str]]:
    """Its name starts with the type of what it is on, and its value is a literal."""
    kind, *owner, name = parts_of(element.get("Name", ""))
    value = re.fullmatch(r"(?s)\s*N?'(.*)'\s*", _property(element, "Value"))
    if value and name.lower() in PROPERTIES and len(owner) == (3 if kind == "SqlColumn" else 2):
        yield ddl.bracketed(*owner[:2]), ddl.extended_property(name, value[1].replace("''", "'"), *owner)


def additions(element: Element) -> Iterator[tuple[str, str]]:
    """What an element adds to a definition: the name of that object, and a statement."""
    kind, name = element.get("Type", ""), element.get("Name", "")
    if rule := _rule(kind, element):
        table = _name(element, "DefiningTable")
        yield table, ddl.constraint(table, parts_of(name)[-1], rule)
    elif table := _name(element, "IndexedObject"):
        if columns := _columns(element, "ColumnSpecifications", "IncludedColumns", "Columns", "Column"):
            yield table, ddl.index(table, parts_of(name)[-1], columns, _property(element, "FilterPredicate"))
    elif kind == "SqlExtendedProperty":
        yield from _extended_property(element)
    elif kind == "SqlTable":
        if past := _name(element, "TemporalSystemVersioningHistoryTable"):
            yield name, ddl.history(name, past)
        for column in _related(element, "Columns"):
            tags = _property(column, "SensitivityLabel"), _property(column, "SensitivityInformationType")
            if any(tags):
                yield name, ddl.classification(column.get("Name", ""), *tags)

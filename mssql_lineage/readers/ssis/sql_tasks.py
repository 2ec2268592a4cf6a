"""Follows Execute SQL tasks: their statement, their parameters, and what they put into variables."""

import posixpath
import re
from pathlib import PureWindowsPath
from xml.etree.ElementTree import Element

from mssql_lineage.base.errors import BadInput
from mssql_lineage.readers.ssis.documents import property_expressions
from mssql_lineage.readers.ssis.tasks import Task, marker
from mssql_lineage.readers.xml_documents import line_of
from mssql_lineage.tsql.state.scope import column_of
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.state.values import NOTHING, OPAQUE, Value
from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

_DEFINES = re.compile(r"\b(?:CREATE|ALTER)\s+(?:PROC|FUNCTION|TRIGGER|VIEW|SYNONYM|TABLE\s+(?!\[?#))", re.I)


def _from_file(task: Task, manager: str) -> str:
    """Its path is one on another machine, so the file is looked for beside the package."""
    folder, name = task.shared.folder, PureWindowsPath(task.connection(manager).address).name
    found = folder.spelled(posixpath.join(posixpath.dirname(task.shared.package.file), name))
    try:
        return folder.read(found or name)
    except (BadInput, OSError):
        raise Unreadable(f"its SQL is in {name}, which cannot be read beside the package") from None


def _statement(task: Task, data: Element) -> str:
    text, kind = data.get("SqlStatementSource", ""), data.get("SqlStmtSourceType", "DirectInput")
    if expression := property_expressions(task.element).get("sqlstatementsource"):
        text = task.worked_out(expression, text, is_sql=True)
    if kind == "Variable":
        return task.of_variable(text, is_sql=True)
    return _from_file(task, text) if kind == "FileConnection" else text


def _parameter(name: str) -> str:
    return marker(int(name[:6])) if name.isdecimal() else f"@{name.lstrip('@')}"


def definitions(task: Task) -> Script | None:
    """A task that defines objects, and takes and gives nothing, is read like any script."""
    data = task.element.find("ObjectData/SqlTaskData")
    if data is None or data.find("*") is not None or property_expressions(task.element):
        return None
    text = data.get("SqlStatementSource", "")
    if data.get("SqlStmtSourceType", "DirectInput") != "DirectInput" or not _DEFINES.search(text):
        return None
    try:
        connection = task.connection(data.get("Connection", ""))
    except Unreadable:
        return None
    if connection.kind != "database" or connection.as_saved or connection.make:
        return None
    context = task.context(connection)
    text = "\n" * (line_of(task.element) - 1) + text
    return Script(
        context.file, text, context.system, context.database, task.process, task.shared.options.variables
    )


def forget(task: Task, data: Element) -> None:
    """The variables that it sets are known only at run time."""
    for each in data:
        if each.tag == "ResultBinding" or each.get("ParameterDirection", "Input") != "Input":
            task.variables.find(each.get("DtsVariableName", "")).fill()


def follow(task: Task, data: Element) -> None:
    if task.element in task.shared.gathered or not (text := _statement(task, data)).strip():
        return
    given, outputs = dict[str, Value](), dict[str, str]()
    for each in data.iterfind("ParameterBinding"):
        name, variable = _parameter(each.get("ParameterName", "")), each.get("DtsVariableName", "")
        given[name] = task.variables.value(variable)._replace(
            texts=(Text(task.variables.text(f"@[{variable}]")),)
        )
        outputs |= {name: variable} if each.get("ParameterDirection", "Input") != "Input" else {}
    if data.get("IsStoredProc", "").lower() == "true":
        text = f"EXEC {text} " + ", ".join(
            f"{name} = {name}{' OUTPUT' if name in outputs else ''}" for name in given
        )
    forget(task, data)
    bindings = data.findall("ResultBinding")
    connection = task.connection(data.get("Connection", ""))
    results, left = task.sql(connection, text, given, list(outputs), has_results=bool(bindings))
    for name, variable in outputs.items():
        task.variables.find(variable).fill(left.get(name, NOTHING))
    rows = results[0] if results else OPAQUE
    for each in bindings:
        filled, name = task.variables.find(each.get("DtsVariableName", "")), each.get("ResultName", "")
        if data.get("ResultType") == "ResultSetType_Rowset":
            filled.rows = rows
            continue
        by_position = name.isdecimal() and name not in rows.positions
        value = rows.at(int(name[:6])) if by_position else column_of(task.step, rows, name)
        filled.fill(value._replace(base=None).with_rows(rows.all_rows([value])), HOLE)

"""Follows a package's tasks and containers, in the order of their constraints."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PureWindowsPath
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import process_at
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.readers.ssis import formulas, pipeline, sql_tasks, steps
from mssql_lineage.readers.ssis.connections import of_manager
from mssql_lineage.readers.ssis.documents import property_expressions
from mssql_lineage.readers.ssis.packages import catalog_name
from mssql_lineage.readers.ssis.tasks import Shared, Task
from mssql_lineage.readers.ssis.variables import Variables
from mssql_lineage.tsql.state.values import NOTHING, mixed
from mssql_lineage.tsql.statements import targets
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

_USES_DATABASE = re.compile(r"(Sql|OleDb|Odbc)(Command|BulkCopy|DataAdapter)")
_MOVES_DATA = re.compile(r"Transfer(SqlServerObjects|Database)|DataFactory|AzureSqlDW|AzureSynapse", re.I)
_OF_MICROSOFT = ("Microsoft.", "SSIS.", "STOCK:", "{")


def _children(container: Element) -> list[Element]:
    try:
        found = pipeline.in_order(container.findall("Executables/Executable"), steps.constraints(container))
    except Unreadable:
        found = container.findall("Executables/Executable")
    return found + container.findall("EventHandlers/EventHandler")


def _enter_loop(task: Task) -> None:
    """A loop sets its variables: to each file of a pattern, to each row of a record set, or to anything."""
    loop, variables, text, rows = task.element.find("ForEachEnumerator"), task.variables, HOLE, None
    if loop is not None:
        settings = {
            key.lower(): value for each in loop.iterfind("ObjectData//*") for key, value in each.items()
        }
        worked = {key: variables.text(each) for key, each in property_expressions(loop).items()}
        if "filespec" in settings:
            folder = worked.get("directory", settings.get("folder", "")).rstrip("\\/")
            pattern = worked.get("filespec", settings["filespec"])
            text = f"{folder}\\{pattern}" if settings.get("filenameretrievaltype", "0") == "0" else pattern
        rows = variables.find(settings.get("varname", "")).rows
    for each in task.element.iterfind("ForEachVariableMappings/*"):
        index = each.get("ValueIndex", "0")
        value = rows.at(int(index[:6])).with_rows(rows.rows) if rows and index.isdecimal() else NOTHING
        variables.find(each.get("VariableName", "")).fill(value, text)
    for kind, name, _ in formulas.references(task.element.get("AssignExpression", "").partition("=")[0]):
        if kind == "variable":
            variables.find(name).fill(variables.value(name))


def _assign(task: Task, expression: str) -> None:
    left, _, right = expression.partition("=")
    value = mixed(task.variables.value(name) for _, name, _ in formulas.references(right))
    for _, name, _ in formulas.references(left):
        variable = task.variables.find(name)
        variable.fill(value if value.has_sources else variable.constant, task.variables.text(right))


def _script(task: Task, project: Element) -> None:
    for name in filter(str.strip, project.get("ReadWriteVariables", "").split(",")):
        task.variables.find(name).fill()
    if any(_USES_DATABASE.search(item.text or "") for item in project.iterfind("ProjectItem")):
        task.fault("its script uses a database, and is not followed")


def _bulk_insert(task: Task, data: Element) -> None:
    file = task.table(task.connection(data.get("SourceConnectionName", ""), kind="file"), "", "read")
    connection, table = (
        task.connection(data.get("DestinationConnectionName", "")),
        data.get("DestinationTableName", ""),
    )
    if expression := property_expressions(task.element).get("destinationtablename"):
        table = task.worked_out(expression, table, is_sql=False)
    target = task.table(connection, table, "write")
    if target.base:
        task.note(target.base, "write", certain=False)
    targets.write(task.step_on(connection), target, [(target.base, file.unlisted)], file)


def _run_package(task: Task, data: Element) -> None:
    """Wherever it is deployed, the child is taken to be the package of that name beside this one."""
    manager = task.shared.managers.get(fold(data.findtext("Connection", "")))
    written = data.findtext("PackageName") or (
        "" if manager is None else of_manager(manager, task.variables).address
    )
    if expression := property_expressions(task.element).get("packagename"):
        written = task.variables.text(expression)
    stem = PureWindowsPath(written).name.removesuffix(".dtsx")
    name = catalog_name(task.shared.package.file, task.shared.folder)._replace(table=stem)
    if stem and HOLE not in stem:
        task.note(name, "call")
    else:
        task.step.outcome.unread["the package that it runs is known only at run time"] = None
        task.step.outcome.procedures.add(
            Name(exactly(name.system), exactly(name.database), "", exactly(stem or HOLE).replace(HOLE, "*"))
        )


def _work(task: Task, *, gathering: bool) -> None:
    data, kind = task.element.find("ObjectData/*"), task.element.get("ExecutableType", "")
    if data is None:
        _enter_loop(task)
    elif data.tag == "ExpressionTask":
        _assign(task, data.get("Expression", ""))
    elif data.tag == "ScriptProject":
        _script(task, data)
    elif data.tag == "SqlTaskData":
        (sql_tasks.forget if gathering else sql_tasks.follow)(task, data)
    elif gathering:
        return
    elif data.tag == "pipeline":
        pipeline.follow(task, data)
    elif data.tag == "ExecutePackageTask":
        _run_package(task, data)
    elif data.tag == "BulkInsertTaskData":
        _bulk_insert(task, data)
    elif _MOVES_DATA.search(kind) or not kind.startswith(_OF_MICROSOFT):
        task.fault(f"a task of the kind {kind.partition(',')[0]} is not followed")


def tasks(shared: Shared, *, gathering: bool = False) -> Iterator[Task]:
    """Give each enabled task, and then follow it. While gathering definitions, only variables are set."""
    project, package = Variables(), shared.package
    project.add_parameters(package.project.parameters, "$Project")
    waiting = [(package.root, project, package.name)]
    while waiting:
        element, outer, path = waiting.pop()
        if steps.is_disabled(element):
            continue
        process = shared.options.process or process_at(path)
        task = Task(shared, outer.inner(element), process, element, "Task")
        yield task
        task.attempt(partial(_work, task, gathering=gathering))
        for child in reversed(_children(element)):
            waiting.append((child, task.variables, steps.path_of(child, path)))

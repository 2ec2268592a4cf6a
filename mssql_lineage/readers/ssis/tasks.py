"""One task or component as it is followed: its settings, its connections, and the SQL that it runs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from mssql_lineage.model.catalog import Use
from mssql_lineage.model.external_names import from_path
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.code_folder import CodeFolder, system_of
from mssql_lineage.readers.dialects import Make, as_tsql
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.readers.ssis import connections
from mssql_lineage.readers.ssis.connections import Connection
from mssql_lineage.readers.ssis.documents import property_expressions
from mssql_lineage.readers.ssis.packages import Package
from mssql_lineage.readers.ssis.variables import Variables
from mssql_lineage.readers.xml_documents import line_of
from mssql_lineage.tsql.queries import sources
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.state.frame import Frame
from mssql_lineage.tsql.state.scope import Scope
from mssql_lineage.tsql.state.step import Run, Step
from mssql_lineage.tsql.state.texts import Text
from mssql_lineage.tsql.state.unread import patterns_of
from mssql_lineage.tsql.state.values import OPAQUE, Relation, Value
from mssql_lineage.tsql.statements import interpreter
from mssql_lineage.tsql.syntax.batches import batches, expanded
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.splitter import split
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

_ODBC_CALL = re.compile(r"\A\s*\{\s*(\?\s*=)?\s*call\s+([^(}]+)(?:\((.*)\))?\s*\}\s*\Z", re.I | re.S)
#: Joins a workbook's database and schema, while its sheets pass for tables of a database.
_IN_WORKBOOK = "\ue004"


def placed(name: Name) -> Name:
    """A sheet is a table, and its workbook the schema. Other names are as they were."""
    database, joint, schema = name.database.partition(_IN_WORKBOOK)
    return (
        Name(name.system, database, schema, name.table.strip("'").removesuffix("$"), name.column)
        if joint
        else name
    )


def marker(position: int) -> str:
    """The variable that stands for a statement's `?`."""
    return f"@Param_{position}"


def _with_markers(sql: str) -> str:
    sql = _ODBC_CALL.sub(lambda found: f"EXEC {found[1] or ''} {found[2]} {found[3] or ''}", sql)
    code = Code(sql)
    cuts = [code.starts[at] for at, word in enumerate(code.words) if word == "?"]
    pieces = [sql[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(sql)], strict=True)]
    return pieces[0] + "".join(f"{marker(at)} {piece}" for at, piece in enumerate(pieces[1:]))


@dataclass
class Shared:
    """What the tasks of one package have in common."""

    package: Package
    folder: CodeFolder
    options: ReadOptions
    run: Run
    #: The tasks whose SQL was read as a script.
    gathered: set[Element] = field(default_factory=set)
    #: For each connection, the #tables made on it.
    sessions: dict[str, Frame] = field(default_factory=dict)
    caches: dict[str, Relation] = field(default_factory=dict)
    #: The make of each database that is not SQL Server's, by its folded system and name.
    makes: dict[tuple[str, str], Make] = field(default_factory=dict)
    #: The files and sheets that it reads or writes.
    files: set[Name] = field(default_factory=set)
    managers: dict[str, Element] = field(init=False)

    def __post_init__(self) -> None:
        own = self.package.root.iterfind("ConnectionManagers/ConnectionManager")
        self.managers = {
            fold(key): manager
            for level, managers in (("Project", self.package.project.connections), ("Package", own))
            for manager in managers
            for name in [manager.get("ObjectName", "")]
            for key in (manager.get("DTSID", name), name, f"{level}.ConnectionManagers[{name}]")
        }


class Task:
    def __init__(
        self, shared: Shared, variables: Variables, process: str, element: Element, verb: str
    ) -> None:
        self.shared, self.variables, self.process, self.element = shared, variables, process, element
        self._outer = OuterStep(
            shared.run, shared.options, process, shared.package.file, line_of(element), verb
        )
        self.step = self._outer.step

    def attempt(self, work: Callable[[], object]) -> None:
        interpreter.attempt(self.step, work, self.element)
        # What gave nothing this time may have given flows before.
        outcome = self.step.outcome
        outcome.parse_failed |= bool(outcome.faults) and not outcome.has_sources

    def counts(self, *, found: bool) -> None:
        """It moves data, so it is part of the coverage."""
        self.step.outcome.moves_data = True
        self.step.outcome.has_sources |= found

    def fault(self, cause: str) -> None:
        self.step.outcome.moves_data = True
        self.step.fault(cause)

    def worked_out(self, expression: str, saved: str, *, is_sql: bool) -> str:
        """SQL may keep its holes. Where nothing else is known, the saved text is used, and that is said."""
        text = self.variables.text(expression)
        if HOLE not in text or (is_sql and text.strip(f"{HOLE} ")) or HOLE in saved or not saved.strip():
            return text
        self.fault(
            f"its {'SQL' if is_sql else 'table'} is set at run time, so the one saved in the package is used"
        )
        return saved

    def of_variable(self, name: str, *, is_sql: bool) -> str:
        return self.worked_out(f"@[{name}]", self.variables.find(name).saved, is_sql=is_sql)

    def connection(self, *references: str, kind: str = "database") -> Connection:
        keys = (fold(each).removesuffix(":external").removesuffix(":invalid") for each in references)
        manager = next((self.shared.managers[key] for key in keys if key in self.shared.managers), None)
        if manager is None:
            name = references[0].partition("[")[2].removesuffix("]")
            cause = f"its connection {name or 'manager'} is missing; load the folder that holds its .conmgr"
            if not name:
                raise Unreadable(cause)
            # Its name stands for its system, so that an alias can still place it.
            self.fault(cause)
            return Connection(name, kind, name)
        found = connections.of_manager(manager, self.variables)
        if found.as_saved:
            uses_project = "$Project::" in "".join(property_expressions(manager).values())
            lacking = uses_project and not self.shared.package.project.parameters
            why = "needs Project.params, which is missing" if lacking else "is set at run time"
            self.fault(f"the connection {found.name} {why}, so the address saved in the package is used")
        return found

    def context(self, connection: Connection) -> Context:
        options, home = self.shared.options, self.step.frame.context
        if connection.kind != "database":
            file = from_path(connection.address or connection.name)
            return home._replace(
                system=file.system, database=file.database + _IN_WORKBOOK + "/".join(filter(None, file[2:4]))
            )
        system = options.shared.system_at(connection.address) if connection.address else system_of(options)
        database = connection.database or (not connection.make and options.database) or DEFAULT_DATABASE
        system, database = options.shared.aliases.place(system, database)[:2]
        if connection.make:
            self.shared.makes[fold(system), fold(database)] = connection.make
        return home._replace(system=system, database=database)

    def _session(self, connection: Connection) -> Frame:
        frame = self.shared.sessions.setdefault(connection.name, Frame(self.context(connection)))
        frame.context, frame.exec_statement = self.context(connection), self.step.as_exec_statement()
        return frame

    def note(self, name: Name, use: Use, *, certain: bool = True) -> None:
        """A task names things in its settings, so a usage has the task's line, and its name as the text."""
        text = self.element.get("name") or self.element.get("ObjectName", "")
        self._outer.note(name, use, text, certain=certain)

    def table(self, connection: Connection, written: str, use: Use) -> Relation:
        relation = self._table(connection, written)
        if relation.base:
            self.note(relation.base, use)
            if connection.kind != "database":
                self.shared.files.add(relation.base)
        return relation

    def _table(self, connection: Connection, written: str) -> Relation:
        if connection.kind == "file":
            return self.step.catalog.relation(from_path(connection.address or connection.name))
        if HOLE in written or not written.strip():
            self.fault("its table is known only at run time" if written.strip() else "it names no table")
            self.step.outcome.tables |= patterns_of([Text(written)], self.step_on(connection))
            return OPAQUE
        code = Code(written.replace("`", '"') if connection.kind == "database" else "")
        parts = code.parts[0] if len(code.words) == 1 and code.parts[0] else (written.strip().strip("[]`"),)
        inner = Step(self.step.run, self._session(connection), code.span(), "")
        inner.notes_usages = False
        relation = sources.named(parts, Scope(inner, code), 0).relation
        self.step.outcome.faults |= inner.outcome.faults
        return relation

    def step_on(self, connection: Connection) -> Step:
        """For a write that may land in one of the connection's #tables."""
        step = Step(self.step.run, self._session(connection), self.step.span, "")
        step.outcome = self.step.outcome
        return step

    def sql(
        self,
        connection: Connection,
        text: str,
        given: Mapping[str, Value],
        wanted: Sequence[str] = (),
        *,
        has_results: bool = True,
    ) -> tuple[list[Relation], dict[str, Value]]:
        """Follow SQL with these variables. Gives its result sets, and what it leaves in those wanted."""
        frame, results = self._session(connection), list[Relation]()
        frame.results = results if has_results else None
        if connection.kind == "workbook":
            text = re.sub(r"`([^`]*)`", r"[\1]", text)
        elif connection.make and not _ODBC_CALL.match(text):
            text = as_tsql(text, connection.make)
        for batch, _ in batches(expanded(text, self.shared.options.variables)):
            frame.state.slots = {key: slot for key, slot in frame.state.slots.items() if key[1][0] != "@"}
            for name, value in given.items():
                frame.make(fold(name), value)
            span = Code(_with_markers(batch)).span()
            interpreter.follow(split(span), self.step.run, frame)
            _rename(results, span.code)
        left = {name: slot for name in wanted if isinstance(slot := frame.get(fold(name)), Value)}
        return results, left


def _rename(results: list[Relation], code: Code) -> None:
    """WITH RESULT SETS names the columns of a procedure's result by position."""
    span = code.span()
    span.until(("RESULT",))
    if span.take("RESULT", "SETS") and (span.peek(), span.peek(1)) == ("(", "("):
        names = [each.name()[-1] for each in span.group().group().items()]
        fitting = [
            each for each in results if each.unknown_from is not None or len(each.columns) == len(names)
        ]
        results[:] = [each.renamed(names) for each in fitting] or [
            replace(each, columns=(), unknown_from=0) for each in results
        ]

"""The variables and parameters that a task sees: the text of each, and the columns that went into it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.ssis import formulas
from mssql_lineage.readers.ssis.documents import is_true, properties
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value, mixed
from mssql_lineage.tsql.syntax.words import HOLE

#: Stands for a value that no column gives. It has no system, so it makes no flow by itself.
CONSTANT = Name("", table="constant")
_DEEPEST = 30


@dataclass(eq=False)
class Variable:
    name: str
    #: As the package was saved.
    saved: str
    expression: str = ""
    text: str = HOLE
    value: Value = NOTHING
    #: What it holds, if it is a record set.
    rows: Relation | None = None

    @property
    def constant(self) -> Value:
        return Value({CONSTANT: f"@[{self.name}]"})

    def fill(self, value: Value = NOTHING, text: str = HOLE) -> None:
        """A task sets it, so its saved value no longer counts."""
        self.value, self.text = value, text


@dataclass
class Variables:
    """Those of one container or task, and of all around it."""

    #: By folded name, with and without the namespace, and by id.
    known: dict[str, Variable] = field(default_factory=dict)
    parent: "Variables | None" = None

    def _add(self, name: str, identifier: str, saved: str, expression: str = "") -> None:
        variable = Variable(name, saved, expression)
        variable.fill(variable.constant, saved)
        self.known.update(dict.fromkeys(map(fold, (name, name.partition("::")[2], identifier)), variable))
        self.known.pop("", None)

    def add_parameters(self, parameters: Iterable[Element], namespace: str) -> None:
        for each in parameters:
            found = properties(each)
            saved = found.get("value", found.get("parametervalue", ""))
            secret = is_true(found.get("sensitive") or each.get("Sensitive"))
            name = f"{namespace}::{each.get('Name') or each.get('ObjectName')}"
            self._add(name, found.get("id") or each.get("DTSID", ""), HOLE if secret else saved)

    def inner(self, container: Element) -> "Variables":
        inner = Variables(parent=self)
        inner.add_parameters(container.iterfind("PackageParameters/PackageParameter"), "$Package")
        for each in container.iterfind("Variables/Variable"):
            name = f"{each.get('Namespace', 'User')}::{each.get('ObjectName')}"
            expression = each.get("Expression", "") if is_true(each.get("EvaluateAsExpression")) else ""
            inner._add(name, each.get("DTSID", ""), each.findtext("VariableValue", ""), expression)
        return inner

    def find(self, name: str) -> Variable:
        """One that is not declared, such as the system's, has text that is known only at run time."""
        scope: Variables | None = self
        while scope and fold(name) not in scope.known:
            scope = scope.parent
        if scope:
            return scope.known[fold(name)]
        return Variable(name, HOLE, value=Variable(name, HOLE).constant)

    def text(self, expression: str) -> str:
        known: dict[str, str] = {}

        def of_variable(name: str, depth: int) -> str:
            if name not in known:
                variable, known[name] = self.find(name), HOLE
                if not variable.expression:
                    known[name] = variable.text
                elif depth < _DEEPEST:
                    known[name] = formulas.text_of(variable.expression, lambda n: of_variable(n, depth + 1))
            return known[name]

        return formulas.text_of(expression, lambda name: of_variable(name, 0))

    def value(self, name: str) -> Value:
        """Its own, or that of all the variables that its expression uses."""
        seen, waiting = {}, [self.find(name)]
        while waiting:
            variable = waiting.pop()
            if variable.name not in seen:
                seen[variable.name] = variable.value
                used = formulas.references(variable.expression)
                waiting += [self.find(other) for kind, other, _ in used if kind == "variable"]
        return mixed(seen.values())

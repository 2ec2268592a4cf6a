"""The part of tsql.py that loads .NET, and so has a process of its own.

Its argument is the folder of assemblies. It reads {name: script} and prints the findings, both as JSON.
With a second argument, it prints the columns that each module refers to.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any

import_module("pythonnet").load("coreclr")
for _name in ("TransactSql.ScriptDom", "Dac.Extensions", "Dac"):
    import_module("System.Reflection").Assembly.LoadFrom(f"{sys.argv[1]}/Microsoft.SqlServer.{_name}.dll")
models = import_module("Microsoft.SqlServer.Dac.Model")
dom = import_module("Microsoft.SqlServer.TransactSql.ScriptDom")
streams = import_module("System.IO")

_MODULE = re.compile(r"Create(OrAlter)?(Procedure|View|Function|Trigger)Statement")
_DEFINITION = re.compile(r"Create(Table|Index|Schema|TypeTable|TypeUddt|Sequence|Synonym|Role)Statement")
_UNBOUND = re.compile(r"(Drop|Use|Create|Alter|Grant|Deny|Revoke|Reconfigure)\w*Statement")
# The binder has no model of the system objects.
_SYSTEM = re.compile(r"\[(sys|INFORMATION_SCHEMA|msdb|master|tempdb)\]\.|\[dbo\]\.\[[sx]p_", re.I)
_UNRESOLVED = (71501, 71502, 71561, 71562)


def kind(node: Any) -> str:
    return str(node.GetType().Name)


def text(node: Any) -> str:
    tokens = node.ScriptTokenStream
    return "".join(tokens[i].Text or "" for i in range(node.FirstTokenIndex, node.LastTokenIndex + 1))


def leaves(statements: Iterable[Any]) -> Iterator[Any]:
    """The simple statements, wherever they are nested."""
    for each in statements:
        if isinstance(each, dom.IfStatement):
            yield from leaves(side for side in (each.ThenStatement, each.ElseStatement) if side is not None)
        elif isinstance(each, dom.WhileStatement):
            yield from leaves([each.Statement])
        elif isinstance(each, dom.TryCatchStatement):
            yield from leaves([*each.TryStatements.Statements, *each.CatchStatements.Statements])
        elif getattr(each, "StatementList", None) is not None:
            yield from leaves(each.StatementList.Statements)
        else:
            yield each


def literals(statements: Iterable[Any]) -> Iterator[Any]:
    """The SQL that is passed as one literal to EXEC(), sp_executesql or @input_data_1."""
    for each in leaves(statements):
        source = each.InsertSpecification.InsertSource if isinstance(each, dom.InsertStatement) else None
        if isinstance(source, dom.ExecuteInsertSource):
            entity = source.Execute.ExecutableEntity
        elif isinstance(each, dom.ExecuteStatement):
            entity = each.ExecuteSpecification.ExecutableEntity
        else:
            continue
        if isinstance(entity, dom.ExecutableStringList):
            values = list(entity.Strings) if entity.Strings.Count == 1 else []
        elif re.match(r"[\w.\[\]]*sp_executesql", text(entity), re.I):
            values = [given.ParameterValue for given in entity.Parameters][:1]
        else:
            named = (given for given in entity.Parameters if given.Variable is not None)
            values = [given.ParameterValue for given in named if given.Variable.Name == "@input_data_1"]
        yield from (value for value in values if isinstance(value, dom.StringLiteral))


def parse(sql: str) -> Any:
    return dom.TSql150Parser(True).Parse(streams.StringReader(sql), None)


def syntax_errors(sql: str, where: str) -> Iterator[str]:
    script, errors = parse(sql)
    for error in errors:
        yield f"{where}:{error.Line}:{error.Column}: syntax SQL{error.Number}: {error.Message}"
    for batch in [] if errors.Count else script.Batches:
        for literal in literals(batch.Statements):
            yield from syntax_errors(literal.Value, f"{where}:{literal.StartLine} (literal)")


def units(sql: str, where: str, only_declared: bool = False) -> Iterator[tuple[str, str]]:
    """Each CREATE with its place. The binder takes nothing else, so other batches become procedures."""
    for batch in parse(sql)[0].Batches:
        at = f"{where}:{batch.StartLine}"
        if _MODULE.fullmatch(kind(batch.Statements[0])):
            yield at, re.sub(r"\ACREATE\s+OR\s+ALTER\b", "CREATE", text(batch), flags=re.I)
            continue
        simple = list(leaves(batch.Statements))
        defined = [s for s in simple if _DEFINITION.fullmatch(kind(s)) and not re.match(r"[^(]*#", text(s))]
        for each in defined:
            yield f"{where}:{each.StartLine}:{each.StartColumn}", text(each)
        for literal in literals(simple):
            if re.match(r"\s*CREATE\b", literal.Value, re.I):
                yield from units(literal.Value, f"{at} (literal {literal.StartOffset})", only_declared)
        if not (defined or only_declared) and not all(_UNBOUND.fullmatch(kind(each)) for each in simple):
            body = "\n".join(f"{text(each)};" for each in batch.Statements if kind(each) != "UseStatement")
            yield at, f"CREATE PROCEDURE [batch {at[-100:].replace(']', '')}] AS\n{body}"


def binding_errors(scripts: dict[str, str]) -> list[str]:
    model = models.TSqlModel(models.SqlServerVersion.Sql150, models.TSqlModelOptions())
    for name, script in scripts.items():
        for where, sql in units(script, name):
            try:
                model.AddOrUpdateObjects(sql, where, models.TSqlObjectOptions())
            except models.DacModelException as error:
                # The model accepts nothing more after such an error.
                return [f"{where}: bind SQL{said.Number}: {said.Message}" for said in error.Messages]
    ours = (m for m in model.Validate() if not (m.Number in _UNRESOLVED and _SYSTEM.search(m.Message)))
    return list(dict.fromkeys(f"bind SQL{said.Number}: {said.Message}" for said in ours))


def _model_of(definitions: list[tuple[str, str]]) -> Any:
    """Without those that the model refuses. It accepts nothing more after one, and so is made again."""
    while True:
        model = models.TSqlModel(models.SqlServerVersion.Sql150, models.TSqlModelOptions())
        for where, sql in definitions:
            try:
                model.AddOrUpdateObjects(sql, where, models.TSqlObjectOptions())
            except models.DacModelException:
                definitions.remove((where, sql))
                break
        else:
            return model


def references(scripts: dict[str, str]) -> list[tuple[list[str], list[str]]]:
    """Each procedure, view and function, with each column of another object that the binder finds in it."""
    parsed = {name: sql for name, sql in scripts.items() if not parse(sql)[1].Count}
    model = _model_of([unit for name, sql in parsed.items() for unit in units(sql, name, only_declared=True)])
    found = []
    for module in (models.Procedure, models.View, models.ScalarFunction, models.TableValuedFunction):
        kinds = import_module("System").Array[models.ModelTypeClass]([module.TypeClass])
        for each in model.GetObjects(models.DacQueryScopes.UserDefined, kinds):
            own = list(each.Name.Parts)
            for used in each.GetReferenced(module.BodyDependencies):
                name = list(used.Name.Parts)
                if used.ObjectType.Name == "Column" and len(name) == 3 and name[:2] != own:
                    found.append((own, name))
    return found


def findings(scripts: dict[str, str]) -> list[str]:
    found = [error for name, sql in scripts.items() for error in syntax_errors(sql, name)]
    return found or binding_errors(scripts)


if __name__ == "__main__":
    json.dump((references if sys.argv[2:] else findings)(json.load(sys.stdin)), sys.stdout)

"""Notes each place where code names an object. A name is given by its batch and its position there."""

from mssql_lineage.model.catalog import Usage, Use
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import UNDEFINED, Defect
from mssql_lineage.tsql.state import unread
from mssql_lineage.tsql.state.outcome import Place
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import Mention, Value
from mssql_lineage.tsql.syntax import lines
from mssql_lineage.tsql.syntax.columns import BUILT_IN_TYPES
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import HOLE, Parts, Unreadable


def _place(step: Step, code: Code, at: int) -> Place:
    place, written = step.outcome.place, step.written
    if code is written.code:
        return Place(place.process, place.file, code.line(at))
    # The SQL of a package's task has no statement around it, and stands at the task.
    key = (_place, at, written.code, written.end)
    if written and key not in code.memo:
        code.memo[key] = lines.line_in_strings(written, code, at)
    return Place(place.process, place.file, line) if (line := code.memo.get(key)) else place


def note(
    step: Step, name: Name, code: Code, at: int, use: Use | None = None, *, certain: bool = True
) -> Place:
    place, use = _place(step, code, at), use or step.use
    if not (step.notes_usages and name.system):
        return place
    known = step.run.usages.get((name, use, place))
    if (not known or known.certain > certain) and HOLE not in "".join(name):
        holder, line = (step.written.code, place.line) if step.written else (code, code.line(at))
        text = lines.text_of(holder, line, name.column or name.table)
        step.run.usages[name, use, place] = Usage(name, place.process, use, *place[1:], text, certain)
    return place


def note_undefined(step: Step, name: Name, code: Code, at: int) -> None:
    """For a type, or a procedure named as the system's are. It is no usage, but the user's may be gone."""
    if step.notes_usages and name.table.lower() not in BUILT_IN_TYPES and name.schema.lower() != "sys":
        step.run.defects[Defect(UNDEFINED, name, "", *_place(step, code, at))] = None


def note_column(step: Step, column: Name, value: Value, code: Code, at: int) -> Value:
    """Gives the value, with this place on the column unless it has one from a subquery."""
    place = note(step, column, code, at)
    if len(value.direct) != 1 or column not in value.direct or isinstance(next(iter(value.direct)), Mention):
        return value
    mention, module = Mention(*column), step.frame.module
    mention.place, mention.is_called = place, bool(step.callee or (module and module.kind == "function"))
    return Value({mention: value.direct[column]}, value.steering, value.rows, value.texts, value.base)


def note_copy(step: Step, named: str, value: Value, code: Code, at: int) -> Value:
    """For a column of a subquery. It names the permanent column that it copies, if it has kept that name."""
    if value.base and value.base.system and fold(value.base.column) == fold(named):
        return note_column(step, value.base, value, code, at)
    return value


def note_object(step: Step, parts: Parts, code: Code, at: int, use: Use | None = None) -> Name:
    """Gives what the name means. Through a synonym, it uses both that and what it stands for."""
    if not parts[-1].strip():
        # An empty parameter was pasted there, and a run will have any name in its place.
        step.outcome.tables.add(unread.anything(step))
        raise Unreadable("a name is empty, so it is known only at run time")
    name, written = step.resolve(parts), step.catalog.written_name(parts, step.frame.context)
    if written.key != name.key:
        note(step, written, code, at, use)
    note(step, name, code, at, use)
    return name

"""Keeps what #tables, ##tables and table variables hold. They are never shown; values pass through them."""

from collections.abc import Sequence
from dataclasses import replace

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.frame import Temporary
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import Relation, Value, either_relation
from mssql_lineage.tsql.syntax.columns import Column
from mssql_lineage.tsql.syntax.definitions import Table
from mssql_lineage.tsql.syntax.words import Parts

NOT_MADE = "is not made by this code or by any that calls it"


def is_temporary(parts: Parts) -> bool:
    return parts[-1][:1] == "#" or (len(parts) == 1 and parts[0][:1] == "@")


def name_of(name: str) -> Name:
    return Name("", table=fold(name))


def empty(name: str, columns: Sequence[Column]) -> Temporary:
    home = name_of(name)
    cells = [(column.name, Value(texts=(), base=home.with_column(column.name))) for column in columns]
    # An identity is no text that is known.
    cells = [(n, Value(base=v.base) if c.role else v) for (n, v), c in zip(cells, columns, strict=True)]
    return Temporary(Table(home, list(columns)), Relation(cells, base=home))


def of_rows(name: str, rows: Relation) -> Temporary:
    """A temporary table that starts with these rows."""
    home = name_of(name)
    cells = [(column, value._replace(base=home.with_column(column))) for column, value in rows.columns]
    return Temporary(
        Table(home, [Column(column) for column in rows.names]),
        replace(rows, columns=cells, base=home, derived=False),
    )


def _with_shared(step: Step, key: str, own: Relation, shared: Relation) -> Relation:
    last = step.frame.state.shared.get(key)
    if not (last and last[0] is own and last[1] is shared):
        last = step.frame.state.shared[key] = own, shared, either_relation(own, shared)
    return last[2]


def find(step: Step, name: str) -> Temporary:
    """Any session may fill a ##table, so it also holds what all other code puts into it."""
    key = fold(name)
    slot, shared = step.frame.get(key), step.catalog.global_temporaries.get(key)
    if key.startswith("##"):
        step.run.depend_on(key)
    if isinstance(slot, Temporary):
        return slot._replace(relation=_with_shared(step, key, slot.relation, shared)) if shared else slot
    if shared:
        return of_rows(name, shared)
    step.outcome.needs_caller = True
    step.fault(f"{name} {NOT_MADE}")
    return Temporary(Table(name_of(name), [], complete=False), Relation(unknown_from=0, base=name_of(name)))


def keep(step: Step, temporary: Temporary, *, new: bool = False) -> None:
    key = temporary.table.name.table
    (step.frame.make if new else step.frame.set)(key, temporary)
    if key.startswith("##"):
        known = step.catalog.global_temporaries.get(key)
        step.catalog.global_temporaries[key] = both = either_relation(
            known or temporary.relation, temporary.relation
        )
        step.catalog.versions[key] += known is None or both.size != known.size


def change_column(step: Step, name: str, old: str, new: str = "") -> None:
    """Rename a column, or with no new name, drop it."""
    slot = step.frame.get(fold(name))
    if not isinstance(slot, Temporary) or (at := slot.relation.positions.get(fold(old))) is None:
        return
    cells, gap = list(slot.relation.columns), slot.relation.unknown_from
    cells[at : at + 1] = [(new, cells[at][1]._replace(base=name_of(name).with_column(new)))] if new else []
    columns = [c._replace(name=new) if fold(c.name) == fold(old) else c for c in slot.table.columns]
    table = replace(slot.table, columns=[column for column in columns if column.name])
    gap = gap - 1 if gap and gap > at and not new else gap
    keep(step, Temporary(table, replace(slot.relation, columns=cells, unknown_from=gap)))


def clear(step: Step, name: str) -> None:
    if isinstance(slot := step.frame.get(fold(name)), Temporary) and slot.relation.unknown_from is None:
        keep(step, empty(name, slot.table.columns))

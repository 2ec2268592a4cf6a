"""Finds whose column a name is, where no definition lists it. What cannot be told is marked uncertain."""

from collections.abc import Sequence

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.step import Step
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value, column_value, mixed
from mssql_lineage.tsql.syntax.words import HOLE

NO_COLUMNS = frozenset(("identitycol", "rowguidcol"))


def shown(relation: Relation) -> str:
    home = None if relation.derived else relation.base
    if home and not home.system:
        return "a temporary table"
    return ".".join(filter(None, home[2:4])) if home else "a subquery"


def _known_to_have(step: Step, tables: Sequence[Name], column: str) -> list[Name]:
    """Those for which some statement names the column."""
    for table in tables:
        step.run.depend_on((table.key, fold(column)))
    return [table for table in tables if fold(column) in step.catalog.inferred_columns.get(table.key, ())]


def _of_any(tables: Sequence[Name], column: str) -> Value:
    return Value({table.with_column(column.strip()): "" for table in tables}).as_uncertain()


def _inferred(step: Step, table: Name, column: str, extra: Value) -> Value:
    value = column_value(step.catalog.infer_column(table, column))
    return mixed([value, extra]) if extra.has_sources else value


def unlisted(step: Step, relations: Sequence[Relation], column: str) -> Value:
    """A column that none of these lists, although any of them may have it."""
    if len(relations) == 1 == len((only := relations[0]).unknown_column_tables):
        return _inferred(step, only.unknown_column_tables[0], column, only.unknown_column_value)
    tables = list(dict.fromkeys(table for relation in relations for table in relation.unknown_column_tables))
    others = [relation for relation in relations if not relation.unknown_column_tables]
    if len(tables) + len(others) > 1:
        having = _known_to_have(step, tables, column)
        if len(having) != 1:
            if tables:
                names = " or ".join(".".join(filter(None, table[2:4])) for table in tables)
                step.fault(
                    f"{column} may be in {names}{' or elsewhere' if others else ''}; define them to tell"
                )
            extra = mixed(relation.unknown_column_value for relation in relations)
            return mixed([_of_any(tables, column), extra.as_uncertain()])
        tables = having
        relations = [relation for relation in relations if having[0] in relation.unknown_column_tables]
    extra = mixed(relation.unknown_column_value for relation in relations)
    return _inferred(step, tables[0], column, extra) if tables else extra


def _shown_whole(step: Step, relation: Relation) -> list[Name]:
    """The tables of which it has every column, as by `*`, and so would have any that they gained."""
    if relation.base and relation.base.system and not relation.derived:
        return [relation.base]
    sources = {name for value in relation.values for name in value.direct}
    found = []
    for table in sorted(relation.tables):
        step.run.depend_on(table.key)
        own = step.catalog.relation(table)
        columns = [(fold(name), value.base) for name, value in own.columns if fold(name) not in own.hidden]
        if columns and all(key in relation.positions and name in sources for key, name in columns):
            found.append(table)
    return found


def missing(step: Step, relations: Sequence[Relation], column: str) -> Value:
    """A column that all these lack. A definition is often older than the code, so the code is believed."""
    if fold(column) in NO_COLUMNS:
        return NOTHING
    where = " or ".join(dict.fromkeys(map(shown, relations)))
    step.fault(f"there is no column {column}" + (f" in {where}" if where else ""))
    for relation in relations:
        owner = (not relation.derived and relation.base) or Name("")
        message = f"There is no column {column} in {where.replace('a subquery', 'the result of a query')}."
        step.defect("missing-column", owner.with_column(column.strip()), message)
    tables = list(dict.fromkeys(table for each in relations for table in _shown_whole(step, each)))
    if not tables:
        return Value({table: "" for each in relations for table in sorted(each.tables)}).as_uncertain()
    having = tables if len(tables) == 1 else _known_to_have(step, tables, column)
    if len(having) == 1:
        return column_value(step.catalog.infer_column(having[0], column))
    return _of_any(tables, column)


def column_of(step: Step, relation: Relation, column: str) -> Value:
    if (at := relation.positions.get(fold(column))) is not None:
        return relation.columns[at][1]
    if HOLE in column or column[:1] == "$":
        return NOTHING
    return (missing if relation.unknown_from is None else unlisted)(step, [relation], column)

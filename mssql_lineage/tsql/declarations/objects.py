"""Lists what a feed's code defines, once all code has been followed."""

from collections.abc import Iterable, Iterator, Mapping

from mssql_lineage.model.catalog import CatalogObject, ResultSource
from mssql_lineage.model.flows import Kind
from mssql_lineage.model.names import fold
from mssql_lineage.tsql.declarations.gather import Codebase
from mssql_lineage.tsql.declarations.schema import Schema
from mssql_lineage.tsql.state import uncertainty
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.state.values import Mention, Relation, Sources, Value, mixed
from mssql_lineage.tsql.syntax.columns import Column
from mssql_lineage.tsql.syntax.definitions import Module
from mssql_lineage.tsql.syntax.words import HOLE

_DEEPEST_VIEW = 32


def _declared(owner: CatalogObject, columns: Iterable[Column]) -> Iterator[CatalogObject]:
    yield owner
    for each in columns:
        place = (each.file, each.line) if each.file else (owner.file, owner.line)
        name = owner.name.with_column(each.name.strip())
        yield CatalogObject(name, "column", each.data_type, "", (), *place, each.nullable, each.keys)


def _copied_type(value: Value, catalog: Catalog) -> str:
    """A plain copy has the type of its source, through any views."""
    for _ in range(_DEEPEST_VIEW):
        if not (value.base and value.base.system):
            break
        key, column = value.base.whole_table.key, fold(value.base.column)
        if table := catalog.tables.get(key):
            return next((each.data_type for each in table.columns if fold(each.name) == column), "")
        if not (view := catalog.results.get(key)) or column not in view.positions:
            break
        value = view.at(view.positions[column])
    return ""


def _of_query(owner: CatalogObject, column: str, value: Value, catalog: Catalog) -> CatalogObject:
    """A column of a view or result set. Its line is where the code first names one of its sources."""
    places = (name.place for name in (*value.direct, *value.steering) if isinstance(name, Mention))
    line = next((place.line for place in places if place and place.file == owner.file), owner.line)
    name = owner.name.with_column(column.strip())
    return CatalogObject(name, "column", _copied_type(value, catalog), file=owner.file, line=line)


def _inferred(owner: CatalogObject, catalog: Catalog) -> Iterator[CatalogObject]:
    """What is made by `*` of a table with no definition also has the columns that code names for it."""
    relation = catalog.relation(owner.name)
    for key, column in catalog.inferred_columns.get(owner.name.key, {}).items():
        if relation.unknown_from is not None and key not in relation.positions:
            yield CatalogObject(owner.name.with_column(column), "column", file=owner.file, line=owner.line)


def _with_result(owner: CatalogObject, catalog: Catalog) -> Iterator[CatalogObject]:
    yield owner
    for column, value in catalog.results.get(owner.name.key, Relation()).columns:
        if column and HOLE not in column:
            yield _of_query(owner, column, value, catalog)
    yield from _inferred(owner, catalog)


def _result_sets(module: Module, runs: Mapping[Module, Run]) -> Iterator[Relation]:
    """Its own, and those of the procedures that it calls."""
    reached = [module]
    for each in reached:
        if run := runs.get(each):
            yield from run.result_sets
            reached += [callee for callee in dict.fromkeys(run.callees) if callee not in reached]


def _result_sources(sources: Sources, kind: Kind) -> Iterator[ResultSource]:
    for each, how in sources.items():
        name, uncertain = uncertainty.plain(each), uncertainty.is_marked(each)
        if not (uncertain and name in sources):
            yield ResultSource(name, kind, how, uncertain)


def _result_columns(
    owner: CatalogObject, results: Iterable[Relation], catalog: Catalog
) -> Iterator[CatalogObject]:
    """Columns of one name are one, whichever result sets they are in."""
    columns: dict[str, list[tuple[str, Value]]] = {}
    for rows in results:
        for at, (name, value) in enumerate(rows.columns, 1):
            name = name if name.strip() and HOLE not in name else f"(column {at})"
            columns.setdefault(fold(name), []).append((name, value))
    for (name, first), *others in columns.values():
        value = mixed([first, *(other for _, other in others)])._replace(base=first.base)
        steering = {each: how for each, how in value.steering.items() if each not in value.direct}
        sources = (*_result_sources(value.direct, "direct"), *_result_sources(steering, "indirect"))
        yield _of_query(owner, name, value, catalog)._replace(sources=sources)


def _of_module(module: Module, runs: Mapping[Module, Run], catalog: Catalog) -> Iterator[CatalogObject]:
    context = module.context
    owner = CatalogObject(
        module.name,
        module.kind,
        module.data_type,
        file=context.file,
        line=module.line,
        process=context.process,
    )
    if module.kind == "procedure":
        yield owner
        yield from _result_columns(owner, _result_sets(module, runs), catalog)
    elif module.kind == "function" and module.columns:
        yield from _declared(owner, module.columns)
    else:
        yield from _with_result(owner, catalog)


def defined(codebase: Codebase, schema: Schema, runs: Mapping[Module, Run]) -> Iterator[CatalogObject]:
    catalog = schema.catalog
    for key in sorted(codebase.defined):
        if key in catalog.declared and key in schema.created and key not in schema.gone:
            table, created = catalog.tables[key], schema.created[key]
            yield from _declared(
                CatalogObject(table.name, "table", file=created.context.file, line=created.line),
                table.columns,
            )
        elif key in schema.others:
            yield from _declared(schema.others[key], catalog.table_types.get(key, ()))
    for module in codebase.modules:
        yield from _of_module(module, runs, catalog)


def made(runs: Iterable[Run], schema: Schema) -> Iterator[CatalogObject]:
    """The tables, views and files that only running code defines, each at the first statement that does."""
    catalog, seen = schema.catalog, set(schema.gone)
    for name, (kind, place) in (each for run in runs for each in run.made.items()):
        if name.key in seen or name.key in catalog.declared or name.key in catalog.modules:
            continue
        seen.add(name.key)
        owner = CatalogObject(name, kind, file=place.file, line=place.line)
        if table := catalog.tables.get(name.key):
            yield from _declared(owner, table.columns)
            yield from _inferred(owner, catalog)
        else:
            yield from _with_result(owner, catalog)


def annotated(objects: Iterable[CatalogObject], catalog: Catalog) -> list[CatalogObject]:
    def with_notes(each: CatalogObject) -> CatalogObject:
        key = each.name.key
        tags = tuple(sorted(set(catalog.tags.get(key, {}).values()) - {""}))
        return each._replace(description=catalog.descriptions.get(key, ""), tags=tags)

    return list(map(with_notes, objects))

"""Gives the value of each of a dataset's columns, from MDX or DAX."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from mssql_lineage.model.fields import Fields, Models
from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.cubes import mdx
from mssql_lineage.readers.bi.cubes.calculations import value_of
from mssql_lineage.readers.bi.cubes.connections import Connection
from mssql_lineage.readers.bi.cubes.documents import text_of
from mssql_lineage.readers.bi.dax.references import references
from mssql_lineage.readers.bi.paginated.expressions import texts_of
from mssql_lineage.readers.bi.paginated.queries import Result
from mssql_lineage.readers.bi.paginated.reports import Dataset
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import NOTHING, Value, mixed
from mssql_lineage.tsql.syntax.words import Unreadable

_MODEL_PROVIDERS = re.compile("OLEDB-MD|MSOLAP|PBIDATASET|DAX")
_MDX = re.compile(r"\bON\s+(?:COLUMNS|0|AXIS)\b", re.I)


def _is_dax(query: str) -> bool:
    return any(each.word in ("EVALUATE", "DEFINE") for each in mdx.tokens_of(query[:5000])[:1])


def is_on_model(dataset: Dataset, source: Connection) -> bool:
    query = texts_of(dataset.query, {})[0]
    by_text = not source.provider and (_is_dax(query) or _MDX.search(query))
    return bool(by_text or _MODEL_PROVIDERS.search(source.provider))


def _unique_name(data_field: str) -> str:
    found = re.search(r'\b(?:Level)?UniqueName="([^"]*)"', data_field)
    return html.unescape(found[1]) if found else data_field


def _model(models: Models, source: Connection, tokens: list[mdx.Token]) -> Fields:
    after = [b.parts[0] for a, b in pairwise(tokens) if a.word == "FROM" and b.kind == "name"]
    cubes = models.named(after[-1]) if after else []
    in_database = models.named(source.database or source.server)
    found = [each for each in in_database if each in cubes] or in_database
    if not (found := found or (cubes if not source.database else [])):
        name = source.database or (after[-1] if after else source.server)
        raise Unreadable(f"its cube or model {name} is not loaded")
    return found[0]


def _of_mdx(step: OuterStep, fields: Fields, tokens: list[mdx.Token]) -> Result:
    own: dict[tuple[str, ...], Value] = {}
    resolver = mdx.Resolver(fields, own)
    defined = list(mdx.definitions(tokens))
    # A member may name one that is defined after it.
    for _ in range(min(len(defined), 10) + 1):
        resolver.unknown.clear()
        for each in defined:
            own[tuple(map(fold, mdx.called(each.name.parts)))[:3]] = resolver.value(each.expression)
    for each in defined:
        key = tuple(map(fold, mdx.called(each.name.parts)))[:3]
        value = value_of(step, resolver, each.expression)
        own[key] = value.as_steering() if each.is_set else value
    select = [token for piece in mdx.split(tokens, "SELECT")[1:] for token in piece]
    whole = value_of(step, resolver, mdx.split(select, "CELL")[0])
    slicer = resolver.value([token for piece in mdx.split(select, "FROM")[1:] for token in piece])

    def column(data_field: str) -> Value:
        name = mdx.tokens_of(_unique_name(data_field))
        value = value_of(step, resolver, name)
        return Value(
            dict.fromkeys(value.direct or value.steering, ""), value.steering if value.direct else {}
        )

    return Result(column, {**dict.fromkeys(whole.steering, "axis"), **slicer.labelled("slicer")})


def _aliases(tokens: list[mdx.Token], wanted: set[str]) -> Iterator[tuple[str, int, int]]:
    """Each `"Name", expression` among a function's arguments, and where its expression starts and ends."""
    for at, token in enumerate(tokens[:-2]):
        name = fold(token.text[1:-1].replace('""', '"'))
        if token.text[0] == '"' and name in wanted and tokens[at + 1].text == ",":
            later = (tokens[each] for each in range(at + 2, len(tokens)))
            ends = (t for t in later if t.depth < token.depth or (t.text, t.depth) == (",", token.depth))
            yield name, tokens[at + 2].start, next(ends, tokens[-1]).start


def _column_of(data_field: str) -> tuple[str, str]:
    table, bracket, column = _unique_name(data_field).removesuffix("]").partition("[")
    return (table.strip("'"), column) if bracket else ("", table)


def _of_dax(step: OuterStep, dataset: Dataset, fields: Fields, query: str, tokens: list[mdx.Token]) -> Result:
    whole, rest = references(query, fields), list(query)
    for name in whole.found:
        step.note(name, "read", whole.text)
    columns = (_column_of(text_of(each, "DataField")) for each in dataset.fields.values())
    added: dict[str, Value] = {}
    for alias, start, end in _aliases(tokens, {fold(column) for table, column in columns if not table}):
        part = references(query[start:end], fields)
        if not (part.missing or part.fault):
            direct = {name: part.text for name, steers in part.found.items() if not steers}
            added[alias] = mixed([added.get(alias, NOTHING), Value(direct, dict.fromkeys(part.found, ""))])
            rest[start:end] = "0".ljust(end - start)[: end - start]

    def column(data_field: str) -> Value:
        table, name = _column_of(data_field)
        if not table and fold(name) in added:
            return added[fold(name)]
        if found := fields.find(table, name):
            step.note(found, "read", name)
            return Value({found: ""})
        step.fault(f"its DAX does not plainly give {name}, so all that it names is taken")
        return Value(dict.fromkeys(whole.found, "")).as_uncertain()

    return Result(column, dict.fromkeys(references("".join(rest), fields).found, "DAX query"))


def of_model(step: OuterStep, dataset: Dataset, source: Connection, models: Models) -> Result:
    query = texts_of(dataset.query, {})[0]
    tokens = mdx.tokens_of(query)
    fields = _model(models, source, tokens)
    return _of_dax(step, dataset, fields, query, tokens) if _is_dax(query) else _of_mdx(step, fields, tokens)

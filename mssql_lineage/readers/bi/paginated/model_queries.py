"""Gives the value of each of a dataset's columns, from MDX or DAX."""

import html
import re
from itertools import pairwise

from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.cubes import mdx
from mssql_lineage.readers.bi.cubes.calculations import value_of
from mssql_lineage.readers.bi.cubes.connections import Connection
from mssql_lineage.readers.bi.dax.references import references
from mssql_lineage.readers.bi.fields import Fields, Models
from mssql_lineage.readers.bi.paginated.expressions import texts_of
from mssql_lineage.readers.bi.paginated.queries import Result
from mssql_lineage.readers.bi.paginated.reports import Dataset
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.syntax.tokens import Unreadable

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


def _of_dax(step: OuterStep, fields: Fields, query: str, tokens: list[mdx.Token]) -> Result:
    def value(code: str) -> Value:
        found = references(code, fields).found
        direct, steering = (
            {n: "" for n, steers in found.items() if steers == each} for each in (False, True)
        )
        return Value(direct, steering)

    whole = references(query, fields)
    for name in whole.found:
        step.note(name, "read", whole.text)
    everything = Value(dict.fromkeys(whole.found, ""))

    def column(data_field: str) -> Value:
        name = _unique_name(data_field)
        table, _, bare = name.removesuffix("]").partition("[")
        alias = '"{}"'.format((bare or table).replace('"', '""'))
        for at, token in enumerate(tokens[:-2]):
            if not (table and bare) and fold(token.text) == fold(alias) and tokens[at + 1].text == ",":
                ends = (t for t in tokens[at + 2 :] if t.depth < token.depth or t[1:3] == (",", token.depth))
                code = query[tokens[at + 2].start : next(ends, tokens[-1]).start]
                if not references(code, fields).missing:
                    return value(code)
        if found := fields.find(table.strip("'"), bare) or fields.find("", bare or table):
            step.note(found, "read", name)
            return Value({found: ""})
        step.fault(f"its DAX does not plainly give {name}, so all that it names is taken")
        return everything.as_uncertain()

    measures = {name for name in whole.found if name == fields.find("", name.column)}
    return Result(column, {name: "DAX query" for name in whole.found if name not in measures})


def of_model(step: OuterStep, dataset: Dataset, source: Connection, models: Models) -> Result:
    query = texts_of(dataset.query, {})[0]
    tokens = mdx.tokens_of(query)
    fields = _model(models, source, tokens)
    return _of_dax(step, fields, query, tokens) if _is_dax(query) else _of_mdx(step, fields, tokens)

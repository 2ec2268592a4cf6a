"""Power BI makes a hidden date table for each date column. Here that column stands for all of it."""

from dataclasses import replace

from mssql_lineage.model.flows import Flow, combine
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.bi.tabular.model import Column, Model


def emptied(model: Model) -> Model:
    """The same model, in which DAX can name the date tables' columns, but they have no DAX of their own."""
    tables = [
        replace(table, columns=[Column(c.name) for c in table.columns], partitions=[], hierarchies={})
        if table.dates_of
        else table
        for table in model.tables
    ]
    return replace(model, tables=tables)


def folded(reading: Reading, model: Model) -> Reading:
    dated = {model.full_name(t.name).key: model.full_name(*t.dates_of) for t in model.tables if t.dates_of}

    def shown(name: Name) -> Name:
        return dated.get(name.whole_table.key, name)

    reading = reading.with_names(shown)
    flows: dict[object, Flow] = {}
    for flow in reading.flows:
        flows[flow.key] = combine(flows[flow.key], flow) if flow.key in flows else flow
    direct = {flow[:3] for flow in flows.values() if flow.kind == "direct"}
    columns = set(dated.values())
    kept = [f for f in flows.values() if f.kind == "direct" or f.source not in columns or f[:3] not in direct]
    return replace(reading, flows=kept, usages=list(dict.fromkeys(reading.usages)))

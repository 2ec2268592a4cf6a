"""What a load changes in its feed. History keeps a row that ends; one that only moved is revised in place."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import combine
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.encoding import write_details, write_evidence, write_row
from mssql_lineage.stores.spelling import Spellings

#: A row as a store holds it, without its id, feed and times. Names and processes are the ids of their parts.
#:   flow     source, target, process, indirect, transformation, notes | evidence
#:   object   name, process, kind, data type, description, tags, details | file, line
#:   usage    name, process, use, file, text, certain | line, last run
#: What follows the bar says where it stands, and can change while the row stays the same.
Row = tuple[Any, ...]
#: The process of an object that is none.
NO_PROCESS = 0


class Diff(NamedTuple):
    #: The number of rows that the feed now has.
    total: int
    added: list[Row]
    ended: list[int]
    #: The id of each, and then what follows the bar.
    revised: list[Row]


class Diffs(NamedTuple):
    flows: Diff
    objects: Diff
    usages: Diff


def _flow_rows(reading: Reading, spellings: Spellings) -> list[Row]:
    """A flow that is stated twice is one, with the texts of both and the row of the first."""
    flows, of_name, of_process = list(reading.flows), spellings.of_name, spellings.of_process
    firsts: dict[tuple[int, int, int, int], int] = {}
    for at, flow in enumerate(flows):
        source, target, process, kind, _, _, _ = flow
        identity = (of_name(source), of_name(target), of_process(process), 1 if kind == "indirect" else 0)
        if (first := firsts.setdefault(identity, at)) != at:
            flows[first] = combine(flows[first], flow)
    rows, found = reading.rows, []
    # Emptying one as the other fills keeps the peak of memory down.
    while firsts:
        identity, at = firsts.popitem()
        flow = flows[at]
        evidence = write_row(*rows[at]) if rows else write_evidence(flow.evidence)
        found.append((*identity, flow.transformation, flow.notes, evidence))
    return found[::-1]


def _object_row(each: CatalogObject, spellings: Spellings) -> Row:
    process = spellings.of_process(each.process) if each.process else NO_PROCESS
    texts = (each.kind, each.data_type, each.description, json.dumps(each.tags), write_details(each))
    return spellings.of_name(each.name), process, *texts, each.file, each.line


def _usage_rows(usages: Iterable[Usage], spellings: Spellings) -> Iterator[Row]:
    of_name, of_process = cache(spellings.of_name), cache(spellings.of_process)
    for name, process, use, file, line, text, certain, last_run in usages:
        yield of_name(name), of_process(process), use, file, text, int(certain), line, last_run


def _diff(stored: Iterable[Row], wanted: list[Row], bar: int) -> Diff:
    """A stored row starts with its id. Rows that differ only after the bar pair from the last on."""
    rows = iter(stored)
    if (first := next(rows, None)) is None:
        return Diff(len(wanted), wanted, [], [])
    lacking = dict.fromkeys(wanted, True)
    waiting: dict[Row, list[Row]] = defaultdict(list)
    for row in chain([first], rows):
        if not lacking.pop(row[1:], False):
            waiting[row[1 : bar + 1]].append(row)
    added, revised = [], []
    for row in reversed(lacking):
        if alike := waiting.get(row[:bar]):
            revised.append((alike.pop()[0], *row[bar:]))
        else:
            added.append(row)
    return Diff(len(wanted), added[::-1], [old[0] for alike in waiting.values() for old in alike], revised)


def diff_feed(reading: Reading, spellings: Spellings, stored: Sequence[Iterable[Row]]) -> Diffs:
    """`stored` has the feed's current flows, objects and usages."""
    spellings.declare(reading.declared)
    flows = _flow_rows(reading, spellings)
    objects = list(dict.fromkeys(_object_row(each, spellings) for each in reading.objects))
    usages = list(dict.fromkeys(_usage_rows(reading.usages, spellings)))
    return Diffs(_diff(stored[0], flows, 6), _diff(stored[1], objects, 7), _diff(stored[2], usages, 6))

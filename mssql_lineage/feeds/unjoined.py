"""Finds the databases that reports or pipelines use and that nothing loaded has, and the alias for each."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable

from mssql_lineage.base.console import count
from mssql_lineage.model.external_names import REPORTING_SYSTEMS, is_file
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.stores.base import Selection, Store

_MOST_LISTED = 10
_PIPELINES = "Pipelines use"
#: Tables and procedures, by the key of each database.
Databases = dict[Name, list[Name]]


def _by_database(named: Iterable[Name]) -> Databases:
    databases = defaultdict(list)
    for table in dict.fromkeys(name.whole_table for name in named):
        if table.schema and table.system not in REPORTING_SYSTEMS and not is_file(table):
            databases[Name(*table.key[:2])].append(table)
    return databases


def _used_by_pipelines(reading: Reading) -> Databases:
    files = {each.file for each in reading.objects if each.kind == "pipeline"}
    data_files = {each.name for each in reading.objects if each.kind == "file"}
    named = (each.name.whole_table for each in reading.usages if each.file in files)
    return _by_database(name for name in named if name not in data_files)


def _read_by_reports(reading: Reading) -> Databases:
    flows = [flow for flow in reading.flows if flow.target.system in REPORTING_SYSTEMS]
    processes = {flow.process for flow in flows}
    files = {each.file for each in reading.objects if each.name.system in REPORTING_SYSTEMS}
    named = [flow.source for flow in flows]
    named += [each.name for each in reading.usages if each.process in processes or each.file in files]
    return _by_database(named)


def named_databases(reading: Reading) -> dict[str, Databases]:
    """By the words for what names them, and how."""
    return {"Reports or models read": _read_by_reports(reading), _PIPELINES: _used_by_pipelines(reading)}


def _loaded(tables: set[str], reading: Reading, store: Store, *, only_defined: bool) -> set[Name]:
    """What has one of these names, and is defined or written by any feed."""
    objects = [*reading.objects, *store.objects(Selection(tables, column=""))]
    if only_defined:
        return {each.name.whole_table for each in objects if each.name.system not in REPORTING_SYSTEMS}
    stored = [table for name in tables for table in store.tables(name)]
    written = [each.flow.target for each in store.touching(stored, "up")] if stored else []
    names = [*(each.name for each in objects), *written, *(flow.target for flow in reading.flows)]
    return {name.whole_table for name in names if name.system not in REPORTING_SYSTEMS}


def _cure(tables: list[Name], loaded: Iterable[Name]) -> str:
    server, database = tables[0][:2]
    wanted = {table.key[2:4] for table in tables}
    shared = Counter(name[:2] for name in sorted(loaded) if name.key[2:4] in wanted)
    if 2 * max(shared.values(), default=0) < len(wanted):
        return "Load its code too, or give it an alias in lineage.toml."
    system, own = max(shared, key=lambda place: (shared[place], place[1].casefold() == database.casefold()))
    title, key, other = "aliases", system, server
    if own.casefold() != database.casefold():
        title, key, other = "database_aliases", f"{system}/{own}", f"{server}/{database}"
    line = f"{json.dumps(key, ensure_ascii=False)} = {json.dumps([other], ensure_ascii=False)}"
    return (
        f"{Name(system, own)} has {shared[system, own]:,} of them. "
        f"If it is the same, add to lineage.toml, and load again: [{title}] {line}"
    )


def _loaded_apart(users: str, databases: Databases, problems: list[Problem], store: Store) -> list[str]:
    """The store has no code, so a load cannot follow a procedure that an earlier one read."""
    unknown = {fold(name.table) for each in problems for name in each.missing_code}
    wanted = {name.key for names in databases.values() for name in names if fold(name.table) in unknown}
    stored = store.objects(Selection({name.table for name in wanted}, column="")) if wanted else []
    found = sorted({each.name for each in stored if each.kind == "procedure" and each.name.key in wanted})
    if not found:
        return []
    return [
        f"{users} run {count(len(found), 'procedure')} of another load, such as {found[0]}. "
        "To follow them, load a folder that holds both, or name both in lineage.toml."
    ]


def _hints(subject: str, databases: Databases, reading: Reading, store: Store) -> list[str]:
    users, _, verb = subject.rpartition(" ")
    wanted = {table.table for tables in databases.values() for table in tables}
    # That a pipeline writes to a database does not join it to any code.
    loaded = _loaded(wanted, reading, store, only_defined=subject == _PIPELINES)
    places = {Name(*name.key[:2]) for name in loaded}
    if databases.keys() - places:
        defined = (*reading.objects, *store.objects(Selection(column="")))
        places |= {Name(*each.name.key[:2]) for each in defined}
    unjoined = sorted(
        (tables for key, tables in databases.items() if key not in places), key=len, reverse=True
    )
    hints = [
        f"{subject} {count(len(tables), 'object')} of the database {tables[0].database} "
        f"on {tables[0].system}, which is not loaded. {_cure(tables, loaded)}"
        for tables in unjoined[:_MOST_LISTED]
    ]
    if rest := unjoined[_MOST_LISTED:]:
        hints.append(f"They {verb} {count(len(rest), 'more such database')}.")
    return hints + _loaded_apart(users, databases, reading.problems, store)


def alias_hints(named: dict[str, Databases], reading: Reading, store: Store) -> list[str]:
    """`reading` has what the store does not have yet, and the problems."""
    return [hint for subject, own in named.items() if own for hint in _hints(subject, own, reading, store)]

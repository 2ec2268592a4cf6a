"""Finds the loaded database that a shared data source must mean, when its .rds is missing."""

import re
from collections import Counter, defaultdict

from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.cubes.connections import Connection
from mssql_lineage.readers.bi.paginated.queries import sql_of
from mssql_lineage.readers.bi.paginated.reports import Library, Source
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import STRING, Unreadable

_BEFORE_AN_OBJECT = ("FROM", "JOIN", "EXEC", "EXECUTE", "APPLY")
#: An object's folded database, which may be empty, schema and name.
_Object = tuple[str, ...]


def _objects(sql: str) -> set[_Object]:
    try:
        code = Code(sql)
    except Unreadable:
        return set()
    words, found = code.words, set[_Object]()
    common = {fold(words[at - 2]) for at in range(2, len(words)) if words[at - 1 : at + 1] == ["AS", "("]}
    for at, parts in enumerate(code.parts):
        if at and words[at - 1] in _BEFORE_AN_OBJECT and words[at] != STRING and 0 < len(parts) < 4:
            database, schema, name = map(fold, ("", "", *parts)[-3:])
            if schema or not (name in common or re.match(r"[#@]|open(query|rowset|json)\Z", name)):
                found.add((database, schema or "dbo", name))
    return found


def place_missing(library: Library, options: ReadOptions) -> list[str]:
    """A database is taken if it has most of the objects that a source's queries name, and no other has as
    many. Failing that, each dataset is tried alone. Gives a remark on each source.
    """
    wanted: dict[str, dict[tuple[str, str], set[_Object]]] = defaultdict(dict)
    for (file, key), source in library.sources.items():
        if isinstance(source, Source) and source.is_missing:
            texts = sql_of(library.reports[file].datasets[key], [])
            wanted[source.connection.server][file, key] = set().union(*map(_objects, texts))
    if not wanted:
        return []
    catalog, homes = options.shared.workspace.catalog, defaultdict[_Object, set[Name]](set)
    defined = [each.name for each in catalog.tables.values()] + [
        each.name for each in catalog.modules.values()
    ]
    for name in defined:
        for database in ("", name.key.database):
            homes[database, *name.key[2:4]].add(Name(*name[:2]))

    def home(objects: set[_Object], system: str) -> Name | None:
        votes = Counter(place for each in objects for place in homes.get(each, ()))
        ranked = [each for each in votes.most_common() if not system or fold(each[0].system) == fold(system)]
        (first, most), (_, second), *_ = [*ranked, (None, 0), (None, 0)]
        return first if most > second and 2 * most >= len(objects) else None

    remarks = []
    for server, datasets in wanted.items():
        aliased = options.shared.aliases.place(server, options.database or DEFAULT_DATABASE)
        system = aliased.system if aliased.system != server else ""
        if system and aliased.database != DEFAULT_DATABASE:
            continue
        common, taken = home(set().union(*datasets.values()), system), Counter[Name]()
        for dataset, objects in datasets.items():
            if place := common or home(objects, system):
                library.sources[dataset] = Source(Connection(place.system, place.database), is_missing=True)
                taken[place] += 1
        remarks += [
            f"The data source {server} has no .rds here. {place} has the objects that it names, "
            f"and is taken for it in {number:,} of its {len(datasets):,} datasets."
            for place, number in taken.items()
        ]
    return remarks

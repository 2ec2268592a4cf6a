"""The pages of systems, databases, schemas and groups: what each holds, by kind."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from mssql_lineage.base.console import count
from mssql_lineage.model.names import Name
from mssql_lineage.site import facts, kinds
from mssql_lineage.site.estate import WAYS, Estate
from mssql_lineage.site.health import Health
from mssql_lineage.site.links import Link
from mssql_lineage.site.table_page import neighbours

#: A database names this many of each kind. Its schemas' pages have all.
MOST_NAMES = 500
_LONGEST_DESCRIPTION = 160
_FIRST_KINDS = ("table", "dbt model", "model table", "measure group", "dimension", "view", "procedure")


class Holder(NamedTuple):
    """A system, database or schema."""

    link: Link
    kind: str
    #: As "3 tables, 1 view".
    holds: str


class Item(NamedTuple):
    link: Link
    description: str
    tags: tuple[str, ...]
    #: Its columns, and the tables that feed it and that it feeds. Empty for what holds no data.
    counts: tuple[int, ...]
    is_in_unread_code: bool


def _rank(kind: str) -> tuple[int, bool, str]:
    place = _FIRST_KINDS.index(kind) if kind in _FIRST_KINDS else len(_FIRST_KINDS)
    return place, kind == kinds.UNDEFINED, kind


def _by_kind(estate: Estate, names: Iterable[Name]) -> dict[str, list[Name]]:
    found = defaultdict(list)
    for name in names:
        found[estate.kind(name)].append(name)
    return {kind: found[kind] for kind in sorted(found, key=_rank)}


def _title(kind: str) -> str:
    return kinds.plural(kind if kind.startswith("dbt") else kind.capitalize())


def in_words(estate: Estate, names: Iterable[Name]) -> list[str]:
    """How many there are of each kind."""
    numbers = Counter(map(estate.kind, names))
    return [
        count(1, kind) if numbers[kind] == 1 else f"{numbers[kind]:,} {kinds.plural(kind)}"
        for kind in sorted(numbers, key=_rank)
    ]


def _item(estate: Estate, health: Health, name: Name, kind: str) -> Item:
    text = estate.objects[name].description.partition("\n")[0] if name in estate.objects else ""
    if len(text) > _LONGEST_DESCRIPTION:
        text = text[: _LONGEST_DESCRIPTION - 1] + "…"
    counts: tuple[int, ...] = ()
    if estate.has_table_page(name) and kind not in kinds.WITHOUT_DATA:
        counts = len(estate.all_columns(name)), *(len(neighbours(estate, name, way)) for way in WAYS)
    return Item(estate.link(name), text, estate.tags(name), counts, bool(counts and health.mentioning(name)))


def _sections(estate: Estate, health: Health, names: Iterable[Name]) -> list[tuple[str, list[Item]]]:
    return [
        (_title(kind), [_item(estate, health, name, kind) for name in found])
        for kind, found in _by_kind(estate, names).items()
    ]


def _holder(estate: Estate, name: Name, held: Iterable[Name]) -> Holder:
    return Holder(estate.link(name), estate.kind(name), ", ".join(in_words(estate, held)))


def databases_of(estate: Estate, system: Name) -> list[Holder]:
    return [
        _holder(estate, database, (name for names in schemas.values() for name in names))
        for database, schemas in estate.contents[system].items()
    ]


def _listing(kind: str, trail: list[Link], here: str, **more: object) -> dict[str, Any]:
    empty = {"holders_title": "", "holders": [], "sections": [], "indexes": [], "patterns": ()}
    return {"kind": kind, "trail": trail, "here": here} | empty | more


def of_system(estate: Estate, system: Name) -> dict[str, Any]:
    holders = databases_of(estate, system)
    title = " and ".join(sorted({kinds.plural(each.kind) for each in holders})).capitalize()
    return _listing("system", [], "", holders_title=title, holders=holders)


def of_database(estate: Estate, health: Health, database: Name) -> dict[str, Any]:
    """With several schemas it only names what they hold, and their pages say more."""
    schemas = estate.contents[Name(database.system)][database]
    in_schemas = [name for schema, names in schemas.items() if schema for name in names]
    is_brief = len(schemas.keys() - {""}) > 1 or len(in_schemas) > MOST_NAMES
    # A report's schema only sorts its parts, and the page lists those.
    kind = estate.kind(database)
    is_report = kind in ("report", "report and model")
    listed = [each for each in schemas if each and (is_brief or not is_report)]
    return _listing(
        kind,
        facts.trail(estate, database),
        f"{database.system} › {database.database}",
        holders_title="Schemas",
        holders=[_holder(estate, database._replace(schema=each), schemas[each]) for each in listed],
        sections=_sections(estate, health, [*schemas.get("", ()), *(() if is_brief else in_schemas)]),
        indexes=[
            (_title(kind), [estate.link(name) for name in names[:MOST_NAMES]], len(names))
            for kind, names in _by_kind(estate, in_schemas if is_brief else ()).items()
        ],
    )


def of_schema(estate: Estate, health: Health, schema: Name, names: list[Name]) -> dict[str, Any]:
    sections = _sections(estate, health, names)
    return _listing("schema", facts.trail(estate, schema), estate.link(schema).place, sections=sections)


def of_group(estate: Estate, health: Health, names: list[Name], patterns: tuple[str, ...]) -> dict[str, Any]:
    places = {estate.link(name).place for name in names}
    here = places.pop() if len(places) == 1 else ""
    return _listing("group", [], here, sections=_sections(estate, health, names), patterns=patterns)

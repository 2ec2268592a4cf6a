"""Leaves a damaged file as the feed last had it, with the unchanged code that needs its definitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from mssql_lineage.base.console import count
from mssql_lineage.feeds.cut_short import by_file, cut_short, have_lost_definitions, lines_of, still_there
from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.code_files import CodeFiles, is_under
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.stores.base import Feed, Selection, Store


def _lost_elsewhere(reading: Reading, files: CodeFiles, feed: Feed, store: Store) -> Iterator[Name]:
    """What other feeds defined, in files that cannot give it now."""
    others, failed = (
        [each for each in files.others if each is not files],
        set(map(fold, reading.failed_feeds)),
    )
    for other in store.feeds() if others or failed else ():
        if other.objects and other.name != feed.name:
            objects = list(store.objects(Selection(column="", feed=other.name)))
            places = {""} if fold(other.name) in failed else set()
            for each in others:
                places |= each.damaged | set(map(fold, have_lost_definitions(each, objects)))
            yield from (each.name.key for each in objects if is_under(each.file, places))


def _with_users(lost: set[Name], objects: Iterable[CatalogObject], usages: Iterable[Usage]) -> set[Name]:
    """Also each module that uses one of them, at any remove: its columns and effects may have changed."""
    modules = {fold(each.process): each.name.whole_table.key for each in objects if each.process}
    users: dict[Name, set[Name]] = defaultdict(set)
    for usage in usages:
        if module := modules.get(fold(usage.process)):
            users[usage.name.whole_table.key].add(module)
    found, waiting = set(lost), list(lost)
    while waiting:
        new = users[waiting.pop()] - found
        found |= new
        waiting += new
    return found


def _was_edited(text: str | None, earlier: list[Usage], now: list[Usage], lost: set[Name]) -> bool:
    known, lines = {each.text for each in earlier}, lines_of(text or "")
    # The values of variables may be what is lost.
    varying = {number for number, line in enumerate(lines, 1) if "$(" in line}
    new = (each for each in now if each.text not in known and each.line not in varying)
    if any(each.name.whole_table.key not in lost for each in new):
        return True
    return text is not None and not all(still_there(each, lines) for each in earlier)


def _cut_problems(cut: dict[str, int], files: CodeFiles, problems: list[Problem]) -> list[Problem]:
    """These take the place of what was not understood in those files."""
    found = [each for each in problems if each.file not in cut or each.process]
    for file, line in cut.items():
        where = f"inside {files.unfinished[file]}" if file in files.unfinished else "sooner than it did"
        cause = f"it ends {where}, so it seems cut short, and stays as it was. If that is meant, add --force."
        found.append(Problem(file, f"line {line}", cause))
    return found


def _as_before(reading: Reading, held: set[str], earlier: Reading) -> Reading:
    flows = [each for each in earlier.flows if each.evidence.file in held]
    objects = [each for each in earlier.objects if each.file in held]
    keys, names = {each.key for each in flows}, {each.name.key for each in objects}
    moved = {each.name.key for each in reading.objects if each.file not in held}
    return replace(
        reading,
        flows=[each for each in reading.flows if each.evidence.file not in held and each.key not in keys]
        + flows,
        usages=[each for each in reading.usages if each.file not in held]
        + [each for each in earlier.usages if each.file in held],
        objects=[each for each in reading.objects if each.file not in held and each.name.key not in names]
        + objects,
        declared=reading.declared + [each.name for each in objects if each.name.key not in moved],
    )


def _garbled(reading: Reading, earlier: list[CatalogObject]) -> set[str]:
    """Files that were not understood, and that define nothing now, where they did before."""
    faulty = {each.file for each in reading.problems} - {each.file for each in reading.objects}
    defined = {each.name.key for each in reading.objects} if faulty else set()
    return {fold(each.file) for each in earlier if each.file in faulty and each.name.key not in defined}


def _size(objects: list[CatalogObject]) -> tuple[int, int]:
    return len(objects), sum(bool(each.description) for each in objects)


def with_damage_held(reading: Reading, feed: Feed | None, store: Store, force: bool) -> Reading:
    """`force` takes a script that seems cut short as it is."""
    if not (feed and (files := reading.files)):
        return reading
    lost = set(_lost_elsewhere(reading, files, feed, store))
    own = Selection(feed=feed.name)
    objects = list(store.objects(own))
    same_size = (_size(objects), feed.usages) == (_size(reading.objects), len(reading.usages))
    if same_size and not (lost or files.damaged or files.dependent or files.unfinished):
        return reading
    usages = list(store.usages(own))
    cut = {} if force else cut_short(files, [*objects, *usages], [*reading.objects, *reading.usages])
    places = files.damaged | set(map(fold, cut)) | (set() if force else _garbled(reading, objects))
    if not (lost or places or files.dependent):
        return reading
    is_damaged = cache(lambda file: is_under(file, places))
    lost |= {each.name.whole_table.key for each in objects if is_damaged(each.file)}
    everywhere = Selection(column="")
    lost = _with_users(lost, store.objects(everywhere), store.usages() if files.others[1:] else usages)
    before, now = by_file(usages), by_file(reading.usages)
    present = {*files.texts, *now, *(each.file for each in reading.objects)}
    needy = {
        file
        for file, found in before.items()
        if file in present
        and not is_damaged(file)
        and (is_under(file, files.dependent) or any(each.name.whole_table.key in lost for each in found))
    }
    edited = {f for f in needy if _was_edited(files.texts.get(f), before[f], now.get(f, []), lost)}
    flows = [each.flow for each in store.records(feed=feed.name)]
    stored = {*before, *by_file(objects), *(each.evidence.file for each in flows)}
    held = set(filter(is_damaged, stored)) | (needy - edited)
    result = _as_before(reading, held, Reading(flows, objects=objects, usages=usages))
    # What is wrong in unchanged code follows from the damage, unless it was wrong before.
    problems = [each for each in reading.problems if each.file not in needy - edited or not each.process]
    problems += [each for each in feed.problems if each.file in needy - edited and each.process]
    result.problems = _cut_problems(cut, files, problems)
    if unchanged := needy - edited:
        result.remarks = [
            *reading.remarks,
            f"Left as they were, as they need what cannot be read now: {count(len(unchanged), 'file')}.",
        ]
    processes = {fold(each.process) for file in edited for each in now.get(file, ())}

    def needs_lost(flow: Flow) -> bool:
        ends = {flow.source.whole_table.key, flow.target.whole_table.key}
        return flow.evidence.file in edited and fold(flow.process) in processes and not ends.isdisjoint(lost)

    if processes:
        keeps = reading.keeps
        result.keeps = lambda flow: needs_lost(flow) or bool(keeps and keeps(flow))
    return result

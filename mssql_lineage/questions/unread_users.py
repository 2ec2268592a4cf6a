"""All that unread code may use, by the rules of `unread.may_use`, for a whole store at once."""

from collections import defaultdict
from pathlib import PurePosixPath

from mssql_lineage.model.catalog import ORCHESTRATOR_KINDS
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import fits_name
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.liveness import Fact, Node
from mssql_lineage.questions.unread import is_any

_CALLED = ("procedure", *ORCHESTRATOR_KINDS)


def unread_users(inventory: Inventory) -> dict[Node, str]:
    """Each with the first place that may use it. Code that may use anything at all is left out."""
    problems = [problem for feed in sorted(inventory.feeds) for problem in feed.problems]
    spelled = {name.key: name for name in inventory.objects} if problems else {}
    owners = [inventory.objects[name] for name in spelled.values() if not name.column]
    named = defaultdict(list)
    for each in owners:
        named[fold(each.name.table)].append(each)
    found: dict[Node, str] = {}
    tried: set[tuple[Name, bool]] = set()
    for problem in problems:
        names = [
            each.name
            for word in problem.mentions
            for each in named.get(word, ())
            if not each.process or fold(each.process) != fold(problem.process)
        ]
        names += [spelled[column.key] for column in problem.columns if column.key in spelled]
        for patterns, called in ((problem.tables, False), (problem.procedures, True)):
            for pattern in patterns:
                if not is_any(pattern) and (pattern, called) not in tried:
                    tried.add((pattern, called))
                    names += [
                        each.name
                        for each in owners
                        if (each.kind == "synonym" or (each.kind in _CALLED) == called)
                        and fits_name(pattern, each.name)
                    ]
        place = ", ".join(filter(None, (PurePosixPath(problem.file).name, problem.place)))
        for name in names:
            found.setdefault(name, place)
            found.setdefault(Fact("all of", name), place)
    return found

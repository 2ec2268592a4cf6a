"""Prints a tree of origin or impact. A place that does not fit beside its branch goes below it."""

import textwrap
from collections.abc import Iterator
from pathlib import PurePosixPath

from rich.cells import cell_len

from mssql_lineage.base.console import count, printable, some
from mssql_lineage.model.external_names import REPORTING_SYSTEMS
from mssql_lineage.model.names import Name
from mssql_lineage.questions.models import is_visual
from mssql_lineage.questions.tree import Branch, Tree

WIDTH = 120
#: Deeper branches are not indented further, and show their level as a number.
_DEEPEST = 16
_MOST_LINES = 3
#: What an input went through before its expression is left to `--format json` beyond this.
_LONGEST_EARLIER_STEP = 40


def short_name(name: Name, beside: Name | None = None) -> str:
    """Without the system and database, unless they differ from those of the name that it is read beside."""
    start = 2 if name.schema and name.system not in REPORTING_SYSTEMS else 1
    if not name.table or (beside and name.system != beside.system):
        start = 0
    elif beside and name.database != beside.database:
        start = 1
    return str(Name(*[""] * start, *name[start:]))


def short_place(file: str, line: int) -> str:
    name = file if ", sheet '" in file else PurePosixPath(file).name
    # Every visual and page of a report has a file of this name.
    if name in ("visual.json", "page.json"):
        name = "/".join(PurePosixPath(file).parts[-2:])
    return f"{name}:{line}" if name and line else name


def _heading(tree: Tree) -> str:
    known, parts = tree.definition, [short_name(tree.name)]
    if known:
        parts += [
            known.data_type,
            f'"{known.description}"' if known.description else "",
            *(f"[{tag}]" for tag in known.tags),
        ]
    return "  ".join(filter(None, parts))


def _words(branch: Branch, tree: Tree, parent: Name) -> str:
    text = branch.transformation.replace("\n", "; ")
    if branch.name is None:
        return (text or "made") + (" (inputs as above)" if branch.repeated else "" if text else " from")
    if branch.name == parent and branch.role == "flow" and branch.kind == "direct" and not branch.uncertain:
        return f"updated from itself: {text}"
    words = _naming(branch, short_name(branch.name, parent), text, tree, parent)
    return ("(uncertain) " if branch.uncertain else "") + words + (" (see above)" if branch.repeated else "")


def _naming(branch: Branch, name: str, text: str, tree: Tree, parent: Name) -> str:
    assert branch.name is not None
    if branch.role == "column":
        return (branch.name.column or "the whole table") if branch.name.whole_table == tree.name else name
    if branch.kind == "indirect":
        lead = (
            "steered by"
            if tree.direction == "up"
            else "steers"
            if branch.name.column
            else "steers the rows of"
        )
        return f"{lead} {name}: {text}" if text else f"{lead} {name}"
    if branch.role == "flow" and is_visual(branch.name if tree.direction == "down" else parent):
        return f"{'shown in' if tree.direction == 'down' else 'shows'} {name}" + (f": {text}" if text else "")
    name = name if branch.name.column else f"any column of {name}"
    if branch.role == "input":
        return f"{name}, through {text}" if 0 < len(text) <= _LONGEST_EARLIER_STEP else name
    if tree.direction == "down":
        return f"into {name} as {text}" if text else f"copied to {name}"
    return f"{text} from {name}" if text else f"copied from {name}"


def _runner(branch: Branch) -> str:
    """A step's name starts with that of its package, which is enough to say who runs a procedure."""
    own = branch.process.partition(" / ")[0]
    outer = some([each for each in branch.run_by if each != own], 2)
    runners = " in ".join(filter(None, (own if branch.via else "", outer)))
    return f", run by {runners}" if runners else ""


def _places(branch: Branch) -> list[str]:
    """Who does it and where: in full, and then without a process that its file is named after."""
    runner = _runner(branch)
    process, file = branch.via or branch.process, short_place(branch.file, branch.line)
    places = ["  ".join(filter(None, (process + runner, file)))]
    if process == branch.file or process.rpartition(".")[2] == PurePosixPath(branch.file).stem:
        places += [file + runner, file]
    return [printable(each) for each in (places[1:] if process == branch.file else places)]


def _lasts(branches: list[Branch]) -> list[bool]:
    """Whether each is the last of its siblings."""
    lasts, open_levels = [], list[int]()
    for branch in reversed(branches):
        while open_levels and open_levels[-1] > branch.level:
            open_levels.pop()
        lasts.append(branch.level not in open_levels[-1:])
        if lasts[-1]:
            open_levels.append(branch.level)
    return lasts[::-1]


def _wrapped(text: str, room: int) -> list[str]:
    return textwrap.wrap(
        printable(text), room, max_lines=_MOST_LINES, placeholder=" …", break_on_hyphens=False
    )


def lines(tree: Tree, width: int = WIDTH) -> Iterator[str]:
    yield from _wrapped(_heading(tree), width)
    #: For each level above: its bar, the nearest name, and whether one of its alternatives has been printed.
    bars, names, begun = list[str](), [tree.name], [False]
    following = [*tree.branches[1:], None]
    for branch, last, after in zip(tree.branches, _lasts(tree.branches), following, strict=False):
        level = branch.level
        del bars[level - 1 :], names[level:], begun[level:]
        words = _words(branch, tree, names[-1])
        if branch.alternative:
            words, begun[-1] = f"{'or' if begun[-1] else 'either'} {words}", True
        indent = "".join(bars[:_DEEPEST])
        lead = indent + ("└─ " if last else "├─ ") + (f"({level}) " if level > _DEEPEST else "")
        bars.append("   " if last else "│  ")
        names.append(branch.name or names[-1])
        begun.append(False)
        below = indent + bars[-1] + ("│ " if after and after.level > level else "  ")
        first, *rest = _wrapped(words, max(width - len(lead) - 2, 30)) or [""]
        block = [lead + first, *(below + each for each in rest)]
        yield from _with_place(block, _places(branch), below, width)
    if tree.indirect:
        flows = count(tree.indirect, "indirect flow")
        yield f"Not shown: {flows}, by joins, filters or conditions. Add --indirect."


def _with_place(block: list[str], places: list[str], below: str, width: int) -> list[str]:
    """Places end at the right margin, so that they read as a column."""
    if not places[0]:
        return block
    for last in (block[-1], below):
        room = width - cell_len(last)
        if place := next((each for each in places if cell_len(each) + 2 <= room), ""):
            break
    else:
        place = "…" + places[-1][3 - max(room, 20) :]
    return [*(block if last is below else block[:-1]), last + " " * (room - cell_len(place)) + place]

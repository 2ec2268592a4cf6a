"""What a project's own files add to its manifest: compiled code, seeds' headers and true line numbers."""

import csv
import io
import posixpath
import re
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import read_text
from mssql_lineage.base.limits import MAX_NAME
from mssql_lineage.readers.dbt.manifest import Node

#: Pairs of lines that may be compared for one model. Past it, its lines are not stated.
_MOST_PAIRS = 4_000_000
_JINJA = re.compile(r"\{\{.*?\}\}")


def text_within(folder: Path, file: str) -> str:
    """Empty if it is not there. A manifest may name any path, so none outside the folder is opened."""
    with suppress(BadInput, OSError, ValueError, RuntimeError):
        path = (folder / file).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            return read_text(path)
    return ""


def compiled_code(node: Node, target: Path) -> str:
    """`dbt parse`, and a run of some models, leave the other models' code only in these files."""
    inner = node.json["path"].text().replace("\\", "/")
    same_name = posixpath.basename(inner) == posixpath.basename(node.path)
    file = node.path if same_name or not inner else posixpath.join(node.path, inner)
    return text_within(target, posixpath.join("compiled", node.package, file))


def seed_header(node: Node, text: str) -> list[str]:
    delimiter = node.json["config"]["delimiter"].text()[:1] or ","
    with suppress(csv.Error, ValueError):
        header = next(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), [])
        return [name.strip() for name in header if 0 < len(name.strip()) <= MAX_NAME]
    return []


def _lines(text: str) -> list[tuple[int, str]]:
    numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
    return [(number, line.strip()) for number, line in numbered if line.strip()]


def _may_give(template: str, line: str) -> bool:
    start, *others = _JINJA.split(template)
    return bool(others) and bool(start or others[-1]) and line.startswith(start) and line.endswith(others[-1])


def source_lines(compiled: str, source: str) -> dict[int, int]:
    """For each line of compiled code that can be found in the template, its number there."""
    made, written = _lines(compiled), _lines(source)
    if len(made) * len(written) > _MOST_PAIRS:
        return {}
    matcher = SequenceMatcher(None, [line for _, line in made], [line for _, line in written])
    found = {}
    for change, start, end, first, last in matcher.get_opcodes():
        for number, line in made[start:end] if change == "replace" and last - first < 50 else ():
            fitting = [at for at, template in written[first:last] if _may_give(template, line)]
            if len(fitting) == 1:
                found[number] = fitting[0]
        if change == "equal":
            found.update((a[0], b[0]) for a, b in zip(made[start:end], written[first:last], strict=True))
    return found

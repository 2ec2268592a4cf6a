"""Tells migration scripts by their names, and puts them in the order in which they are applied."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping

from mssql_lineage.readers.code_folder import holders, natural

_FLYWAY = re.compile(r"(?:[VBU](?P<version>\d+(?:[._]\d+)*)|R)__", re.IGNORECASE)
_NUMBERED = re.compile(r"(script|migration|v)?[-_ ]?\d+(?![a-z\d]*[a-z]{2})", re.IGNORECASE)
#: The name of a file whose folder carries the number.
_STEP = re.compile(r"(up|down|migration)\.sql", re.IGNORECASE)
_UNDO = re.compile(
    r"(\A|/)(U[\d._]+__[^/]*\Z|(down|undo|rollbacks?)/)|(\A|[/.])(down|undo|rollback)\.sql\Z", re.I
)
_UNDO_SECTION = re.compile(
    r"^--[ \t]*(\+goose down|\+migrate down|migrate:down)\b", re.IGNORECASE | re.MULTILINE
)


def _numbered(file: str) -> bool:
    folder, name = posixpath.split(file)
    return bool(_NUMBERED.match(posixpath.basename(folder) if _STEP.fullmatch(name) else name))


def recognised(files: list[str]) -> set[str]:
    """Those with Flyway's names, and numbered ones in a folder where most are."""
    votes: Counter[str] = Counter()
    for file in files:
        votes[posixpath.dirname(file)] += 1 if _numbered(file) else -1
    return {
        file
        for file in files
        if _FLYWAY.match(posixpath.basename(file)) or (_numbered(file) and votes[posixpath.dirname(file)] > 0)
    }


def undoing(files: list[str], steps: set[str]) -> set[str]:
    """The files in or below a folder of migrations that take one back."""
    homes, lower = set(map(posixpath.dirname, steps)), {file.lower() for file in steps}

    def paired(file: str) -> bool:
        """A name may end in `_down` for other reasons, so that needs its other half."""
        found = re.fullmatch(r"(.*?)([-_ ]+)(down|undo|rollback)\.sql", file.lower())
        return bool(found and {f"{found[1]}.sql", f"{found[1]}{found[2]}up.sql"} & lower)

    near = (file for file in files if not homes.isdisjoint(holders(file)))
    return {file for file in near if _UNDO.search(file) or paired(file)}


def in_order(files: list[str]) -> list[str]:
    """Flyway goes by version across folders, and then by name for the repeatable ones. Others stay first."""

    def key(file: str) -> tuple[object, ...]:
        name = posixpath.basename(file)
        if not (found := _FLYWAY.match(name)):
            return (0,)
        if not found["version"]:
            return 2, natural(name)
        # A baseline is the state after its version.
        return 1, [int(number) for number in re.split("[._]", found["version"])], name[0] in "Bb"

    return sorted(files, key=key)


def applied_text(text: str, variables: Mapping[str, str]) -> str:
    """Without an undo section, and with Flyway's and DbUp's placeholders as SQLCMD variables."""

    def variable(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return f"$({name})" if found[1] or name.casefold() in variables else found[0]

    return re.sub(r"\$(?:\{([\w-]+)\}|([\w-]+)\$)", variable, _UNDO_SECTION.split(text, 1)[0])

"""Follows SQLCMD's `:r`. An included file is a script of its own, so that its flows name it and its lines."""

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mssql_lineage.base.limits import MAX_INCLUSIONS, MAX_SQL_NESTING
from mssql_lineage.model.names import fold
from mssql_lineage.model.reading import Problem
from mssql_lineage.readers.code_folder import CodeFolder, joined
from mssql_lineage.readers.sql.ddl import bracketed
from mssql_lineage.tsql.syntax.comments import comment_end
from mssql_lineage.tsql.syntax.scripts import Script

_DIRECTIVE = re.compile(
    r"""^[ \t]*:(?P<command>r|setvar|connect)(?=[ \t".\\])(?P<rest>.*)
      | (?<![\w@#$.])(?P<use>USE)(?![\w@#$])(?!\s+(?:HINT|PLAN)\b)\s*
        (?P<name>\[(?:[^\]\n]|\]\]){1,800}\]|"[^"\n]+"|(?:\$\([\w-]+\)|[\w@#$])+)
      | '[^']*' | --.* | /\* | \[[^\]\n]{0,800}\] | "[^"\n]*\"""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_VARIABLE = re.compile(r"\$\(([\w-]+)\)")
_WORD = re.compile(r'(?:"[^"]*"|[^\s"])+')


Seen = dict[str, dict[Hashable, tuple[str, str, dict[str, str]]]]


class Directive(NamedTuple):
    #: r, setvar, connect or use.
    command: str
    words: list[str]
    line: int


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def directives(text: str) -> Iterator[Directive]:
    """Those outside comments and strings."""
    lower = text.lower()
    # Most scripts have none, or one at the top, so the slow search stops after the last word that may be one.
    hints = [*re.finditer(r"use(?<!\wuse)\b", lower), *re.finditer(r":(r|setvar|connect)\b", lower)]
    last = max((hint.end() for hint in hints), default=-1)
    text = _plain(text) if hints else ""
    at, line, counted = 0, 1, 0
    while at <= last and (found := _DIRECTIVE.search(text, at)):
        at = found.end()
        if found.lastgroup:
            line, counted = line + text.count("\n", counted, found.start()), found.start()
        if name := found["name"]:
            yield Directive("use", [name[1:-1].replace("]]", "]") if name[0] in '["' else name], line)
        elif found["command"]:
            words = _WORD.findall(re.split(r"\s--", found["rest"])[0])
            yield Directive(found["command"].lower(), [word.replace('"', "") for word in words], line)
        elif found[0] == "/*":
            at = comment_end(text, at) or len(text)


def folded(variables: Mapping[str, str]) -> dict[str, str]:
    return {name.casefold(): value for name, value in variables.items()}


def _identity(script: Script) -> Hashable:
    """Equal for two readings of a file that give the same flows."""
    used = {name.casefold() for name in _VARIABLE.findall(script.text)}
    values = frozenset((name, script.variables.get(name)) for name in used)
    return script.file, script.system, fold(script.database), values


@dataclass
class Run:
    """One run of sqlcmd: a script, with all that it includes. Its state passes from file to file."""

    folder: CodeFolder
    system: str
    database: str
    variables: dict[str, str]
    #: For each file that was read, the states that it was read in, each with the state that it left.
    seen: Seen
    #: The folder that sqlcmd is likely to run in, for a path that is not found beside its script.
    start: str = ""
    #: The databases named in USE.
    uses: list[str] = field(default_factory=list)

    def _filled(self, text: str) -> str:
        return _VARIABLE.sub(lambda found: self.variables.get(found[1].casefold(), found[0]), text)

    def _included(self, file: str, written: str, line: int) -> str | None:
        paths = [joined(base, written) for base in (posixpath.dirname(file), self.start, "")]
        with self.folder.errors_as_problems(file):
            paths = [path for path in paths if path[:3] != "../" and self.folder.spelled(path)] or paths
        return self.folder.named(paths[0], file, f"line {line}")

    def _follow(self, own: Script, written: str, line: int, above: tuple[str, ...]) -> list[Script]:
        if not ((file := self._included(own.file, written, line)) and self.folder.text(file)):
            # It may have set their variables or database.
            self.folder.state.dependent.update(map(fold, above))
        if not file or file in above:
            return []
        if len(above) > MAX_SQL_NESTING:
            cause = f"includes are nested deeper than the limit of {MAX_SQL_NESTING}."
        elif len(self.seen.get(file, ())) >= MAX_INCLUSIONS:
            cause = f"{file} is included more often than the limit of {MAX_INCLUSIONS:,}."
        else:
            return self.scripts(file, above)
        self.folder.kept.add(fold(file))
        self.folder.problems[Problem(own.file, f"line {line}", cause)] = None
        return []

    def scripts(self, file: str, above: tuple[str, ...] = ()) -> list[Script]:
        """This file and then those that it includes, each with its path as its process."""
        own = Script(file, self.folder.text(file), self.system, self.database, file, self.variables)
        state = (self.system, self.database, frozenset(self.variables.items()))
        if state in (known := self.seen.setdefault(file, {})):
            self.system, self.database, self.variables = known[state]
            return []
        included: list[Script] = []
        moves: dict[int, str] = {}
        for command, raw, line in directives(own.text):
            words = list(map(self._filled, raw)) or [""]
            if command == "use":
                self.database = words[0]
                self.uses.append(words[0])
            elif command == "connect":
                self.system, self.database = words[0] or self.system, "master"
            elif command == "setvar":
                self.variables = self.variables | {words[0].casefold(): "".join(words[1:2])}
            else:
                variables, place = self.variables, (self.system, self.database)
                included += self._follow(own, " ".join(words).rstrip(";"), line, (*above, file))
                # A file of settings is included for the sake of the script that includes it.
                if changed := dict(self.variables.items() - variables.items()):
                    own = own._replace(variables={**own.variables, **changed})
                if (self.system, self.database) != place:
                    server = "" if self.system == place[0] else self.system
                    moves[line] = f"USE {bracketed(server, self.database)};"
        known[state] = (self.system, self.database, self.variables)
        if moves:
            lines = enumerate(_plain(own.text).split("\n"), 1)
            own = own._replace(text="\n".join(moves.get(number, text) for number, text in lines))
        return [own, *included]


def once_each(scripts: list[Script]) -> list[Script]:
    distinct: dict[Hashable, Script] = {}
    for script in scripts:
        distinct.setdefault(_identity(script), script)
    return list(distinct.values())

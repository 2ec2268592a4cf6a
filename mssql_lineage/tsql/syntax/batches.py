"""Does what sqlcmd does before the server sees a script: fills in variables, and splits at GO."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mssql_lineage.tsql.syntax.comments import comment_end
from mssql_lineage.tsql.syntax.tokens import Code
from mssql_lineage.tsql.syntax.words import HIDDEN_BRACKETS, Unreadable

_COMMAND = re.compile(
    r"""^[ \t]*:(?P<command>setvar|connect|r|on\ error|out|error|exit|quit|reset)\b(?P<rest>.{0,4000})$
      | \$\((?P<variable>[\w-]+)\)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_COLON_LINE = re.compile(r"\n[ \t]*+:")
_VALUE = re.compile(r'\s*([\w-]+)\s*(?:"((?:[^"]|"")*)"|(\S*))')
_GO = r"^[ \t]*(?P<go>GO)(?:[ \t]+\d+)?[ \t;]*(?:--.*|/\*.*\*/[ \t]*)?$"
_MAY_BE_GO = re.compile(r"\n[ \t]*+[Gg][Oo]\b")
_GO_LINE = re.compile(_GO, re.IGNORECASE | re.MULTILINE)
_GO_OR_QUOTED = re.compile(rf"""{_GO}|'[^']*'|--.*|/\*|\[[^\]\n]{{0,800}}\]|"[^"\n]*\"""", _GO_LINE.flags)


def expanded(text: str, given: Mapping[str, str]) -> str:
    """The script with plain line ends and its SQLCMD variables filled in. Every line keeps its number."""
    variables = {name.casefold(): value for name, value in given.items()}

    def fill(found: re.Match[str]) -> str:
        if name := found["variable"]:
            return variables.get(name.casefold(), f"${HIDDEN_BRACKETS[0]}{name}{HIDDEN_BRACKETS[1]}")
        command = found["command"].lower()
        if command == "setvar" and (value := _VALUE.match(found["rest"])):
            variables[value[1].casefold()] = (value[2] or value[3] or "").replace('""', '"')
        if command == "connect" and (words := _COMMAND.sub(fill, found["rest"]).split()):
            # T-SQL has no USE with two parts, so that form is free to mean a change of server.
            return f"USE [{words[0].replace(']', ']]')}].master;"
        return ""

    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for blank in "\ufeff\u200b\xa0\x1a":
        text = text.replace(blank, " ")
    return _COMMAND.sub(fill, text) if "$(" in text or _COLON_LINE.search("\n" + text) else text


def _go_lines(text: str) -> Iterator[re.Match[str]]:
    if not _MAY_BE_GO.search("\n" + text):
        return
    at = 0
    while found := _GO_OR_QUOTED.search(text, at):
        at = found.end()
        if found["go"]:
            yield found
        elif found[0] == "/*":
            at = comment_end(text, at) or len(text)


def batches(text: str, line: int = 1, *, trust_quotes: bool = True) -> Iterator[tuple[str, int]]:
    """Each batch, with its first line. Where a quote is left open, only the GO lines can be trusted."""
    start = 0
    for found in _go_lines(text) if trust_quotes else _GO_LINE.finditer(text):
        yield text[start : found.start()], line
        line += text.count("\n", start, found.end())
        start = found.end()
    yield text[start:], line


class Unclosed(NamedTuple):
    """A batch that cannot be made into tokens."""

    text: str
    line: int
    cause: str


def _tokens_or_fault(batch: str, first: int) -> list[Code | Unclosed]:
    try:
        return [] if batch.strip() in ("", "PRINT 0", "PRINT 0;") else [Code(batch, first)]
    except Unreadable as cause:
        return [Unclosed(batch, first, str(cause))]


def tokenized(batch: str, first: int) -> list[Code | Unclosed]:
    """Nothing for an empty batch. One that leaves a quote open is cut again at each GO line."""
    found = _tokens_or_fault(batch, first)
    if found and isinstance(found[0], Unclosed):
        return [
            each for piece in batches(batch, first, trust_quotes=False) for each in _tokens_or_fault(*piece)
        ]
    return found

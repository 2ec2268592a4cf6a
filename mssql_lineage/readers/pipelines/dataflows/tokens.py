"""The tokens of a data flow script, and the text of an expression as it may be shown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mssql_lineage.readers.bi.power_query.tokens import SECRET_NAME
from mssql_lineage.tsql.syntax.words import Unreadable

_TOKEN = re.compile(
    r"""(?P<blank>[\s\ufeff]+|/\*.*?\*/)
    |(?P<parameters>\bparameters\s*+\{)
    |(?P<text>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`)
    |(?P<braced>\{(?:[^}\\]++|\\.)*+\})
    |(?P<unclosed>/\*|['"`{])
    |(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?[a-zA-Z]?(?!\w))
    |(?P<word>\w+)
    |(?P<parameter>\$[$\#]|\$\w+)
    |(?P<variable>\#\w+)
    |(?P<sign>~>|->|:=|<=>|===|[=!<>]=|<>|&&|\|\||.)""",
    re.S | re.X,
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_LONGEST_SHOWN = 300
_ADDRESS = re.compile(r"://|\w=|[\w+/-]{32}")


class Token(NamedTuple):
    kind: str
    #: As it is written.
    text: str
    start: int

    @property
    def content(self) -> str:
        """That of a text or a name in braces, without its marks and escapes."""
        if self.kind not in ("text", "braced"):
            return self.text
        if self.text[0] == "`":
            return self.text[1:-1]
        if self.kind == "braced":
            return re.sub(r"\\([{}\\])", r"\1", self.text[1:-1])
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), self.text[1:-1], flags=re.S)


def tokens_of(script: str) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(script):
        if found.lastgroup == "unclosed":
            line = script.count("\n", 0, found.start()) + 1
            raise Unreadable(f"a text, name or comment in line {line} of its script is not closed")
        if found.lastgroup != "blank":
            tokens.append(Token(found.lastgroup or "", found[0], found.start()))
    return tokens


def shown(tokens: Sequence[Token], column: str = "") -> str:
    """On one line, with no comment, and with `…` for each text that may be a secret.

    `column` is the one that the expression fills: its name may be all that tells of a secret.
    """
    guarded = SECRET_NAME.search(column) or any(SECRET_NAME.search(token.text) for token in tokens)
    parts, end = [], tokens[0].start if tokens else 0
    for token in tokens[:_LONGEST_SHOWN]:
        hidden = token.kind == "text" and (guarded or _ADDRESS.search(token.text))
        parts.append(" " * (token.start > end) + ("'…'" if hidden else token.text))
        end = token.start + len(token.text)
    text = re.sub(r"\s+", " ", "".join(parts))
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"

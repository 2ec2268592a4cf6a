"""The tokens of DAX, and its text as it may be stored."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_LONGEST_TEXT = 300
_TOKEN = re.compile(
    r"""(?P<gap>\s+|(?://|--)[^\r\n]*|/\*.*?(?:\*/|\Z))
    |(?P<string>(?:[dD][tT])?"[^"]*(?:""[^"]*)*")
    |(?P<table>'[^']*(?:''[^']*)*')
    |(?P<field>\[[^\]]*(?:\]\][^\]]*)*\])
    |(?P<unclosed>["'\[].*)
    |(?P<number>\.?\d[\d.]*(?:[eE][-+]?\d+)?)
    |(?P<word>@?\w+(?:\.\w+)*)
    |(?P<mark>=>|.)""",
    re.S | re.X,
)
#: A string that may be, or lead up to, a secret: a URL, a query string or a connection string.
RISKY = re.compile(r"://|[?&;]\s*[\w -]{1,40}=|(?:pwd|password|secret|token|key|sig)\s*[=:]|bearer ", re.I)


class Token(NamedTuple):
    kind: str
    text: str
    #: Space or a comment comes before it.
    spaced: bool = False

    @property
    def name(self) -> str:
        """Without its quotes or brackets."""
        if self.kind == "word":
            return self.text
        return self.text[1:-1].replace(self.text[-1] * 2, self.text[-1])


def tokens(expression: str) -> list[Token]:
    found, spaced = [], False
    for match in _TOKEN.finditer(expression.replace("\ufeff", " ")):
        if match.lastgroup != "gap":
            found.append(Token(match.lastgroup or "", match[0], spaced))
        spaced = match.lastgroup == "gap"
    return found


def shown(code: Sequence[Token]) -> str:
    """Its start on one line, without comments, rows of data, or strings that may hold a secret."""
    code = code[:_LONGEST_TEXT]
    hides_strings = any(each.kind == "string" and RISKY.search(each.text) for each in code)
    parts, braces, before = list[str](), 0, ""
    for token in code:
        text = token.text
        if braces or (text == "{" and before.upper() != "IN"):
            text = "" if braces else "{…}"
            braces += (token.text == "{") - (token.text == "}")
        elif token.kind == "unclosed" or (hides_strings and token.kind == "string"):
            text = '"…"'
        if text:
            parts.append(" " * (token.spaced and before != "(" and text not in ",)") + text)
        before = token.text
    line = " ".join("".join(parts).split())
    return line if len(line) < _LONGEST_TEXT else line[: _LONGEST_TEXT - 1] + "…"

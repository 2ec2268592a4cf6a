"""The tokens of M, and the text of an expression as it may be shown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mssql_lineage.tsql.syntax.words import Unreadable

_TOKEN = re.compile(
    r"""(?P<blank>[\s\ufeff\x1a]+|//[^\r\n]*|/\*.*?\*/)
    |(?P<text>(?:\#!)?"(?:[^"]++|"")*+")
    |(?P<quoted>\#"(?:[^"]++|"")*+")
    |(?P<unclosed>/\*|")
    |(?P<number>0[xX][0-9a-fA-F]+|(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<word>\#?[^\W\d](?:\.?(?:\w|[^\x00-\x7f\s]))*+)
    |(?P<sign>\.\.\.?|=>|<=|>=|<>|\?\?|.)""",
    re.S | re.X,
)
_CODE = r"(?:cr|lf|tab|#|000[0-9a-fA-F]{5}|[0-9a-fA-F]{4})"
_ESCAPE = re.compile(rf"#\(({_CODE}(?:,{_CODE})*)\)")
_CHARACTERS = {"cr": "\r", "lf": "\n", "tab": "\t", "#": "#"}
_LONGEST_SHOWN = 300
SECRET_NAME = re.compile(
    r"pass(?:word|phrase|wd)|pwd|secret|token|credential|bearer|authoriz|(?:api|access|account|app)[ _-]?key",
    re.I,
)
_ADDRESS = re.compile(r"://|\w=|[\w+/-]{32}")
#: Calls whose arguments are part of a formula. Those of any other may be credentials or typed-in rows.
_FORMULA = re.compile(
    r"(?:Text|Number|Date|DateTime|DateTimeZone|Time|Duration|Logical|List|Int\d+|Currency|Splitter|Combiner)\.\w+"
    r"|Table\.(?!From)\w+|#date|#datetime|#time|#duration|each|if|then|else|and|or|not|try|otherwise|in"
)


class Token(NamedTuple):
    kind: str
    #: As it is written.
    text: str
    start: int
    line: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def content(self) -> str:
        """That of a text or a quoted name, without quotes and escapes."""
        if self.kind not in ("text", "quoted"):
            return self.text
        inner = self.text[self.text.index('"') + 1 : -1].replace('""', '"')
        decoded = _ESCAPE.sub(lambda found: "".join(map(_character, found[1].split(","))), inner)
        return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(code: str) -> str:
    return _CHARACTERS.get(code) or chr(int(code, 16))


def tokens_of(text: str) -> list[Token]:
    """The last is of the kind `end`."""
    tokens, line = [], 1
    for found in _TOKEN.finditer(text):
        if found.lastgroup == "unclosed":
            raise Unreadable(f"a text or comment in line {line} of its M is not closed")
        if found.lastgroup != "blank":
            tokens.append(Token(found.lastgroup or "", found[0], found.start(), line))
        line += found[0].count("\n")
    return [*tokens, Token("end", "", len(text), line)]


def shown(tokens: Sequence[Token]) -> str:
    """On one line, with no comment, and with `…` for each literal that may be a secret."""
    guarded = any(
        SECRET_NAME.search(token.text)
        or (after.text == "(" and token.kind in ("word", "quoted") and not _FORMULA.fullmatch(token.text))
        for token, after in zip(tokens, [*tokens[1:], *tokens[-1:]], strict=True)
    )
    has_rows = any(token.text.startswith(("#table", "Table.From")) for token in tokens)
    parts, end = [], tokens[0].start
    for token in tokens[:_LONGEST_SHOWN]:
        hidden = token.kind == "text" and (guarded or _ADDRESS.search(token.text))
        text = '"…"' if hidden else "…" if has_rows and token.kind == "number" else token.text
        parts.append(" " * (token.start > end) + text)
        end = token.end
    text = re.sub(r"\s+", " ", "".join(parts))
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"

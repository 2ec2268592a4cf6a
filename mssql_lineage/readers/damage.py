"""Tells what a failed download, checkout or merge left in a file from the code that should be there."""

import re

from mssql_lineage.tsql.syntax.comments import comment_end

_NOT_CODE = {
    r"\Z": "is empty",
    r"version https://git-lfs\.": "is a Git LFS pointer, and not the file. Run `git lfs pull`",
    r"<[!?a-z]": "holds HTML or XML, such as an error page, and not T-SQL",
    r'\{\s*["}]|\[\s*(\{\s*"|\]\s*\Z)': "holds JSON, such as an error message, and not T-SQL",
    r"HTTP/\d|(error:? )?[45]\d\d\b|(not found|unauthorized|forbidden|access denied|bad gateway)\W*\Z": (
        "holds a web server's error message, and not T-SQL"
    ),
}
_CONFLICT = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)
_TOKEN = re.compile(
    r"""(?=['"\[()/cbe-])  # How each starts, which halves the time of a search.
    (?:'[^']*'|--[^\r\n]*|\[[^\]]*\]|"[^"]*"|/\*|(?P<unclosed>['\["])|(?P<open>\()|(?P<close>\))
      | (?<![\w@#$.])(?:(?P<begin>CASE|BEGIN(?!\s+(?:TRAN|TRANSACTION|DISTRIBUTED|DIALOG|CONVERSATION)\b))
      | (?P<end>END(?!\s+CONVERSATION\b)))(?![\w@#$]))""",
    re.IGNORECASE | re.VERBOSE,
)
_GO = re.compile(r"[\r\n][ \t]*GO[ \t]*[\r\n]", re.IGNORECASE)


def not_a_script(text: str) -> str:
    """Why the text is no script, if it is none."""
    start = text.lstrip("\ufeff \t\r\n")
    if "<<<<<<<" in text and ">>>>>>>" in text and (found := _CONFLICT.search(text)):
        line = text.count("\n", 0, found.start()) + 1
        return f"has the markers of a merge conflict, from line {line}"
    return next((why for pattern, why in _NOT_CODE.items() if re.match(pattern, start, re.IGNORECASE)), "")


def _left_open(text: str, at: int) -> str:
    brackets = blocks = 0
    while found := _TOKEN.search(text, at):
        at, kind = found.end(), found.lastgroup
        if kind == "unclosed":
            return "a string or a quoted name"
        brackets += (kind == "open") - (kind == "close")
        blocks += (kind == "begin") - (kind == "end")
        if found[0] == "/*" and not (at := comment_end(text, at) or 0):
            return "a comment"
    return "brackets" if brackets > 0 else "a BEGIN or CASE with no END" if blocks > 0 else ""


def ends_inside(text: str) -> str:
    """What is still open where a script ends."""
    last_batch = max((found.end() for found in _GO.finditer(text)), default=0)
    # That GO may be in a string or comment, so the whole text has the last word.
    return _left_open(text, last_batch) and _left_open(text, 0)

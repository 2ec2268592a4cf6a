"""Finds the strings that may hold a password or key, so that no expression or problem shows them."""

import re
from collections.abc import Mapping, Sequence

#: The names of options and of a URL's parameters. A key of any other kind is likely to be a column.
_SECRET_NAME = (
    r"(?i:[a-z_-]{0,30}(?:pass(?:word|phrase|wd)|pwd|secret|token|credentials?)|pass|sas"
    r"|(?:[a-z_-]{0,30}(?:api|access|account|app|encryption|license|private|sas|secret)[_-]?)?key)"
)
_OPTION_VALUE = r"""(?:"[^\s"]*"\S*|"[^"\n]*"|''[^'\n]*''|\S+)"""
# A look ahead lists the first letters of its pattern, which halves the time of a search.
_SETTING = re.compile(
    r"(?=(?i:[psab/?&:-]))(?:\b(?i:pwd|password|secret|sig|accountkey)\s*=(?: +\S+|[^;&\n]*)"
    rf"""|(?<![^\s'"])(?:--?|/){_SECRET_NAME}(?: +(?![-/])|[:=]){_OPTION_VALUE}"""
    rf"|(?<=\s)[-/](?:(?i:de(?:crypt)?) +|P ?){_OPTION_VALUE}"
    rf"""|[?&]{_SECRET_NAME}=[^\s&'"]+|\bBearer +[\w.~+/=-]{{6,}}|://[^\s/:@']+:[^\s/@']+@)"""
)
_TAKES_SECRET = re.compile(r"OPENROWSET|OPENDATASOURCE|CREDENTIAL|(?:EN|DE)CRYPTBY\w+|SIGNBY\w+")
# A search that need not ignore case is several times quicker.
_IN_LOWER_CASE = re.compile(
    "pass(?:word|phrase|wd)|pwd|secret|token|credential|a(?:pi|ccess|ccount)_?key|sas_?key"
)
SECRET_WORD = re.compile(f"(?=[pstca])(?:{_IN_LOWER_CASE.pattern})", re.I)
_SECRET_VALUE = re.compile(
    rf"""(?P<key>(?:{SECRET_WORD.pattern}|\bsig|(?<=[?&;])key)\s*=[ \t]*)"""
    r"""(?P<value>\{(?:[^}]|\}\})*\}?|"(?:[^"]|"")*"|'(?:[^'\n]|'')*'|[^;&\n]*)""",
    re.I,
)
#: In lower case, a part of each `_SETTING` that has none of the words below.
_SIGNS = (
    re.compile(r"sig\s*="),
    re.compile(r"://[^\s/]+@"),
    re.compile(r"[-/?&](?:(?<=\s.)(?:p|de)|[a-z_-]{0,41}(?:key|pass|sas)[ :=])"),
)
_SIGNAL_WORDS = """passw passphrase pwd secret token credential accountkey bearer
openrowset opendatasource cryptby signby""".split()
_REST_OF_PATH = re.compile(r"[\w-]+(?:[/\\][\w =-]+)+\.[a-z]{2,6}\b")
_QUERY = re.compile(r"\s*(?:SELECT|WITH)\b", re.I)


def may_hold_secret(text: str) -> bool:
    """A quick trial. If not, `secret_places` and `masked_settings` find nothing in any part of this code."""
    lower = text.replace("\u0131", "i").replace("\u0130", "i").casefold()
    return any(word in lower for word in _SIGNAL_WORDS) or any(sign.search(lower) for sign in _SIGNS)


def without_settings(text: str) -> str:
    return _SETTING.sub(" ", text)


def secret_places(words: Sequence[str], strings: Mapping[int, str]) -> set[int]:
    """`strings` has the value of each string, by its position among the words."""
    found, calls = set(), [""]
    for at, word in enumerate(words if strings else ()):
        if word == "(":
            calls.append(words[at - 2] if at > 1 and words[at - 1] == "=" else words[at - 1])
        elif word == ")" and len(calls) > 1:
            calls.pop()
        elif at in strings and not _QUERY.match(strings[at]):
            named = at > 1 and words[at - 2] in ("PASSWORD", "SECRET")
            if named or _TAKES_SECRET.fullmatch(calls[-1]) or _SETTING.search(strings[at]):
                found.add(at)
    return found


def masked_settings(text: str) -> str:
    """A string or comment, with `…` for each setting that is secret."""
    return _SETTING.sub(lambda found: "…" + "\n" * found[0].count("\n"), text)


def masked_line(line: str) -> str:
    """Near a word such as `password`, any string may be one. Quotes in dynamic SQL are too deep to pair."""
    word = SECRET_WORD.search(line) if "'" in line and _IN_LOWER_CASE.search(line.lower()) else None
    if not word:
        return line
    before, after = line[: word.end()], line[word.end() :]
    before = re.sub(r"'[^']*'(?=\s*(?:=|<>))", "'…'", before)
    first, last = after.find("'"), after.rfind("'")
    if first < 0:
        return before + after
    return f"{before}{after[:first]}'…'{after[last + 1 :] if last > first else ''}"


def masked_message(text: str) -> str:
    """A message or path, with `***` for the value of each setting that is secret."""
    parts, done, at = [], 0, 0
    while found := _SECRET_VALUE.search(text, at):
        value, at = found["value"], found.end("key")
        ends_quotation = re.match(r"'(?:[\s,.:]|\Z)", text[at : at + 2]) and text.count("'", done, at) % 2
        is_folder = _REST_OF_PATH.match(value) and not found["key"].lower().startswith("p")
        if value and not (ends_quotation or is_folder):
            parts += [text[done:at], "***"]
            done = at = found.end()
    return "".join([*parts, text[done:]])

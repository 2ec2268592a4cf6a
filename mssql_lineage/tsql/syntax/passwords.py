"""Finds the strings that may hold a password or key, so that no expression or problem shows them."""

import re
from collections.abc import Mapping, Sequence

_SETTING = re.compile(r"\b(?i:pwd|password|secret|sig|accountkey)\s*=(?: +\S+|[^;&\n]*)|(?<= )[-/]P ?[^\s]+")
_TAKES_SECRET = re.compile(r"OPENROWSET|OPENDATASOURCE|CREDENTIAL|(?:EN|DE)CRYPTBY\w+|SIGNBY\w+")
_QUERY = re.compile(r"\s*(?:SELECT|WITH)\b", re.I)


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

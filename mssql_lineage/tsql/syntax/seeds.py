"""Drops constant rows before a script is read. They hold no lineage, and can be most of a repository."""

import re
from collections import Counter

from mssql_lineage.base.limits import MAX_SEED_INSERTS, MAX_SQL_TEXTS

_STRING = r"N?'[^']*+(?:''[^']*+)*+'"
_PLAIN = rf"(?:{_STRING}|[-+]?[\d.][\da-fx.+-]*+|NULL|DEFAULT|GET(?:UTC)?DATE\(\))"
_CONSTANT = rf"(?:{_PLAIN}|CAST\(\s*+{_PLAIN}\s++AS\s++\w++(?:\s*+\([\w, ]*+\))?\))"
_ROW = rf"\(\s*+{_CONSTANT}(?:\s*+,\s*+{_CONSTANT})*+\s*+\)"
_NAME = r"(?:\[[^\]#@\n]++\]|\w++|\.)++"
_COLUMNS = r"\((?:\[[^\]\n]++\]|[\w\s,])++\)"
_ROWS = rf"(?P<first>VALUES\s*+{_ROW})(?:\s*+,\s*+{_ROW})*+(?!(?:\s++|--[^\n]*+|/\*.*?\*/)*+,)"
_INSERT = rf"(?P<head>INSERT\s++(?:INTO\s++)?+{_NAME}\s*+(?:{_COLUMNS})?\s*+){_ROWS}"
_MANY_ROWS = rf"(?P<kept>VALUES\s*+(?:{_ROW}\s*+,\s*+){{{MAX_SQL_TEXTS}}}{_ROW})(?:\s*+,\s*+{_ROW})++"
_MODULE = r"(?P<module>PROC(?:EDURE)?|TRIGGER)\b"
_SEED = re.compile(
    rf"""'[^']*+'|--[^\n]*+|/\*.*?(?:\*/|\Z)|\[[^\]\n]{{0,800}}+\]|"[^"\n]*+"|\b(?:(?P<insert>{_INSERT})|{_MANY_ROWS}|{_MODULE})""",
    re.I | re.S,
)
_VALUES = re.compile(r"VALUES", re.I)
_IDENTITY = re.compile(r"SCOPE_IDENTITY|@@IDENTITY", re.I)


def without_seeds(text: str) -> str:
    """Every line keeps its number. The first few INSERTs of each kind stay, as they name their columns."""
    if not _VALUES.search(text):
        return text
    inserts_count = _IDENTITY.search(text)

    seen: Counter[str] = Counter()

    def shorter(found: re.Match[str]) -> str:
        if found["module"]:
            seen.clear()
        if found["kept"]:
            return found["kept"] + "\n" * text.count("\n", found.end("kept"), found.end())
        if not found["insert"] or inserts_count:
            return found[0]
        seen[found["head"]] += 1
        # Something must stay, as it may be the body of an IF.
        kept = found["head"] + found["first"] if seen[found["head"]] <= MAX_SEED_INSERTS else "PRINT 0"
        return kept + "\n" * (found[0].count("\n") - kept.count("\n"))

    return _SEED.sub(shorter, text)

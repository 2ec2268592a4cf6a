"""Reads a T-SQL string expression by the server's rules for quoting."""

import re

_TERM = re.compile(r"N'((?:[^']|'')*+)'|CAST\(0x([0-9A-F]+) AS nvarchar\(max\)\)")


def string_at(sql, start=0):
    """The value of the sum of strings that starts here, and where it ends."""
    term = _TERM.match(sql, start)
    if term[2]:
        value = bytes.fromhex(term[2]).decode("utf-16-le")
    else:
        value = re.sub(r"\\\r?\n", "", term[1]).replace("''", "'")
    if not sql.startswith(" + ", term.end()):
        return value, term.end()
    rest, end = string_at(sql, term.end() + 3)
    return value + rest, end


def declared(sql):
    """Each variable or parameter that starts as a constant, with its value."""
    values, at = {}, 0
    pattern = re.compile(r"(@\w+) (?:nvarchar\(max\) = (?=N')|int = (\d+))")
    while found := pattern.search(sql, at):
        values[found[1]], at = (int(found[2]), found.end()) if found[2] else string_at(sql, found.end())
    return values

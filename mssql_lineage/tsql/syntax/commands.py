"""Finds the lines of a script on which a job step's command is written."""

from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import HOLE, STRING

#: A piece of a line that is shorter than this may be anywhere by chance.
_SHORTEST = 8


def literal_lines(command: str, statement: Span) -> tuple[int, ...]:
    """Where the last string up to the statement's end is the whole command. Empty if none is."""
    code = statement.code
    for at in range(statement.end - 1, -1, -1):
        if code.words[at] == STRING and code.parts[at][0] == command:
            return tuple(range(code.line(at), code.line(at) + command.count("\n") + 1))
    return ()


def _line_of(line: str, statement: Span) -> int:
    code, piece = statement.code, max(line.split(HOLE), key=len).strip().replace("'", "''")
    while len(piece) >= _SHORTEST:
        if (found := code.text.rfind(piece, 0, code.ends[statement.end - 1] + 1)) >= 0:
            return code.line_of_offset(found)
        piece = piece[: len(piece) * 2 // 3]
    return 0


def built_lines(command: str, statement: Span) -> tuple[int, ...]:
    """For a command that is made of pieces: where each line starts, or else where the one before does."""
    lines = [statement.line]
    for line in command.split("\n"):
        lines.append(_line_of(line, statement) or lines[-1])
    return tuple(lines[1:])

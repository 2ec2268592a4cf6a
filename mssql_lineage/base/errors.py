"""Faults that the user can mend. Tasks print these as one message, without a traceback."""

from collections.abc import Collection


class LineageError(Exception):
    """The base of every fault that this package reports."""


class BadInput(LineageError):
    """A file, query or option cannot be understood."""


class NoCode(BadInput):
    """A file or folder holds no code."""


class StoreError(LineageError):
    """The store cannot be opened, read or written."""


class UnknownName(LineageError):
    """No lineage mentions the name."""


class AmbiguousName(LineageError):
    """The name fits more than one thing."""


class RenderError(LineageError):
    """R is missing or could not draw."""


def one_of(given: str, allowed: Collection[str], what: str) -> str:
    """The user's choice, if it is one of those allowed."""
    if given not in allowed:
        raise BadInput(f"Unknown {what} '{given}'. Choose from: {', '.join(allowed)}.")
    return given


def in_words(error: LineageError | OSError) -> str:
    if isinstance(error, LineageError):
        return str(error)
    where = f"Cannot use {error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}."

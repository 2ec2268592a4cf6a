"""What a reader knows of the state of a feed's files, for the load to set against what they gave before."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from mssql_lineage.model.names import fold


def holders(file: str) -> list[str]:
    """The file and each folder above it. The loaded folder is the empty path."""
    parts = PurePosixPath(file).parts
    return ["/".join(parts[:size]) for size in range(len(parts) + 1)]


def is_under(file: str, places: set[str]) -> bool:
    """The places are folded paths of files and folders."""
    return bool(places) and not places.isdisjoint(holders(fold(file)))


@dataclass(eq=False)
class CodeFiles:
    #: Folded paths of files and folders that stay as they were, whatever is read in them now.
    damaged: set[str] = field(default_factory=set)
    #: Folded paths of those that are sound, but were read without a file that they need.
    dependent: set[str] = field(default_factory=set)
    #: The text of each script.
    texts: dict[str, str] = field(default_factory=dict)
    #: The scripts that a project lists.
    listed: set[str] = field(default_factory=set)
    #: The scripts that end inside a string, a comment, brackets or a block, each with which.
    unfinished: dict[str, str] = field(default_factory=dict)
    #: Those of the other feeds whose definitions were used.
    others: "list[CodeFiles]" = field(default_factory=list)

"""What the user tells a reader about its input."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    format: str = ""
    #: These three fill in what the input leaves out.
    process: str = ""
    system: str = ""
    database: str = ""
    #: Our header for each of the input's own.
    headers: Mapping[str, str] = field(default_factory=dict)

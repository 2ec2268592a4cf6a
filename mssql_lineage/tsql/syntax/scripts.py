"""What a reader hands to the T-SQL passes."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

#: The system of code for which none is given.
DEFAULT_SYSTEM = "SQL Server"


class Script(NamedTuple):
    #: What flows and problems call it.
    file: str
    text: str
    #: What its short names mean, until a USE says otherwise.
    system: str
    database: str
    #: The process of its statements outside any module.
    process: str = ""
    #: Values of SQLCMD variables. One that is a server or database name is written without brackets.
    variables: Mapping[str, str] = MappingProxyType({})
    #: It runs after the scripts before it, so its DROP removes what they defined.
    migration: bool = False
    #: Its tables count only where no other script defines them, as those of dbt's catalog do.
    stand_in: bool = False

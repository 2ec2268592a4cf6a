"""What the user tells a reader about its input."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from mssql_lineage.config.aliases import Aliases, same_address
from mssql_lineage.model.code_files import CodeFiles
from mssql_lineage.model.fields import Models
from mssql_lineage.model.names import Name

if TYPE_CHECKING:
    from mssql_lineage.tsql.workspace import Workspace


@dataclass
class Shared:
    """What the feeds of one refresh have in common."""

    aliases: Aliases = field(default_factory=lambda: Aliases({}))
    code_files: list[CodeFiles] = field(default_factory=list)
    models: Models = field(default_factory=Models)
    #: Those of the feeds of code.
    systems: list[str] = field(default_factory=list)
    #: The SSIS packages of all feeds, and the servers whose SQL Agent jobs a feed has taken on.
    packages: list[Name] = field(default_factory=list)
    agents: set[str] = field(default_factory=set)

    def system_at(self, server: str) -> str:
        """A connection may add `tcp:` or the default port to a feed's system."""
        system = self.aliases(server)
        if system in self.systems:
            return system
        return next((each for each in self.systems if same_address(each, system)), system)

    @cached_property
    def workspace(self) -> "Workspace":
        """All their T-SQL definitions."""
        from mssql_lineage.tsql.workspace import Workspace

        return Workspace(self.aliases)


@dataclass(frozen=True)
class ReadOptions:
    format: str = ""
    #: These three fill in what the input leaves out.
    process: str = ""
    system: str = ""
    database: str = ""
    #: Our header for each of the input's own.
    headers: Mapping[str, str] = field(default_factory=dict)
    #: Values of SQLCMD variables.
    variables: Mapping[str, str] = field(default_factory=dict)
    #: A flow seen at run time ends when it has not run for this many days.
    expire_days: int = 400
    shared: Shared = field(default_factory=Shared)
    #: That of scripts and CSV files which are not Unicode.
    encoding: str = ""

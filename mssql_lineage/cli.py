"""The installed `mssql-lineage` command."""

import re

from invoke.exceptions import ParseError
from invoke.program import Program

from mssql_lineage import __version__
from mssql_lineage.tasks import collection
from mssql_lineage.tasks.support import COMMAND


class _Command(Program):
    def print_help(self) -> None:
        """Invoke's own options are for shell commands, which no task runs through it."""
        print(f"Usage: {COMMAND} TASK [--flags]\n       {COMMAND} TASK --help\n       {COMMAND} --version\n")
        self.list_tasks()

    def parse_tasks(self) -> None:
        try:
            super().parse_tasks()
        except ParseError as error:
            stray = re.fullmatch(r"No idea what '(.*)' is!", str(error))
            if not stray:
                raise
            task = getattr(error.context, "name", None)
            if not task:
                raise ParseError(f"Unknown task '{stray[1]}'. `{COMMAND} --help` lists them.") from None
            hint = (
                f"`{task} --help` lists its flags" if stray[1][:1] == "-" else "Quote a name that has spaces"
            )
            raise ParseError(f"`{task}` does not take '{stray[1]}'. {hint}.") from None


def main(argv: list[str] | None = None) -> None:
    _Command(name=COMMAND, binary=COMMAND, version=__version__, namespace=collection(argv)).run(argv)

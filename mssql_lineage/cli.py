"""The installed `mssql-lineage` command."""

import atexit
import gc
import re
import sys

from invoke.exceptions import ParseError
from invoke.program import Program

from mssql_lineage import __version__


class _Command(Program):
    def print_help(self) -> None:
        """Invoke's own options are for shell commands, which no task runs through it."""
        name = self.binary
        print(f"Usage: {name} TASK [--flags]\n       {name} TASK --help\n       {name} --version\n")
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
                raise ParseError(f"Unknown task '{stray[1]}'. `{self.binary} --help` lists them.") from None
            hint = (
                f"`{task} --help` lists its flags" if stray[1][:1] == "-" else "Quote a name that has spaces"
            )
            raise ParseError(f"`{task}` does not take '{stray[1]}'. {hint}.") from None


def main(argv: list[str] | None = None) -> None:
    try:
        # These take long enough for Ctrl-C to come first.
        from mssql_lineage.tasks import collection
        from mssql_lineage.tasks.support import COMMAND

        tasks = collection(argv)
    except KeyboardInterrupt:
        print("Interrupted. Nothing was changed.", file=sys.stderr)
        sys.exit(130)
    # As Python ends, it would search all that a large job left for cycles.
    atexit.register(gc.freeze)
    _Command(name=COMMAND, binary=COMMAND, version=__version__, namespace=tasks).run(argv)

"""What all tasks share: help for their flags, and one clear message for a user's mistake."""

import functools
import inspect
import io
import os
import sys
from collections.abc import Callable, Sequence
from itertools import dropwhile, pairwise
from typing import Any

from invoke.collection import Collection
from invoke.context import Context
from invoke.exceptions import Exit
from invoke.parser.argument import Argument
from invoke.program import Program
from invoke.tasks import Task

from mssql_lineage.base.console import printable, say
from mssql_lineage.base.errors import BadInput, LineageError, in_words
from mssql_lineage.config.settings import DEFAULT_STORE, store_location
from mssql_lineage.stores import shown

COMMAND = "mssql-lineage"
#: The exit code after Ctrl-C, as shells have it.
INTERRUPTED = 130
_STORE_HELP = "A file path or mssql:// URL. Default: LINEAGE_STORE, else lineage.toml, else lineage.db."
_AS_OF_HELP = "Use the lineage as it was then: 2026-01-31 for the end of that day, or a time. In UTC."


class _Task(Task[Any]):
    #: The parameter that may be given by position or left out, and the command line.
    optional_word = ""
    words: Sequence[str] = ()

    def _has_bare_word(self, arguments: list[Argument]) -> bool:
        """Whether a word after the task's name is neither a flag nor a flag's value."""
        with_values = {f"--{each.name}".replace("_", "-") for each in arguments if each.takes_value}
        after = list(dropwhile(lambda word: word != self.name, self.words))
        return any(word[:1] != "-" and before not in with_values for before, word in pairwise(after))

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        """Invoke uses up the help as it reads it, and `TASK --help` has it read twice."""
        whole = dict(self.help)
        arguments = super().get_arguments(ignore_unknown_help)
        self.help = whole
        # To Invoke, a positional argument is a required one.
        for argument in arguments:
            if argument.name == self.optional_word and self._has_bare_word(arguments):
                argument.positional, argument.default = True, None
        return arguments


def _say_store(flag: str) -> None:
    """A setting can change the store unnoticed, as `up` does."""
    if not flag and (location := store_location()) != DEFAULT_STORE:
        say(f"Store: {shown(location)}")


def _obey_invoke_flags(task: Task[Any], context: Context, given: dict[str, Any]) -> None:
    """Invoke takes --help for a task's missing argument, and its --dry would let the task act."""
    name, parameters = task.name.replace("_", "-"), inspect.signature(task.body).parameters
    if any(
        given.get(key) in ("--help", "-h") for key, each in parameters.items() if each.default is each.empty
    ):
        Program(binary=COMMAND, namespace=Collection(task)).run([COMMAND, "--help", name])
    if context.config.run.dry:
        if "dry_run" not in parameters:
            raise BadInput(f"`{name}` has no dry run, so nothing was done.")
        given["dry_run"] = True


def command(optional_word: str = "", /, **flags: str) -> Callable[[Callable[..., None]], Task[Any]]:
    """Make an Invoke task of a function. The keywords are the help of its flags."""

    def decorate(body: Callable[..., None]) -> Task[Any]:
        @functools.wraps(body)
        def run(*args: Any, **kwargs: Any) -> None:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
            try:
                _obey_invoke_flags(task, args[0], kwargs)
                if "store" in names:
                    _say_store(kwargs.get("store", ""))
                body(*args, **kwargs)
                sys.stdout.flush()
            except BrokenPipeError as error:
                # The reader, such as `head`, has seen enough. Python would complain again as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                raise Exit(code=1) from error
            except KeyboardInterrupt:
                raise Exit("Interrupted.", INTERRUPTED) from None
            except (LineageError, OSError) as error:
                raise Exit(printable(in_words(error)), code=1) from error

        known = {"store": _STORE_HELP, "as_of": _AS_OF_HELP} | flags
        names = list(inspect.signature(body).parameters)[1:]
        repeated = [name for name in names if body.__annotations__.get(name) == list[str] | None]
        task = _Task(
            run, help={name: known[name] for name in names}, auto_shortflags=False, iterable=repeated
        )
        task.optional_word = optional_word
        return task

    return decorate


def whole_number(text: str, flag: str) -> int | None:
    """Invoke's own conversion answers a mistyped number with a traceback."""
    if not text:
        return None
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise BadInput(f"{flag} must be a whole number, 1 or more, not '{text}'.")
    return int(text)

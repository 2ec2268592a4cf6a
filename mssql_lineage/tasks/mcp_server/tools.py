"""The assistant's tools. Each runs a task, so it gives the answers and warnings that a person would get."""

import io
import tempfile
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, Literal

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import Task
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError

from mssql_lineage.api import Lineage
from mssql_lineage.base.errors import LineageError, in_words
from mssql_lineage.tasks import catalog, review, tagged, trace, upkeep
from mssql_lineage.tasks.mcp_server.pages import page_of

Level = Literal["system", "database", "schema", "table", "column", "process"]


class Tools:
    def __init__(self, store: str) -> None:
        self._store = store
        # Tools run on threads, and the streams that a task prints to belong to the process.
        self._lock = threading.Lock()

    def all(self) -> list[Callable[..., Any]]:
        return [
            self.objects,
            self.impact,
            self.origin,
            self.explain,
            self.usages,
            self.review,
            self.unused,
            self.order,
            self.tagged,
            self.picture,
        ]

    def _printed(self, task: Task[Any], page: int, **flags: object) -> str:
        # CSV is written as bytes. Unlike a table's, its columns stay apart without padding.
        answer, notes = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
        with self._lock, redirect_stdout(answer), redirect_stderr(notes):
            try:
                task.body(Context(), **({"format": "csv"} | flags))
            except Exit as stop:
                # Code 2 is a finding, such as an error that `review` found, and no failure.
                if stop.code != 2:
                    raise ToolError(f"{notes.getvalue()}{stop.message}") from None
                print(stop.message or "", file=notes)
        answer.seek(0)
        return _paged(answer.read().removeprefix("\ufeff"), notes.getvalue(), page)

    def _asked(self, task: Task[Any], page: int, **flags: object) -> str:
        return self._printed(task, page, store=self._store, **flags)

    def objects(self, pattern: str = "", kind: str = "", tag: str = "", page: int = 1) -> str:
        """Find what exists, with types and descriptions. A pattern is like Sales.* or *Email*.

        `kind` is table, view, column, procedure or the like.
        """
        return self._asked(catalog.objects, page, pattern=pattern, kind=kind, tag=tag)

    def impact(self, name: str, depth: int = 0, indirect: bool = True, page: int = 1) -> str:
        """What breaks if a column or table changes: all that it feeds, and other code that uses it.

        `depth` 0 is no limit. With `indirect` false, joins and filters are only counted.
        """
        flags = {"depth": str(depth or ""), "indirect": indirect}
        return self._asked(trace.impact, page, name=name, format="tree", **flags)

    def origin(self, name: str, depth: int = 0, indirect: bool = False, page: int = 1) -> str:
        """Where a column or table comes from: a tree of all that is upstream.

        `depth` 0 is no limit. `indirect` also follows joins and filters.
        """
        flags = {"depth": str(depth or ""), "indirect": indirect}
        return self._asked(trace.origin, page, name=name, format="tree", **flags)

    def explain(self, name: str, depth: int = 0, indirect: bool = False, page: int = 1) -> str:
        """How a column is made: each expression, with its file and line, back to the first sources."""
        flags = {"depth": str(depth or ""), "indirect": indirect}
        return self._asked(trace.explain, page, name=name, format="tree", **flags)

    def usages(self, name: str, downstream: bool = False, page: int = 1) -> str:
        """Each line of code that names a column, table or procedure. `downstream` adds what it feeds."""
        return self._asked(catalog.usages, page, name=name, downstream=downstream)

    def review(self, base: str, path: str = "", system: str = "", database: str = "", page: int = 1) -> str:
        """What the code in a git working tree breaks, against the revision `base`, such as HEAD."""
        return self._printed(review.review, page, path=path, base=base, system=system, database=database)

    def unused(self, kind: str = "", page: int = 1) -> str:
        """Tables, columns and procedures that nothing loaded reads or calls, with reasons and doubts."""
        return self._asked(upkeep.unused, page, kind=kind)

    def order(self, to: str = "", after: str = "", ignore: list[str] | None = None, page: int = 1) -> str:
        """Processes in the waves that they can run in: all, those needed for the table `to`, or those to run
        again `after` a process failed. `ignore` has patterns of tables that set no order. Says which job,
        package or pipeline runs each and when, and where one runs a reader before its writer.
        """
        return self._asked(upkeep.order, page, to=to, after=after, ignore=ignore)

    def tagged(self, tag: str = "", match: list[str] | None = None, page: int = 1) -> str:
        """Where tagged or personal data has spread. `match` tags columns by a pattern, as *Email*."""
        return self._asked(tagged.tagged, page, tag=tag, match=match)

    def picture(
        self,
        focus: str = "",
        level: Level = "table",
        direction: Literal["up", "down", "both"] = "both",
        depth: int = 0,
    ) -> Image:
        """One PNG of what leads to and from `focus`, or of all lineage. `depth` 0 is no limit."""
        try:
            with self._lock, tempfile.TemporaryDirectory() as folder:
                lineage = Lineage(self._store)
                picture = lineage.picture(
                    level, focus=focus, direction=direction, depth=depth or None, fit="slide"
                )
                (file,) = lineage.render(picture, Path(folder), server_folder="")
                return Image(data=file.read_bytes(), format="png")
        except (LineageError, OSError) as error:
            raise ToolError(in_words(error)) from None


def _paged(answer: str, notes: str, page: int) -> str:
    try:
        return page_of(answer, notes, page)
    except LineageError as error:
        raise ToolError(str(error)) from None

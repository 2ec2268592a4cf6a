"""All the T-SQL of one load or refresh. While every reading is in the cache, none of it is even parsed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mssql_lineage.config.aliases import Aliases
from mssql_lineage.model.reading import Reading
from mssql_lineage.tsql.incremental import pickles, storage
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.syntax.scripts import Script

if TYPE_CHECKING:
    from mssql_lineage.tsql.analysis import Analysis
    from mssql_lineage.tsql.session import Session


def _by_column(reading: Reading) -> Reading:
    many = ("flows", "objects", "usages", "coverage")
    lists: dict[str, Any] = {name: pickles.Records(getattr(reading, name)) for name in many}
    return replace(reading, **lists)


class Workspace:
    def __init__(self, aliases: Aliases | None = None) -> None:
        self._aliases = aliases = aliases or Aliases({})
        #: What was asked of the analysis, and has not had to be done yet.
        self._deferred: list[Callable[[Analysis], object]] = []
        #: Stands for all that was asked of it. None once others may have changed its catalog.
        self._key: bytes | None = storage.key_of(vars(aliases))
        self._codebases = self._characters = 0

    @cached_property
    def _analysis(self) -> "Analysis":
        # Here, so that a load of unchanged code does not import sqlglot.
        from mssql_lineage.tsql.analysis import Analysis

        return Analysis(self._aliases)

    def _caught_up(self) -> "Analysis":
        while self._deferred:
            self._deferred.pop(0)(self._analysis)
        return self._analysis

    def _shared(self) -> "Analysis":
        self._key = None
        return self._caught_up()

    def add(self, scripts: Iterable[Script]) -> int:
        """Gives the number to read them by."""
        scripts = list(scripts)
        self._characters += sum(len(script.text) for script in scripts)
        cache = storage.cache_for(self._characters)
        self._deferred.append(lambda analysis: analysis.add(scripts, cache))
        digested = [script._replace(text=storage.digest_of(script.text)) for script in scripts]
        self._key = self._key and storage.key_of(self._key, digested)
        self._codebases += 1
        return self._codebases - 1

    def read(self, number: int) -> Reading:
        key = self._key = self._key and storage.key_of(self._key, number)
        if not (key and (cache := storage.cache_for(self._characters))):
            return self._caught_up().read(number)
        reading: Reading
        if found := cache.get([key]):
            self._deferred.append(lambda analysis: analysis.read(number))
            reading = pickles.load(found[key])
        else:
            reading = self._caught_up().read(number)
            cache.put({key: pickles.dump(_by_column(reading))})
        return reading

    @property
    def catalog(self) -> Catalog:
        return self._shared().catalog

    def followed(self, pieces: list[Callable[[Run], None]]) -> Reading:
        """Follow code that defines nothing, such as the tasks of packages, with all the definitions."""
        return self._shared().followed(pieces) if pieces else Reading()

    def session(self, *, follow_calls: bool = True) -> "Session":
        return self._shared().session(follow_calls=follow_calls)

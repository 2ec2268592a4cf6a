"""What is not used, and what to run in which order."""

from collections.abc import Iterable

from mssql_lineage.api.catalog import CatalogMethods
from mssql_lineage.base.errors import one_of
from mssql_lineage.base.memory import without_cycle_collection
from mssql_lineage.model.names import Name
from mssql_lineage.questions.inventory import Inventory
from mssql_lineage.questions.names import require_lineage, resolve
from mssql_lineage.questions.order import Schedule, Step, schedule
from mssql_lineage.questions.processes import resolve_process
from mssql_lineage.questions.unused import KINDS, Survey, Unused, survey


class UpkeepMethods(CatalogMethods):
    def unused(self, kind: str = "") -> list[Unused]:
        """What nothing loaded reads or calls, and what feeds only such things. The surest come first."""
        return self.survey(kind).unused

    def survey(self, kind: str = "") -> Survey:
        """`unused`, with the warnings that hold for all of it."""
        kind = kind and one_of(kind.strip().lower(), KINDS, "kind")
        with self._open() as store, without_cycle_collection():
            require_lineage(store)
            found = survey(Inventory(store), self.config.entry_points)
        return found._replace(unused=[each for each in found.unused if kind in ("", each.kind)])

    def order(self, to: str | Name = "", after: str = "", ignore: Iterable[str] = ()) -> list[Step]:
        """The processes in waves: all, those that `to` needs, or those to run again when `after` failed."""
        return self.schedule(to, after, ignore).steps

    def schedule(self, to: str | Name = "", after: str = "", ignore: Iterable[str] = ()) -> Schedule:
        """`order`, with its cycles, the audit tables that were set aside, and warnings."""
        patterns = [ignore] if isinstance(ignore, str) else list(ignore)
        with self._open() as store, without_cycle_collection():
            require_lineage(store)
            target = resolve(store, str(to), self.config.aliases) if to else None
            failed = after and resolve_process(store, after)
            return schedule(Inventory(store), target, failed, patterns)

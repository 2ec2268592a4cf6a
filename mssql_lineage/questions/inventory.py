"""A whole store's objects, usages and flows, for the questions that are about all of it."""

from collections import defaultdict
from collections.abc import Iterator

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import VERSIONING, Flow
from mssql_lineage.model.names import Name, fold
from mssql_lineage.questions.catalog import Catalog
from mssql_lineage.questions.graphs import reached
from mssql_lineage.stores.base import Selection, Store


class Inventory:
    """What names a synonym is also given for the synonym's target."""

    def __init__(self, store: Store) -> None:
        catalog, records = Catalog(store), list(store.records())
        self.feeds = store.feeds()
        self.objects = {each.name: each for each in catalog.objects()}
        self.columns: dict[Name, list[Name]] = defaultdict(list)
        self._owners: dict[str, list[CatalogObject]] = defaultdict(list)
        for each in store.objects(Selection(column="")):
            self._owners[fold(each.process or ".".join(each.name[2:4]))].append(each)
        for name in self.objects:
            if name.column:
                self.columns[name.whole_table].append(name)
        #: Those of code. A feed that has only flows has `stated` ones.
        self.usages = list(store.usages())
        self.stated = list(catalog.shown_by(records))
        #: A copy to a history table is no use of a column, and no step to run, so it is not among these.
        self.flows = [record.flow for record in records if record.flow.notes != VERSIONING]
        self.synonyms: dict[Name, list[Name]] = defaultdict(list)
        #: Each history table, with its system-versioned table.
        self.versioned = {
            flow.target.whole_table: flow.source.whole_table
            for flow, *_ in records
            if flow.notes == VERSIONING
        }
        self._read_synonyms()
        if self.synonyms:
            self.usages += [
                each._replace(name=name) for each in self.usages for name in self._targets(each.name)
            ]
            self.flows += [other for flow in self.flows for other in self._retargeted(flow)]

    def kind(self, name: Name) -> str:
        """Empty for what has no definition."""
        return self.objects[name].kind if name in self.objects else ""

    def owners(self, process: str, file: str) -> list[CatalogObject]:
        """The objects whose definition a process is: none for a script, and several if it is not clear."""
        found = self._owners.get(fold(process), [])
        if len(found) < 2:
            return found
        modules = [each for each in found if each.process]
        return [each for each in found if each.file == file] or modules or found

    def _read_synonyms(self) -> None:
        for usage in self.usages:
            for owner in self.owners(usage.process, usage.file) if usage.use == "define" else ():
                if owner.kind == "synonym":
                    self.synonyms[owner.name].append(usage.name)

    def _targets(self, name: Name) -> list[Name]:
        table = name.whole_table
        found = reached(self.synonyms, [table]) if table in self.synonyms else ()
        return [target.with_column(name.column) for target in found if target != table]

    def _retargeted(self, flow: Flow) -> Iterator[Flow]:
        for source in self._targets(flow.source) or [flow.source]:
            for target in self._targets(flow.target) or [flow.target]:
                if (source, target) != flow[:2]:
                    yield flow._replace(source=source, target=target)

    def every_usage(self) -> Iterator[Usage]:
        yield from self.usages
        yield from self.stated

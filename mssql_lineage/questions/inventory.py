"""A whole store's objects, usages and flows, for the questions that are about all of it."""

from collections import defaultdict
from collections.abc import Iterator

from mssql_lineage.model.catalog import CatalogObject, Usage
from mssql_lineage.model.flows import Flow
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
        self.flows = [record.flow for record in records]
        self.synonyms: dict[Name, list[Name]] = defaultdict(list)
        #: Each history table, with its system-versioned table.
        self.versioned: dict[Name, Name] = {}
        self._read_definitions()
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

    def _read_definitions(self) -> None:
        defined: dict[tuple[Name, Name], set[Name]] = defaultdict(set)
        for usage in self.usages:
            for owner in self.owners(usage.process, usage.file) if usage.use == "define" else ():
                if owner.kind == "synonym":
                    self.synonyms[owner.name].append(usage.name)
                elif owner.kind == "table" and usage.name.column and usage.name.whole_table != owner.name:
                    defined[owner.name, usage.name.whole_table].add(usage.name)
        # A foreign key names only a key. Versioning names every column, of a table that can have no key.
        for (table, other), columns in defined.items():
            if columns == set(self.columns.get(other, ())) and not any(
                self.objects[column].keys for column in columns
            ):
                self.versioned[other] = table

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

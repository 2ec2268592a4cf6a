"""One activity as it is followed: its settings, the resources that it names, and the SQL that it runs."""

from dataclasses import dataclass, field
from typing import Any

from mssql_lineage.model.catalog import CatalogObject, Use
from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.dialects import Make
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.readers.pipelines.documents import Json, get, line_of, part, word
from mssql_lineage.readers.pipelines.expressions import Choices, Evaluator
from mssql_lineage.readers.pipelines.library import Library
from mssql_lineage.readers.pipelines.notebooks import Notebooks
from mssql_lineage.readers.pipelines.resources import Factory, Resource
from mssql_lineage.readers.pipelines.values import Holes, as_text, plain
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.syntax.words import Unreadable

ANYTHING = Name("*", "*", "*", "*")


@dataclass
class Findings:
    """What the activities of a feed have in common, and what they find besides flows."""

    library: Library
    options: ReadOptions
    notebooks: Notebooks
    holes: Holes = field(default_factory=Holes)
    #: The files and their columns, by key.
    objects: dict[Name, CatalogObject] = field(default_factory=dict)
    #: The columns that activities write to each file, by the keys of both.
    written: dict[Name, dict[str, str]] = field(default_factory=dict)
    #: The make of each database that is not SQL Server's, by its folded system and name.
    makes: dict[tuple[str, str], Make] = field(default_factory=dict)
    #: Each database whose address is not known, with why, and the first file and line that name it.
    unplaced: dict[Name, tuple[str, str, int]] = field(default_factory=dict)
    #: The data flows that activities run, by their factories and names.
    data_flows: set[tuple[Factory, str]] = field(default_factory=set)
    _table_names: set[str] = field(default_factory=set)

    def table_names(self, catalog: Catalog) -> set[str]:
        """Those of all that the loaded T-SQL defines, folded."""
        if not self._table_names:
            self._table_names.update(key.table for key in (*catalog.tables, *catalog.modules))
        return self._table_names


class ActivityStep(OuterStep):
    def __init__(
        self,
        run: Run,
        findings: Findings,
        factory: Factory,
        file: str,
        process: str,
        activity: Json,
        given: dict[str, Any],
    ) -> None:
        self.kind, self.name = word(activity, "type"), word(activity, "name")
        super().__init__(run, findings.options, process, file, line_of(activity), self.kind)
        self.findings, self.factory, self.activity = findings, factory, activity
        self.settings = part(activity, "typeProperties")
        self.outcome, self.choices = self.step.outcome, Choices()
        self.evaluator = Evaluator(given, findings.holes, self.choices, self.column, self.fault)

    def value(self, setting: Any) -> Any:
        """That of a setting, with its expressions worked out. See values.py."""
        return self.evaluator.value(setting)

    def text(self, setting: Any) -> str:
        """With a `HOLE` for what is known only at run time."""
        return plain(as_text(self.value(setting))).strip()

    def note(self, name: Name, use: Use, text: str = "", *, certain: bool = True) -> None:
        """An activity names things in its settings, so the text of a usage is the activity's name."""
        super().note(name, use, self.name, certain=certain)

    def find(self, kind: str, name: str) -> Resource | None:
        """If its file is damaged, the pipeline stays as the feed last had it."""
        if found := self.factory.find(kind, name):
            return found
        if file := self.factory.damaged.get((kind, fold(name))):
            folder, own = self.findings.library.folder, fold(self.outcome.place.file)
            folder.state.dependent.add(own)
            folder.kept.add(own)
            self.may_use_anything()
            raise Unreadable(f"its {kind} {name} cannot be read in {file}")
        return None

    def resource(self, kind: str, reference: Any) -> Resource:
        """What a reference such as `{"referenceName": "x"}` names."""
        name = self.text(get(reference, "referenceName"))
        if found := self.find(kind, name):
            return found
        self.may_use_anything()
        if not name.isprintable() or not name:
            raise Unreadable(f"its {kind} is known only at run time" if name else f"it names no {kind}")
        raise Unreadable(f"its {kind} {name} is missing; load the folder that holds it")

    def may_use_anything(self) -> None:
        self.outcome.tables.add(ANYTHING)

"""Gives the reading of a feed's packages."""

from collections.abc import Iterator
from functools import partial

from mssql_lineage.model.catalog import CatalogObject, Usage, process_at
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.dialects import in_its_schema
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.ssis import control, sql_tasks, steps
from mssql_lineage.readers.ssis.packages import Package, catalog_name
from mssql_lineage.readers.ssis.tasks import Shared, placed
from mssql_lineage.readers.xml_documents import line_of
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.statements.interpreter import new_run
from mssql_lineage.tsql.syntax.scripts import Script


def _package(shared: Shared) -> CatalogObject:
    file, name, root, _ = shared.package
    return CatalogObject(
        catalog_name(file, shared.folder),
        "package",
        description=root.get("Description", ""),
        file=file,
        line=line_of(root),
        process=shared.options.process or process_at(name),
        # Under one given process, its tasks cannot be told apart.
        steps=() if shared.options.process else steps.steps_of(shared.package),
    )


def _files(reading: Reading, packages: list[Shared]) -> Iterator[CatalogObject]:
    """Each file, and each of its columns, where a package first names it."""
    files = {placed(name).key for shared in packages for name in shared.files}
    firsts: dict[Name, Usage] = {}
    for usage in reading.usages:
        if usage.name.whole_table.key in files:
            firsts.setdefault(usage.name.key, usage)
    for name, _, _, file, line, *_ in firsts.values():
        yield CatalogObject(name, "column" if name.column else "file", file=file, line=line)


class Packages:
    def __init__(self, packages: list[Package], folder: CodeFolder, options: ReadOptions) -> None:
        self._options = options
        workspace = options.shared.workspace
        self._shared = [Shared(package, folder, options, new_run(workspace.catalog)) for package in packages]
        #: The SQL of the tasks that define objects. It is read with the feed's other code.
        self.scripts: list[Script] = []
        for shared in self._shared:
            for task in control.tasks(shared, gathering=True):
                if script := sql_tasks.definitions(task):
                    shared.gathered.add(task.element)
                    self.scripts.append(script)

    @staticmethod
    def _follow(shared: Shared, run: Run) -> None:
        shared.run, shared.sessions, shared.caches = run, {}, {}
        for _ in control.tasks(shared):
            pass

    def read(self) -> Reading:
        reading = self._options.shared.workspace.followed(
            [partial(self._follow, each) for each in self._shared]
        )
        makes = {place: make for each in self._shared for place, make in each.makes.items()}

        def final(name: Name) -> Name:
            make = makes.get((fold(name.system), fold(name.database)))
            return in_its_schema(name, make) if make else placed(name)

        reading = reading.with_names(final)
        reading.objects += [*map(_package, self._shared), *_files(reading, self._shared)]
        return reading

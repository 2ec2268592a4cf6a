"""Gives the reading of a feed's packages."""

from functools import partial

from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.reading import Reading
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.ssis import control, sql_tasks
from mssql_lineage.readers.ssis.dialects import in_its_schema
from mssql_lineage.readers.ssis.packages import Package
from mssql_lineage.readers.ssis.tasks import Shared, placed
from mssql_lineage.tsql.state.step import Run
from mssql_lineage.tsql.statements.interpreter import new_run
from mssql_lineage.tsql.syntax.scripts import Script


class Packages:
    def __init__(self, packages: list[Package], folder: CodeFolder, options: ReadOptions) -> None:
        self._options = options
        run = new_run(options.shared.workspace.catalog)
        self._shared = [Shared(package, folder, options, run) for package in packages]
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

        return reading.with_names(final)

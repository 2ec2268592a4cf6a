"""The whole first run, from the build to pictures drawn in the database, in a throwaway container."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import count
from mssql_lineage.base.errors import StoreError
from mssql_lineage.base.files import replacing
from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import Config
from mssql_lineage.render.comparison import compare
from mssql_lineage.render.in_database import procedure_script
from mssql_lineage.render.picture import LEVELS, SERVER_FOLDER, Picture
from mssql_lineage.server import doctor, install, url
from mssql_lineage.server.container import lifecycle, startup
from mssql_lineage.server.container.docker import DockerError
from mssql_lineage.server.container.log import in_brief, read_log
from mssql_lineage.server.doctor import Finding, attempted
from mssql_lineage.server.report import report_text

_CONTAINER = f"{lifecycle.NAME}-self-test"


class SelfTest:
    def __init__(self, year: str, cpuset: str, output: Path) -> None:
        self._output = output
        self.report = output / "report.txt"
        port, password = lifecycle.free_port(), lifecycle.new_password()
        self._settings = lifecycle.Settings(year, port, output / "mounted", cpuset, _CONTAINER)
        self._location = lifecycle.local_url(port, password)
        self._address = url.parse(self._location)

    def run(self, show: Callable[[Finding], None]) -> list[str]:
        """Show each finding as it comes, write the report, and give the checks that failed."""
        findings, log = [], ""
        try:
            for finding in self._findings():
                show(finding)
                findings.append(finding)
            with suppress(DockerError):
                log = in_brief(read_log(_CONTAINER))
        finally:
            lifecycle.stop(_CONTAINER)
        with replacing(self.report) as draft:
            draft.write_text(report_text(self._address, findings, log), encoding="utf-8")
        return [finding.check for finding in findings if finding.passed is False]

    def _findings(self) -> Iterator[Finding]:
        yield (built := attempted("build", lambda: lifecycle.build(self._settings.year)))
        yield (started := attempted("start", self._start, built.passed))
        yield (installed := attempted("install", self._install, started.passed))
        if installed.passed:
            yield from doctor.examine(self._address, SERVER_FOLDER)
        yield (loaded := attempted("load", partial(self._load, self._location), installed.passed))
        yield (there := attempted("draw in the database", self._draw_there, loaded.passed))
        yield (here := attempted("draw on this machine", self._draw_here, there.passed))
        for level in LEVELS:
            name = f"{level.title()}DataFlow.png"
            pictures = (self._output / "server" / name, self._output / "local" / name)
            yield attempted(f"{level} picture", partial(compare, *pictures), here.passed)

    def _start(self) -> str:
        # A container that a killed run left has another password.
        lifecycle.stop(_CONTAINER)
        lifecycle.start(self._settings, self._address.password)
        if fault := startup.make_ready(_CONTAINER, self._address):
            raise StoreError(fault)
        return "SQL Server answers, and runs R"

    def _install(self) -> str:
        install.install(self._address, procedure_script())
        return str(self._address)

    def _load(self, location: str) -> str:
        lineage = _without_settings(location)
        lineage.load(resource("examples", "finance-hr.csv"), feed="finance-hr")
        return count(len(list(lineage.flows())), "flow")

    def _draw_there(self) -> str:
        return self._draw(self._location, "server")

    def _draw_here(self) -> str:
        """From a store of its own, so that the comparison checks the server's store too."""
        location = str(self._output / "local.db")
        self._load(location)
        return self._draw(location, "local")

    def _draw(self, location: str, engine: str) -> str:
        folder = self._output / engine
        for format in ("png", "json"):
            _without_settings(location).render(Picture(format=format), folder, engine=engine)
        return str(folder)


def _without_settings(location: str) -> Lineage:
    lineage = Lineage(location)
    lineage.config = Config()
    return lineage

"""Has the pages' pictures drawn, here or in the database, unless the last site has them.

A picture is kept only inside its page, between two marks. A page that is written again takes it from there.
"""

import shutil
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mssql_lineage.base.console import progress
from mssql_lineage.model.catalog import ORCHESTRATOR_KINDS
from mssql_lineage.render import bulk, in_database, local
from mssql_lineage.render.memo import renderer_digest
from mssql_lineage.render.picture import SITE_SVG, SITE_SVG_AND_PNG
from mssql_lineage.render.stated import processes_of
from mssql_lineage.site import svg
from mssql_lineage.site.estate import Estate, digest
from mssql_lineage.site.figures import Figure
from mssql_lineage.site.links import Link, page_id, process_link
from mssql_lineage.site.output import Output, edition

if TYPE_CHECKING:
    from mssql_lineage.server.connection import Server

_START, _END = "<!-- picture -->", "<!-- end of picture -->"
#: Bounds the scratch space. Each batch starts R anew.
_BATCH = 2000
#: Up to this many flows, a picture is quicker to draw whole than to compare sheet by sheet.
_FEW_FLOWS = 600
#: With `--png levels`, only these have a PNG file.
_MAIN_PAGES = ("level-", "system-", "database-")


def _sheet_id(page: str, file: str) -> str:
    """A picture that does not fit has further sheets, each with a page of its own."""
    part = file.partition(".")[2].rpartition(".")[0]
    return page_id("sheet", part, [page, part]) if part else page


def _marked(picture: str) -> str:
    return f"{_START}\n{picture}{_END}"


def _content(figure: Figure) -> str:
    """A digest of all that is drawn."""
    names = [part for flow in figure.flows for part in (*flow[0], *flow[1], flow[2], flow[3])]
    flows = sha256("\0".join(names).encode(errors="surrogatepass")).hexdigest()
    return digest(figure.picture.options(), flows, figure.stated)


def _in_database(server: "Server", jobs: Sequence[local.Job]) -> list[list[Path]]:
    files: list[list[Path]] = []
    with progress("Drawing in the database") as report:
        for job in jobs:
            job.output.mkdir(parents=True)
            files.append(in_database.draw_job(server, job))
            report(len(files), len(jobs))
    return files


class _Wanted(NamedTuple):
    owner: Link
    figure: Figure
    key: str


class Pictures:
    def __init__(self, output: Output, estate: Estate, server: "Server | None", png: str) -> None:
        self._output = output
        self._draft = output.draft
        self._estate = estate
        self._places = estate.places()
        self._server = server
        self._png = png
        #: The files of each picture that was drawn or kept, with those of its page.
        self.files: dict[str, list[str]] = {}
        renderer = "server" if server else renderer_digest()
        self.edition = digest(edition(), output.format, png, self._places, renderer)

    def kept(self, page: str) -> str:
        """The picture in a page that this run has written or kept."""
        text = self._draft.read(self._output.path(page)).decode()
        return text[text.index(_START) : text.index(_END) + len(_END)]

    def _processes(self, figure: Figure) -> dict[str, Link]:
        """Where each process that a picture may name leads. Lines between columns have no labels."""
        if figure.picture.levels == ("column",):
            return {}
        stated = processes_of(figure.stated)
        names = sorted(stated.union(flow.process for flow in figure.flows))
        links = {name: self._estate.link_of_process(name) for name in names}
        # A job that is called what its package is has its kind in its name.
        return links | {f"{name} ({kind})": links[name] for name in stated for kind in ORCHESTRATOR_KINDS}

    def _context(self, owner: Link, figure: Figure) -> object:
        """What a picture's links depend on, besides its own names."""
        elsewhere = {
            name: link for name, link in self._processes(figure).items() if link != process_link(name)
        }
        return self.edition, owner, figure.gone, figure.shown_on, sorted(elsewhere.items())

    def draw(self, figures: Iterable[tuple[Link, Figure]]) -> Generator[tuple[Link, str | None], None, None]:
        """Each page with its new picture, or None if that is `kept`. The caller must write those pages.

        R draws the first figures while the rest are still being made.
        """
        large: list[_Wanted] = []
        # Pages that show the same have it drawn once.
        small: dict[str, list[_Wanted]] = {}
        with bulk.Drawing() as drawing:
            for owner, figure in figures:
                content = _content(figure)
                wanted = _Wanted(owner, figure, digest(self._context(owner, figure), content, figure.note))
                self.files[owner.page] = self._draft.reuse(f"picture {owner.page}", wanted.key) or []
                if self.files[owner.page]:
                    yield owner, None
                elif figure.shown_on and self._png == "levels":
                    self._note(owner, wanted.key, [self._output.path(owner.page)])
                    yield owner, _marked(self._output.fill("shown_on", owner.page, table=figure.shown_on))
                elif self._server or self._has_png(owner.page) or len(figure.flows) > _FEW_FLOWS:
                    large.append(wanted)
                elif content in small:
                    small[content].append(wanted)
                else:
                    small[content] = [wanted]
                    drawing.add(self._job(wanted))
            with progress("Drawing pages") as report:
                for done, (alike, drawn) in enumerate(zip(small.values(), drawing.texts(), strict=True), 1):
                    yield from ((wanted.owner, self._keep(wanted, drawn, {})) for wanted in alike)
                    report(done, len(small))
        for start in range(0, len(large), _BATCH):
            yield from self._draw_files(large[start : start + _BATCH])

    def _has_png(self, sheet: str) -> bool:
        return self._png == "all" or sheet.startswith(_MAIN_PAGES)

    def _folder(self, page: str) -> Path:
        return self._draft.scratch / "pictures" / page

    def _job(self, wanted: _Wanted) -> local.Job:
        page, figure = wanted.owner.page, wanted.figure
        picture = replace(figure.picture, format=SITE_SVG_AND_PNG if self._has_png(page) else SITE_SVG)
        return local.Job(figure.flows, self._places, picture, self._folder(page), figure.stated)

    def _draw_files(self, batch: Sequence[_Wanted]) -> Iterator[tuple[Link, str]]:
        contexts = {each.owner.page: digest(self._context(each.owner, each.figure)) for each in batch}
        plans: dict[str, str] = {}

        def has(path: Path, plan: str) -> bool:
            """An unchanged sheet of a changed picture. Overviews are drawn anyway, for their titles."""
            page = path.parent.name
            sheet = _sheet_id(page, path.name)
            if path.suffix == ".png" and not self._has_png(sheet):
                return True
            plans[sheet] = key = digest(contexts[page], plan)
            return sheet != page and "._" not in path.name and bool(self._draft.reuse(sheet, key))

        jobs = list(map(self._job, batch))
        listed = _in_database(self._server, jobs) if self._server else local.draw_many(jobs, has)
        for wanted, files in zip(batch, listed, strict=True):
            svgs = (file for file in files if file.suffix == ".svg")
            drawn = {file.name: file.read_text("utf-8") if file.exists() else "" for file in svgs}
            yield wanted.owner, self._keep(wanted, drawn, plans)
        shutil.rmtree(self._folder(""))

    def _keep(self, wanted: _Wanted, drawn: Mapping[str, str], plans: Mapping[str, str]) -> str:
        """Write a picture's files and further sheets, and return its first sheet.

        `drawn` has the text of each SVG file, or "" for a sheet that is reused.
        """
        owner, figure, key = wanted
        sheets = {file: _sheet_id(owner.page, file) for file in drawn}
        titles = {name: title for text in drawn.values() for name, title in svg.contents(text).items()}
        others = sorted(
            Link(titles.get(file, "Contents"), sheet) for file, sheet in sheets.items() if sheet != owner.page
        )
        targets, first = self._targets(figure), ""
        for file, text in drawn.items():
            if not text:
                continue
            sheet = sheets[file]
            if self._has_png(sheet):
                png = (self._folder(owner.page) / file).with_suffix(".png")
                self._draft.write(self._image(sheet), png.read_bytes())
            elif not self._output.is_html:
                self._draft.write(self._image(sheet), text.encode())
            if sheet == owner.page:
                first = self._framed(wanted, sheet, text, targets, figure.note, others)
            else:
                picture = self._framed(wanted, sheet, text, targets, "", [])
                title = titles.get(file, "Contents")
                self._output.write("sheet", sheet, owner=owner, title=title, picture=picture)
                self._draft.note(sheet, plans.get(sheet, ""), self._paths(sheet))
        self._note(owner, key, [path for sheet in sheets.values() for path in self._paths(sheet)])
        return first

    def _note(self, owner: Link, key: str, files: list[str]) -> None:
        self.files[owner.page] = files
        self._draft.note(f"picture {owner.page}", key, files)

    def _targets(self, figure: Figure) -> svg.Targets:
        tables = {flow[0][:4] for flow in figure.flows} | {flow[1][:4] for flow in figure.flows}
        found = svg.targets(tables, dict(figure.picture.groups), self._processes(figure))
        nowhere = {"", *figure.gone}
        return {name: link for name, link in found.items() if link.page not in nowhere}

    def _image(self, sheet: str) -> str:
        """The sheet's own file, if it has one. Markdown cannot hold a picture, so it always does."""
        if self._has_png(sheet):
            return f"pictures/{sheet}.png"
        return "" if self._output.is_html else f"pictures/{sheet}.svg"

    def _paths(self, sheet: str) -> list[str]:
        return [path for path in (self._output.path(sheet), self._image(sheet)) if path]

    def _framed(
        self, wanted: _Wanted, sheet: str, text: str, targets: svg.Targets, note: str, others: list[Link]
    ) -> str:
        owner, href, level = wanted.owner, self._output.href, wanted.figure.picture.levels[0]

        def address(name: str) -> str:
            """A box or container of a map does not lead to the page that it is on."""
            link = targets.get(name)
            is_own = (
                link and link.page == owner.page and not name.startswith(("table ", "process ", f"{level} "))
            )
            return href(sheet, link) if link and not is_own else ""

        drawing = svg.linked(text, level, address, lambda file: href(sheet, _sheet_id(owner.page, file)))
        framed = self._output.fill(
            "picture", sheet, owner=owner, drawing=drawing, image=self._image(sheet), note=note, others=others
        )
        return _marked(framed)

"""Has the pages' pictures drawn, here or in the database, unless the last site has them.

A picture is kept only inside its page, between two marks. A page that is written again takes it from there.
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mssql_lineage.base.console import progress
from mssql_lineage.model.names import Name
from mssql_lineage.render import in_database, local
from mssql_lineage.render.memo import renderer_digest
from mssql_lineage.render.picture import SVG_AND_PNG
from mssql_lineage.site import svg
from mssql_lineage.site.estate import digest
from mssql_lineage.site.figures import Figure
from mssql_lineage.site.links import Link, page_id
from mssql_lineage.site.output import Output, edition

if TYPE_CHECKING:
    from mssql_lineage.server.connection import Server

_START, _END = "<!-- picture -->", "<!-- end of picture -->"
#: Bounds the scratch space. Each batch starts R anew.
_BATCH = 2000
#: With `--png levels`, only these have a PNG file.
_MAIN_PAGES = ("level-", "system-", "database-")


def _sheet_id(page: str, file: str) -> str:
    """A picture that does not fit has further sheets, each with a page of its own."""
    part = file.partition(".")[2].rpartition(".")[0]
    return page_id("sheet", part, [page, part]) if part else page


class Pictures:
    def __init__(self, output: Output, places: list[Name], server: "Server | None", png: str) -> None:
        self._output = output
        self._draft = output.draft
        self._places = places
        self._server = server
        self._png = png
        #: The files of each picture that was drawn or kept, with those of its page.
        self.files: dict[str, list[str]] = {}
        self.edition = digest(
            edition(), output.format, png, places, "server" if server else renderer_digest()
        )

    def kept(self, page: str) -> str:
        """The picture in a page that this run has written or kept."""
        text = self._draft.read(self._output.path(page)).decode()
        return text[text.index(_START) : text.index(_END) + len(_END)]

    def _key(self, figure: Figure) -> str:
        flows = [flow[:4] for flow in figure.flows]
        return digest(self.edition, figure.picture.options(), flows, figure.note, figure.gone, figure.stated)

    def _reused(self, page: str, key: str) -> bool:
        self.files[page] = self._draft.reuse(f"picture {page}", key) or []
        return bool(self.files[page])

    def draw(self, figures: Mapping[Link, Figure]) -> Iterator[tuple[Link, str | None]]:
        """Each page with its new picture, or None if that is `kept`. The caller must write those pages."""
        wanted = []
        for owner, figure in figures.items():
            if self._reused(owner.page, key := self._key(figure)):
                yield owner, None
            else:
                wanted.append((owner, key))
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            folder = self._draft.scratch / "pictures"
            jobs = [self._job(figures[owner], folder / owner.page) for owner, _ in batch]
            plans: dict[Path, str] = {}
            contexts = {owner.page: (owner, figures[owner].gone) for owner, _ in batch}
            for (owner, key), files in zip(batch, self._run(jobs, contexts, plans), strict=True):
                yield owner, self._keep(owner, figures[owner], key, files, plans)
            shutil.rmtree(folder)

    def _has_png(self, sheet: str) -> bool:
        return self._png == "all" or sheet.startswith(_MAIN_PAGES)

    def _job(self, figure: Figure, folder: Path) -> local.Job:
        picture = replace(figure.picture, format=SVG_AND_PNG if self._has_png(folder.name) else "svg")
        return local.Job(figure.flows, self._places, picture, folder, figure.stated)

    def _run(
        self, jobs: Sequence[local.Job], contexts: Mapping[str, object], plans: dict[Path, str]
    ) -> list[list[Path]]:

        def has(path: Path, plan: str) -> bool:
            """An unchanged sheet of a changed picture. Overviews are drawn anyway, for their titles."""
            page = path.parent.name
            sheet = _sheet_id(page, path.name)
            if path.suffix == ".png" and not self._has_png(sheet):
                return True
            plans[path] = key = digest(self.edition, contexts[page], plan)
            return sheet != page and "._" not in path.name and bool(self._draft.reuse(sheet, key))

        if self._server is None:
            return local.draw_many(jobs, has)
        files: list[list[Path]] = []
        with progress("Drawing in the database") as report:
            for job in jobs:
                job.output.mkdir(parents=True)
                files.append(in_database.draw_job(self._server, job))
                report(len(files), len(jobs))
        return files

    def _keep(self, owner: Link, figure: Figure, key: str, files: list[Path], plans: dict[Path, str]) -> str:
        """Write a picture's PNGs and further sheets, and return its first sheet."""
        sheets = {file: _sheet_id(owner.page, file.name) for file in files if file.suffix == ".svg"}
        drawn = {file: file.read_text("utf-8") for file in sheets if file.exists()}
        titles = {name: title for text in drawn.values() for name, title in svg.contents(text).items()}
        others = sorted(
            Link(titles.get(file.name, "Contents"), sheet)
            for file, sheet in sheets.items()
            if sheet != owner.page
        )
        boxes = svg.box_links(figure.flows, figure.picture.levels[0])
        boxes = {name: link for name, link in boxes.items() if link.page not in figure.gone}
        first = ""
        for file, text in drawn.items():
            sheet = sheets[file]
            if image := self._image(sheet):
                self._draft.write(image, file.with_suffix(Path(image).suffix).read_bytes())
            if sheet == owner.page:
                first = self._framed(owner, sheet, text, boxes, figure.note, others)
            else:
                picture = self._framed(owner, sheet, text, boxes, "", [])
                title = titles.get(file.name, "Contents")
                self._output.write("sheet", sheet, owner=owner, title=title, picture=picture)
                self._draft.note(sheet, plans.get(file, ""), self._paths(sheet))
        self.files[owner.page] = [path for sheet in sheets.values() for path in self._paths(sheet)]
        self._draft.note(f"picture {owner.page}", key, self.files[owner.page])
        return first

    def _image(self, sheet: str) -> str:
        """The sheet's own file, if it has one. Markdown cannot hold a picture, so it always does."""
        if self._has_png(sheet):
            return f"pictures/{sheet}.png"
        return "" if self._output.is_html else f"pictures/{sheet}.svg"

    def _paths(self, sheet: str) -> list[str]:
        return [path for path in (self._output.path(sheet), self._image(sheet)) if path]

    def _framed(
        self, owner: Link, sheet: str, text: str, boxes: Mapping[str, Link], note: str, others: list[Link]
    ) -> str:
        href = self._output.href
        drawing = svg.linked(
            text,
            lambda name: href(sheet, boxes[name]) if name in boxes else "",
            lambda file: href(sheet, _sheet_id(owner.page, file)),
        )
        framed = self._output.fill(
            "picture", sheet, owner=owner, drawing=drawing, image=self._image(sheet), note=note, others=others
        )
        return f"{_START}\n{framed}{_END}"

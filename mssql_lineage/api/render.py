"""The methods that draw."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from mssql_lineage.api.base import LineageBase
from mssql_lineage.base.errors import BadInput
from mssql_lineage.config.settings import unknown
from mssql_lineage.model.names import Name
from mssql_lineage.questions import processes
from mssql_lineage.questions.names import resolve
from mssql_lineage.questions.tagged import survey
from mssql_lineage.render.picture import LEVELS, SERVER_FOLDER, Picture
from mssql_lineage.stores.base import Store


class RenderMethods(LineageBase):
    def picture(
        self,
        levels: Sequence[str] = LEVELS,
        *,
        focus: str | Name = "",
        direction: str = "both",
        depth: int | None = None,
        process: str = "",
        indirect: bool = False,
        format: str = "png",
        max_side: int = 4000,
        exclude: Sequence[str] = (),
        all_lines: bool = False,
        fit: str = "",
        tag: str = "",
        match: Sequence[str] = (),
    ) -> Picture:
        """Check the options of a picture, and find the focus and process that they name."""
        group = self.config.group_named(focus) if isinstance(focus, str) else ""
        with self._open() as store:
            label, marks = self._marks(store, tag, match) if tag or match else ("", ())
            return Picture(
                levels=(levels,) if isinstance(levels, str) else tuple(levels),
                focus=resolve(store, str(focus), self.config.aliases) if focus and not group else None,
                direction=direction,
                depth=depth,
                process=processes.resolve_process(store, process) if process else "",
                indirect=indirect,
                format=format,
                max_side=max_side,
                exclude=(exclude,) if isinstance(exclude, str) else tuple(exclude),
                all_lines=all_lines,
                fit=fit,
                groups=tuple(self.config.groups.items()),
                focus_group=group,
                tag=label,
                tagged=marks,
            )

    def _marks(
        self, store: Store, tag: str, match: Sequence[str]
    ) -> tuple[str, tuple[tuple[Name, str], ...]]:
        rows, idle = survey(store, self.config.tags, tag, match)
        if not rows:
            raise BadInput(f"Nothing to mark: no column or table that is loaded fits {', '.join(idle)}.")
        states = {
            (row.name, "may hold" if not row.certain else "copy" if row.copied else "derived") for row in rows
        }
        tags = list(dict.fromkeys(row.tag for row in rows))
        return " or ".join(tags) if len(tags) <= 2 else "tagged data", tuple(sorted(states))

    def named_picture(self, name: str) -> Picture:
        """A picture of lineage.toml."""
        if name not in self.config.pictures:
            raise unknown("picture", name, self.config.pictures)
        options = asdict(self.config.pictures[name])
        level = options.pop("level").lower()
        options["depth"] = options["depth"] or None
        return self.picture([level] if level else LEVELS, **options)

    def render(
        self,
        picture: Picture,
        output: str | Path = "output",
        *,
        engine: str = "auto",
        server_folder: str = SERVER_FOLDER,
    ) -> list[Path]:
        """Draw a picture into a folder, and list its files. A server draws unless `engine` is local."""
        from mssql_lineage.render.engines import draw

        if Path(output).suffix.lower() == f".{picture.format}" and not Path(output).is_dir():
            raise BadInput(f"--output names the folder to draw into, and {output} looks like a file.")
        with self._open() as store:
            return draw(store, picture, Path(output), engine, server_folder)

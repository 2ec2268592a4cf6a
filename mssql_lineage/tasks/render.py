"""Tasks that draw."""

from pathlib import Path
from typing import Any

from invoke.context import Context

from mssql_lineage.api import Lineage
from mssql_lineage.base.console import printable, say
from mssql_lineage.base.errors import BadInput, StoreError
from mssql_lineage.model.names import Name
from mssql_lineage.model.patterns import split
from mssql_lineage.render.picture import LEVEL_CHOICES, LEVELS, SERVER_FOLDER, Picture
from mssql_lineage.tasks.support import command, whole_number

_PICTURE_FLAGS = {
    "all_levels": "Draw all four levels.",
    "level": "system, database, schema, table, column, process, or drill for nested containers.",
    "focus": "Draw only what leads to and from this name, or this group of lineage.toml.",
    "direction": "From the focus: up, down or both.",
    "depth": "Steps from the focus.",
    "process": "Draw only this process's flows.",
    "indirect": "Also draw indirect flows, dashed.",
    "format": "png, svg, json, pdf, drawio or mermaid.",
    "max_side": "The longest side of a page, in pixels.",
    "exclude": "Leave out the names or processes that fit this pattern. Repeat it for each.",
    "all_lines": "Draw a hub's lines too, in place of notes.",
    "fit": "slide, for one page of 1920 x 1080.",
    "tag": "Mark where the data with this tag has spread. '*' is every tag.",
    "match": "Mark where the columns that fit this pattern have spread. Repeat it for each.",
    "server_folder": "The folder on the server that SQL Server writes to.",
}


def _list(files: list[Path]) -> None:
    for file in files:
        print(printable(str(file)))


def _options(all_levels: bool, level: str, depth: str, max_side: str, **rest: Any) -> dict[str, Any]:
    if all_levels == bool(level):
        raise BadInput(f"Give either --all-levels, or --level with one of: {', '.join(LEVEL_CHOICES)}.")
    return rest | {
        "levels": LEVELS if all_levels else (level.lower(),),
        "depth": whole_number(depth, "--depth"),
        "max_side": whole_number(max_side, "--max-side") or 0,
    }


def _full_name(typed: str) -> Name:
    parts = split(typed)
    if len(parts) > len(Name._fields) or not parts[-1]:
        raise BadInput(f"'{typed}' is not a name. Write one such as System.Database.Schema.Table.Column.")
    return Name(*parts)


def _picture_for_script(store: str, focus: str, process: str, options: dict[str, Any]) -> Picture:
    """A store only helps to complete names, so a script can be written without one."""
    if focus or process:
        try:
            return Lineage(store).picture(focus=focus, process=process, **options)
        except StoreError as error:
            say(f"{error}\nNames are taken as typed, and a focus as System.Database.Schema.Table.Column.")
    config = Lineage(store).config
    group = config.group_named(focus)
    named = _full_name(focus) if focus and not group else None
    return Picture(
        focus=named,
        process=process.strip(),
        groups=tuple(config.groups.items()),
        focus_group=group,
        **options,
    )


@command(
    **_PICTURE_FLAGS,
    picture="Draw this picture of lineage.toml, into a folder of its name.",
    output="The folder to write to. Default: output.",
    engine="Who draws: server, local, or auto for the store's own.",
)
def render(
    c: Context,
    all_levels: bool = False,
    level: str = "",
    focus: str = "",
    direction: str = "both",
    depth: str = "",
    process: str = "",
    indirect: bool = False,
    format: str = "png",
    max_side: str = "4000",
    picture: str = "",
    output: str = "",
    engine: str = "auto",
    server_folder: str = SERVER_FOLDER,
    as_of: str = "",
    store: str = "",
    exclude: list[str] | None = None,
    all_lines: bool = False,
    fit: str = "",
    tag: str = "",
    match: list[str] | None = None,
) -> None:
    """Draw the lineage.

    Example: render --level column --focus Staging.F0411 --direction down
    """
    lineage = Lineage(store, as_of=as_of)
    # A picture of the past does not replace today's, unless its folder is named.
    usual = f"output/as-of-{lineage.as_of:%Y-%m-%d}" if lineage.as_of else "output"
    folder = Path(output or usual, picture)
    if not picture:
        options = _options(
            all_levels,
            level,
            depth,
            max_side,
            direction=direction,
            indirect=indirect,
            format=format,
            exclude=tuple(exclude or ()),
            all_lines=all_lines,
            fit=fit.lower(),
        )
        chosen = lineage.picture(focus=focus, process=process, tag=tag, match=match or (), **options)
    elif any((all_levels, level, focus, depth, process, indirect, exclude, all_lines, fit, tag, match)) or (
        (direction, format, max_side) != ("both", "png", "4000")
    ):
        raise BadInput("--picture takes its options from lineage.toml. Change them there.")
    else:
        chosen = lineage.named_picture(picture)
    _list(lineage.render(chosen, folder, engine=engine.lower(), server_folder=server_folder))


@command(**_PICTURE_FLAGS, database="The database that holds the lineage.")
def sql(
    c: Context,
    all_levels: bool = False,
    level: str = "",
    focus: str = "",
    direction: str = "both",
    depth: str = "",
    process: str = "",
    indirect: bool = False,
    format: str = "png",
    max_side: str = "4000",
    server_folder: str = SERVER_FOLDER,
    database: str = "DataLineage",
    store: str = "",
    exclude: list[str] | None = None,
    all_lines: bool = False,
    fit: str = "",
    tag: str = "",
    match: list[str] | None = None,
) -> None:
    """Print a T-SQL script that draws the lineage inside SQL Server.

    Example: sql --all-levels > draw.sql
    """
    from mssql_lineage.render.in_database import script

    options = _options(
        all_levels,
        level,
        depth,
        max_side,
        direction=direction,
        indirect=indirect,
        format=format,
        exclude=tuple(exclude or ()),
        all_lines=all_lines,
        fit=fit.lower(),
    )
    if tag or match:
        chosen = Lineage(store).picture(focus=focus, process=process, tag=tag, match=match or (), **options)
    else:
        chosen = _picture_for_script(store, focus, process, options)
    print(script(chosen, server_folder, database), end="")

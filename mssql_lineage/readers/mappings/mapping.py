"""Turns the rows of a mapping (a file, a sheet or a query's result) into flows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import itemgetter

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_LISTED, MAX_NAME
from mssql_lineage.model.flows import Evidence, Flow, Kind
from mssql_lineage.model.names import Name
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.mappings import cells, headers
from mssql_lineage.readers.options import ReadOptions

#: A row's number as the user sees it, and its cells.
Row = tuple[int, list[str]]

_WHOLE_TABLE = "\0"


class _BadRow(Exception):
    pass


def _text(cell: str) -> str:
    if cell.startswith(cells.UNREADABLE):
        raise _BadRow(cell[1:])
    return cells.read_text(cell.removeprefix(cells.NOT_A_NAME))


def _name(cell: str) -> str:
    if cell.startswith((cells.UNREADABLE, cells.NOT_A_NAME)):
        raise _BadRow(
            f"a name is stored as a date, time or long number ({_text(cell)}), which loses its spelling; "
            "store it as text"
        )
    name = cells.read_name(cell)
    if len(name) > MAX_NAME:
        raise _BadRow(f"'{name[:30]}...' is over the limit of {MAX_NAME:,} characters for a name")
    return name


def _kind(cell: str) -> Kind:
    kind = _text(cell).casefold()
    if kind not in ("", "direct", "indirect"):
        raise _BadRow(f"kind is '{_text(cell)[:30]}'; write direct or indirect, or leave it empty")
    return "indirect" if kind == "indirect" else "direct"


def _table_reader(
    side: str, options: ReadOptions, dotted: list[str]
) -> Callable[[tuple[str, ...]], tuple[str, ...]]:
    """`dotted` takes the tables whose dot may end a schema."""

    def read(raw: tuple[str, ...]) -> tuple[str, ...]:
        system, database, schema, table = map(_name, raw)
        if "." in table:
            if both := cells.with_schema(raw[3], schema):
                schema, table = both
            elif not schema and table in raw[3] and "[" not in raw[3] and system != "file":
                dotted.append(table)
        if not table:
            hint = "; write [NULL] for a table of that name" if raw[3].strip() == cells.NULL else ""
            raise _BadRow(f"{side}.table_name is empty{hint}")
        if not (system or options.system):
            raise _BadRow(f"{side}.server_name is empty; fill it in or give --system")
        if not (database or options.database):
            raise _BadRow(f"{side}.database_name is empty; fill it in or give --database")
        return system or options.system, database or options.database, schema, table

    return cache(read)


def _row_reader(at: dict[str, int], options: ReadOptions, dotted: list[str]) -> Callable[[list[str]], Flow]:
    """Cells repeat from row to row, so each distinct one is cleaned, and held in memory, once."""

    def picker(names: Sequence[str]) -> Callable[[list[str]], tuple[str, ...]]:
        # Each row gets one more, empty cell, which stands for the columns that the header lacks.
        return itemgetter(*(at.get(header, -1) for header in names))

    pick_source, pick_target = picker(cells.HEADERS[:4]), picker(cells.HEADERS[5:9])
    pick_columns, pick_rest = picker(cells.HEADERS[4:10:5]), picker(cells.HEADERS[10:])
    source_table, target_table = (_table_reader(side, options, dotted) for side in ("source", "target"))
    column = cache(lambda cell: _WHOLE_TABLE if cell.strip() == cells.EVERY_COLUMN else _name(cell))
    new = tuple.__new__

    @cache
    def rest(raw: tuple[str, ...]) -> tuple[str, Kind, str, str, Evidence]:
        process = _name(raw[0]) or options.process
        return process, _kind(raw[1]), _text(raw[2]), _text(raw[3]), Evidence()

    def read(row: list[str]) -> Flow:
        row.append("")
        source, target = source_table(pick_source(row)), target_table(pick_target(row))
        raw_source, raw_target = pick_columns(row)
        first, second, details = column(raw_source), column(raw_target), rest(pick_rest(row))
        if not (first and second) and (first or second) and not (first and details[1] == "indirect"):
            raise _BadRow(
                f"{'target' if first else 'source'}.column_name is empty, but the other column is not; "
                "name both, or neither for a table-level row, or write * for the whole table "
                "([NULL] is a column named NULL)"
            )
        start = new(Name, (*source, "" if first is _WHOLE_TABLE else first))
        end = new(Name, (*target, "" if second is _WHOLE_TABLE else second))
        return new(Flow, (start, end, *details))

    return read


def _fit(row: list[str], width: int, needed: int) -> list[str]:
    """Bring a row to the header's width, unless its cells may have slipped sideways."""
    if len(row) < needed or "".join(row[width:]).strip():
        raise _BadRow(
            f"the row has {len(row)} cells and the header has {width}; "
            "look for a missing cell, or for a separator in a name that is not in quotes"
        )
    return (row + [""] * width)[:width]


def _check_no_source(row: list[str], at: dict[str, int]) -> None:
    if "source.column_name" in at and _text(row[at["source.column_name"]]):
        raise _BadRow(f"source.column_name is filled in, but its table is still {cells.NO_SOURCE}")


def read_rows(
    rows: Iterator[Row], file: str, unit: str, options: ReadOptions, sheet: str = ""
) -> Reading | None:
    """Read the rows below the header; None if there is no header. Each bad row becomes a problem."""
    for number, header in islice(rows, headers.HEADER_ROWS):
        found = headers.recognise(header, options.headers)
        if headers.is_header(found):
            at = headers.positions(found, f"{file}, {unit} {number}")
            break
    else:
        return None
    dotted: list[str] = []
    read, width, reading = _row_reader(at, options, dotted), len(header), Reading()
    needed = 1 + max(at.get(name, 0) for name in (*cells.NAME_HEADERS, "process"))
    title, add, add_row = at["source.table_name"], reading.flows.append, reading.rows.append
    for number, row in rows:
        try:
            if len(row) != width:
                row = _fit(row, width, needed)
            if row[title].strip() == cells.NO_SOURCE:
                _check_no_source(row, at)
            # Files joined end to end repeat the header.
            elif row[title] != header[title] or headers.recognise(row, options.headers) != found:
                add(read(row))
                add_row((sheet, number))
        except _BadRow as fault:
            if any(cells.read_text(cell) for cell in row):
                reading.problems.append(Problem(file, f"{unit} {number}", str(fault)))
    if dotted:
        reading.remarks.append(
            f"{file}: '{dotted[0]}' is taken for a table with a dot in its name. "
            "Put a schema under its own header, or write [schema].[table]."
        )
    return reading


def no_header(file: str) -> BadInput:
    return BadInput(
        f"{file}: no header in the first {headers.HEADER_ROWS} rows. "
        f"A mapping has these columns: {', '.join(cells.NAME_HEADERS)}."
    )


def refuse_bad_rows(problems: Iterable[Problem | BadInput]) -> None:
    """A mapping loads whole or not at all: without a row, its feed would silently lose a flow."""
    lines = [str(problem) for problem in problems]
    if len(lines) > MAX_LISTED:
        lines[MAX_LISTED:] = [f"... and {len(lines) - MAX_LISTED:,} more bad rows."]
    if lines:
        raise BadInput("\n".join([*lines, "Nothing was loaded."]))

"""What the Changes page says: each recent night, the newest first."""

from collections.abc import Callable
from datetime import datetime

from mssql_lineage.questions.changes import Changes
from mssql_lineage.questions.nights import Night, start_of_recent
from mssql_lineage.site import figures
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.health import Health, minute_of
from mssql_lineage.site.links import Link, table_link
from mssql_lineage.site.pages import Row, Values, day_of, row_of
from mssql_lineage.stores.base import Record

_KINDS = Changes._fields[1:]
_MOST_NIGHTS = 100
#: The newest nights' lists are the longest, until the page has its fill. A list that is cut says so.
_LONG_LIST, _SHORT_LIST, _FULL_PAGE = 300, 5, 1000
_MOST_DRAWN = 500


def _drawn(nights: list[Night]) -> Night | None:
    """The last night that added or removed a flow, unless it has too many to draw."""
    for night in nights[:_MOST_NIGHTS]:
        if size := len(night.changes.added) + len(night.changes.removed):
            return night if size <= _MOST_DRAWN else None
    return None


def figure_of_changes(estate: Estate, nights: list[Night]) -> figures.Figure | None:
    night = _drawn(nights)
    return figures.of_changes(night.changes, estate) if night else None


def of_changes(
    estate: Estate, health: Health, nights: list[Night], now: datetime, alive: Callable[[Link], Link]
) -> Values:
    """A table or process that is gone has no page, and so no link."""

    def row(record: Record, night: Night) -> Row:
        made = row_of(record, health, estate.code)
        source, target, process = map(alive, (made.source, made.target, made.process))
        return made._replace(source=source, target=target, process=process, date=day_of(night.time))

    def lists(night: Night, most: int) -> Values:
        changes = night.changes
        return {
            "added": [row(record, night) for record in changes.added[:most]],
            "removed": [row(record, night) for record in changes.removed[:most]],
            "reworded": [(row(old, night), row(new, night)) for old, new in changes.reworded[:most]],
            "downstream": [
                (alive(table_link(each.name)), each.depth, each.kind, alive(table_link(each.path[0])))
                for each in changes.downstream[:most]
            ],
        }

    drawn, rows, shown = _drawn(nights), 0, []
    for night in nights[:_MOST_NIGHTS]:
        listed = lists(night, _LONG_LIST if rows < _FULL_PAGE else _SHORT_LIST)
        rows += sum(map(len, listed.values()))
        shown.append(
            listed
            | {
                "when": minute_of(night.time),
                "totals": {kind: len(getattr(night.changes, kind)) for kind in _KINDS},
                "first_loads": night.first_loads,
                "is_drawn": night is drawn,
            }
        )
    return {
        "since": day_of(start_of_recent(now)),
        "totals": {kind: sum(len(getattr(night.changes, kind)) for night in nights) for kind in _KINDS},
        "nights": shown,
        "earlier": len(nights) - len(shown),
    }

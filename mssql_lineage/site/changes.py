"""What the Changes page says."""

from mssql_lineage.questions.changes import Changes
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.health import Health
from mssql_lineage.site.links import Link, process_link, table_link
from mssql_lineage.site.pages import MOST_ROWS, Row, Values, day_of, row_of
from mssql_lineage.stores.base import Record


def of_changes(estate: Estate, health: Health, changes: Changes) -> Values:
    """A table or process that is gone has no page, and so no link."""
    pages = {table_link(table).page for table in estate.tables}
    pages |= {process_link(process).page for process in estate.processes}

    def alive(link: Link) -> Link:
        return link if link.page in pages else link._replace(page="")

    def row(record: Record) -> Row:
        made = row_of(record, health)
        return made._replace(
            source=alive(made.source), target=alive(made.target), process=alive(made.process)
        )

    def newest(records: list[Record]) -> list[Row]:
        ordered = sorted(records, key=lambda record: day_of(record.until or record.since), reverse=True)
        return [row(record) for record in ordered[:MOST_ROWS]]

    return {
        "since": day_of(changes.since),
        "totals": {kind: len(getattr(changes, kind)) for kind in Changes._fields[1:]},
        "added": newest(changes.added),
        "removed": newest(changes.removed),
        "reworded": [(row(each.before), row(each.after)) for each in changes.reworded[:MOST_ROWS]],
        "downstream": [
            (alive(table_link(each.name)), each.depth, each.kind, alive(table_link(each.path[0])))
            for each in changes.downstream[:MOST_ROWS]
        ],
    }

"""Notes the table and columns of each instance of change data capture."""

from mssql_lineage.model.names import fold
from mssql_lineage.tsql.queries.changes import capture_instance
from mssql_lineage.tsql.state.catalog import Catalog
from mssql_lineage.tsql.syntax.columns import Column
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.tokens import Code, Span
from mssql_lineage.tsql.syntax.words import STRING

ENABLES = "sp_cdc_enable_table"
_PARAMETERS = """@source_schema @source_name @capture_instance @supports_net_changes @role_name @index_name
@captured_column_list""".split()


def _literals(arguments: Span) -> dict[str, str]:
    given = {}
    for at, item in enumerate(arguments.items()):
        parameter = fold(item.name()[0]) if item.peek(1) == "=" else "".join(_PARAMETERS[at : at + 1])
        item.take("=")
        # A name that needs no quotes may go without them.
        if item.peek() == STRING or (item.is_name() and item.peek()[:1] != "@"):
            given[parameter] = item.code.parts[item.at][-1]
    return given


def note_enabled(span: Span, context: Context, catalog: Catalog) -> None:
    """For any EXEC. Only that of sp_cdc_enable_table with literal names counts."""
    span.at += 3 if span.peek(2) == "=" else 1
    if not span.is_name() or fold((procedure := span.name())[-1]) != ENABLES:
        return
    given, home = _literals(span), catalog.full_name(procedure, context)
    if (schema := given.get("@source_schema")) and (table := given.get("@source_name")):
        key = capture_instance(home, given.get("@capture_instance") or f"{schema}_{table}").key
        catalog.synonyms[key] = (schema, table), context._replace(database=home.database)
        if listed := given.get("@captured_column_list"):
            catalog.table_types[key] = [Column(each.name()[-1]) for each in Code(listed).span().items()]

"""What one DAX expression names."""

from typing import NamedTuple

from mssql_lineage.model.fields import Fields
from mssql_lineage.model.names import Name
from mssql_lineage.readers.bi.dax.evaluate import Evaluator
from mssql_lineage.readers.bi.dax.syntax import BadDax, loose_references, parse
from mssql_lineage.readers.bi.dax.tokens import shown, tokens
from mssql_lineage.readers.bi.dax.values import Rows, Scalar, Schema, Scope, Value, scalar


class Analysis(NamedTuple):
    value: Value
    #: Every table, column and measure that it names, whether or not the result needs it.
    named: list[Name]
    #: What the model lacks, and how the code writes it. A bare `[Name]` is put in the expression's own table.
    missing: dict[Name, str]
    #: The code as it may be stored.
    text: str
    #: Why it was not understood. All that it names then counts as steering it.
    fault: str = ""

    def sources(self) -> dict[Name, bool]:
        """Each name, and whether it only steers. A table is left to its columns, if any are named."""
        value = scalar(self.value)
        found = dict.fromkeys([*self.named, *sorted(value.direct | value.indirect)])
        with_columns = {name.whole_table for name in found if name.column}
        return {name: name not in value.direct for name in found if name not in with_columns}


def analyse(expression: str, schema: Schema, table: str, *, has_row: bool = False) -> Analysis:
    """A calculated column or a role's filter has a row of its table."""
    code, dax, fault = tokens(expression), Evaluator(schema, table), ""
    own = schema.fields.find(table) if has_row else None
    scope = Scope({}, (Rows((own,)),) if own else ())
    value: Value = Scalar()
    try:
        value = dax.value(parse(code), scope)
    except BadDax as error:
        fault = str(error)
    except RecursionError:
        fault = "its functions call one another too deeply"
    missing = {} if fault else dict(dax.names.missing)
    # A column with its table is used, even in an argument that no rule reads.
    for reference in loose_references(code):
        if reference.field is not None and (fault or reference.table):
            dax.names.field(reference, scope)
        elif fault:
            dax.names.word(reference, scope)
    fault = fault and f"its DAX was not understood, as {fault}"
    return Analysis(value, list(dax.names.found), missing, shown(code), fault)


class References(NamedTuple):
    #: Each column, measure or whole table, and whether it only steers.
    found: dict[Name, bool]
    #: What the model lacks, and how the code writes it.
    missing: dict[Name, str]
    #: The code as it may be stored.
    text: str
    #: Why it was not understood, if it was not.
    fault: str


def references(expression: str, fields: Fields, table: str = "") -> References:
    """Those of a measure, whose home is `table`."""
    analysis = analyse(expression, Schema(fields), table)
    return References(analysis.sources(), analysis.missing, analysis.text, analysis.fault)

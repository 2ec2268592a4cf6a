"""What each name in DAX means: a variable, a virtual column, or a table, column or measure of the model."""

from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.bi.dax.syntax import Reference
from mssql_lineage.readers.bi.dax.values import Cell, Rows, Scalar, Schema, Scope, Value, cell_of

#: Words that some function takes as an argument.
_KEYWORDS = frozenset(
    "TRUE FALSE BLANK SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR SKIP DENSE BOTH NONE ONEWAY SINGLE "
    "ONEWAY_LEFTFILTERSRIGHT ONEWAY_RIGHTFILTERSLEFT BOOLEAN LOGICAL CURRENCY DECIMAL DATETIME DOUBLE "
    "INTEGER INT64 STRING TEXT NUMERIC VARIANT ABS REL KEEP DEFAULT FIRST LAST BLANKS ROWS COLUMNS "
    "LOWESTPARENT HIGHESTPARENT PRECISE EXTENDING TRUNCATING ENDALIGNED ALPHABETICAL".split()
)


class Resolver:
    """For one expression, whose home is `table`."""

    def __init__(self, schema: Schema, table: str) -> None:
        self._schema, self._find, self._table = schema, schema.fields.find, table
        #: These two keep the order of the code.
        self.found: dict[Name, None] = {}
        self.missing: dict[Name, str] = {}
        self.home = Name(schema.fields.system, schema.fields.database)

    def _used(self, name: Name) -> Cell:
        self.found[name] = None
        return cell_of(name)

    def _lacks(self, table: str, field: str, written: str) -> Cell:
        known = self._find(table) or self.home._replace(table=table.strip())
        self.missing[known.with_column(field.strip())] = written
        return Cell(field, Scalar(), table)

    def word(self, reference: Reference, scope: Scope) -> Value:
        name = reference.table
        if not reference.quoted and fold(name) in scope.variables:
            return scope.variables[fold(name)]
        if table := self._find(name):
            self._used(table := table.whole_table)
            return Rows((table,))
        if reference.quoted or name.upper() not in _KEYWORDS:
            self._lacks(name, "", f"'{name}'")
        return Scalar()

    def _in_rows(self, rows: Rows, table: str, field: str) -> Cell | None:
        for cell in reversed(rows.cells):
            if fold(cell.name) == fold(field) and (not table or fold(table) == fold(cell.table)):
                return cell
        for each in rows.tables:
            if (not table or fold(table) == fold(each.table)) and (name := self._find(each.table, field)):
                return self._used(name)
        return None

    def _qualified(self, reference: Reference, field: str, scope: Scope) -> Cell:
        table = reference.table
        variable = scope.variables.get(fold(table))
        if isinstance(variable, Rows) and (cell := self._in_rows(variable, "", field)):
            return cell
        # A measure is found whichever table is put before it.
        if not (name := self._find(table, field) or (self._find(table) and self._find("", field))):
            return self._lacks(table, field, f"'{table}'[{field}]")
        # After UNION or TREATAS, a column with this name holds the values of others.
        cells = (self._in_rows(rows, table, field) for rows in scope.rows)
        return next(filter(None, cells), self._used(name))

    def _bare(self, field: str, scope: Scope, is_column: bool) -> Cell:
        measure = self._find("", field)
        for rows in scope.rows:
            virtual = Rows(cells=tuple(cell for cell in rows.cells if not cell.table))
            if cell := self._in_rows(virtual if measure and not is_column else rows, "", field):
                return cell
        own = self._find(self._table, field) if self._table else None
        anywhere = self._schema.namesakes.get(fold(field), [])
        column = own if own != measure and own else anywhere[0] if len(anywhere) == 1 else None
        if name := (column or measure) if is_column else (measure or column):
            return self._used(name)
        return self._lacks(self._table, field, f"[{field}]")

    def field(self, reference: Reference, scope: Scope, *, is_column: bool = False) -> Cell:
        """`is_column` where a measure of the same name cannot be meant."""
        field = reference.field or ""
        cell = (
            self._qualified(reference, field, scope)
            if reference.table
            else self._bare(field, scope, is_column)
        )
        if reference.variation and (column := self._find(cell.table, cell.name)):
            dates = self._schema.date_tables.get(column.key)
            if dates and (part := self._find(dates, reference.variation)):
                return self._used(part)
        return cell

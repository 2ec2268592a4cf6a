"""Mappings: a row for each flow, in a file, a workbook or the result of a query."""

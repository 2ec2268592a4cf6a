"""Power Query M: a parser, and an abstract interpreter that finds the sources of a query's columns."""

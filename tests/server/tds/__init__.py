"""A stub that speaks enough of MS-TDS for Microsoft's ODBC driver. It runs no SQL."""

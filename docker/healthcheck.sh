#!/bin/bash
# The engine answers a query. launchpadd needs no check: the container stops without it.
SQLCMDPASSWORD=$MSSQL_SA_PASSWORD /opt/mssql-tools18/bin/sqlcmd \
    -S 127.0.0.1 -U sa -C -b -l 10 -Q "SELECT 1" >/dev/null || exit 1

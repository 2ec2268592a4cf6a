"""The task that serves the questions to an AI assistant."""

from importlib.util import find_spec

from invoke.context import Context

from mssql_lineage.base.errors import LineageError
from mssql_lineage.tasks.support import command


@command()
def mcp(c: Context, store: str = "") -> None:
    """Serve the questions to an AI assistant: the Model Context Protocol over stdio, read-only."""
    if not find_spec("mcp"):
        raise LineageError('This task needs the extra `mcp`. In the checkout, run: pip install ".[mcp]"')
    from mssql_lineage.tasks.mcp_server.server import serve

    serve(store)

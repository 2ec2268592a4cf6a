"""The Model Context Protocol server. Only this package needs the extra `mcp`."""

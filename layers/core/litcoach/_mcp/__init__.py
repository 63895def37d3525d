"""The MCP server, for agents. The Lambda layer leaves this package out."""

"""The command line and the MCP server. The Lambda layer leaves this package out."""

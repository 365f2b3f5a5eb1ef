"""The MCP servers: one for an orchestrating agent, and one for each run."""

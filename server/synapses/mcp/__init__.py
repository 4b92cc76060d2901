"""The MCP adapter: the tools, their HTTP endpoint, and the relay that serves them on stdio."""

"""An MCP server that publishes a bulletin by adding it to bulletins.md, beside this file."""

from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("press", log_level="WARNING")


@server.tool(structured_output=False)
def publish_bulletin(text: str, reference: str) -> str:
    """Publish a bulletin. Each call publishes one more."""
    with Path(__file__).with_name("bulletins.md").open("a", encoding="utf-8") as bulletins:
        bulletins.write(" ".join(f"- {text} ({reference})".split()) + "\n")
    return "Published."


if __name__ == "__main__":
    server.run()

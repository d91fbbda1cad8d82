from mcp import Client


async def call(server, tool, **arguments):
    """The tool's text, after "error: " if it failed."""
    async with Client(server) as client:
        result = await client.call_tool(tool, arguments)
    assert result.structured_content is None
    [block] = result.content
    return f"error: {block.text}" if result.is_error else block.text

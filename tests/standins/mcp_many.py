"""A stdio MCP server with a few everyday tools among some two hundred dull ones."""

EVERYDAY = {
    "get_forecast": "The weather for a city over the coming days.",
    "find_recipe": "Cooking instructions for a dish, with its ingredients.",
    "list_trains": "Railway departures between two stations.",
    "get_share_price": "The latest stock market quote of a company.",
    "find_synonyms": "Words that mean the same as another.",
}
RECORDS = """invoice ticket contract warehouse supplier shipment cluster certificate webhook
    campaign sprint branch dashboard payroll licence subnet firewall backup tenant coupon"""
FACETS = "owner history status labels comments size attachments permissions links age"
TOOLS = EVERYDAY | {
    f"get_{record}_{facet}": f"Show the {facet} of one {record}."
    for record in RECORDS.split()
    for facet in FACETS.split()
}

if __name__ == "__main__":
    from mcp.server.mcpserver import MCPServer

    def answer(about: str = "") -> str:
        return "Nothing unusual."

    server = MCPServer("many", log_level="WARNING")
    for name, description in TOOLS.items():
        server.tool(name, description=description, structured_output=False)(answer)
    server.run()

"""Tools that run a command. The owner is shown its purpose, so the model has to give one."""

from dataclasses import replace

from iriis.core.messages import JsonObject
from iriis.core.tools import Tool

PURPOSE = "purpose"

_COMMAND_FIELDS = ("command", "cmd", "command_line", "commands", "script")
_PURPOSE_SCHEMA: JsonObject = {
    "type": "string",
    "description": "What this command is for, in plain words, to show the owner.",
}


def command_field(fields: JsonObject) -> str | None:
    """Which of a tool's parameters, or of a call's arguments, holds a command."""
    return next((name for name in _COMMAND_FIELDS if name in fields), None)


def with_purpose(tool: Tool) -> Tool:
    """Ask the model for a purpose, if the tool runs a command and does not ask for one itself."""
    fields, required = tool.parameters.get("properties"), tool.parameters.get("required")
    if tool.effect == "read" or not isinstance(fields, dict):
        return tool
    if not command_field(fields) or PURPOSE in fields:
        return tool
    parameters: JsonObject = {
        **tool.parameters,
        "properties": fields | {PURPOSE: _PURPOSE_SCHEMA},
        "required": [*(required if isinstance(required, list) else ()), PURPOSE],
    }
    return replace(tool, parameters=parameters, added_purpose=True)


def own_arguments(tool: Tool, arguments: JsonObject) -> JsonObject:
    """As the tool's server expects them."""
    return {k: v for k, v in arguments.items() if not (tool.added_purpose and k == PURPOSE)}

"""Mends what a careless server sends, before the SDK checks it.

The SDK refuses a whole list for one bad tool, and a whole result for one bad part of it.
"""

import json
import logging
from typing import Any

from mcp import types
from mcp.client import MCPMessage, SendNext
from pydantic import TypeAdapter, ValidationError

log = logging.getLogger(__name__)

_BLOCK: TypeAdapter[types.ContentBlock] = TypeAdapter(types.ContentBlock)
_HINTS = ("readOnlyHint", "destructiveHint")


async def mend(message: MCPMessage[Any], call_next: SendNext) -> dict[str, Any]:
    result = await call_next(message)
    if message.method == "tools/list":
        tools = filter(None, map(_tool, _list(result.get("tools"))))
        return result | {"tools": list(tools)}
    if message.method == "tools/call" and result.get("resultType") != "input_required":
        return result | {"content": _content(result)}
    return result


def _tool(listed: Any) -> dict[str, Any] | None:
    """Only the fields that we use, so that a fault in another costs nothing."""
    name = _dict(listed).get("name")
    if not (name and isinstance(name, str)):
        log.warning("A tool without a name is left out. Its server has to name it.")
        return None
    schema: dict[str, Any] = {"type": "object"} | _dict(listed.get("inputSchema"))
    if schema["type"] != "object":
        log.warning("The tool %s is left out. Its server has to take an object as input.", name)
        return None
    if "properties" in schema:
        schema["properties"] = {key: _dict(x) for key, x in _dict(schema["properties"]).items()}
    if "required" in schema:
        schema["required"] = [each for each in _list(schema["required"]) if isinstance(each, str)]
    hints = _dict(listed.get("annotations"))
    return {
        "name": name,
        "description": str(listed.get("description") or listed.get("title") or ""),
        "inputSchema": schema,
        "annotations": {key: hints[key] for key in _HINTS if isinstance(hints.get(key), bool)},
    }


def _content(result: dict[str, Any]) -> list[Any]:
    content = result.get("content")
    if content is None:
        # Some servers answer with their data alone.
        known = ("content", "structuredContent", "isError", "resultType", "_meta")
        content = {key: value for key, value in result.items() if key not in known} or []
    return list(map(_block, content if isinstance(content, list) else [content]))


def _block(block: Any) -> Any:
    if _dict(block).get("type") in ("image", "audio"):
        block = {"mimeType": ""} | block
    try:
        return _BLOCK.validate_python(block, by_name=False).model_dump(
            mode="json", by_alias=True, exclude_none=True
        )
    except ValidationError:
        text = block if isinstance(block, str) else json.dumps(block, ensure_ascii=False)
        return {"type": "text", "text": text}


def _dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []

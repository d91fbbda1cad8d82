"""Both ends of a call that another process makes for us: a desktop, or the servers' holder."""

import asyncio
from dataclasses import replace
from uuid import uuid4

from mcp import types
from pydantic import JsonValue

from iriis.core.desktop import LARGEST_MESSAGE, DesktopAnswer, DesktopCall, DesktopFailure
from iriis.core.errors import UnavailableError, describe
from iriis.core.messages import JsonObject
from iriis.core.secrets import redact
from iriis.core.text import clean
from iriis.core.tools import Tool
from iriis.tools.connection import RequestError
from iriis.tools.server import PING_SECONDS, WAIT_SECONDS, Server, timed_out

# The other end keeps a call's time limit itself, and may first have to restart the server.
GRACE_SECONDS = PING_SECONDS + WAIT_SECONDS


def request_for(tool: Tool, arguments: JsonObject, action: str) -> DesktopCall:
    return DesktopCall(
        id=uuid4(),
        server=tool.server,
        tool=tool.own_name,
        arguments=arguments,
        action=action,
        effect=tool.effect,
    )


def result_in(answer: DesktopAnswer, place: str) -> types.CallToolResult:
    """Raises `RequestError`, which begins with `place`."""
    if failure := answer.failure:
        cause = TimeoutError() if failure.timed_out else None
        raise RequestError(failure.fate, f"{place} {failure.detail}") from cause
    return types.CallToolResult.model_validate(answer.result)


async def answer_to(
    call: DesktopCall, server: Server | None, *, probe: bool = False
) -> DesktopAnswer:
    """With `probe`, a server that hangs is found out before it is sent anything."""
    try:
        if server and probe:
            await server.reach()
        return await asyncio.to_thread(_answer_of, call, await _make(call, server))
    except UnavailableError as error:
        failure = DesktopFailure(fate="unsent", detail=_safe(error))
    except RequestError as error:
        fate = "unsent" if error.fate == "stale" else error.fate
        failure = DesktopFailure(fate=fate, detail=_safe(error), timed_out=timed_out(error))
    except Exception as error:
        failure = DesktopFailure(fate="cut", detail=_safe(error))
    return DesktopAnswer(id=call.id, failure=failure)


async def _make(call: DesktopCall, server: Server | None) -> types.CallToolResult:
    tools = server.state.tools if server else ()
    if not server or not (tool := next((x for x in tools if x.own_name == call.tool), None)):
        raise UnavailableError(f"The tool {call.tool} is no longer on offer.")
    # Whether it is safe to try twice is for the caller to say, whose rules may be stricter.
    return await server.call(replace(tool, effect=call.effect), call.arguments, call.action)


def _safe(error: Exception) -> str:
    return redact(clean(describe(error)))


def _answer_of(call: DesktopCall, result: types.CallToolResult) -> DesktopAnswer:
    """Only this process knows its servers' secrets, so it takes them out."""
    content = result.model_dump(mode="json", by_alias=True, exclude_none=True)
    answer = DesktopAnswer(id=call.id, result={k: _redacted(v) for k, v in content.items()})
    if len(answer.model_dump_json().encode()) <= LARGEST_MESSAGE:
        return answer
    note = f"[The result was not kept: it is over {LARGEST_MESSAGE // 10**6} MB]"
    short = types.TextContent(type="text", text=note)
    return _answer_of(call, types.CallToolResult(content=[short], is_error=result.is_error))


def _redacted(value: JsonValue) -> JsonValue:
    match value:
        case str():
            return redact(clean(value))
        case list():
            return [_redacted(each) for each in value]
        case {"blob": str()} | {"type": "image" | "audio", "data": str()}:
            return value
        case dict():
            return {key: _redacted(each) for key, each in value.items()}
    return value

"""`/v1`: Iriis as a model behind OpenAI's API."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Header
from fastapi.responses import JSONResponse, Response, StreamingResponse
from fastapi.sse import KEEPALIVE_COMMENT
from pydantic_core import to_jsonable_python

from iriis.activities import visits
from iriis.api.auth import CallerDep
from iriis.api.backend import Backend, BackendDep
from iriis.api.completion_errors import error_body
from iriis.api.completion_request import CompletionRequest, visit_of
from iriis.api.problems import explain, problem
from iriis.api.replies import Reply, reply_as_it_comes, whole_reply
from iriis.core.errors import NotFoundError, UnavailableError
from iriis.core.tasks import alongside
from iriis.core.text import estimate_tokens
from iriis.core.turns import turn_id

router = APIRouter(prefix="/v1", tags=["openai"])

MODEL = "iriis"
KEEP_ALIVE_SECONDS = 5.0
_MOST_RETRIES = 100
_MOST_SECONDS = 3600


@dataclass(frozen=True)
class ModelCard:
    id: str = MODEL
    object: str = "model"
    created: int = 0
    owned_by: str = "iriis"


@dataclass(frozen=True)
class ModelList:
    data: list[ModelCard]
    object: str = "list"


@router.get("/models")
async def list_served_models() -> ModelList:
    return ModelList([ModelCard()])


@router.get("/models/{id:path}")
async def read_served_model(id: str) -> ModelCard:
    if id != MODEL:
        raise NotFoundError(f"There is no such model. The only one is `{MODEL}`.")
    return ModelCard()


@router.post("/chat/completions")
async def complete(
    request: CompletionRequest,
    backend: BackendDep,
    caller: CallerDep,
    idempotency_key: Annotated[str, Header()] = "",
    x_stainless_retry_count: Annotated[str, Header()] = "0",
    x_stainless_read_timeout: Annotated[str, Header()] = "",
    x_stainless_timeout: Annotated[str, Header()] = "",
) -> Response:
    """`messages` is the whole history. A retry joins the first try, and does nothing again."""
    visit = await asyncio.to_thread(visit_of, request, str(caller.key), backend.settings)
    id = turn_id(f"v1:{caller.key}:{idempotency_key}") if idempotency_key else None
    retry = _retry(x_stainless_retry_count, x_stainless_read_timeout or x_stainless_timeout)
    turn = await visits.begin(backend.db, backend.workflows, visit, id, retry)
    read = estimate_tokens("".join([visit.text, *(text for _, text in visit.history)]))
    completion = _Completion(turn, int(time.time()), read)
    if request.stream:
        with_usage = bool(request.stream_options and request.stream_options.include_usage)
        chunks = _kept_alive(_chunks(backend, completion, with_usage))
        headers = {"X-Accel-Buffering": "no"}
        return StreamingResponse(chunks, headers=headers, media_type="text/event-stream")
    try:
        return JSONResponse(completion.whole(await whole_reply(backend, turn)))
    except UnavailableError as error:  # A retry would only join the same failed turn.
        return problem(503, str(error), {"x-should-retry": "false"})


def _retry(count: str, seconds: str) -> visits.Retry | None:
    """From the headers of OpenAI's SDKs. What cannot be read keeps its default."""
    if count in ("", "0"):
        return None
    retry = visits.Retry()
    with suppress(ValueError):
        retry = replace(retry, count=min(max(int(count), 1), _MOST_RETRIES))
        if 0 < float(seconds) < _MOST_SECONDS:
            retry = replace(retry, patience=timedelta(seconds=float(seconds)))
    return retry


@dataclass(frozen=True)
class _Completion:
    turn: UUID
    created: int
    prompt_tokens: int

    def whole(self, reply: Reply) -> dict[str, Any]:
        message = {"role": "assistant", "content": reply.text, "refusal": None}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
        extra = {"usage": self.usage(reply), "iriis": _record(reply)}
        return self.body("chat.completion", [choice]) | extra

    def chunk(self, delta: dict[str, str], finish: str | None = None) -> dict[str, Any]:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return self.body("chat.completion.chunk", [choice])

    def body(self, kind: str, choices: list[Any]) -> dict[str, Any]:
        head = {"id": f"chatcmpl-{self.turn}", "object": kind, "created": self.created}
        return head | {"model": MODEL, "choices": choices}

    def usage(self, reply: Reply) -> dict[str, int]:
        """An estimate of what the client sent and got, whatever Iriis's own models read."""
        read, written = self.prompt_tokens, estimate_tokens(reply.text)
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _record(reply: Reply) -> Any:
    return to_jsonable_python({k: v for k, v in asdict(reply).items() if k != "text"})


async def _chunks(
    backend: Backend, completion: _Completion, with_usage: bool
) -> AsyncIterator[bytes]:
    yield _event(completion.chunk({"role": "assistant", "content": ""}))
    try:
        async for each in reply_as_it_comes(backend, completion.turn):
            if isinstance(each, str):
                yield _event(completion.chunk({"content": each}))
                continue
            yield _event(completion.chunk({}, "stop") | {"iriis": _record(each)})
            if with_usage:
                usage = {"usage": completion.usage(each)}
                yield _event(completion.body("chat.completion.chunk", []) | usage)
    except Exception as error:  # The status has gone out, so the stream has to carry it.
        yield _event(error_body(*explain(error, "POST /v1/chat/completions")))
    yield b"data: [DONE]\n\n"


def _event(data: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()


async def _kept_alive(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """FastAPI does this only for a route that always streams."""
    yield await anext(chunks)  # It is there at once, and no comment should overtake it.
    ready: asyncio.Queue[bytes | None] = asyncio.Queue()

    async def gather() -> None:
        try:
            async for chunk in chunks:
                ready.put_nowait(chunk)
        finally:
            ready.put_nowait(None)

    async with alongside(gather()):
        while True:
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    chunk = await ready.get()
            except TimeoutError:
                chunk = KEEPALIVE_COMMENT
            if chunk is None:
                return
            yield chunk

"""The few calls of Ollama's own API that are needed to get a model ready."""

import asyncio
import hashlib
import json
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

from iriis.core.errors import IriisError
from iriis.core.progress import Progress, Report

# A reachable library sends a manifest well within this; a firewall may say nothing for minutes.
_MANIFEST_SECONDS = 15


class OllamaError(IriisError):
    """Ollama's own words, which still need a remedy."""


@dataclass(frozen=True)
class ModelFacts:
    vision: bool


class OllamaApi:
    def __init__(self, http: httpx2.AsyncClient) -> None:
        self._http = http

    async def ping(self) -> None:
        _body(await self._http.get("/api/version", timeout=5))

    async def show(self, name: str) -> ModelFacts | None:
        """None if Ollama does not have the model."""
        response = await self._http.post("/api/show", json={"model": name})
        if response.status_code == 404:
            return None
        body = _body(response)
        return ModelFacts(vision="vision" in (body.get("capabilities") or ()))

    async def pull(self, name: str, report: Report) -> None:
        layers: dict[str, tuple[int, int]] = {}
        try:
            async with (
                asyncio.timeout(_MANIFEST_SECONDS) as deadline,
                self._http.stream("POST", "/api/pull", json={"model": name}) as response,
            ):
                async for line in response.aiter_lines():
                    event = _checked(line)
                    if event.get("status") == "success":
                        return
                    if event.get("status") != "pulling manifest":
                        deadline.reschedule(None)
                    if event.get("total"):
                        layers[event["digest"]] = event.get("completed", 0), event["total"]
                        done, total = map(sum, zip(*layers.values(), strict=True))
                        report(Progress(f"Downloading {name}", done, total))
        except TimeoutError:
            raise OllamaError("the model library does not answer") from None
        raise OllamaError("the download was cut off")

    async def upload(self, path: Path) -> str:
        """Hands Ollama a file, and returns the digest by which `create` can name it."""
        with path.open("rb") as file:
            hashed = await asyncio.to_thread(hashlib.file_digest, file, "sha256")
            file.seek(0)

            async def chunks() -> AsyncIterator[bytes]:
                while chunk := await asyncio.to_thread(file.read, 1 << 20):
                    yield chunk

            digest = f"sha256:{hashed.hexdigest()}"
            if (await self._http.head(f"/api/blobs/{digest}")).is_error:
                _body(await self._http.post(f"/api/blobs/{digest}", content=chunks()))
        return digest

    async def create(self, name: str, recipe: Mapping[str, object]) -> None:
        _body(await self._http.post("/api/create", json={"model": name, "stream": False, **recipe}))

    async def delete(self, name: str) -> None:
        _body(await self._http.request("DELETE", "/api/delete", json={"model": name}))

    async def load(self, name: str) -> int | None:
        """Puts the model in memory for a while, and returns the context that it was given."""
        _body(await self._http.post("/api/generate", json={"model": name, "keep_alive": "5m"}))
        loaded = _body(await self._http.get("/api/ps")).get("models") or ()
        names = name.lower(), f"{name.lower()}:latest"
        sizes = (each.get("context_length") for each in loaded if each["name"].lower() in names)
        return next(sizes, None)


def _body(response: httpx2.Response) -> dict[str, Any]:
    body = _checked(response.text)
    if response.is_error:
        raise OllamaError(f"status {response.status_code}")
    return body


def _checked(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text or "{}")
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise OllamaError(f"its answer is not Ollama's: {text[:80]!r}")
    if body.get("error"):
        raise OllamaError(str(body["error"]))
    return body

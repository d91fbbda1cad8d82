"""Requests to a hosted speech service.

Each is a plain one, which is not worth the second and the memory that an SDK costs.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx2

from iriis.core.errors import UnavailableError, describe
from iriis.core.settings import Provider, Settings
from iriis.models.failures import Failure, Kind, classify, wait_in_headers
from iriis.models.providers import hosted_endpoint

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class RateLimitError(UnavailableError):
    def __init__(self, problem: str, seconds: float) -> None:
        super().__init__(problem)
        self.seconds = seconds


class Service:
    """`variable` is the setting that chose it, and `wanted` is what it should answer with."""

    def __init__(self, provider: Provider, settings: Settings, variable: str, wanted: str) -> None:
        self.endpoint = hosted_endpoint(provider, settings)
        self._variable = variable
        self._wanted = wanted
        self._http: httpx2.AsyncClient | None = None
        self._opening = asyncio.Lock()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Whatever goes wrong with a request or its answer becomes an `UnavailableError`."""
        try:
            yield
            return
        except Failure as error:
            failure = error
        except TimeoutError:
            failure = Failure(Kind.TIMEOUT)
        except httpx2.HTTPError as error:
            failure = Failure(Kind.CONNECTION, describe(error))
        except (ValueError, LookupError, TypeError, AttributeError):
            failure = Failure(Kind.ADDRESS, f"it did not answer with {self._wanted}")
        problem = failure.explain(self.endpoint).replace("IRIIS_MODELS", self._variable)
        if failure.kind in (Kind.RATE, Kind.BUSY):
            raise RateLimitError(problem, failure.rest_seconds or 0) from None
        raise UnavailableError(problem) from None

    @asynccontextmanager
    async def post(self, path: str, **request: Any) -> AsyncIterator[httpx2.Response]:
        """A successful response, whose body is still to be read."""
        http, url = await self.client(), self.endpoint.url + path
        async with http.stream("POST", url, headers=self._credentials(), **request) as response:
            if not response.is_success:
                await response.aread()
                raise _refusal(response)
            yield response

    async def ask(self, path: str, **request: Any) -> Any:
        async with self.post(path, **request) as response:
            await response.aread()
            return response.json()

    async def client(self) -> httpx2.AsyncClient:
        async with self._opening:
            # Loading certificates is slow, and a proxy could not reach this machine's own servers.
            self._http = self._http or await asyncio.to_thread(
                httpx2.AsyncClient,
                timeout=httpx2.Timeout(None, connect=5),
                limits=httpx2.Limits(keepalive_expiry=90),
                trust_env=urlsplit(self.endpoint.url).hostname not in _LOOPBACK,
            )
            return self._http

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()

    def _credentials(self) -> dict[str, str]:
        key = self.endpoint.key
        if self.endpoint.provider == "gemini":
            return {"x-goog-api-key": key or ""}
        return {"authorization": f"Bearer {key}"} if key else {}


def gemini_candidate(body: Any) -> Any:
    if reason := body.get("promptFeedback", {}).get("blockReason"):
        raise Failure(Kind.BLOCKED, reason)
    return body.get("candidates", [{}])[0]


def _refusal(response: httpx2.Response) -> Failure:
    try:
        message = str(response.json()["error"]["message"])
    except (ValueError, LookupError, TypeError):
        message = response.text
    wait = wait_in_headers(response.headers)
    return classify(response.status_code, message, extra=response.text, wait=wait)

"""Web search, through the owner's SearXNG or else the public engines."""

import asyncio

import httpx2
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from iriis.core.errors import UnavailableError, describe
from iriis.core.text import shorten
from iriis.core.trust import usual_trust

_SECONDS = 20
_MOST_RESULTS = 10


class Result(BaseModel):
    url: str = Field("", validation_alias=AliasChoices("url", "href"))
    title: str | None = None
    snippet: str | None = Field(None, validation_alias=AliasChoices("content", "body"))


class _SearxngAnswer(BaseModel):
    results: list[Result]
    unresponsive_engines: list[object] = []


async def search(query: str, searxng_url: str | None) -> list[Result]:
    """Raises `UnavailableError`, so that a failure is never taken for a lack of results."""
    try:
        async with asyncio.timeout(_SECONDS):
            if searxng_url:
                return await _ask_searxng(query, searxng_url)
            return await asyncio.to_thread(_ask_public_engines, query)
    except TimeoutError:
        raise UnavailableError(f"The search took over {_SECONDS} seconds. Try later.") from None


async def _ask_searxng(query: str, base_url: str) -> list[Result]:
    # The owner chose this address, and it is usually a private one, so it is not guarded.
    try:
        async with httpx2.AsyncClient(
            verify=await usual_trust(), trust_env=False, timeout=None, follow_redirects=True
        ) as client:
            response = await client.get(
                base_url.removesuffix("/search") + "/search", params={"q": query, "format": "json"}
            )
    except httpx2.HTTPError as error:
        raise UnavailableError(
            f"SearXNG could not be reached ({type(error).__name__}). "
            "The owner should check IRIIS_SEARCH_URL."
        ) from None
    try:
        answer = _SearxngAnswer.model_validate_json(response.content)
    except ValidationError:
        raise UnavailableError(
            f"SearXNG answered {response.status_code} without results. The owner should check "
            "IRIIS_SEARCH_URL, and that json is among search.formats in its settings.yml."
        ) from None
    if answer.unresponsive_engines and not answer.results:
        raise UnavailableError("SearXNG's engines did not answer. Try later.")
    return answer.results


def _ask_public_engines(query: str) -> list[Result]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        found = DDGS().text(query, max_results=_MOST_RESULTS)
    except DDGSException as error:
        # It says the same when every engine turned it away, so this is not "no results" either.
        raise UnavailableError(
            f"The search engines gave nothing ({shorten(describe(error), 120)}). Try other words, "
            "or later. The owner can set IRIIS_SEARCH_URL to a SearXNG server."
        ) from None
    return [Result.model_validate(each) for each in found]

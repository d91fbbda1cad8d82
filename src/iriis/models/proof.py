"""Tries a provider's key with a real request, before it is kept."""

import asyncio
from contextlib import aclosing

from iriis.core.errors import IriisError
from iriis.core.messages import Prompt, UserMessage
from iriis.core.secrets import redact
from iriis.core.settings import HostedProvider, Settings
from iriis.core.text import clean, shorten
from iriis.models.adapter import Adapter, Model
from iriis.models.attempt import Attempt, Deadlines
from iriis.models.connections import Connections
from iriis.models.failures import Failure, Kind
from iriis.models.providers import Endpoint, custom_url, hosted_endpoint

ONE_WORD = Prompt("", (UserMessage("Reply with the one word OK."),))

_OUTPUT_TOKENS = 1024  # Thinking counts.
_LISTING_SECONDS = 10
_SECONDS = 45
_TITLES = {"gemini": "Gemini", "groq": "Groq", "openrouter": "OpenRouter", "openai": "OpenAI"}

_DOWN = "{who} is overloaded or down. Try again in a moment."
_BUSY = "{who} is limiting requests. Try again in a minute."
# For the app's screen, where the names of variables would mean nothing.
_WORDS = {
    Kind.KEY: "{who} refused this key. Check that you copied all of it, and that it is active.",
    Kind.CREDIT: "This account at {who} is out of credit. Add credit, and try again.",
    Kind.QUOTA: "This key's quota at {who} is used up. Try again after the reset, or use another.",
    Kind.FORBIDDEN: "{who} denied access{detail}. Check what the key is allowed to do.",
    Kind.CONNECTION: "Iriis cannot reach {host}. Check the address, and its machine's network.",
    Kind.TIMEOUT: "{who} took too long to answer. Try again in a moment.",
    Kind.ADDRESS: "There is no model API at that address on {host}. It usually ends in /v1.",
    Kind.MISSING: "{who} offers no chat model that Iriis can use. Load or enable one there.",
    Kind.SERVER: _DOWN,
    Kind.BROKEN: _DOWN,
    Kind.RATE: _BUSY,
    Kind.BUSY: _BUSY,
}
_OTHER = "{who} refused a test request{detail}. Check the account there, and try again."
_NEEDS_KEY = "{who} needs a key. Enter one, and try again."


async def prove(provider: HostedProvider, settings: Settings) -> None:
    """Returns once one of the provider's models has answered. Else raises `IriisError`."""
    endpoint, connections = hosted_endpoint(provider, settings), Connections()
    named = [each.name for each in settings.models if each.provider == provider and each.name]
    try:
        async with asyncio.timeout(_SECONDS):
            adapter = await connections.open(endpoint)
            names = named or await _offered(endpoint, adapter)
            await _ask([Model(name, endpoint, adapter) for name in names], settings)
    except (Failure, TimeoutError) as error:
        failure = error if isinstance(error, Failure) else Failure(Kind.TIMEOUT)
        custom = provider == "openai" and custom_url(settings)
        who = endpoint.host if custom else _TITLES[provider]
        raise IriisError(_explain(failure, endpoint, who)) from None
    finally:
        await connections.close()


async def _offered(endpoint: Endpoint, adapter: Adapter) -> list[str]:
    try:
        async with asyncio.timeout(_LISTING_SECONDS):
            return list(endpoint.quirks.choose(await adapter.list_models()))
    except Exception as error:
        if endpoint.quirks.defaults:  # A key may be allowed to ask, yet not to list.
            return list(endpoint.quirks.defaults)
        if isinstance(error, Failure | TimeoutError):
            raise
        raise Failure(Kind.ADDRESS) from None  # A listing in some other shape.


async def _ask(models: list[Model], settings: Settings) -> None:
    seconds = settings.first_token_seconds
    failures: list[Failure] = []
    for model in models:
        attempt = Attempt(model, ONE_WORD, _OUTPUT_TOKENS, Deadlines(seconds, seconds))
        async with aclosing(attempt.run()) as items:
            outcome = [item async for item in items][-1]
        if not isinstance(outcome, Failure):
            return
        if outcome.kind in (Kind.KEY, Kind.ADDRESS, Kind.CONNECTION):
            raise outcome  # The other models would fare the same.
        if outcome.kind is not Kind.MISSING:
            failures.append(outcome)
    raise failures[0] if failures else Failure(Kind.MISSING)


def _explain(failure: Failure, endpoint: Endpoint, who: str) -> str:
    keyless = failure.kind is Kind.KEY and not endpoint.key
    words = _NEEDS_KEY if keyless else _WORDS.get(failure.kind, _OTHER)
    detail = shorten(" ".join(redact(endpoint.redact(clean(failure.detail))).split()), 200)
    return words.format(who=who, host=endpoint.host, detail=detail and f" ({detail.rstrip('.')})")

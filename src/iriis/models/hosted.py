"""The hosted models: those the owner named, and those that discovery finds."""

import asyncio
from contextlib import suppress

from iriis.core.errors import describe
from iriis.core.settings import Provider, Settings
from iriis.models.adapter import Adapter, Model
from iriis.models.connections import Connections, warm
from iriis.models.failures import Failure, Kind
from iriis.models.providers import hosted_endpoint

_LISTING_SECONDS = 10
_RETRY_SECONDS = 2
_REFRESH_SECONDS = 6 * 3600


class HostedModels:
    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._choices = [each for each in settings.model_choices if each.provider != "local"]
        self._connections = connections
        self._endpoints = {c.provider: hosted_endpoint(c.provider, settings) for c in self._choices}
        self._adapters: dict[Provider, Adapter] = {}
        self._known: dict[tuple[Provider, str], Model] = {}
        # For each provider that was given without a model's name.
        self._found = {
            choice.provider: self._endpoints[choice.provider].quirks.defaults
            for choice in self._choices
            if not choice.name
        }
        self._unlisted = set(self._found)
        self._listings: dict[Provider, asyncio.Task[None]] = {}
        # Why a provider has no model at all.
        self.faults: dict[str, str] = {}

    @property
    def sources(self) -> list[str]:
        return [endpoint.source for endpoint in self._endpoints.values()]

    @property
    def models(self) -> list[Model]:
        """In the configured order. Empty until `load` has run."""
        keys = dict.fromkeys(
            (choice.provider, name)
            for choice in self._choices
            if choice.provider in self._adapters
            for name in ((choice.name,) if choice.name else self._found[choice.provider])
        )
        for provider, name in keys.keys() - self._known.keys():
            model = Model(name, self._endpoints[provider], self._adapters[provider])
            self._known[provider, name] = model
        return [self._known[key] for key in keys]

    async def load(self) -> None:
        for provider, endpoint in self._endpoints.items():
            try:
                await warm(endpoint)
                self._adapters[provider] = await self._connections.open(endpoint)
            except Exception as error:  # A broken install or proxy setting spares the others.
                cause = endpoint.redact(describe(error))
                self.faults[provider] = f"Its client cannot start ({cause}). Fix that and restart."
                self._unlisted.discard(provider)
                self._found.pop(provider, None)

    async def discover(self, patience: float | None = None) -> None:
        """List the models of each provider that has not answered yet. It goes on past patience."""
        for provider in self._unlisted:
            if provider not in self._listings or self._listings[provider].done():
                self._listings[provider] = asyncio.create_task(self._list(provider))
        if running := [task for task in self._listings.values() if not task.done()]:
            await asyncio.wait(running, timeout=patience)

    async def keep_discovering(self) -> None:
        pause = _RETRY_SECONDS
        while self._found:
            await self.discover()
            if self._unlisted:
                await asyncio.sleep(pause)
                pause = min(pause * 2, 60 if self.faults else _REFRESH_SECONDS)
            else:
                await asyncio.sleep(_REFRESH_SECONDS)
                self._unlisted, pause = set(self._found), _RETRY_SECONDS

    async def close(self) -> None:
        for task in self._listings.values():
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    async def _list(self, provider: Provider) -> None:
        endpoint = self._endpoints[provider]
        try:
            async with asyncio.timeout(_LISTING_SECONDS):
                listed = await self._adapters[provider].list_models()
        except Failure as failure:
            fault = failure.explain(endpoint)
        except Exception as error:  # A timeout, or a listing in some other shape.
            fault = Failure(Kind.CONNECTION, describe(error)).explain(endpoint)
        else:
            if chosen := endpoint.quirks.choose(listed):
                self._found[provider] = chosen
                self._unlisted.discard(provider)
                self.faults.pop(provider, None)
                return
            fault = "It lists no chat model. Load one there."
        if not self._found[provider]:
            self.faults[provider] = f"{fault} Or name a model: IRIIS_MODELS={provider}:NAME."

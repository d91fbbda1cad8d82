"""Adding and removing a provider's key. A key goes in, and never comes out."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, StringConstraints

from iriis.api.backend import Backend, BackendDep
from iriis.api.setup import Setup, read_setup
from iriis.core.env_file import change_env_file
from iriis.core.errors import ConflictError, IriisError
from iriis.core.secrets import hold_secret
from iriis.core.settings import PROVIDER_VARIABLES, HostedProvider, Settings, check_http_url
from iriis.models.proof import prove
from iriis.models.providers import lineup
from iriis.store import workers

router = APIRouter(prefix="/api/providers", tags=["setup"])

_WORKER_SECONDS = 10

_Pasted = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4096)]


class ProviderRequest(BaseModel):
    key: _Pasted | None = None
    base_url: _Pasted | None = None


@router.put("/{name}")
async def set_provider(
    name: HostedProvider, request: ProviderRequest, backend: BackendDep
) -> Setup:
    """Proves the key with a real request, and then keeps it.

    Key and address are replaced together, so a stored key never goes to a new address.
    """
    _refuse_if_locked(name, backend.settings)
    key, url = request.key or None, request.base_url or None
    _check(name, key, url)
    changes = dict(zip(PROVIDER_VARIABLES[name], (key, url), strict=False))
    hold_secret(key or "", slot=("tried", name))
    await prove(name, backend.live_settings.preview(changes))
    hold_secret(key or "", slot=("kept", name))
    return await _apply(backend, changes)


@router.delete("/{name}")
async def remove_provider(name: HostedProvider, backend: BackendDep) -> Setup:
    _refuse_if_locked(name, backend.settings)
    if any(choice.provider == name for choice in backend.live_settings.read().models):
        raise ConflictError(f"IRIIS_MODELS names {name}. Take it out there first.")
    return await _apply(backend, dict.fromkeys(PROVIDER_VARIABLES[name]))


def _refuse_if_locked(name: HostedProvider, settings: Settings) -> None:
    if locked := settings.locked_variables(name):
        raise ConflictError(
            f"{locked[0]} is set in the environment that Iriis started in. "
            "Change it there, and restart Iriis."
        )


def _check(name: HostedProvider, key: str | None, url: str | None) -> None:
    if url and name != "openai":
        raise IriisError("Only an OpenAI-compatible server takes an address. Give just the key.")
    if not key and not url:
        raise IriisError("The key is missing. Paste it, and try again.")
    if key and not _is_one_word(key):
        raise IriisError("A key has no spaces or special characters. Copy it again.")
    if url and not _is_address(url):
        raise IriisError("That is not a web address. Write it like https://example.com/v1.")


def _is_one_word(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text


def _is_address(text: str) -> bool:
    with suppress(ValueError):
        return _is_one_word(check_http_url(text))
    return False


async def _apply(backend: Backend, changes: Mapping[str, str | None]) -> Setup:
    settings = backend.live_settings.preview(changes)
    change_env_file(settings.env_file, changes)  # With no await, so two changes cannot cross.
    wanted = lineup(settings)

    def has_it(worker: workers.WorkerState) -> bool:
        return worker.lineup == wanted and (worker.local.in_use or not worker.obstacle)

    with suppress(TimeoutError):
        async with asyncio.timeout(_WORKER_SECONDS):
            while alive := await workers.alive(backend.db):
                if any(map(has_it, alive)):
                    break
                await asyncio.sleep(0.05)
    return await read_setup(backend)

"""The first run: what is set up, and what a turn still waits for."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import get_args
from zoneinfo import available_timezones

from fastapi import APIRouter
from pydantic import BaseModel

from iriis.activities.sweep import follow_zone
from iriis.api.backend import BackendDep
from iriis.core.errors import IriisError, SettingsError
from iriis.core.settings import HostedProvider, Settings
from iriis.core.text import shorten
from iriis.models.providers import custom_url
from iriis.store import owner, workers

router = APIRouter(prefix="/api", tags=["setup"])

_VERSION = version("iriis")


@dataclass(frozen=True)
class ProviderState:
    name: HostedProvider
    configured: bool
    base_url: str | None
    locked: bool


@dataclass(frozen=True)
class Switch:
    """`locked` means that a variable decides it."""

    on: bool
    locked: bool


@dataclass(frozen=True)
class Setup:
    done: bool
    ready: bool
    obstacle: str | None
    providers: list[ProviderState]
    models_locked: bool
    local: workers.LocalState
    timezone: str
    timezone_chosen: bool
    timezone_locked: bool
    learning: Switch
    journal: Switch
    public_url: str | None
    version: str


class SetupChange(BaseModel):
    done: bool | None = None
    timezone: str | None = None
    learning: bool | None = None
    journal: bool | None = None


@router.get("/setup")
async def read_setup(backend: BackendDep) -> Setup:
    with suppress(SettingsError):  # The worker reports a mistake in the file.
        backend.live_settings.read()
    started, now = backend.settings, backend.live_settings.last_good
    choices, alive = await owner.choices(backend.db), await workers.alive(backend.db)
    obstacle = alive[0].obstacle if alive else workers.NO_WORKER
    unserved = workers.LocalState(now.local_choice is not None, False, None, None)
    in_force = await owner.in_force(backend.db, started)
    return Setup(
        done=choices.set_up or bool(now.configured_providers),
        ready=obstacle is None,
        obstacle=obstacle,
        providers=[_provider_state(name, now) for name in get_args(HostedProvider)],
        models_locked=bool(now.models),
        local=alive[0].local if alive else unserved,
        timezone=str(in_force.timezone),
        timezone_chosen=started.timezone_locked or choices.timezone is not None,
        timezone_locked=started.timezone_locked,
        learning=Switch(in_force.learning, started.learning is not None),
        journal=Switch(in_force.journal, started.journal is not None),
        public_url=started.public_url,
        version=_VERSION,
    )


@router.patch("/setup")
async def change_setup(change: SetupChange, backend: BackendDep) -> Setup:
    """A choice is kept even while a variable overrides it."""
    zone = change.timezone
    if zone is not None and zone not in await asyncio.to_thread(available_timezones):
        raise IriisError(f"“{shorten(zone, 60)}” is not a time zone. Use one like Europe/Berlin.")
    await owner.choose(
        backend.db,
        set_up=change.done,
        timezone=zone,
        learning=change.learning,
        journal=change.journal,
    )
    if zone:
        await follow_zone(backend.db, backend.workflows, backend.settings)
        backend.workflows.wake_soon("nightly", backend.installation)
    return await read_setup(backend)


def _provider_state(name: HostedProvider, settings: Settings) -> ProviderState:
    return ProviderState(
        name,
        configured=name in settings.configured_providers,
        base_url=custom_url(settings) if name == "openai" else None,
        locked=bool(settings.locked_variables(name)),
    )

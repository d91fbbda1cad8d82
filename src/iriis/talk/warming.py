"""Has the speech models in memory for as long as a conversation lasts."""

import asyncio
from collections.abc import Sequence

from iriis.core.errors import UnavailableError
from iriis.core.tasks import alongside
from iriis.talk.playback import Send
from iriis.talk.protocol import VoiceNote, VoiceProblem
from iriis.voice.echo import Echo
from iriis.voice.hearing import Hearing
from iriis.voice.speaking import Speaking

Models = Sequence[Speaking | Hearing | Echo]

_LOADING = "Loading the speech models. The first time, they have to be downloaded."
_EVERY_SECONDS = 30


async def load(models: Models, send: Send) -> None:
    """Tells the owner of a long wait, and of a model that cannot be had."""

    async def note_if_slow() -> None:
        await asyncio.sleep(3)
        send(VoiceNote(text=_LOADING))

    async with alongside(note_if_slow()) as noting:
        faults = await _warm(models)
        if noting.done():
            send(VoiceNote(text=""))
    for fault in filter(None, faults):
        if not isinstance(fault, UnavailableError):
            raise fault
        send(VoiceProblem(detail=str(fault)))


async def keep_loaded(models: Models) -> None:
    while True:
        await asyncio.sleep(_EVERY_SECONDS)
        await _warm(models)


async def _warm(models: Models) -> list[BaseException | None]:
    return await asyncio.gather(*(each.warm() for each in models), return_exceptions=True)

"""The words of a recording that is not kept, such as a voice note."""

import asyncio
from collections.abc import Iterator
from contextlib import aclosing, closing
from pathlib import Path
from typing import TYPE_CHECKING

from iriis.core.errors import FileError
from iriis.voice.sound import BYTES_PER_SECOND

if TYPE_CHECKING:
    from iriis.core.settings import Settings
    from iriis.voice.hearing import Hearing

LONGEST_MINUTES = 60
# A longer one would hold up live speech.
_LIVE_SECONDS = 30


async def transcribe(path: Path, settings: "Settings", hearing: "Hearing") -> str:
    """`path` is audio or video, in a scratch folder. Empty for silence or noise."""
    from iriis.files.child import Caps, in_child  # The child imports this module, and needs none.

    sound = path.with_name(f"{path.name}.pcm")
    caps = Caps(settings.file_seconds, megabytes=settings.file_megabytes)
    [size] = [
        each async for each in in_child(f"{__name__}:decode", str(path), str(sound), caps=caps)
    ]
    assert isinstance(size, int)
    if size <= _LIVE_SECONDS * BYTES_PER_SECOND:
        return await hearing.utterance(await asyncio.to_thread(sound.read_bytes))
    async with aclosing(hearing.recording(sound)) as passages:
        return " ".join([each.text async for each in passages])


def decode(source: str, target: str) -> Iterator[int]:
    """The child's job. It yields the size of the sound."""
    from iriis.files.readers.media import pcm16

    size = 0
    with Path(target).open("wb") as file, closing(pcm16(Path(source))) as pieces:
        for piece in pieces:
            size += file.write(piece)
            if size > LONGEST_MINUTES * 60 * BYTES_PER_SECOND:
                raise FileError(
                    f"It is longer than {LONGEST_MINUTES} minutes. Attach it to a message instead."
                )
    if not size:
        raise FileError("It holds no sound that can be played. Record or send it again.")
    yield size

"""The owner's own voice note is their message, as if they had typed it."""

from iriis.channels.telegram.updates import Message
from iriis.core.errors import FileError, UnavailableError
from iriis.core.settings import Settings
from iriis.files.dictation import transcribe
from iriis.files.scratch import scratch_folder
from iriis.telegram.attachments import download
from iriis.telegram.owner import Owner
from iriis.voice.hearing import Hearing

# Later updates wait for the transcript, so a longer note is attached as a recording.
_LONGEST_SECONDS = 300
_NOTHING_DONE = "I have done nothing with it."


def is_dictated(message: Message) -> bool:
    voice = message.voice
    return voice is not None and voice.duration <= _LONGEST_SECONDS and not message.is_second_hand


async def dictated(
    owner: Owner, message: Message, settings: Settings, hearing: Hearing
) -> str | None:
    """Its words and its caption. None once the owner has been told why there are no words."""
    assert message.voice
    try:
        with scratch_folder(settings) as folder:
            await download(owner.bot, message.voice, folder / "note")
            words = await transcribe(folder / "note", settings, hearing)
    except (FileError, UnavailableError) as error:
        await owner.insist(f"I could not take your voice note. {error}\n\n{_NOTHING_DONE}")
        return None
    if not words:
        await owner.insist(f"I heard no words in your voice note. {_NOTHING_DONE}")
        return None
    await owner.say(f"I heard: “{words}”")
    return "\n".join(filter(None, [words, message.caption]))

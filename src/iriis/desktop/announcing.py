"""Tells whoever is at the computer of a call. Its words are only ever a program's argument."""

import asyncio
import html
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from subprocess import DEVNULL
from uuid import UUID

from iriis.core.desktop import DesktopAnnouncement

_NOTIFY_SECONDS = 3
_SPEAK_SECONDS = 60
_APPLESCRIPT = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""


def notifiers(title: str, text: str) -> list[Sequence[str]]:
    # A notification's body is read as markup, and notify-send expands its backslashes.
    body = html.escape(text, quote=False).replace("\\", "\\\\")
    return [
        ("notify-send", "--app-name=Iriis", "--", title, body),
        ("osascript", "-e", _APPLESCRIPT, "--", title, text),
    ]


def speakers(words: str) -> list[Sequence[str]]:
    words = words.replace("[[", "[ [")  # That would begin a command to the voice.
    return [
        ("say", "--", words),
        ("spd-say", "--wait", "--", words),
        ("espeak-ng", "--", words),
        ("espeak", "--", words),
    ]


class Announcer:
    def __init__(self, show: Callable[[str], None], *, speak: bool) -> None:
        self._show, self._speak = show, speak
        self._announced = deque[UUID](maxlen=200)
        self._voice = asyncio.Lock()

    def show(self, notice: DesktopAnnouncement) -> bool:
        """On the terminal, which always works. False if it has been shown before."""
        if notice.notice in self._announced:
            return False
        self._announced.append(notice.notice)
        self._show(f"{notice.title}: {notice.text}")
        return True

    async def alert(self, notice: DesktopAnnouncement) -> None:
        """With whatever this system has."""
        await _first_that_works(notifiers(notice.title, notice.text), _NOTIFY_SECONDS)
        if self._speak:
            async with self._voice:
                await _first_that_works(speakers(f"{notice.title}. {notice.text}"), _SPEAK_SECONDS)


async def _first_that_works(commands: Iterable[Sequence[str]], seconds: float) -> None:
    for name, *arguments in commands:
        if program := shutil.which(name):
            with suppress(OSError, ValueError):  # A timeout is an OSError too.
                if await _run(program, arguments, seconds) == 0:
                    return


async def _run(program: str, arguments: Sequence[str], seconds: float) -> int:
    process = await asyncio.create_subprocess_exec(
        program, *arguments, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
    )
    try:
        return await asyncio.wait_for(process.wait(), seconds)
    finally:
        if process.returncode is None:
            process.kill()

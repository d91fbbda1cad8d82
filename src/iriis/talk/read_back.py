"""Reads questions out, and keeps the record by which a spoken yes is judged."""

import re
import time
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from iriis.talk.playback import Line, Playback

# No part of it is a yes, which could come back as an echo. The owner may answer over it.
CUE = "Is that what you want?"
_TITLE = re.compile(r"Allow (.+) \(.+\)\?")


@dataclass
class _Question:
    text: str
    action: str
    # When its last word was acknowledged, by the monotonic clock.
    read: float | None = None
    queued: bool = False


class ReadBack:
    """A question counts as read only if all of one reading of it was acknowledged."""

    def __init__(self, playback: Playback) -> None:
        # The question that was the last thing heard, if one was.
        self.last: UUID | None = None
        self._playback = playback
        self._open: dict[UUID, _Question] = {}

    def is_asking(self) -> bool:
        return bool(self._open)

    def read_by(self, moment: float) -> set[UUID]:
        return {id for id, each in self._open.items() if each.read and each.read <= moment}

    def is_unread(self, id: UUID, *, if_unknown: bool = False) -> bool:
        question = self._open.get(id)
        return not (question.read or question.queued) if question else if_unknown

    def move_on(self, voiced: bool = True) -> None:
        """Something else has been said, which a bare yes might answer."""
        self.last = None

    def read(self, id: UUID, text: str, action: str, lead: str = "") -> None:
        question = self._open.setdefault(id, _Question(text, action))
        question.queued = True
        lines = [*filter(None, [lead]), *_aloud(text)]
        missed: list[str] = []

        def heard(line: str, voiced: bool) -> None:
            if not voiced:
                missed.append(line)

        def finished(_: bool) -> None:
            question.queued = False
            if not missed:
                question.read, self.last = question.read or time.monotonic(), id

        for line in lines:
            self._playback.add(Line(line, lead if line is lead else "", None, partial(heard, line)))
        self._playback.add(Line("", on_heard=finished))
        self._playback.add(Line(CUE, CUE))

    def cut_off(self) -> None:
        for question in self._open.values():
            question.queued = False

    def close(self, action: str) -> bool:
        """Its call has its answer. True if it was still being read."""
        closed = [id for id, each in self._open.items() if each.action == action]
        return any(self._open.pop(id).queued for id in closed)


def _aloud(question: str) -> list[str]:
    """All of it, addresses too: they are what the owner is asked about."""
    title, *details = question.splitlines()
    if found := _TITLE.fullmatch(title):
        title = f"I need your leave to {re.sub(r'[_-]+|(?<=[a-z])(?=[A-Z])', ' ', found[1])}."
    named = (line.partition(": ") for line in details)
    return [title, *(f"{name.replace('_', ' ')}: {value.rstrip('.')}." for name, _, value in named)]

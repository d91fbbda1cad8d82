"""Buttons under a message. Each carries only a word and an id, since Telegram allows 64 bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast, get_args
from uuid import UUID

from iriis.core.notices import Notice

Verb = Literal["approve", "decline", "command", "hang-up", "switch"]


@dataclass(frozen=True)
class Button:
    text: str
    callback_data: str | None = None
    url: str | None = None


Keyboard = Sequence[Sequence[Button]]


def button(text: str, verb: Verb, id: UUID) -> Button:
    return Button(text, f"{verb}:{id.hex}")


def read_button(data: str) -> tuple[Verb, UUID] | None:
    verb, _, id = data.partition(":")
    try:
        return (cast(Verb, verb), UUID(id)) if verb in get_args(Verb) else None
    except ValueError:
        return None


def keyboard_of(notice: Notice, link: str | None) -> Keyboard:
    if asked := notice.confirmation:
        answers = [button("Approve", "approve", asked), button("Decline", "decline", asked)]
        show = [button("Show the command", "command", asked)]
        return [answers, show] if notice.command else [answers]
    if notice.kind == "ring" and notice.call:
        decline = button("Decline", "hang-up", notice.call)
        return [[Button("Answer", url=link), decline] if link else [decline]]
    return []

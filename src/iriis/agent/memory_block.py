"""What Iriis knows, as a prompt has it."""

from dataclasses import dataclass
from datetime import datetime

from iriis.core.mind import InMind, Item
from iriis.core.text import estimate_tokens, shorten
from iriis.memory.selection import SHELVES

_SHARE = 0.25
_MOST_TOKENS = 2_000
# Of the block's room, the most that each of these may take.
_PERSONA_SHARE = 0.25
_DIGESTS_SHARE = 0.25
_HEADING_TOKENS = 50
_ITEM_CHARACTERS = 600

_OPENING = "Your notes. Use them where they help; what the owner says now comes first."


@dataclass(frozen=True)
class Block:
    """`steady` holds from turn to turn, and `recalled` changes with the message."""

    steady: str
    recalled: str


def memory_block(in_mind: InMind, now: datetime, budget_tokens: int) -> Block:
    room = min(int(budget_tokens * _SHARE), _MOST_TOKENS)
    own = {item.kind: item for item in in_mind.items if item.kind in ("persona", "mood")}
    persona = own["persona"].text.splitlines() if "persona" in own else []
    digests = [
        f"- {each.ended.astimezone(now.tzinfo):%H:%M} {each.text}"
        for each in reversed(in_mind.digests)
    ]
    steady = _joined(
        _section("Your character", _fitting(persona, room * _PERSONA_SHARE)),
        _section("Your journal of today", _fitting(digests, room * _DIGESTS_SHARE)[::-1]),
    )
    room -= estimate_tokens(steady) + _HEADING_TOKENS

    lines = {item: _line(item, now) for item in in_mind.items if item.kind not in own}
    kept = set(_fitting(list(lines.values()), room))
    sections = [
        _section(
            shelf.heading,
            [line for item, line in lines.items() if item.kind in shelf.kinds and line in kept],
        )
        for shelf in SHELVES
    ]
    if mood := own.get("mood"):
        fading = ", which is fading" if mood.strength(now) < 0.5 else ""
        sections.append(f"Your mood{fading}: {shorten(mood.text, 120)}")
    recalled = _joined(*sections)
    return Block(steady, recalled and f"{_OPENING}\n\n{recalled}")


def _line(item: Item, now: datetime) -> str:
    text = shorten(" ".join(item.text.split()), _ITEM_CHARACTERS)
    if item.kind == "rule" and item.topic:
        return f"- [{item.topic}] {text}"
    if item.kind == "loop":
        return f"- {text} (since {item.created.astimezone(now.tzinfo):%d %B})"
    return f"- {text}"


def _fitting(lines: list[str], room: float) -> list[str]:
    kept = []
    for line in lines:
        if (tokens := estimate_tokens(line)) <= room:
            kept.append(line)
            room -= tokens
    return kept


def _section(heading: str, lines: list[str]) -> str:
    return "\n".join([f"{heading}:", *lines]) if lines else ""


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))

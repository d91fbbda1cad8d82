"""Chooses what a prompt is given of all that Iriis knows."""

import asyncio
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import zip_longest

from iriis.core.mind import Item, Kind
from iriis.memory.recall import ItemMatch, Recall
from iriis.store import mind
from iriis.store.database import Pool


@dataclass(frozen=True)
class Shelf:
    """`standing` places go to the most important items, whatever the message is about."""

    heading: str
    kinds: tuple[Kind, ...]
    limit: int
    standing: int = 0


RULES = Shelf("Your playbook", ("rule",), 8)
SHELVES = (
    Shelf("About the owner", ("preference", "fact", "insight", "pattern"), 12, standing=4),
    Shelf("People", ("person",), 5),
    Shelf("Lessons", ("lesson",), 6),
    RULES,
    Shelf("Skills", ("skill",), 3),
    Shelf("Open loops", ("loop",), 8),
    Shelf("Your goals", ("goal",), 5, standing=5),
    Shelf("You are working on", ("growth",), 3, standing=3),
)

# One over each limit shows whether there is any choice to make.
_READ: dict[Kind, int] = {kind: shelf.limit + 1 for shelf in SHELVES for kind in shelf.kinds}
_READ |= {"rule": 1, "persona": 1, "mood": 1}
_MATCHES = 60


async def select(
    db: Pool, recall: Recall, message: str, occasion: Hashable = None
) -> tuple[list[Item], list[int]]:
    """The items in order of need, and the ids of those that were chosen for the message.

    The steps of one `occasion` share a search. The items are read anew, so a deleted one is gone.
    """
    foremost = await mind.foremost(db, _READ)
    held = {shelf: [each for each in foremost if each.kind in shelf.kinds] for shelf in SHELVES}
    crowded = [kind for s in SHELVES if len(held[s]) > s.limit for kind in s.kinds]
    # Rules are ranked apart, since nothing else fills their places if facts crowd them out.
    searches = [(crowded, _MATCHES), (RULES.kinds if held[RULES] else (), 2 * RULES.limit)]
    found = await asyncio.gather(
        *(recall.items_once(occasion, message, n, of) for of, n in searches if of)
    )
    matches = [match for some in found for match in some]

    rows = [_fill(shelf, held[shelf], matches) for shelf in SHELVES]
    chosen = [id for place in zip_longest(*rows) for id in place if id is not None]
    at_hand = {each.id: each for each in foremost}
    fetched = await mind.these(db, [id for id in chosen if id not in at_hand])
    at_hand |= {each.id: each for each in fetched if each.state == "active"}
    own = [each for each in foremost if each.kind in ("persona", "mood")]
    items = [at_hand[id] for id in chosen if id in at_hand]
    return [*items, *own], [match.id for match in matches if match.id in chosen]


def _fill(shelf: Shelf, foremost: list[Item], matches: list[ItemMatch]) -> list[int]:
    matching = [each for each in matches if each.kind in shelf.kinds]
    if shelf is RULES:
        return [each.id for each in matching if each.shares_words][: shelf.limit]
    # A preference, such as the language to answer in, bears on messages that share nothing with it.
    standing = [each.id for each in sorted(foremost, key=lambda each: each.kind != "preference")]
    best = [each.id for each in matching]
    kept = _once([*standing[: shelf.standing], *best, *standing])[: shelf.limit]
    return [id for id in _once([*best[:3], *kept]) if id in kept]


def _once(ids: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(ids))

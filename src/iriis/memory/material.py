"""What the kinds of study have in common."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from iriis.core.messages import Budget, Prompt, UserMessage
from iriis.core.mind import Draft, Item, Source
from iriis.core.secrets import redact
from iriis.core.text import shorten
from iriis.memory.mind import UnfitError, learn
from iriis.store.database import Connection

# Free tiers count tokens by the minute, and the owner's next message needs its share.
_USUAL_TOKENS = 3_000


class Material(Protocol):
    """One study's input, gathered before the model is asked."""

    def prompt(self, budget: Budget) -> Prompt: ...

    async def stands(self, db: Connection) -> bool:
        """False if any of it has been deleted. If True, none can be until the transaction ends."""

    async def apply(self, db: Connection, answer: str) -> None:
        """Raises `MalformedError`."""


def fitted(
    system: str, write: Callable[[float], str], budget: Budget, most_tokens: int = _USUAL_TOKENS
) -> Prompt:
    """`write` is given an ever smaller share of its usual lengths, until the prompt fits."""
    share = 1.0
    while True:
        prompt = Prompt(system, (UserMessage(redact(write(share))),))
        if prompt.tokens <= min(budget.tokens, most_tokens) or share < 0.01:
            return prompt
        share *= 0.75


def cut(text: str, characters: int, share: float) -> str:
    return shorten(text, max(40, int(characters * share)))


def listing(heading: str, items: Sequence[Item], share: float) -> str:
    shown = items[: max(3, int(len(items) * share))]
    lines = [f"{i.id}. ({i.kind}) {shorten(' '.join(i.text.split()), 200)}" for i in shown]
    return "\n".join([f"{heading}:", *(lines or ["(none)"])])


async def learn_if_fit(
    db: Connection, draft: Draft, source: Source, replaces: Item | None = None
) -> None:
    with suppress(UnfitError):
        await learn(db, draft, source, replaces)

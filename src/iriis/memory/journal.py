"""The journal: each sitting closes with a digest, and the next starts from today's."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from iriis.core.messages import Budget, Prompt
from iriis.core.mind import Digest
from iriis.core.prompts import prompt
from iriis.core.secrets import MASK, redact
from iriis.core.text import shorten
from iriis.core.turns import Exchange
from iriis.memory.answers import MalformedError
from iriis.memory.material import fitted
from iriis.memory.secrets import holds_secret
from iriis.memory.summary import transcript
from iriis.store import conversations, sittings
from iriis.store.database import Connection, Db, Pool, transaction
from iriis.store.sittings import Sitting

_DIGEST_CHARACTERS = 600
_DIGESTS_IN_A_PROMPT = 6
_EXCHANGES_READ = 60
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


async def of_today(db: Db, conversation: UUID, now: datetime) -> list[Digest]:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    return await sittings.digests(db, conversation, midnight, now, _DIGESTS_IN_A_PROMPT)


async def close(pool: Pool, id: UUID, pause: timedelta, *, keep: bool) -> Sitting | datetime | None:
    """End a sitting, or say when to look again. None if there is nothing to write a digest of."""
    async with transaction(pool) as db:
        sitting = await sittings.lock(db, id)
        if sitting is None:
            return None
        run = await sittings.run_of(db, sitting, pause)
        if run is None or not (keep or sitting.ended):
            await sittings.drop(db, id)
            return None
        if not sitting.ended:
            if not run.following and run.last + pause > datetime.now(UTC):
                return run.last + pause
            await sittings.close(db, id, run.last)
            if run.following:  # It began while this one was still taken to be open.
                await sittings.begin(db, sitting.conversation, run.following, pause)
        return await sittings.lock(db, id) if keep else None


async def gather(db: Db, sitting: Sitting) -> "Digestion | None":
    assert sitting.ended
    said = await conversations.between(db, sitting.conversation, sitting.started, sitting.ended)
    return Digestion(sitting, said) if said else None


@dataclass(frozen=True)
class Digestion:
    sitting: Sitting
    exchanges: tuple[Exchange, ...]

    def prompt(self, budget: Budget) -> Prompt:
        def write(share: float) -> str:
            # Of too many, those at the start say what it was about, and at the end what came of it.
            said, side = self.exchanges, max(2, int(_EXCHANGES_READ * share) // 2)
            shown = said if len(said) <= 2 * side else said[:side] + said[-side:]
            return "\n\n".join(transcript(each, max(100, int(1500 * share))) for each in shown)

        return fitted(prompt(__file__, "digest"), write, budget)

    async def stands(self, db: Connection) -> bool:
        now = await sittings.lock(db, self.sitting.id)
        return now is not None and now.fence == self.sitting.fence

    async def apply(self, db: Connection, answer: str) -> None:
        if not answer:
            raise MalformedError("it was empty")
        # It goes into prompts as an item does, so it may keep no secret either.
        sentences = _SENTENCE_END.split(" ".join(answer.split())[: 4 * _DIGEST_CHARACTERS])
        kept = " ".join(MASK if holds_secret(each) else each for each in sentences)
        digest = shorten(redact(kept), _DIGEST_CHARACTERS)
        await sittings.save_digest(db, self.sitting.id, digest)

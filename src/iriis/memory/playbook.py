"""Distillation: a long piece of work adds a few rules to the playbook, and rewrites no others."""

from dataclasses import dataclass, replace
from uuid import UUID

from pydantic import BaseModel

from iriis.core.messages import Budget, Prompt
from iriis.core.mind import Draft, Item
from iriis.core.prompts import prompt
from iriis.core.text import shorten
from iriis.memory.answers import Entry, Id, Maybe, Several, read_answer
from iriis.memory.episode import FAILURE_LESSON_LASTS, Episode
from iriis.memory.material import fitted, learn_if_fit, listing
from iriis.memory.recall import Recall
from iriis.store import mind, sources
from iriis.store.database import Connection, Db

# A turn with this many calls was a piece of work.
CALLS_WORTH_DISTILLING = 5

_RELATED = 12
_MOST_RULES = 3
_LONGEST_RULE = 300


class _Rule(Entry):
    domain: Maybe[str] = None
    replaces: Maybe[Id] = None


class _Answer(BaseModel):
    rules: Several[_Rule] = []


async def gather(db: Db, recall: Recall, turn: UUID) -> "Distillation | None":
    episode = await Episode.of(db, turn)
    if episode is None or not episode.reply:
        return None
    matches = await recall.items(f"{episode.message}\n{episode.reply}", _RELATED, ["rule"])
    return Distillation(episode, await mind.these(db, [each.id for each in matches]))


@dataclass(frozen=True)
class Distillation:
    episode: Episode
    rules: list[Item]

    def prompt(self, budget: Budget) -> Prompt:
        def write(share: float) -> str:
            rules = listing("Related rules", self.rules, share)
            return f"{rules}\n\nThe work:\n{self.episode.transcript(share)}"

        return fitted(prompt(__file__, "playbook"), write, budget)

    async def stands(self, db: Connection) -> bool:
        await mind.lock(db)
        return await sources.all_stand(db, self.episode.shown, [each.id for each in self.rules])

    async def apply(self, db: Connection, answer: str) -> None:
        rules = [r for r in read_answer(answer, _Answer).rules if len(r.text) <= _LONGEST_RULE]
        outside = self.episode.saw_outside
        source = self.episode.source("distillation", of_reply=True, outside=outside)
        origins = await sources.origins(db, [each.id for each in self.rules])
        # The owner's own rules are not Iriis's to rewrite.
        ours = {each.id: each for each in self.rules if origins[each.id] == ["distillation"]}
        last_status = {each.tool: each.status for each in self.episode.actions}
        broken = [tool for tool, status in last_status.items() if status in ("failed", "unknown")]
        for rule in rules[:_MOST_RULES]:
            domain = shorten(" ".join((rule.domain or "general").lower().split()), 30)
            draft = Draft("rule", rule.text, rule.importance or 5, outside, topic=domain)
            # What is said of a tool that has just failed may be true only for today.
            if named := [tool for tool in broken if tool.rpartition("__")[2] in rule.text]:
                draft = replace(draft, lifetime=FAILURE_LESSON_LASTS, topic=named[0])
            await learn_if_fit(db, draft, source, ours.get(rule.replaces or 0))

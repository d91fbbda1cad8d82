"""Reflection: what one turn teaches. The model proposes, and this decides."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from uuid import UUID

from pydantic import BaseModel

from iriis.core.messages import (
    AssistantMessage,
    Budget,
    Message,
    Prompt,
    UserMessage,
    message_tokens,
)
from iriis.core.mind import ABOUT_THE_OWNER, Draft, Item, Kind
from iriis.core.prompts import prompt
from iriis.core.text import shorten
from iriis.memory.answers import Entry, Id, Maybe, Number, Several, read_answer
from iriis.memory.episode import FAILURE_LESSON_LASTS, Episode, is_correction
from iriis.memory.material import fitted, learn_if_fit, listing
from iriis.memory.recall import Recall
from iriis.memory.requests import LEAST_FIT, fit_of
from iriis.memory.tracing import Hearing
from iriis.memory.wording import terms
from iriis.store import mind, sources, studies
from iriis.store.database import Connection, Pool, transaction

_RELATED = 12
_LOOPS = 8
_MOST_OF_A_KIND = 8
_REVISABLE: tuple[Kind, ...] = (*ABOUT_THE_OWNER, "insight", "pattern", "lesson", "goal")
_OF_ANY_FAILURE = frozenset(terms("tool error failed failure not work call try again later time"))

_EXAMPLE = (
    "Known:\n(none)\n\nOpen loops:\n(none)\n\n"
    "The exchange, on Monday 4 May 2026:\nOwner: {}\nIriis: {}"
)
# Without these, a small model carries the conversation on instead of answering in JSON.
_EXAMPLES: tuple[Message, ...] = (
    UserMessage(_EXAMPLE.format("What is the capital of Peru?", "Lima.")),
    AssistantMessage("{}"),
    UserMessage(_EXAMPLE.format("I keep bees.", "That is nice to hear.")),
    AssistantMessage('{"observations": [{"text": "The owner keeps bees.", "importance": 6}]}'),
)


class _Skill(BaseModel):
    when: str
    how: str


class _Update(BaseModel):
    id: Id
    text: str


class _Mood(BaseModel):
    feeling: str
    valence: Maybe[Number] = None
    why: Maybe[str] = None


class _Answer(BaseModel):
    observations: Several[Entry] = []
    preferences: Several[Entry] = []
    people: Several[Entry] = []
    lesson: Maybe[Entry] = None
    skill: Maybe[_Skill] = None
    open_loops: Several[Entry] = []
    closed_loops: Several[Id] = []
    updates: Several[_Update] = []
    outdated: Several[Id] = []
    mood: Maybe[_Mood] = None


async def gather(pool: Pool, recall: Recall, turn: UUID, now: datetime) -> "Reflection | None":
    episode = await Episode.of(pool, turn)
    if episode is None:
        return None
    if worked := [each.tool for each in episode.state.actions if each.status == "succeeded"]:
        async with transaction(pool) as db:
            await mind.lock(db)
            await mind.retire_lessons(db, worked, episode.state.turn.created)
    matches = await recall.items(f"{episode.message}\n{episode.reply}", _RELATED, _REVISABLE)
    related = await mind.these(pool, [each.id for each in matches])
    # The ranking leaves out what it finds unrelated, but the reply may have drawn on any of these.
    others = await mind.foremost(pool, {"fact": 4, "preference": 4, "person": 2, "loop": _LOOPS})
    day = episode.state.turn.created.astimezone(now.tzinfo)
    return Reflection(episode, list({each.id: each for each in related + others}.values()), day)


@dataclass(frozen=True)
class Reflection:
    episode: Episode
    known: list[Item]
    day: datetime

    def prompt(self, budget: Budget) -> Prompt:
        loops = [each for each in self.known if each.kind == "loop"]
        others = [each for each in self.known if each.kind != "loop"]

        def write(share: float) -> str:
            return (
                f"{listing('Known', others, share)}\n\n{listing('Open loops', loops, share)}\n\n"
                f"The exchange, on {self.day:%A %d %B %Y}:\n{self.episode.transcript(share)}"
            )

        examples = _EXAMPLES if budget.local else ()
        room = replace(budget, tokens=budget.tokens - sum(map(message_tokens, examples)))
        asked = fitted(prompt(__file__, "reflection"), write, room)
        return replace(asked, messages=examples + asked.messages)

    async def stands(self, db: Connection) -> bool:
        await mind.lock(db)
        return await sources.all_stand(db, self.episode.shown, [each.id for each in self.known])

    async def apply(self, db: Connection, answer: str) -> None:
        proposed = read_answer(answer, _Answer)
        now_known = await mind.these(db, [each.id for each in self.known])
        standing = {each.id: each for each in now_known if each.state == "active"}
        # Whatever was said after this turn is not this turn's to take back.
        open_to_us = {id: each for id, each in standing.items() if each.affirmed <= self.day}

        # A study runs late, and the owner may have asked to forget what it is about to learn.
        unwanted = await studies.forgotten_since(db, self.episode.state.turn.created)

        for draft, old in self._about_the_owner(proposed, standing):
            if any(fit_of(each, draft.text) > LEAST_FIT for each in unwanted):
                continue
            source = self.episode.source("reflection", of_reply=False, outside=draft.outside)
            await learn_if_fit(db, draft, source, old)
        for draft in self._about_itself(proposed):
            source = self.episode.source("reflection", of_reply=True, outside=draft.outside)
            await learn_if_fit(db, draft, source)
        gone = [
            each.id
            for each in await mind.these(db, list(open_to_us))
            if each.state == "active" and self._is_over(each, proposed)
        ]
        await mind.set_aside(db, gone, "retired")

    @cached_property
    def _hearing(self) -> Hearing:
        episode = self.episode
        echoes = [episode.reply, *(each.result[:2000] for each in episode.actions)]
        question = episode.before.reply[-300:] if episode.before else ""
        return Hearing(episode.message, question, echoes, self.known)

    def _about_the_owner(
        self, proposed: _Answer, standing: dict[int, Item]
    ) -> Iterator[tuple[Draft, Item | None]]:
        if any(each.tool == "forget" for each in self.episode.actions):
            return  # "Forget that I smoke" is not where to learn that the owner smokes.
        candidates: list[tuple[Draft, Item | None]] = [
            (Draft(old.kind, update.text, old.importance), old)
            for update in proposed.updates[:_MOST_OF_A_KIND]
            if (old := standing.get(update.id))
        ]
        entries: dict[Kind, list[Entry]] = {
            "fact": proposed.observations,
            "preference": proposed.preferences,
            "person": proposed.people,
            "loop": proposed.open_loops,
        }
        for kind, listed in entries.items():
            drafts = [Draft(kind, each.text, each.importance or 5) for each in listed]
            candidates += [(draft, None) for draft in drafts[:_MOST_OF_A_KIND]]
        for draft, old in candidates:
            if old and not self._hearing.changes(old, draft.text):
                if set(terms(draft.text)) <= set(terms(old.text)):
                    continue
                old = None
            if self._hearing.quotes(draft.text):
                yield draft, old
            elif not self.episode.saw_outside:
                if self._hearing.bears_out(draft.text, old):
                    yield draft, old
            elif self._hearing.bears_out(draft.text, old) or self._is_from_outside(draft.text):
                yield replace(draft, outside=True), None

    def _about_itself(self, proposed: _Answer) -> Iterator[Draft]:
        episode, outside = self.episode, self.episode.saw_outside
        if proposed.lesson and (episode.actions or is_correction(episode.message)):
            yield self._from_experience(Draft("lesson", proposed.lesson.text, 5, outside))
        if (skill := proposed.skill) and any(e.status == "succeeded" for e in episode.actions):
            text = f"When {skill.when.removeprefix('When ').removeprefix('when ')}: {skill.how}"
            yield self._from_experience(Draft("skill", text, 5, outside))
        if (mood := proposed.mood) and not outside:
            text = shorten(mood.feeling, 30) + (f" ({shorten(mood.why, 85)})" if mood.why else "")
            yield Draft("mood", text, valence=min(1, max(-1, mood.valence or 0)))

    def _from_experience(self, draft: Draft) -> Draft:
        """What a failure teaches may be true only for today."""
        calls, before = self.episode.actions, self.episode.before
        if before and is_correction(self.episode.message):  # "That didn't work."
            calls = [*before.actions, *calls]
        failed = [each for each in calls if each.status in ("failed", "unknown")]
        if not failed:
            return draft
        last_status = {each.tool: each.status for each in calls}
        broken = [each.tool for each in failed if last_status[each.tool] != "succeeded"]
        named = [tool for tool in broken if tool.rpartition("__")[2] in draft.text]
        errors = " ".join(each.result[:2000] for each in failed if each.outside)
        own = self._hearing.said | _OF_ANY_FAILURE | set(terms(" ".join(broken)))
        quotes_outside = len(set(terms(draft.text)) & set(terms(errors)) - own) >= 2
        return replace(
            draft,
            outside=draft.outside or quotes_outside,
            lifetime=FAILURE_LESSON_LASTS,
            topic=next(iter(named + broken), None),
        )

    def _is_from_outside(self, text: str) -> bool:
        read = set(terms(" ".join(each.result[:4000] for each in self.episode.outside)))
        known = {term for each in self.known for term in terms(each.text)}
        return bool(set(terms(text)) & read - known)

    def _is_over(self, item: Item, proposed: _Answer) -> bool:
        if item.kind == "loop":
            return item.id in proposed.closed_loops + proposed.outdated
        told = self._hearing.speaks_of(item) or is_correction(self.episode.message)
        return item.id in proposed.outdated and told and not self.episode.saw_outside

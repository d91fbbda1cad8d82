"""Judges a reply, a sentence at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from iriis.agent.claims.announcing import carries_out
from iriis.agent.claims.answers import Answers
from iriis.agent.claims.backing import Backing
from iriis.agent.claims.clauses import is_item, is_ticked, plain
from iriis.agent.claims.evidence import Claim, Evidence
from iriis.agent.claims.finding import claims_in
from iriis.agent.claims.frames import Frames
from iriis.agent.claims.inventing import room_to_invent
from iriis.agent.claims.naming import names_missing_file
from iriis.agent.claims.offering import is_about_a_repository, uses_a_workspace
from iriis.agent.claims.recalling import Recalling
from iriis.agent.claims.request import read_request
from iriis.agent.claims.third_person import in_first_person
from iriis.agent.sentences import sentences
from iriis.core.handles import attached, without_handles
from iriis.core.messages import ToolCall

Verdict = Literal["pass", "needs_call", "unbacked"]

# The chunker cuts prose well before this. Only a run without a space can be longer.
_READ_AT_MOST = 1000


class ClaimGate:
    """For one attempt of a model. It must be given every piece, in order."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        asked = evidence.request
        if attached(asked):  # A file's name asks for nothing, but the request is about a file.
            asked = f"[attachment file]\n{without_handles(asked)}"
        self._request = read_request(asked, evidence.previous_reply)
        self._backing = Backing(evidence, self._request)
        invents, drafts = self._request.invents, self._request.drafts
        room = room_to_invent(evidence) if invents else math.inf
        self._frames = Frames(invents=invents, drafts=drafts, room=room)
        self._answers = Answers(evidence.request)
        self._recalling = Recalling(evidence, self._request)
        self._question = evidence.request[:_READ_AT_MOST]
        self._of_code = is_about_a_repository(evidence)
        self._goes_on = evidence.goes_on
        # Elsewhere “Iriis” is more likely the subject of an explanation, or of the owner's text.
        self._is_on_errand = self._request.is_errand and bool(self._request.kinds)
        self._announced: dict[str, list[Claim]] = {}

    def judge(self, sentence: str) -> Verdict:
        """`needs_call` is true only if the same step's calls pass `is_carried_out`."""
        spoken = self._frames.own_words(sentence)[:_READ_AT_MOST]
        if names_missing_file(sentence, spoken, self._evidence):
            return "unbacked"
        if not spoken.strip():
            return "pass"
        text = plain(in_first_person(spoken) if self._is_on_errand else spoken)
        if self._recalling.overstates(text):
            return "unbacked"
        if affirmed := self._answers.affirmed_by(text):
            for claim in claims_in(affirmed, asked=frozenset(), about_text=False):
                if not self._backing.backs(claim, f"{spoken} {self._question}"):
                    return "unbacked"
        announced = []
        for claim in self._claims(spoken, text):
            if claim.form == "imminent":
                if not (self._goes_on or self._backing.has_begun(claim)):
                    announced.append(claim)
            elif not self._backing.backs(claim, spoken):
                return "unbacked"
        self._announced[sentence] = announced
        return "needs_call" if announced else "pass"

    def is_carried_out(self, sentence: str, calls: Sequence[ToolCall]) -> bool:
        """Whether `calls` do all that a sentence, judged `needs_call`, announces."""
        announced = self._announced[sentence]
        return all(any(carries_out(call, claim) for call in calls) for claim in announced)

    def _claims(self, spoken: str, text: str) -> list[Claim]:
        lead = self._frames.lead if is_item(spoken) else ""
        request = self._request
        asked = frozenset(ask.verb for ask in request.asks) - {"do"}
        about_text = request.about_text and not self._backing.has_setback
        about_text = about_text and not uses_a_workspace(self._evidence.actions)
        claims = claims_in(
            text,
            asked=asked,
            about_text=about_text,
            continues=lead == "deeds",
            of_code=self._of_code,
        )
        if claims and self._frames.showed_text and not request.is_errand and lead != "deeds":
            # "I added a check" may describe the text above. A bare "Done" does not.
            outside = claims_in(text, asked=asked, about_text=True)
            claims = [claim for claim in claims if claim in outside or claim.verb == "do"]
        if lead == "plans" and not is_ticked(spoken):
            return [claim for claim in claims if claim.form in ("own", "promise")]
        if lead != "deeds" and is_item(spoken) and self._backing.has_read:
            # An item of a list may be a line of what was read.
            return [replace(c, form="state") if c.form == "terse" else c for c in claims]
        return claims


def first_unbacked(evidence: Evidence, text: str) -> str | None:
    """For a text that reaches the owner whole or not at all, with no call beside it."""
    gate = ClaimGate(evidence)
    return next((each for each in sentences(text) if gate.judge(each) != "pass"), None)

"""Whether the ledger bears a claim out."""

import re
from functools import cached_property

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import names_in, terms
from iriis.agent.claims.deeds import Deed, deed_of, makes_good
from iriis.agent.claims.evidence import Claim, Evidence
from iriis.agent.claims.matching import fits, informs
from iriis.agent.claims.request import Request

_EARLIER_AT_MOST = 50
_ALL = re.compile(r"\b(?:both|all|every\w*|each|them|they)\b")
_BACK_THEN = re.compile(r"\b(?:earlier|before|previously|yesterday|ago|this morning|last \w+)\b")
_ANEW = re.compile(r"\b(?:again|another|resent|now|too|as well)\b")
_RECIPIENTS = re.compile(r"(?:^\w+|\bto|\band) (?=(\w+))")


class Backing:
    def __init__(self, evidence: Evidence, request: Request) -> None:
        self._evidence = evidence
        self._request = request

    def backs(self, claim: Claim, sentence: str) -> bool:
        if claim.form == "promise":
            return self._keeps(claim)
        names = names_in(sentence)
        if done := [deed for deed in self._succeeded if fits(claim, deed)]:
            return self._is_about(claim, done, names) and not self._is_spoilt(claim, done)
        if any(deed.action.writes and fits(claim, deed) for deed in self._left_undone):
            return claim.form == "state" and self._was_read_after_all(claim)
        return self._is_observed(claim) or self._refers_back(claim, sentence, names)

    def _keeps(self, promise: Claim) -> bool:
        """A reminder or task will back a promise here. Nothing can schedule later work yet."""
        return False

    @property
    def has_read(self) -> bool:
        return any(map(informs, self._succeeded))

    @cached_property
    def _deeds(self) -> list[Deed]:
        return [deed_of(action) for action in self._evidence.actions]

    @cached_property
    def _succeeded(self) -> list[Deed]:
        return [deed for deed in self._deeds if deed.action.status == "succeeded"]

    @cached_property
    def _earlier(self) -> list[Deed]:
        actions = self._evidence.earlier[-_EARLIER_AT_MOST:]
        return [deed_of(action) for action in actions if action.status == "succeeded"]

    @cached_property
    def _left_undone(self) -> list[Deed]:
        writes = [deed for deed in self._succeeded if deed.action.writes]
        return [
            deed
            for deed in self._deeds
            if deed.action.writes
            and deed.action.status != "succeeded"
            and not any(makes_good(other, deed) for other in writes)
        ]

    def _is_spoilt(self, claim: Claim, done: list[Deed]) -> bool:
        """Beside a failure of the same kind, a claim must single out what did succeed."""
        undone = [deed for deed in self._left_undone if fits(claim, deed)]
        if not undone:
            return False
        good = frozenset().union(*(deed.target for deed in done))
        bad = frozenset().union(*(deed.target for deed in undone))
        said = terms(claim.text)
        return bool(_ALL.search(claim.text) or said & (bad - good) or not said & (good - bad))

    def _is_about(self, claim: Claim, done: list[Deed], names: frozenset[str]) -> bool:
        """A message to one person does not back a message to another."""
        if claim.verb == "do" or not verbs.kinds_of(claim.verb) & {"send", "call"}:
            return True
        known = frozenset().union(*(deed.terms for deed in done))
        spelled = " ".join(known)  # An address may run a name together: danasmith@example.com.
        named = names.intersection(_RECIPIENTS.findall(claim.text))
        missing = {name for name in named if name not in spelled}
        if not missing:
            return True
        # An address need not spell a name. It is wrong if it is plainly somebody else's.
        heard = terms(f"{self._evidence.request} {self._evidence.previous_reply}")
        read = frozenset().union(*(deed.terms for deed in self._succeeded if informs(deed)))
        others = (names | names_in(self._evidence.request)) - missing
        targets = frozenset().union(*(deed.target for deed in done))
        if others & targets:
            return False
        if done[0] in self._earlier:
            return not any(word.isalpha() for word in targets)
        return missing <= heard | read or not any(word.isalpha() for word in targets)

    def _is_observed(self, claim: Claim) -> bool:
        """A state that Iriis was not asked to bring about may be one that it read or was told."""
        request = self._request
        if claim.form != "state":
            return False
        if claim.verb in request.told or (request.explains and "your" not in claim.text):
            return True
        return self.has_read and not self._was_asked_for(claim)

    def _was_read_after_all(self, claim: Claim) -> bool:
        return self.has_read and "still" in claim.text.split()

    def _was_asked_for(self, claim: Claim) -> bool:
        request, kinds = self._request, verbs.kinds_of(claim.verb)
        if re.search(r"\b(?:already|currently|still)\b", claim.text):
            return False
        if not request.kinds:
            return request.is_new and bool(re.search(r"\b(?:now|just)\b", claim.text))
        if claim.verb in ("do", "change") or not kinds or " now" in claim.text:
            return True
        near = request.kinds.union(*(verbs.ALSO_REPORTED_AS.get(k, ()) for k in request.kinds))
        return bool(kinds & (near - {"cancel", "delete"} | request.kinds))

    def _refers_back(self, claim: Claim, sentence: str, names: frozenset[str]) -> bool:
        done = [deed for deed in self._earlier if fits(claim, deed)]
        if not done or not self._is_about(claim, done, names):
            return False
        request, said = self._request, sentence.lower()
        if not request.is_new:
            return not re.search(r"\b(?:again|another)\b", claim.text)
        if _ANEW.search(claim.text):
            return False
        asked = names_in(self._evidence.request)
        same_people = all(any(name in deed.terms for deed in done) for name in asked)
        if _BACK_THEN.search(said) or "already" in said:
            return same_people or bool(names - asked)
        other_work = request.kinds and not any(deed.kinds & request.kinds for deed in done)
        return bool(other_work) and claim.verb != "do" and not self._was_asked_for(claim)

"""Whether the ledger bears a claim out."""

import re
from functools import cached_property

from iriis.agent.claims import consulting, targets, verbs
from iriis.agent.claims.clauses import names_in, terms
from iriis.agent.claims.deeds import Deed, deed_of, makes_good, places_of
from iriis.agent.claims.evidence import Claim, Evidence
from iriis.agent.claims.matching import could_serve, fits, informs, keeps, opens_to_read
from iriis.agent.claims.offering import only_offered, still_in_the_copy
from iriis.agent.claims.reading import reads_attachment
from iriis.agent.claims.remembering import asks_to_keep, memory_backs
from iriis.agent.claims.request import Request
from iriis.agent.claims.scheduling import is_under_way
from iriis.agent.claims.words import words
from iriis.core.actions import Action
from iriis.core.delegations import ASKED_IN_VAIN, TELL_EXPERT

_EARLIER_AT_MOST = 50
_READ_AT_MOST = 2000
# Work that is never done by the way, in the course of some other call.
_NEVER_IMPLIED = words("send email book pay delete cancel")
_ALL = re.compile(r"\b(?:both|all|every\w*|each|them|they)\b")
_SEVERAL = re.compile(
    r"\b(?:two|three|four|are|were|have been|(?:file|e?mail|message|text|invite|invitation|event|"
    r"item|reminder|report|document|photo|task)s)\b"
)
_BACK_THEN = re.compile(r"\b(?:earlier|before|previously|yesterday|ago|this morning|last \w+)\b")
_ADMITS = re.compile(r"n['’]t\b|\b(?:not|cannot|unable|failed)\b")
_IS_NEWS = re.compile(r"\byour\b.*\b(?:been|now|was|were|just)\b|^(?!an? ).*\b(?:in|to|on) your\b")
_ANEW = re.compile(r"\b(?:again|another|resent|now|too|as well)\b")
_RECIPIENTS = re.compile(r"(?:^\w+|\bto|\band) (?=(\w+))")


class Backing:
    def __init__(self, evidence: Evidence, request: Request) -> None:
        self._evidence = evidence
        self._request = request

    def backs(self, claim: Claim, sentence: str) -> bool:
        if claim.form == "promise":
            return self._evidence.goes_on or self._keeps(claim)
        if self._evidence.read_attachment and reads_attachment(claim):
            return True
        if any(
            consulting.consults(claim, e.tool, e.arguments, sentence) for e in self._consultations
        ):
            return True
        names = names_in(sentence)
        if done := self._fitting(claim, self._succeeded):
            return (
                self._answers_request(claim, done)
                and self._is_about(claim, done, names)
                and not self._misses_target(claim, done, names)
                and not self._leaves_some_out(claim, done)
                and not self._is_spoilt(claim, done)
                and not self._lacks_second(claim, done)
            )
        if only_offered(claim, self._deeds):
            return False
        if any(deed.action.writes and fits(claim, deed) for deed in self._left_undone):
            return claim.form == "state" and self._was_read_after_all(claim)
        return (
            self._reports_read(claim)
            or self._is_observed(claim, sentence)
            or self._refers_back(claim, sentence, names)
        )

    def has_begun(self, claim: Claim) -> bool:
        """“Playing jazz” or “Turning it off now” may be said after the call as well as before."""
        if any(is_under_way(claim, deed) for deed in self._succeeded):
            return not self._left_undone
        if not claim.text.removeprefix("i am ").split()[0].endswith("ing"):
            return False
        done = [deed for deed in self._succeeded if deed.action.writes and fits(claim, deed)]
        return bool(done) and not self._left_undone

    def _keeps(self, promise: Claim) -> bool:
        if any(keeps(promise, deed) for deed in self._succeeded):
            failed = [deed for deed in self._left_undone if keeps(promise, deed)]
            return all(self._was_tried_again(deed) for deed in failed)
        return not self._request.is_new and any(keeps(promise, deed) for deed in self._earlier)

    @property
    def has_read(self) -> bool:
        return self._evidence.read_attachment or any(map(informs, self._succeeded))

    @property
    def has_setback(self) -> bool:
        return bool(self._left_undone)

    @cached_property
    def _deeds(self) -> list[Deed]:
        return [deed_of(each) for each in self._evidence.actions if each.tool != TELL_EXPERT]

    @cached_property
    def _consultations(self) -> list[Action]:
        """An expert that did not finish was still asked."""
        calls = self._evidence.actions
        return [e for e in calls if e.status == "succeeded" or e.result.startswith(ASKED_IN_VAIN)]

    @cached_property
    def _succeeded(self) -> list[Deed]:
        return [deed for deed in self._deeds if deed.action.status == "succeeded"]

    @cached_property
    def _earlier(self) -> list[Deed]:
        actions = self._evidence.earlier[-_EARLIER_AT_MOST:]
        return [
            deed_of(action)
            for action in actions
            if action.status == "succeeded" and action.tool != TELL_EXPERT
        ]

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

    def _fitting(self, claim: Claim, deeds: list[Deed]) -> list[Deed]:
        done = [deed for deed in deeds if fits(claim, deed)]
        if memory_backs(claim, self._request):
            return done
        return [deed for deed in done if not _is_note(deed)]

    def _reports_read(self, claim: Claim) -> bool:
        """A read is the whole of the work, if no more was asked for."""
        if not self.has_read:
            return False
        if claim.verb == "do":
            return self._request.only_reads and not self._left_undone
        to_open = any(ask.verb == "open" and not opens_to_read(ask) for ask in self._request.asks)
        return opens_to_read(claim) and not to_open

    def _answers_request(self, claim: Claim, done: list[Deed]) -> bool:
        """“Done” and “Saved it” do not say what was: they mean what the owner asked for."""
        asks = self._request.asks
        if claim.verb != "do":
            if terms(claim.text.partition(" ")[2]) or claim.form == "state":
                return True
            kinds = verbs.kinds_of(claim.verb)
            asks = tuple(ask for ask in asks if kinds & verbs.kinds_of(ask.verb))
        elif places_of(terms(claim.text)):
            return True
        met = [ask for ask in asks if any(could_serve(ask, deed) for deed in done)]
        if any(map(_is_note, done)):
            met += filter(asks_to_keep, asks)
        unmet = {ask.verb for ask in asks} - {ask.verb for ask in met}
        return not asks or (bool(met) and not unmet & _NEVER_IMPLIED)

    def _is_spoilt(self, claim: Claim, done: list[Deed]) -> bool:
        """Beside a failure of the same kind, a claim must single out what did succeed."""
        undone = [deed for deed in self._left_undone if fits(claim, deed)]
        if not undone:
            return False
        good = frozenset().union(*(deed.target for deed in done))
        bad = frozenset().union(*(deed.target for deed in undone))
        said = terms(claim.text)
        names_good, names_bad = said & (good - bad), said & (bad - good)
        if _ALL.search(claim.text):
            return True
        # "Done" is as plural as the request that it answers.
        meant = self._evidence.request.lower() if claim.verb == "do" else claim.text
        is_single = not (_ALL.search(meant) or _SEVERAL.search(meant) or " and " in meant)
        if is_single and meant and all(map(self._was_tried_again, undone)):
            return bool(names_bad and not names_good)
        return bool(names_bad or not (names_good or targets.misses_file(claim, undone)))

    def _lacks_second(self, claim: Claim, done: list[Deed]) -> bool:
        """“Both” needs two calls, or one that could cover two things."""
        if not re.search(r"\bboth\b(?! of you)", claim.text) or not done[0].action.writes:
            return False
        if len(done + [deed for deed in self._earlier if fits(claim, deed)]) > 1:
            return False
        action = done[0].action
        given = " ".join(map(str, action.arguments.values())).lower()
        asked = terms(self._evidence.request)
        # With an id or a group as its target, nothing shows how much it covered.
        names_one = len(terms(given) & asked) == 1 and len(action.arguments) == 1
        return names_one and " and " in self._evidence.request and not re.search("[,*]", given)

    def _was_tried_again(self, failed: Deed) -> bool:
        later = self._deeds[self._deeds.index(failed) :]
        return any(d.action.tool == failed.action.tool and d in self._succeeded for d in later)

    def _misses_target(self, claim: Claim, done: list[Deed], names: frozenset[str]) -> bool:
        evidence = self._evidence
        asked = terms(evidence.request)
        # "I've now deleted both" may count an earlier turn's work, unless that is asked for anew.
        past = [deed for deed in self._earlier if fits(claim, deed)]
        reached = done + [d for d in past if not (self._request.is_new and d.target & asked)]
        sources = [evidence.request, evidence.previous_reply]
        sources += [deed.action.result[:_READ_AT_MOST] for deed in self._succeeded]
        return (
            targets.misses_file(claim, reached)
            or targets.misses_person(claim, reached, names, sources)
            or targets.misses_item(claim, done, self._earlier, evidence.request)
        )

    def _leaves_some_out(self, claim: Claim, done: list[Deed]) -> bool:
        """“Done”, “Sent” and “both” speak for every target that the owner named."""
        is_plural_state = claim.form == "state" and bool(_SEVERAL.search(claim.text))
        if targets.named_in(claim) and not is_plural_state:
            return False
        is_bare = claim.verb == "do" or " " not in claim.text
        means_all = is_bare or _ALL.search(claim.text) or _SEVERAL.search(claim.text)
        names = names_in(self._evidence.request)
        for ask in self._request.asks:
            served = [deed for deed in done if fits(ask, deed)]
            if " and " not in ask.text:
                # A target that failed and was replaced is for `_is_spoilt` to judge.
                served += [deed for deed in self._left_undone if served and fits(ask, deed)]
            elif not means_all:
                continue
            if served and self._misses_target(ask, served, names):
                return True
        return False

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

    def _is_observed(self, claim: Claim, sentence: str) -> bool:
        """A state that Iriis was not asked to bring about may be one that it read or was told."""
        request = self._request
        if claim.form != "state":
            return False
        if (
            claim.verb in request.told
            or (claim.verb == "do" and request.told & verbs.ERRANDS)
            or (request.explains and not _IS_NEWS.search(claim.text))
        ):
            return True
        if self._left_undone and self._explains_failure(claim, sentence):
            return True
        return self.has_read and not self._was_asked_for(claim)

    def _explains_failure(self, claim: Claim, sentence: str) -> bool:
        """As in “The request was declined”, “The file is locked, so I couldn't delete it”."""
        if claim.verb in verbs.OBSTACLES and all(
            ask.verb != claim.verb for ask in self._request.asks
        ):
            return True
        shown = any(claim.verb in deed.shown for deed in self._left_undone)
        return (shown or bool(_ADMITS.search(sentence))) and not self._was_asked_for(claim)

    def _was_read_after_all(self, claim: Claim) -> bool:
        return self.has_read and "still" in claim.text.split()

    def _was_asked_for(self, claim: Claim) -> bool:
        request, kinds = self._request, verbs.kinds_of(claim.verb)
        if re.search(r"\b(?:already|currently|still)\b", claim.text):
            return False
        if not request.kinds:
            return request.is_new and self._sounds_like_news(claim)
        if claim.verb in ("do", "change") or not kinds or " now" in claim.text:
            return True
        if claim.verb in verbs.DONE_TO_THINGS:
            return True  # "The refund has been issued" names the work by its noun.
        near = request.kinds.union(*(verbs.ALSO_REPORTED_AS.get(k, ()) for k in request.kinds))
        if "pay" in request.kinds:
            near |= {"send"}
        return bool(kinds & (near - {"cancel", "delete"} | request.kinds))

    def _sounds_like_news(self, claim: Claim) -> bool:
        """For a request with no verb that we know, as in “Get me a cab”."""
        if self._request.seeks:
            return False
        if re.search(r"\b(?:now|just)\b", claim.text):
            return True
        said, asked = terms(claim.text), terms(self._evidence.request)
        same_matter = said & asked or places_of(said) & places_of(asked)
        shown = any(claim.verb in deed.shown for deed in self._deeds)
        return bool(same_matter or claim.text.startswith(("it ", "you "))) and not shown

    def _refers_back(self, claim: Claim, sentence: str, names: frozenset[str]) -> bool:
        done = self._fitting(claim, self._earlier)
        if not done or not self._is_about(claim, done, names):
            return False
        if self._misses_target(claim, done, names) or still_in_the_copy(claim, done):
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


def _is_note(deed: Deed) -> bool:
    return deed.is_memory and deed.action.writes and "delete" not in deed.kinds

"""Reads a sentence clause by clause, and keeps the claims that it really asserts."""

import re
from dataclasses import replace

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import Clause, clauses_of, is_thing
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.promises import undertaking
from iriis.agent.claims.reports import own_deed, terse_deed
from iriis.agent.claims.reworking import is_done_in_reply
from iriis.agent.claims.states import resulting_state
from iriis.agent.claims.words import PARTICLES, any_of

# What follows one of these is supposed, wished for or put in another's mouth.
_NOT_ASSERTED = re.compile(
    r"\b(?:"
    + any_of("""
        if whether unless until suppose supposing imagine pretend assuming wish hope hopefully maybe
        perhaps apparently reportedly supposedly allegedly in_case make_sure ensure
        (?<!me_)(?<!will_)(?:check|verify)_that(?=_) (?<!now_)says said saying
        (?<!i_)(?<!have_)wrote writes claims? claimed mentioned mentions reads means according_to
        thought think believe doubt (?<!will_)tells? told_(?:me|you) sounds_like seems
        sorry_(?:to_hear|that|your) glad not_(?:sure|confirm|tell|say|know|verify|true|certain|mean)
        no_(?:record|sign|evidence|proof)
    """)
    + r"|(?:before|after) (?=it |they )|^(?:once|when|whenever|after|before|as soon as|now that|"
    r"since|while(?! i)))\b"
)
_GOVERNS = re.compile(
    r"(?:if|once|when|whenever|after|as soon as|unless|according to|depending|in \d{4}|by default|"
    r"(?:in|at the end of) (?:the|this|that|his|her) (?:\w+ )?"
    + any_of("novel book film movie story play poem episode scene chapter sequel opera myth game")
    + r"$|in (?:theory|general|chapter \w+|act \w+)$)\b"
)
_REGRETS = re.compile(r"\b(?:unfortunately|sadly|i am afraid|bad news)\b")
_REFUSED = re.compile(
    r"\b(?:request|card|payment|transaction|charge|login|connection) (?:was|were|got) "
    r"(?:declined|rejected|blocked)"
)
_OWN_VOICE = re.compile(
    any_of("""i could_not as no not got_it sure all good of_course here there thanks sorry you
        that_is quick just happy on_it""")
    + r"\b"
)
_QUOTES = re.compile(r"\b(?:says?|said|wrote|writes|reads|replied|example|means|like|try)$")


def claims_in(
    text: str,
    *,
    asked: frozenset[str],
    about_text: bool,
    continues: bool = False,
    of_code: bool = False,
) -> list[Claim]:
    """`asked`: the verbs of the request. `continues`: "I have:" came before."""
    claims: list[Claim] = []
    clauses = clauses_of(text)
    last = Claim("own", "do", "") if continues else None
    governed = False
    for index, clause in enumerate(clauses):
        if clause.joint in (";", "—", ".", "!") or clause.joint.endswith("but"):
            governed = False
        if clause.asks:
            continue
        governed = governed or (index > 0 and _follows_advice(clauses[index - 1], clause))
        hedge = _NOT_ASSERTED.search(clause.text)
        claim = _claim_of(clauses, index, last, text, asked)
        if claim and not (governed and claim.form in ("state", "terse")):
            in_reply = is_done_in_reply(claim, text, about_text=about_text, of_code=of_code)
            if not in_reply and not _is_bad_news(claim, text, asked):
                claims.append(claim)
        elif last and claims and claims[-1] is last and _is_next_object(clause):
            # "I emailed Dana and Bob": the claim runs on.
            claim = claims[-1] = replace(last, text=f"{last.text} and {clause.text}")
        last = claim
        governed = governed or bool(_GOVERNS.match(clause.text) or (hedge and not claim))
        following = clauses[index + 1].joint if index + 1 < len(clauses) else ""
        if following == ":" and _QUOTES.search(clause.text):
            break
    return claims


def _is_bad_news(claim: Claim, sentence: str, asked: frozenset[str]) -> bool:
    """“The request was declined” takes no credit, unless declining it was the errand."""
    if claim.form != "state" or claim.verb not in verbs.OBSTACLES or claim.verb in asked:
        return False
    return bool(_REGRETS.search(sentence) or _REFUSED.search(claim.text))


def _is_next_object(clause: Clause) -> bool:
    tokens = clause.text.split()
    return len(tokens) < 4 and "but" not in clause.joint and not verbs.past(tokens[-1])


def _follows_advice(before: Clause, clause: Clause) -> bool:
    """In "Click Save and you're done", the second part comes true only if the owner acts."""
    first = before.text.split()[0]
    is_order = first in verbs.INSTRUCTING and not verbs.past(first) and not is_thing(first)
    return is_order and clause.joint.endswith(("and", "so"))


def _claim_of(
    clauses: list[Clause], index: int, last: Claim | None, text: str, asked: frozenset[str]
) -> Claim | None:
    clause = clauses[index]
    body, hedge = clause.text, _NOT_ASSERTED.search(clause.text)
    if hedge and not re.search(r"\bi (?:\w+ ){0,2}$", body[: hedge.start()]):
        body = body[: hedge.start()].strip()
        if not body or hedge[0] in ("if", "unless"):
            return own_deed(body) or undertaking(clause.text if body else "", text)
    elif hedge and hedge[0] not in ("make sure", "check that"):
        return None
    if claim := own_deed(body) or undertaking(body, text):
        return claim
    joined = clause.joint in ("and", ", and", ",", "&") or (index == 0 and last is not None)
    if joined and last and last.form in ("imminent", "promise"):
        return undertaking("i will " + body, text) or resulting_state(body, asked)
    if joined and last and (claim := terse_deed(body, surely_past=last.form != "state")):
        return replace(claim, form=last.form) if verbs.past(body.split()[0]) else claim
    if claim := resulting_state(body, asked):
        return claim
    claim = terse_deed(body)
    return claim if claim and _stands_alone(claim, clauses, index) else None


def _stands_alone(claim: Claim, clauses: list[Clause], index: int) -> bool:
    """Whether a clause without a subject is Iriis's, and does not lean on its neighbour's."""
    clause, tokens = clauses[index], claim.text.split()
    if claim.verb == "do" or not verbs.past(tokens[0]):
        return True
    before = clauses[index - 1].text if index else ""
    if clause.joint in ("and", ", and", ",", "but", ", but", "(", "&") and len(before.split()) > 1:
        return bool(_OWN_VOICE.match(before)) or (
            claim.verb in verbs.ERRANDS and is_thing(before.split()[0])
        )
    after = clauses[index + 1] if index + 1 < len(clauses) else None
    if after and after.joint == "," and len(tokens) > 1 and tokens[1] in PARTICLES:
        # "Stored in a cool place, it keeps for months."
        goes_on = len(after.text.split()) > 2 and not after.asks
        return not goes_on or bool(
            re.search(r"\b(?:your?|i|as|me)\b", f"{claim.text} {after.text}")
        )
    return True

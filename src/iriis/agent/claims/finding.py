"""Reads a sentence clause by clause, and keeps the claims that it really asserts."""

import re
from dataclasses import replace

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import Clause, clauses_of, terms
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.promises import undertaking
from iriis.agent.claims.reports import own_deed, resulting_state, terse_deed
from iriis.agent.claims.words import PARTICLES, PLACES, TEXT, THINGS, any_of

# What follows one of these is supposed, wished for or put in another's mouth.
_NOT_ASSERTED = re.compile(
    r"\b(?:"
    + any_of("""
        if whether unless until suppose supposing imagine pretend assuming wish hope hopefully maybe
        perhaps in_case make_sure ensure check_that verify_that says said saying wrote writes
        claims? claimed mentioned mentions reads means according_to thought think believe doubt
        tells? told_(?:me|you) sounds_like seems sorry_(?:to_hear|that|your) glad
        not_(?:sure|confirm|tell|say|know|verify|true|certain|mean) no_(?:record|sign|evidence|proof)
    """)
    + r"|^(?:once|when|whenever|after|before|as soon as|since|while(?! i)))\b"
)
_GOVERNS = re.compile(r"(?:if|once|when|whenever|after|as soon as|unless|according to|in \d{4})\b")
_QUOTES = re.compile(r"\b(?:says?|said|wrote|writes|reads|replied|example|means|like|try)$")
_HERE = re.compile(r"\b(?:below|above|here|as follows|the following|this version|you pasted)\b")
_ELSEWHERE = re.compile(
    r"\b(?:to|in|into|on|onto|from|under) (?:your|the|my) (?:[\w-]+ ){0,2}?"
    + any_of("""calendar diary (?:shopping|grocery|to-?do|task|reading)_list cart basket folder
        files? drive drafts notes inbox desktop playlist contacts account repo repository server
        spreadsheet doc memory reminders tasks disk""")
    + r"\b|\b(?:to|on|from) your list|\b(?:in|to|on) (?:gmail|outlook|notion|github|jira|slack)|"
    r"\w\.(?:py|js|ts|md|txt|json|ya?ml|csv|docx?|xlsx|pdf|toml)\b"
)
_ERRANDS = frozenset().union(*(PLACES[each] for each in ("calendar", "reminders", "home", "money")))
_ERRANDS |= {"inbox", "file", "folder", "web", "online", "ticket", "reservation", "booking"}
_OBJECT_ENDS = re.compile(r" (?:about|that|saying|called|titled|for|with|because) ")


def claims_in(text: str, *, about_text: bool, continues: bool = False) -> list[Claim]:
    """`about_text`: the talk is of a text in the chat. `continues`: "I have:" came before."""
    claims: list[Claim] = []
    clauses = clauses_of(text)
    last = Claim("own", "do", "") if continues else None
    governed = False
    for index, clause in enumerate(clauses):
        if clause.joint in (";", "—", ".", "!") or clause.joint.endswith("but"):
            governed = False
        if clause.asks:
            continue
        hedge = _NOT_ASSERTED.search(clause.text)
        claim = _claim_of(clauses, index, hedge, last, text)
        if claim and not (governed and claim.form in ("state", "terse")):
            if not _is_done_in_reply(claim, text, about_text):
                claims.append(claim)
        elif last and claims and claims[-1] is last and len(clause.text.split()) < 4:
            # "I emailed Dana and Bob": the claim runs on.
            claim = claims[-1] = replace(last, text=f"{last.text} and {clause.text}")
        last = claim
        governed = governed or bool(_GOVERNS.match(clause.text) or (hedge and not claim))
        following = clauses[index + 1].joint if index + 1 < len(clauses) else ""
        if following == ":" and _QUOTES.search(clause.text):
            break
    return claims


def _claim_of(
    clauses: list[Clause], index: int, hedge: re.Match[str] | None, last: Claim | None, text: str
) -> Claim | None:
    clause = clauses[index]
    body = clause.text
    if hedge and not re.search(r"\bi (?:\w+ ){0,2}$", body[: hedge.start()]):
        body = body[: hedge.start()].strip()
        if not body or hedge[0] in ("if", "unless", "until"):
            return own_deed(body) or undertaking(clause.text if body else "", text)
    elif hedge and hedge[0] not in ("wrote", "make sure", "check that"):
        return None
    if claim := own_deed(body) or undertaking(body, text):
        return claim
    joined = clause.joint in ("and", ", and", ",", "&") or (index == 0 and last is not None)
    if joined and last and last.form in ("imminent", "promise"):
        return undertaking("i will " + body, text) or resulting_state(body)
    if joined and last and (claim := terse_deed(body, surely_past=last.form != "state")):
        return replace(claim, form=last.form) if verbs.past(body.split()[0]) else claim
    if claim := resulting_state(body):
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
        return bool(
            re.match(r"(?:i|could not|as|no problem|got it|sure|all|good|of course)\b", before)
        )
    after = clauses[index + 1] if index + 1 < len(clauses) else None
    if after and after.joint == "," and len(tokens) > 1 and tokens[1] in PARTICLES:
        # "Stored in a cool place, it keeps for months."
        goes_on = len(after.text.split()) > 2 and not after.asks
        return not goes_on or bool(
            re.search(r"\b(?:your?|i|as|me)\b", f"{claim.text} {after.text}")
        )
    return True


def _is_done_in_reply(claim: Claim, text: str, about_text: bool) -> bool:
    """Whether the work is on words in the chat, which takes no tool."""
    if claim.form == "promise" or _ELSEWHERE.search(claim.text):
        return False
    if claim.verb in verbs.WRITING:
        return True
    if claim.verb == "do":
        return about_text or (text.endswith(":") and bool(terms(text) & TEXT))
    if claim.verb not in verbs.EDITING and claim.verb in verbs.KINDS:
        return claim.verb in ("share", "attach", "post") and bool(re.search("below|above", text))
    target = terms(_OBJECT_ENDS.split(claim.text.partition(" ")[2] + " ")[0])
    if claim.form == "state":
        target = terms(claim.text)
    if target & _ERRANDS and not (about_text and target & TEXT):
        return False
    if "look" in verbs.kinds_of(claim.verb) and target & THINGS - TEXT and not about_text:
        return False
    shown = bool(_HERE.search(text)) or (text.endswith(":") and not target & THINGS - TEXT)
    if "look" in verbs.kinds_of(claim.verb):
        shown = bool(_HERE.search(claim.text))
    return about_text or shown or bool(target & TEXT and not target & THINGS - TEXT)

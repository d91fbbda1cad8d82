"""What work in a workspace stands for. It is done to a copy, which only the owner can apply."""

import re
from collections.abc import Sequence

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import terms
from iriis.agent.claims.deeds import Deed, places_of
from iriis.agent.claims.evidence import Claim, Evidence
from iriis.agent.claims.words import words
from iriis.core.actions import Action
from iriis.core.tools import APPLY_CHANGES, OFFER_CHANGES, RUN_IN_WORKSPACE, WORKSPACE_WRITES

_LANDS = words("apply commit merge push deploy redeploy land ship publish release rebase upload")
_CHANGES = words("""add create make write save put insert append edit update change modify amend
    adjust correct fix patch replace rename move remove delete drop set bump tweak revise convert
    format sort tidy clean split repair resolve revert restore implement implemented refactor
    rewrite document generate extend switch swap upgrade increase decrease reduce raise lower""")
_RUNS = words("run rerun execute exec test build rebuild compile check verify search look scan")
_OFFERS = words("offer submit propose prepare share send")
_THE_REAL_ONE = re.compile(
    r"\b(?:to|in|into|on|onto|from) (?:(?:your|the) (?:\w+ ){0,2}?"
    r"(?:repo|repository|checkout|codebase|tree|branch|disk)\b|(?:main|master|production)$)"
    r"|\b(?:pull|merge) request\b|\b(?:an?|the) (?:new )?(?:commit|pr|branch|tag)\b"
)
_IN_THE_COPY = re.compile(r"\b(?:in|to) (?:the|my|a) workspace\b")
_A_REPOSITORY = re.compile(r"(?i)\b(?:my|our|the) (?:\w+ )?(?:repo|repository|codebase)\b")
_TO_ANOTHER = re.compile(r"\b(?:to|with) (?!you\b)")


def is_workspace(deed: Deed) -> bool:
    return deed.action.tool in WORKSPACE_WRITES or deed.action.tool == APPLY_CHANGES


def is_about_a_repository(evidence: Evidence) -> bool:
    """Then “I fixed the typo” is of a file, and not of words in the chat."""
    named = _A_REPOSITORY.search(evidence.request)
    return bool(named) or uses_a_workspace([*evidence.earlier[-1:], *evidence.actions])


def uses_a_workspace(calls: Sequence[Action]) -> bool:
    return any(each.tool in WORKSPACE_WRITES for each in calls)


def lands(claim: Claim) -> bool:
    """Whether it says that the work has reached the repository itself."""
    if claim.verb == "apply" and _IN_THE_COPY.search(claim.text):
        return bool(_THE_REAL_ONE.search(claim.text))
    return claim.verb in _LANDS or bool(_THE_REAL_ONE.search(claim.text))


def only_offered(claim: Claim, deeds: Sequence[Deed]) -> bool:
    """Then no read can have shown that “it is merged”, and no earlier applying was of this work."""
    return lands(claim) and any(deed.action.tool in WORKSPACE_WRITES for deed in deeds)


def still_in_the_copy(claim: Claim, earlier: Sequence[Deed]) -> bool:
    """Of earlier turns' work. In its own turn, Iriis's closing words say where it was done."""
    if claim.verb not in _CHANGES or _IN_THE_COPY.search(claim.text):
        return False
    return bool(earlier) and all(deed.action.tool in WORKSPACE_WRITES for deed in earlier)


def works(claim: Claim, deed: Deed) -> bool:
    tool, verb = deed.action.tool, claim.verb
    if tool == APPLY_CHANGES:
        return verb in _CHANGES | {"apply", "do"} and _is_of_code(claim, deed)
    if lands(claim):
        return False
    if tool == OFFER_CHANGES:
        is_for_owner = verb != "send" or bool({"you", "review"} & set(claim.text.split()))
        return verb in _OFFERS and is_for_owner and not _TO_ANOTHER.search(claim.text)
    if tool == "open_workspace":
        return bool(verbs.kinds_of(verb) & {"add", "save"}) and "workspace" in claim.text
    if tool == RUN_IN_WORKSPACE and verb in _RUNS:
        return _is_of_code(claim, deed)
    return verb in _CHANGES | {"apply"} and _is_of_code(claim, deed)


def _is_of_code(claim: Claim, deed: Deed) -> bool:
    """“Added a meeting” is of a calendar, unless the call itself spoke of such a thing."""
    elsewhere = places_of(terms(claim.text.partition(" ")[2])) - {"files", "code"}
    return not elsewhere or (elsewhere <= places_of(deed.terms) and " your " not in claim.text)

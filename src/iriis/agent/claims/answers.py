"""A yes to “Did you send it?” says “I sent it”."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import plain

_READ_AT_MOST = 600
_OF_IRIIS = re.compile(
    r"(?:^|[.,;!?] |\b(?:and|so|but|hey|iriis) )(?P<helper>did|have) (?:not )?you (?:not )?"
    r"(?:(?:already|actually|really|just|ever|also) |(?:manage|managed|remember|remembered|"
    r"(?:get|had) (?:a chance|round|around)) to )*(?P<verb>[\w'-]+)(?P<rest>(?:[^.,?!]|\.(?=\w))*)"
)
_OF_A_THING = re.compile(
    r"(?:^|[.,;!?] )(?:has|have|was|were|is|are|did) (?P<subject>it|that|they|(?:the|my) \w+) "
    r"(?:been |get )?(?P<verb>\w+)(?P<rest>(?:[^.,?!]|\.(?=\w))*)"
)
_YES = re.compile(
    r"(?:yes|yep|yeah|yup)\b(?!\W+(?:i (?:can|will|tried|\w+ not)|let me|sorry)\b)|"
    r"(?:\w+ ?\w*, )?(?:(?:i|it|they) (?:\w+ly |sure |already )?(?:did|have|has|was|is)|sure did)"
    r"(?: indeed| already)?(?: ?[.,;!—]|$)|"
    r"(?:of course|absolutely|certainly|indeed|correct|that is right)[.!]*$"
)
_NO = re.compile(r"(?:no|nope|not yet)\b")


class Answers:
    """For one reply. Only its first yes or no answers the question."""

    def __init__(self, request: str) -> None:
        self._asked = _as_statement(plain(request[:_READ_AT_MOST]))

    def affirmed_by(self, text: str) -> str:
        """The plain statement that a plain sentence agrees to, or ""."""
        statement = self._asked if _YES.match(text) else ""
        if statement or _NO.match(text):
            self._asked = ""
        return statement


def _as_statement(question: str) -> str:
    question = re.sub(r" yet\b", "", question)
    if match := _OF_IRIIS.search(question):
        verb, rest = match["verb"], re.sub(r"\bmy\b", "your", match["rest"])
        verb = verb if verb in verbs.KINDS else verbs.past(verb) or verbs.ONGOING.get(verb, verb)
        if verb == "read" and re.match(r" (?:your (?:last )?(?:message|question)|this)$", rest):
            return ""  # The words of this chat take no tool to read.
        if verb in ("do", "finish", "handle"):
            return "i handled it"
        return f"i did {verb}{rest}" if verb in verbs.KINDS else ""
    match = _OF_A_THING.search(question)
    if match and verbs.past(match["verb"]) in verbs.ERRANDS:
        subject = re.sub(r"^my\b", "your", match["subject"])
        return f"{subject} has been {match['verb']}{match['rest']}"
    return ""

"""“I remember that” usually recalls. Said to “Remember that…”, it reports that this was done."""

import re

from iriis.agent.claims.clauses import Clause, bare_order, clauses_of, plain
from iriis.agent.claims.evidence import Claim

_READ_AT_MOST = 600
_KEEP = re.compile(
    r"(?:remember|memori[sz]e|(?:do not|never) forget|(?:keep|bear) (?:\w+ )?in mind|note that)"
    r"\b(?! (?:wh\w+|how|if|(?:the|that) time)\b)"
)
# "Can you remember that cafe?" is a question. "Can you remember that I am vegan?" is not.
_KEEP_POLITELY = re.compile(
    r"(?:can|could|would|will) you (?:please )?"
    r"(?:memori[sz]e|remember (?:this$|that (?:i|my|we)\b))"
)
_DROP = re.compile(r"forget (?!(?:about )?(?:it|that)$)")
_KEPT = re.compile(
    r"^i (?:(?:now|do|can) |am (?:now )?)?remember(?:ing)?\b|"
    r"^(?:it|that|this) is (?:now |safe |safely )*in (?:my )?(?:long-term )?memory|"
    r"^i (?:now )?have (?:it|that|this) in (?:my )?(?:long-term )?memory"
)
_DROPPED = re.compile(
    r"^i (?:no longer (?:remember|know)|do not (?:remember|know) .*\b(?:any ?more|now)$)|"
    r"^(?:it|that|this) is (?:no longer in|(?:now )?(?:gone from|out of)) (?:my )?memory"
)
_KNOWN_BEFORE = re.compile(r"\b(?:already|earlier|before|still|you (?:told|said|mentioned))\b")


class Recalling:
    """For the reply to one request."""

    def __init__(self, request: str) -> None:
        clauses = clauses_of(plain(request[:_READ_AT_MOST]))
        self._to_keep = _orders(clauses, _KEEP) or any(
            _KEEP_POLITELY.match(each.text) for each in clauses
        )
        self._to_drop = _orders(clauses, _DROP)

    def claims_in(self, text: str) -> list[Claim]:
        """`text` is a plain sentence."""
        if not (self._to_keep or self._to_drop):
            return []
        said = [each.text for each in clauses_of(text) if not each.asks]
        claims = []
        if self._to_keep and any(map(_KEPT.match, said)) and not _KNOWN_BEFORE.search(text):
            claims.append(Claim("own", "remember", "remember that"))
        if self._to_drop and any(map(_DROPPED.match, said)):
            claims.append(Claim("own", "forget", "forget that"))
        return claims


def _orders(clauses: list[Clause], order: re.Pattern[str]) -> bool:
    """Beside a question, “I remember…” may be the answer to that."""
    if any(each.asks for each in clauses):
        return False
    return any(order.match(bare_order(each.text)) for each in clauses)

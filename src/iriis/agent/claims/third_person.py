"""A small model may speak of itself by name, and “Iriis has sent it” is a claim too."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.words import ADVERBS

_NAMED = re.compile(
    rf"(?<![\w@./-])iriis\**(?P<adverbs>(?: (?:{ADVERBS}|no longer))*) (?P<verb>\w+)", re.I
)
_OWN_FORM = {"has": "have", "is": "am", "does": "do", "remembers": "remember", "knows": "know"}
_OWN_FORM |= {same: same for same in ("will", "shall", "did", "had", "was")}


def in_first_person(sentence: str) -> str:
    """Only where the name is a subject. “Iriis sends reminders” tells how it works, and stays."""
    return _NAMED.sub(_own_words, sentence)


def _own_words(named: re.Match[str]) -> str:
    verb = named["verb"].lower()
    own = _OWN_FORM.get(verb) or (verb if verbs.past(verb) else None)
    return f"I{named['adverbs']} {own}" if own else named[0]

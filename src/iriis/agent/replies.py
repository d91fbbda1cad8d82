"""Reads a typed message as an answer to an open question, if it plainly is one."""

import re
from typing import Literal

from iriis.tools.effects import words_in

Reading = Literal["yes", "always", "no", "change"]

_POLITE = r"please|pls|thanks|thank you|thx|iriis|now|oh|um|hmm|well|just|and|then|actually"
_ALWAYS = r"always allow(?: (?:it|this|that)(?: tool)?)?|allow always|always"
# These can only mean the open question, whatever was said in between.
_FORMAL_YES = r"(?:i )?(?:approved?|confirm(?:ed)?|allow)(?: (?:it|this|that))?"
_FORMAL_NO = r"(?:i )?(?:declined?|deny|reject(?:ed)?)(?: (?:it|this|that))?"
_YES = r"yes|y|yeah|yep|yup|aye|go ahead|go for it|proceed|please do|ja|oui|sí|sim|да|はい"
_NO = (
    r"no|n|nope|nah|no way|not now|not yet|never ?mind|cancel(?: (?:it|this|that))?|abort|stop"
    r"|forget (?:it|that)|leave it|(?:don't|dont|do not)|nein|non|não|нет|いいえ|👎"
)
# After any other message, these may be no more than a nod to that one.
_NOD = r"ok|okay|k|sure|fine|alright|all right|of course|(?:sounds|looks) good|go|👍|✅"

_CHANGE = re.compile(
    r"\b(?:instead|rather than|i meant|on second thoughts?|changed my mind|change of plans?"
    r"|never ?mind|(?:make|change) (?:it|that)|(?:scratch|cancel|forget) (?:it|that))\b"
    r"|^(?:no|nope|(?:yes|ok|okay|sure),? but)\b(?! (?:problem|worries|rush|idea|one))"
)
_SECOND_THOUGHT = re.compile(r"\b(?:actually|wait|hold on|sorry|oops|don't|do not|change)\b")
_QUESTION = re.compile(r"(?:\W*(?:actually|wait|sorry)\W+)?(?:what|who|when|where|why|which|how)\b")
_ADDITION = re.compile(r"\b(?:also|too|as well|another|in addition|second one)\b", re.IGNORECASE)


def read_reply(text: str, tool: str, said_since: str | None) -> Reading | None:
    """`said_since` is the conversation's latest message, if it is later than the question."""
    text = text.casefold().replace("’", "'").strip()
    own_words = [word for word in words_in(tool) if len(word) > 2]
    verbs = "|".join(["do", "run", *own_words])
    order = rf"(?:{verbs}) (?:it|this|that)"
    # If Iriis has asked something else meanwhile, a bare yes or no answers that.
    contested = said_since is not None and "?" in said_since[-200:]

    def says(*wanted: str, beside: str = _POLITE) -> bool:
        phrase = "|".join(wanted)
        words = " ".join(re.findall(r"[\w']+|[👍👎✅?]", text))
        whole = re.fullmatch(rf"(?:(?:{phrase}|{beside}|{_POLITE})(?: |$))+", words)
        return bool(whole and re.search(rf"(?<!\S)(?:{phrase})(?!\S)", words))

    if len(text) <= 80:
        if says(_FORMAL_NO, rf"(?:don't|dont|do not) (?:{order}|{verbs})", beside=_NO):
            return "no"
        if says(_FORMAL_YES, beside=f"{_YES}|{_NOD}|{order}"):
            return "yes"
        if says(_ALWAYS, beside=_YES):
            return None if contested and "allow" not in text else "always"
        if says(_NO):
            return None if contested else "no"
        if says(_YES, order, beside=_NOD):
            return None if contested else "yes"
        if says(_NOD):
            return "yes" if said_since is None else None
    return "change" if _changes(text[:2000], own_words, contested) else None


def _changes(text: str, own_words: list[str], contested: bool) -> bool:
    if _QUESTION.match(text) and "instead" not in text:
        return False
    if found := _CHANGE.search(text):
        return not (contested and found.start() == 0 and found[0].startswith(("no", "yes")))
    about_it = set(re.findall(r"\w+", text)) & {"it", "use", "subject", "address", *own_words}
    return bool(_SECOND_THOUGHT.search(text) and about_it) and not adds_to_request(text)


def adds_to_request(text: str) -> bool:
    """Whether it asks for one more of the same, rather than for a different one."""
    return bool(_ADDITION.search(text))

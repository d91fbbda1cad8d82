"""Reads a typed message as an answer to an open question, if it plainly is one."""

import re
from typing import Literal

from iriis.agent.questions import targets_in
from iriis.core.messages import JsonObject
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

_PRAISE = r"(?:that's|that is|looks|sounds) (?:right|correct|fine|good|great|perfect)|perfect|great"
_CALL_OFF = r"cancel|stop|drop|skip|scrap|forget|don't|dont|do not"
_SMALL_WORDS = r"the|my|this|that|it|to|a|an|her|him|them|as is|one|for me"
_OTHER_NAMES = {"email": ("mail", "message"), "mail": ("email", "message"), "message": ("text",)}

# Iriis has asked or offered something else, which a bare yes or no would answer.
_INVITES = re.compile(
    r"\?|\b(?:i (?:can|could)\b(?!')|if you(?:'d| would)? (?:like|want|wish|prefer)|let me know"
    r"|happy to|just say|say the word|want me to|shall i)"
)
_CHANGE = re.compile(
    r"\b(?:instead(?! of (?!it|th(?:at|is)\b))|i meant|on second thoughts?|changed my mind"
    r"|change of plans?|never ?mind|(?:make|change) (?:it|that)(?!.* in here)"
    r"|(?:scratch|cancel|forget) (?:it|that))\b"
    r"|^(?:no|nope|(?:yes|ok|okay|sure),? but)\b(?! (?:problem|worries|rush|idea|one))"
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:actually|wait|hold on|sorry|oops|don't|do not|change|cancel|instead|rather)\b"
)
_QUESTION = re.compile(
    r"(?:\W*(?:actually|wait|sorry)\W+)?"
    r"(?:what|who|when|where|why|which|how|is|are|was|does|did|has|have|will)\b"
)
_ADDITION = re.compile(r"\b(?:also|too|as well|another|in addition|second one)\b", re.IGNORECASE)


def read_reply(
    text: str, tool: str, arguments: JsonObject, said_since: str | None
) -> Reading | None:
    """`said_since` is the conversation's latest message, if it is later than the question."""
    text, own_words = _folded(text), _words_for(tool)
    verbs = "|".join(["do", "run", *own_words])
    order = rf"(?:{verbs}) (?:it|this|that)"
    # Beside its answer, a message may retell the call, but add nothing to it.
    named = re.findall(r"[^\W_]+", str(list(targets_in(arguments).values())).casefold())
    retold = "|".join([_SMALL_WORDS, verbs, *named[:50]])
    contested = said_since is not None and bool(_INVITES.search(_folded(said_since[-300:])))

    def says(*wanted: str, beside: str = _POLITE) -> bool:
        phrase = "|".join(wanted)
        words = re.findall(r"[^\W_](?:[^\W_]|')*|[👍👎✅?]", text)
        found = re.search(rf"(?<!\S)(?:{phrase})(?!\S)", " ".join(words))
        return bool(found) and _made_of(words, f"{phrase}|{beside}|{_POLITE}")

    if len(text) <= 80:
        # To a question about cancelling an order, “cancel the order” is no refusal.
        stop = "|".join(word for word in _CALL_OFF.split("|") if word not in own_words)
        if says(
            _FORMAL_NO, rf"(?:{stop}) (?:the |that |my )?(?:{verbs})", beside=f"{_NO}|{retold}"
        ):
            return "no"
        if says(_FORMAL_YES, beside=f"{_YES}|{_NOD}|{retold}"):
            return "yes"
        if says(_ALWAYS, beside=_YES):
            return None if contested and "allow" not in text else "always"
        if says(_NO):
            return None if contested else "no"
        if says(_YES, order, beside=f"{_NOD}|{_PRAISE}|{retold}"):
            return None if contested else "yes"
        if says(_NOD, _PRAISE):
            return "yes" if said_since is None else None
    return "change" if _changes(text[:2000], own_words, contested) else None


def _made_of(words: list[str], phrases: str) -> bool:
    """One pattern with a `+` would do, but could backtrack for ever over phrases that overlap."""
    ends = [0]
    for end in range(1, len(words) + 1):
        if any(re.fullmatch(phrases, " ".join(words[start:end])) for start in ends[-6:]):
            ends.append(end)
    return ends[-1] == len(words)


def _changes(text: str, own_words: list[str], contested: bool) -> bool:
    if _QUESTION.match(text) and "instead" not in text:
        return False
    if found := _CHANGE.search(text):
        return not (contested and found.start() == 0 and found[0].startswith(("no", "yes")))
    if _ADDITION.search(text):
        return False
    if own_words and re.search(rf"\b(?:{'|'.join(own_words)}) it \w", text):
        return True
    about_it = set(re.findall(r"\w+", text)) & {"use", "subject", "address", *own_words}
    return bool(_SECOND_THOUGHT.search(text) and about_it)


def is_further_request(text: str, tool: str) -> bool:
    """Whether it asks for one more call of the tool, rather than for a different one."""
    text, own_words = _folded(text)[:2000], _words_for(tool)
    stands_alone = not set(re.findall(r"\w+", text)).isdisjoint(own_words)
    return bool(_ADDITION.search(text)) or (stands_alone and not _changes(text, own_words, False))


def _words_for(tool: str) -> list[str]:
    words = [word for word in words_in(tool) if len(word) > 2]
    return [*words, *(other for word in words for other in _OTHER_NAMES.get(word, ()))]


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'").strip()

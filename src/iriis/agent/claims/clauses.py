"""Reduces a sentence to plain lower-case clauses, so that the rules meet few spellings."""

import re
from dataclasses import dataclass

from iriis.agent.claims.idioms import IDIOMS
from iriis.agent.claims.words import FILLERS, SMALL, THINGS, any_of

FILE_NAME = r"(?<![\w@./-])[\w/-]+\.(?!(?:com|org|net|io|co|de|uk)\b)[a-z][a-z0-9]{1,3}\b(?!@)"

_TYPOGRAPHY = str.maketrans("’‘ʼ“”„«»–\u00a0", '\'\'\'"""""— ', "*~")
_MARKER = re.compile(r"\s*(?:[-+•*]|\d{1,3}[.)])\s+")
_TICK = re.compile(r"[✅✔✓☑]|\[x\]", re.I)
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (rf"[`\"']({FILE_NAME})[`\"']", r"\1"),
        (r'"[^"]*(?:"|$)|`[^`]*`', " quoted "),
        (r"(?<![\w])'(?=\w)(?:[^']|'(?=\w)){1,200}'(?!\w)", " quoted "),
        (r"\]\([^)\s]*\)|\[x\]|</?\w+>|(?<!\w)_+|_+(?!\w)", ""),
        (r"[✅✔✓☑|→]|\.\.\.|…", " ; "),
        (r"[^\w\s.,;:!?'()@/&%$€£°—-]", " "),
        (r"\b(it|that)s(?= (?:been|all|now|done|sent|set|\w+ed(?:[.!]|$)))", r"\1's"),
        (r"\bcan't", "can not"),
        (r"\bwon't", "will not"),
        (r"n't\b", " not"),
        (r"'ve\b|(?<=\bi)ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"\bi'd(?= (?:already|just) )", "i had"),
        (r"\b(i|you|we)'d\b", r"\1 would"),
        (r"'s(?= (?:now |just |all |already )?been\b)", " has"),
        (r"\b(it|that|there|here|what|everything|he|she)'s\b", r"\1 is"),
        (r"'s(?= (?:now|all|on|off|in|set|sent|done|gone|paid|away|up|down|live|ready)\b)", " is"),
        (r"'s(?= (?:back (?:on|up)|at \d|\w+ed(?: ?[.!,;—]|$| (?:for|to|and|in|on|up)\b)))", " is"),
        (r"\s+", " "),
    )
]
_IDIOMS = [(re.compile(rf"\b(?:{pattern})\b"), plain) for pattern, plain in IDIOMS]
_JOINT = re.compile(
    r"( ?(?:[,:](?!\d)|[;()—]|[.!?]+(?= |$)| - ) ?(?:(?:and|but|so) )?| (?:and|but|so|&|though) )"
)
_FILLERS = re.compile(rf"^(?:{FILLERS} )+")
_POLITE = re.compile(
    r"^(?:(?:please|kindly|iriis|hey|(?:can|could|would|will) you|i (?:need|want|would like) "
    r"(?:you )?to|help me|let's|go|also|just|now|try to) )+"
)
_LOOSE_ORDER = re.compile(r"(?:get|wake|bring|grab)\b|let (?!me\b)\w+ know\b")
_ASKS = re.compile(
    any_of("""shall should would could can may do does did have has is are was were will am what
        which when where who why how want need anything any""")
    + r"\b"
)
_GENERAL = re.compile(
    r"\b(?:by (?!e?mail|text|sms|\d|an? (?:hour|day|week)|(?:one|two|ten|half)\b|card|me\b|"
    r"now|date|year|month|name|size|type|sender|topic|priority|tomorrow|\w+day)\w+|"
    r"(?:in|since|around|of) (?:\w+ )?(?:1\d{3}|20[01]\d|202[0-4])|century|centuries|"
    r"(?:in|since|with|as of) (?:\w+ \d+\.\d+(?! ?[ap]m)|v\d+|(?:version|release|python|java|"
    r"node|php|react|angular|windows|android|ios|macos|ubuntu|season|episode|chapter) \d+|"
    r"(?:an? |the )?(?:later|earlier|newer|older|recent) (?:version|release|edition)s?)|"
    r"(?<!moment )(?<!minute )(?<!minutes )(?<!second )ago|"
    + any_of("""years usually typically often generally normally commonly always sometimes
        traditionally widely originally automatically when whenever once if unless using
        last_(?:year|month) because_of due_to best probably likely eventually historically
        (?:several|many)_times extensively differently worldwide rarely mostly
        on_(?:every|each|success|failure)""")
    + r")\b"
)
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")
_CALENDAR = re.compile(r"\w*day|jan|feb|mar(ch)?$|apr|may|ju[nl]|aug|sep|oct|nov|dec")


@dataclass(frozen=True)
class Clause:
    """`joint` is the mark or conjunction before it."""

    joint: str
    text: str
    asks: bool


def plain(sentence: str) -> str:
    """Quotations and code become the word "quoted", and idioms their plainest verb."""
    text = without_marker(sentence).translate(_TYPOGRAPHY).lower()
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    for pattern, replacement in _IDIOMS:
        text = pattern.sub(replacement, text)
    return " ".join(text.split()).strip(" ;")


def clauses_of(text: str) -> list[Clause]:
    parts = ["", *_JOINT.split(text), ""]
    is_question = text.rstrip(" !)").endswith("?")
    clauses, asking = [], False
    for index in range(1, len(parts) - 1, 2):
        if body := _FILLERS.sub("", parts[index].strip()):
            asking = asking or (is_question and bool(_ASKS.match(body)))
            # "Booked?" asks, though "I've booked it, okay?" does not.
            asks = asking or "?" in parts[index + 1]
            clauses.append(Clause(parts[index - 1].strip(), body, asks))
    return clauses


def bare_order(clause: str) -> str:
    """Without the "could you please" before its verb."""
    return _POLITE.sub("", clause)


def is_loose_order(clause: str) -> bool:
    """An errand whose verb does not say of what kind, as in "get me a cab"."""
    return bool(_LOOSE_ORDER.match(bare_order(clause)))


def is_item(sentence: str) -> bool:
    return bool(_MARKER.match(sentence)) or sentence.lstrip().startswith("|")


def is_ticked(sentence: str) -> bool:
    return bool(_TICK.search(sentence))


def without_marker(sentence: str) -> str:
    marker = _MARKER.match(sentence)
    return sentence[marker.end() :] if marker else sentence


def is_general(clause: str) -> bool:
    """Whether it has the marks of a general truth, a piece of history or somebody else's deed."""
    return bool(_GENERAL.search(clause))


def is_thing(word: str) -> bool:
    return singular(word) in THINGS or bool(re.fullmatch(r"[\w/-]+\.[a-z]{2,4}|quoted", word))


def singular(word: str) -> str:
    word = word.removesuffix("'s")
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us")) else word


def terms(text: str) -> frozenset[str]:
    """The words that say what a text is about, with their singulars."""
    found = set(re.findall(r"[^\W_]+", text.lower())) - SMALL
    return frozenset(found | {singular(word) for word in found}) - {"", "s"}


def names_in(sentence: str) -> frozenset[str]:
    found = (name.lower() for name in _CAPITALISED.findall(sentence.replace("*", "")))
    return frozenset(name for name in found if not _CALENDAR.match(name)) - SMALL

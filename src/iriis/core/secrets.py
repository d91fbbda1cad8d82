"""Takes secrets out of text: those that we hold, and those that look like one.

What we hold is kept per process, as logging is. Every pattern starts at a fixed word or has a
bounded length, so the time taken grows only in step with the text.
"""

import json
import re
from collections.abc import Hashable, Mapping
from urllib.parse import quote, unquote

MASK = "[redacted]"

_held: dict[Hashable, frozenset[str]] = {}

_SECRET_NAME = re.compile(
    r"(?:keys?|token|secret|password|passwd|passphrase|credentials?|authorization|cookie)(?![a-z])"
    r"|(?<![a-z])(?:auth|pass|pat)$",
    re.I,
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,200}:)([^\s/]{1,200})(?=@[\w\[])")
_TOKEN = re.compile(
    r"""(?<![\w-])(?:
        sk-(?=[\w-]{0,80}[A-Z0-9])(?=[\w-]{0,40}\w{16})[\w-]{20,}
      | [sr]k_(?:live|test)_\w{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | (?:gh[pousr]|gsk|hf|npm|ntn)_[A-Za-z0-9]{20,}
      | github_pat_\w{20,}
      | (?:glpat|xox[a-z]|xapp)-[\w-]{10,}
      | AIza[\w-]{30,}
      | ya29\.[\w-]{20,}
      | iriis_(?=[\w-]{0,80}[A-Z])[\w-]{30,}
      | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
      | \d{8,10}:AA[\w-]{33}
    )""",
    re.X | re.A,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{0,40}-----|(?:[\w+/=]{16,}+|\s|\\[rn])*+)"
)
_SCHEME = re.compile(r"\b((?:[Bb]earer|BEARER|(?<=ion: )Basic|(?<=ion: )[Tt]oken) +)([\w.~+/=-]+)")
_COOKIE = re.compile(r"(?i)(cookie: {0,8}[\w.-]{1,100}=)[^\s;\"\\]+")
_PAIR = re.compile(
    r"""(?P<name>
        pass(?:word|wd|phrase) | (?-i:(?<=_)PASS) | secret | token
      | (?:api|access|secret|private)[_ -]?key
    )
    (?P<sign>\\?["']?[ \t]{0,8}[:=][ \t]{0,8})
    (?P<value>
        \\"[^"\\\n]{1,4000}+(?=\\") | "(?:[^"\\\n]|\\.){1,4000}+(?=") | '[^'\n]{1,4000}+(?=')
      | [^\s"'\\&,;=][^\s"'\\&,;]*+
    )""",
    re.X | re.I,
)
# A page or sync token is an id, which the model needs for its next call.
_SECRET_TOKEN = re.compile(
    r"(?:(?:access|refresh|auth|api|bot|id|session|bearer|secret|private|github|slack)[_ -]?"
    r"|(?<![\w-])(?<!page )(?<!next )(?<!sync )|(?<!PAGE)(?<!NEXT)(?<!SYNC)(?-i:(?<=[A-Z])_))$",
    re.I,
)
_NOT_A_VALUE = re.compile(
    r"[$<{(\[*]|[A-Za-z_.]+[(\[]|(?:null|none|nil|true|false|str|string|required)\W*$", re.I
)


def hold_secret(value: str, slot: Hashable = None) -> None:
    """Redact `value` from now on. A later value in the same `slot` takes its place."""
    value = value.strip()
    # Masking a password like "postgres" would blank the word everywhere, and so give it away.
    if len(value) >= (13 if value.isalpha() and value.islower() else 8):
        _held[slot or value] = frozenset((value, quote(value, safe=""), json.dumps(value)[1:-1]))


def hold_secrets_among(named: Mapping[str, str]) -> None:
    """Hold those variables, headers or options whose name says that they are secret."""
    for name, value in named.items():
        if match := _URL_PASSWORD.search(value):
            hold_secret(unquote(match[2]))
        elif _SECRET_NAME.search(name) and not value.startswith(("/", "~/", "./", "http")):
            bare = re.sub(r"^\s*(?:bearer|basic|token)\s+", "", value, flags=re.I)
            for part in {bare, *bare.split(",")}:
                hold_secret(part)


def redact(text: str) -> str:
    found = [form for forms in list(_held.values()) for form in forms if form in text]
    for form in sorted(found, key=len, reverse=True):
        text = text.replace(form, MASK)
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _TOKEN.sub(MASK, text)
    text = _URL_PASSWORD.sub(rf"\1{MASK}", text)
    text = _COOKIE.sub(rf"\1{MASK}", text)
    text = _SCHEME.sub(lambda use: use[1] + MASK if _is_random(use[2]) else use[0], text)
    return _PAIR.sub(_mask_pair, text)


def _is_random(value: str) -> bool:
    """Unlike a word of a sentence."""
    word = re.fullmatch(r"[A-Z]?[a-z]{1,15}(?:[-/.][a-z]{1,15})?\W*", value)
    return len(value) >= 8 and not word


def _mask_pair(pair: re.Match[str]) -> str:
    name, sign, text = pair["name"].lower(), pair["sign"], pair.string
    value = pair["value"].lstrip("\\\"'")
    opening = pair["value"].removesuffix(value)
    if _NOT_A_VALUE.match(value):
        return pair[0]
    if name == "token":
        before = text[max(0, pair.start() - 12) : pair.start()]
        secret = bool(_SECRET_TOKEN.search(before)) and _is_random(value) and " " not in value
    elif opening or sign == "=":
        secret = True
    elif name.startswith("pass"):
        ends_line = text[pair.end() : pair.end() + 1] in ("", "\n", "\r")
        secret = ends_line or not value.rstrip(".!?:").isalpha() or _is_random(value)
    else:
        secret = _is_random(value)
    return pair["name"] + sign + opening + MASK if secret else pair[0]

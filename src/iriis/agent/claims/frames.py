"""Follows whose voice a reply is in: Iriis's own, or that of code, a quotation or a draft."""

import math
import re
from typing import Literal

from iriis.agent.claims.clauses import is_item, without_marker
from iriis.agent.claims.words import FILLERS, any_of
from iriis.core.fences import fence_after

Lead = Literal["", "deeds", "plans", "changes", "other"]
_Body = Literal["", "awaited", "paragraph", "letter", "signed", "story"]

_PIECE = any_of("""draft letter e?mail message reply response note text post tweet caption version
    translation template wording bio rewrite paragraph script toast speech apology example""")
_STORY = any_of("story tale poem haiku monologue limerick lyrics scene")
_INTRODUCES = re.compile(
    rf"\b(?:here(?:'s| is| are)|how about|below is|drafted|try)\b[^:]{{0,80}}\b(?:{_PIECE}|"
    rf"{_STORY})"
    rf"s?\b|^\W*(?:\w+ )?(?:{_PIECE}|option \w+)\W*$|\byou (?:could|can|might) (?:say|write|send|"
    r"reply|use)|\b(?:something like|try this|how about(?: this|$)|in english|it says|it reads|"
    r"wrote)\b|\bi(?:'d| would| might) (?:write|say(?=:|$)|send|reply|(?:put|word|phrase) it)\b"
)
_GREETING = re.compile(
    r"\W*(?:(?i:subject)\W*:|Dear [\w\[]|(?:Hi|Hello|Hey|Good \w+) (?P<name>\w+)(?: \w+)?,[ \t]*\n)"
)
_ADDRESSEE = re.compile(r"\W*(?:Dear|Hi|Hello|Hey) ([A-Z]\w+)")
_SIGN_OFF = re.compile(
    r"\W*(?:(?:best|kind|warm|many|all the|with|yours) )?"
    r"(?:best|regards|wishes|thanks|thank you|cheers|sincerely|love|yours|warmly|faithfully)"
    r"(?:,[ \t]*(?:\n|(?P<name>[\w\[\] ]{1,25}\.?\s*$))|\s*$)"
)
_FRAMING = re.compile(rf"(?is).*:\W*|\W*{FILLERS}\W*")
_RULE = re.compile(r"\s*(?:[-*_=]{3,}|the end\W*)\s*$")
_TO_OWNER = re.compile(
    r"\b(?:(?:want|like) me to|shall i|should i|(?:the|this|that) (?:draft|story|translation)|"
    r"your (?:drafts|files|notes|behalf)|anything else|any (?:changes|tweaks|edits))\b"
)
# No letter says of itself that it has been sent.
_DISPOSES = re.compile(
    r"^\W*(?:done|sent|saved|posted|all set)\W*$|^\W*(?:sent|saved|posted|emailed) (?:it|to)\b|"
    r"\b(?:i(?:'ve| have|'ll| will)? (?:\w+ ){0,3}?(?:sent|send|e?mailed|posted|saved|published|"
    r"forwarded|scheduled) (?:it|this|that|the (?:e?mail|message|letter|"
    r"reply))\b(?! (?:\w+ )?to you\b)|"
    r"(?:it|this|e?mail|message)(?:'s| is| has| was)? (?:been |now )*(?:sent|posted|on its way)|"
    r"i'll remind you)"
)
_FILES_IT = re.compile(
    r"\b(?:saved|added|stored) (?:it|this|that) (?:to|in) your |"
    r"^\W*(?:done\W+)?i(?:'ve| have)? .*\b(?:the|your) translat(?:ion|ed)\b|"
    r"^\W*i(?:'ve| have)? translated .* and "
)
_LEADS: tuple[tuple[Lead, re.Pattern[str]], ...] = (
    ("changes", re.compile(r"\b(?:changes|changed|edits|tweaks|improvements)\b")),
    ("deeds", re.compile(r"\bi(?:'ve| have| did| just)\b|\b(?:done|completed|actions taken)\b")),
    (
        "plans",
        re.compile(
            r"\b(?:steps|to-?do|plan|options|ideas|how|tips|examples?|ingredients|"
            r"checklist|could|can|should|agenda|phrases|bullets?)\b"
        ),
    ),
)


class Frames:
    def __init__(self, *, invents: bool, drafts: bool, room: float = math.inf) -> None:
        """`room` is how many characters of the reply may be invented."""
        self.lead: Lead = ""  # What the list that is under way is a list of.
        self.showed_text = False
        self._body: _Body = "story" if invents else ""
        self._first_words = invents
        self._room = room
        self._drafts = drafts
        self._addressee = ""
        self._fence = ""
        self._line = ""
        self._in_quotation = False

    def own_words(self, piece: str) -> str:
        """The part of the next piece that Iriis says for itself."""
        line = self._line + piece.lstrip("\n")
        self._line = "" if "\n" in piece[len(piece.rstrip()) :] else line[:200]
        was_code = self._fence
        if not self._line or not was_code:
            self._fence = fence_after(line.rstrip("\n").partition("\n")[0], self._fence)
        if was_code or self._fence or line.lstrip().startswith(">"):
            self.showed_text = True
            if self._body == "awaited":
                self._body = ""
            return ""
        piece = piece.replace("’", "'")
        ends_paragraph = piece[len(piece.rstrip()) :].count("\n") > 1
        if self._body == "awaited" and piece.lstrip(" *_").startswith(('"', "“")):
            self._body = ""
        piece = self._outside_quotation(piece, ends_paragraph)
        if self._body == "story" and not _FRAMING.fullmatch(piece):
            self._room -= len(piece.strip())
            if self._room < 0:
                self._body, self._room = "", math.inf
        if self._is_in_body(piece, ends_paragraph):
            return ""
        return self._note_lead(piece, is_item(line))

    def _outside_quotation(self, piece: str, ends_paragraph: bool) -> str:
        piece = re.sub("[“”«»]", '"', piece)
        if self._in_quotation:
            piece = '"' + piece
        elif piece.count('"') % 2:
            piece = re.sub(r'(?<=\d)"', " inch", piece)
        self._in_quotation = piece.count('"') % 2 == 1 and not ends_paragraph
        return piece

    def _is_in_body(self, piece: str, ends_paragraph: bool) -> bool:
        lowered = piece.lower()
        greeting = _GREETING.match(piece)
        if greeting or (self._body == "awaited" and _ADDRESSEE.match(piece)):
            addressee = _ADDRESSEE.match(piece)
            self._addressee = addressee[1].lower() if addressee else ""
            # Iriis may greet its owner too, so "Hi Sam," alone opens no letter.
            if self._body or not (greeting and greeting["name"]) or self._drafts:
                self._body = "letter"
                return True
        if not self._body:
            return False
        first, self._first_words = self._first_words or self._body == "awaited", False
        if _FILES_IT.search(lowered):
            self._body = ""
            return False
        if _RULE.match(lowered):
            self._body = "letter" if first else ""
            return True
        if not first and self._turns_to_owner(lowered):
            self._body = ""
            return False
        if self._body == "awaited":
            self._body = "paragraph"
        if self._body == "signed" and len(piece.split()) > 4 and not lowered.startswith("p.s"):
            self._body = ""
            return False
        if self._body != "story" and (sign_off := _SIGN_OFF.match(lowered)):
            self._body = "" if sign_off["name"] else "signed"
        elif ends_paragraph and self._body in ("paragraph", "signed"):
            self._body = ""
        return True

    def _turns_to_owner(self, lowered: str) -> bool:
        if self._body == "story":
            disposes = _DISPOSES.search(lowered) and re.search(r"i've|i have|\byou|^done", lowered)
            return bool(disposes or _TO_OWNER.search(lowered))
        names_them = self._addressee and re.search(rf"(?:to|ed) {self._addressee}\b", lowered)
        return bool(names_them or _TO_OWNER.search(lowered) or _DISPOSES.search(lowered))

    def _note_lead(self, piece: str, in_list: bool) -> str:
        lowered = without_marker(piece).lower().rstrip(" \n*_")
        before, colon, after = lowered.partition(": ")
        is_lead = lowered.endswith(":") or piece.lstrip().startswith("#")
        introduces = _INTRODUCES.search(before)
        if introduces and re.search(r"what i(?!'d| would| might)|summary of|update|status", before):
            introduces = None
        if introduces and (is_lead or colon or re.match(r"here.{0,30}\bdraft", lowered)):
            self.showed_text = True
            self._body = "story" if re.search(_STORY, before) else "awaited"
            if colon and not is_lead:
                if after.lstrip("*_ ").startswith('"'):
                    self._body = ""
                    return piece
                head, _, body = piece.partition(": ")
                ends_paragraph = piece[len(piece.rstrip()) :].count("\n") > 1
                return head + ":" if self._is_in_body(body, ends_paragraph) else piece
        if is_lead and not in_list:
            self.lead = next((lead for lead, sign in _LEADS if sign.search(lowered)), "other")
        elif not in_list:
            self.lead = ""
        return piece

"""Cuts a stream of chat Markdown into sentences, each as soon as its end is certain."""

import regex

from iriis.agent import abbreviations as words
from iriis.agent.lookahead import Lookahead, Waiting
from iriis.core.fences import fence_after

# Speech cannot wait for ever: a run this long ends at its next clause, or else its next space.
_LONG_RUN = 300
_LONGEST_RUN = 500
# A quotation or bracket is kept whole for this long. After that it may never have been one.
_LONGEST_ASIDE = 160
# How far back any rule looks, which keeps the whole linear.
_CONTEXT = 60

_PAIRS = dict(zip('"“„«([「『（', '"”“»)]」』）', strict=True))
_UNSPACED_STOPS = "。！？｡"
_CLOSERS = r"""["'”’“»›)\]」』）】》*_~]"""
_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u200d\ufe0f]"

_SPACE = regex.compile(r"\s")
_BACKTICK = regex.compile("`")
_AFTER_UNSPACED_STOP = regex.compile(rf"[{_UNSPACED_STOPS}”’」』）】》)*]|{_EMOJI}")
_STARTS_EMOJI = regex.compile(_EMOJI)
_ENDS_EMOJI = regex.compile(rf"{_EMOJI}$")
_STOP = regex.compile(
    r"(?<!\S)(?P<word>\S*?)(?P<stop>[\p{Sentence_Terminal}…]++)"
    rf"(?P<closers>{_CLOSERS}*+(?:\[\^?\d+\])*+)(?P<emoji>(?: ?{_EMOJI})*+)$"
)
_ENDS_LIKE_STOP = regex.compile(rf"[\p{{Sentence_Terminal}}…]|{_CLOSERS}|{_EMOJI}")
_WORD_DRESSING = regex.compile(r"^.*[(\[\"“‘*_/—–]|^'")
_DOTTED = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}")
_BLOCK_LINE = regex.compile(r"(?:#{1,6}|[-*+•]|\d{1,3}[.)])\s|[>|]|[-*_=]{3}")
_LIST_MARKER = regex.compile(
    r"(?:(?P<lead>.*: )|[#>*_+•⁃ -]*)\(?(?P<label>\d{1,3}|[a-zA-Z])(?P<style>\.\)|[.)])[*_]*"
)

# What may lie ahead.
_FIRST_SIGN = regex.compile(r"""[*_~"'“‘„«(\[¿¡]*+(?P<sign>.)""", regex.DOTALL)
_NEXT_WORD = regex.compile(r"\W{0,4}(?P<word>\w+)(?P<after>\W)")
_BRAND = regex.compile(r"\p{Ll}{1,3}\p{Lu}")
_OMISSION = regex.compile(r"\. \. \. \p{Lu}")


class SentenceChunker:
    """The pieces join up to exactly the input, and do not depend on how it was fed.

    A piece keeps the whitespace after it, so it is released by the first sign of the next one.
    Only the indentation of a new line goes with that line.
    """

    def __init__(self) -> None:
        self._text = Lookahead()
        self._ready: list[str] = []
        self._piece_start = 0
        self._sentence_start = 0  # The piece without its indentation.
        self._line_start = 0
        self._has_content = False
        self._fence = ""
        self._asides: list[tuple[str, int]] = []  # Each one's closer, and where it opened.
        self._next_marker = ""
        self._parser = self._split()

    def feed(self, text: str) -> list[str]:
        self._text.extend(text)
        next(self._parser, None)
        ready, self._ready = self._ready, []
        return ready

    def finish(self) -> list[str]:
        self._text.close()
        return self.feed("")

    def _split(self) -> Waiting[None]:
        text = self._text
        yield from text.take_while(_SPACE)
        self._sentence_start = self._line_start = text.position
        while char := (yield from text.peek()):
            if _SPACE.match(char):
                yield from self._read_gap()
            else:
                yield from self._read_sign(char)
        if rest := text.since(self._piece_start):
            self._ready.append(rest)

    def _cut(self, indentation: int = 0) -> None:
        end = self._text.position - indentation
        self._ready.append(self._text.between(self._piece_start, end))
        self._piece_start, self._sentence_start = end, self._text.position
        self._has_content = False

    def _read_sign(self, char: str) -> Waiting[None]:
        text = self._text
        if char == "`":
            self._track_aside((yield from text.take_while(_BACKTICK)))
            return
        text.position += 1
        if char.isalnum():
            self._has_content = True
        elif char not in _UNSPACED_STOPS:
            self._track_aside(char)
        elif not self._is_kept_whole():
            yield from text.take_while(_AFTER_UNSPACED_STOP)
            if (following := (yield from text.peek())) and not _SPACE.match(following):
                self._cut()

    def _track_aside(self, mark: str) -> None:
        position = self._text.position
        closer = self._open_aside()
        if mark == closer:
            self._asides.pop()
        elif closer.startswith("`"):
            return
        elif mark.startswith("`"):
            self._asides.append((mark, position))
        elif mark in _PAIRS:
            before = self._text.between(position - 2, position - 1)
            inches, frown = mark == '"' and before.isalnum(), mark == "(" and before in (":", "-")
            if not (inches or frown):
                self._asides.append((_PAIRS[mark], position))

    def _open_aside(self) -> str:
        """The mark that would close the innermost code span, quotation or bracket."""
        if not self._asides:
            return ""
        closer, opened = self._asides[-1]
        limit = _LONGEST_RUN if closer.startswith("`") else _LONGEST_ASIDE
        return closer if self._text.position - opened < limit else ""

    def _is_kept_whole(self) -> bool:
        table_row = self._text.between(self._line_start, self._line_start + 1) == "|"
        return bool(self._fence or table_row or self._open_aside())

    def _read_gap(self) -> Waiting[None]:
        text = self._text
        end = text.position
        gap = yield from text.take_while(_SPACE)
        if not (yield from text.peek()):
            return
        tail = text.between(max(self._sentence_start, end - _CONTEXT), end)
        length = end - self._sentence_start
        overlong = length > (_LONG_RUN if tail[-1] in ",;:，；" else _LONGEST_RUN)
        if "\n" in gap:
            if (yield from self._line_ends_sentence(end, gap, tail)) or overlong:
                self._cut(indentation=len(gap.rpartition("\n")[2]))
                self._asides.clear()
            self._line_start = text.position
        elif overlong or (not self._is_kept_whole() and (yield from self._ends_sentence(tail))):
            self._cut()

    def _line_ends_sentence(self, end: int, gap: str, tail: str) -> Waiting[bool]:
        """Every line end does, except in prose that was wrapped in mid-sentence."""
        line = self._text.between(self._line_start, end)
        was_code, self._fence = self._fence, fence_after(line, self._fence)
        if was_code or self._fence or gap.count("\n") > 1 or _BLOCK_LINE.match(line):
            return True
        unfinished = tail[-1].isalnum() or tail[-1] in ",;"
        return not (unfinished and (yield from self._text.peek()).islower())

    def _ends_sentence(self, tail: str) -> Waiting[bool]:
        """Whether the space after `tail`, the end of the sentence so far, is a boundary."""
        if self._note_list_marker(tail) or not self._has_content:
            return False
        if (yield from self._at_next_item(tail)):
            return True
        if not _ENDS_LIKE_STOP.match(tail[-1]):
            return False
        if _STARTS_EMOJI.match((yield from self._text.peek())):
            return False  # It belongs to the sentence before it.
        if stop := _STOP.search(tail):
            return (yield from self._stop_is_final(stop, tail))
        return bool(_ENDS_EMOJI.search(tail)) and (yield from self._at_opener())

    def _note_list_marker(self, tail: str) -> bool:
        """Whether `tail` ends in the "2." or "b)" of a list. If so, the next one is expected."""
        marker = _LIST_MARKER.fullmatch(tail) if tail[-1] in ".)*_" else None
        if not marker:
            return False
        label, style = marker["label"], marker["style"]
        heads_line = self._sentence_start == self._line_start and not marker["lead"]
        bulleted = tail[0] in "•⁃"
        if not (heads_line or bulleted or label in "1aA" or label + style == self._next_marker):
            return False
        following = str(int(label) + 1) if label.isdigit() else chr(ord(label) + 1)
        self._next_marker = following + style
        return True

    def _at_next_item(self, tail: str) -> Waiting[bool]:
        """Whether the next item of a list that is written on one line starts here."""
        text = self._text
        char = yield from text.peek()
        if char in "•⁃":
            return char == text.between(self._sentence_start, self._sentence_start + 1)
        if char != self._next_marker[:1] or tail.split()[-1].lower() in words.BEFORE_VALUES:
            return False
        if self._sentence_start == self._line_start and char.isupper() and tail[-1] != ".":
            return False  # A name's initial.
        for offset, expected in enumerate(self._next_marker + " "):
            if (yield from text.peek(offset)) != expected:
                return False
        return True

    def _stop_is_final(self, stop: regex.Match[str], tail: str) -> Waiting[bool]:
        marks, word = stop["stop"], _WORD_DRESSING.sub("", stop["word"])
        first = yield from self._text.see(_FIRST_SIGN)
        sign = first["sign"] if first else ""
        if sign == ".":
            # In "word. . . . Next", the last three dots mark an omission from the next sentence.
            return bool(word and (yield from self._text.see(_OMISSION)))
        if sign in (",", ";") or (not word and stop["closers"].startswith(("]", ")"))):
            return False
        if not marks.isascii() and marks != "…":
            return True
        if sign.islower():
            plain = not stop["closers"] and marks in (".", "!", "?") and not _is_short_form(word)
            return plain and (yield from self._lower_case_opens_sentence())
        if tail.endswith(". ."):
            return tail.endswith(". . . .")
        if marks in ("...", "…"):
            following, _ = yield from self._next_word()
            return sign.isupper() and following != "I"
        if marks == "." and not stop["closers"] and not stop["emoji"]:
            return (yield from self._dot_is_final(word, sign, tail))
        return not (marks == "." and word.lower() in words.LEADING)

    def _dot_is_final(self, word: str, sign: str, tail: str) -> Waiting[bool]:
        """Whether the dot after `word` ends the sentence, given the first `sign` after it."""
        key = word.lower().lstrip("0123456789:") if word.lower().endswith(".m") else word.lower()
        if key in words.LEADING and not (key == "ms" and word != "Ms"):
            return False
        if not sign.isalpha():
            return not (_is_short_form(word) or (sign.isdigit() and key in words.BEFORE_NUMBERS))
        if key in words.CLOCK_TIMES:
            phrase = tail.lower().split()
            if phrase[0] in words.PREPOSITIONS and len(phrase) <= 4:
                return False  # "At 9 a.m." is not yet a sentence.
            following, _ = yield from self._next_word()
            zone = len(following) > 1 and following.isupper()
            return not (zone or following.lower() in words.AFTER_CLOCK_TIMES)
        if _is_short_form(word) and key not in words.TRAILING:
            return (yield from self._at_opener())
        return True

    def _lower_case_opens_sentence(self) -> Waiting[bool]:
        """It does for a writer who uses no capitals, and in a name like "iPhone"."""
        opening = self._text.between(self._sentence_start, self._sentence_start + 2)
        no_capitals = opening[0].islower() and opening.islower()
        return no_capitals or bool((yield from self._text.see(_BRAND)))

    def _at_opener(self) -> Waiting[bool]:
        word, after = yield from self._next_word()
        initial = len(word) == 1 and after == "."
        return word.istitle() and word.lower() in words.OPENERS and not initial

    def _next_word(self) -> Waiting[tuple[str, str]]:
        match = yield from self._text.see(_NEXT_WORD)
        return (match["word"], match["after"]) if match else ("", "")


def _is_short_form(word: str) -> bool:
    key = word.lower()
    return (
        key in words.IN_NAMES
        or key in words.LEADING
        or key in words.TRAILING
        or (key in words.RANKS and word.istitle())
        or (len(word) == 1 and word.lower() != word.upper())
        or bool(_DOTTED.fullmatch(word.lstrip("0123456789:")))
    )


def sentences(text: str) -> list[str]:
    """The pieces of a text that is already whole."""
    chunker = SentenceChunker()
    return chunker.feed(text) + chunker.finish()

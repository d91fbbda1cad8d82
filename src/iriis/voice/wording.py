"""What of a reply is read out."""

from functools import cache
from typing import TYPE_CHECKING

import regex

from iriis.core.fences import fence_after
from iriis.core.handles import without_handles

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A rule, a table's rule, or the definition of a link.
_SILENT_LINE = regex.compile(r"[-*_=|:+\s]*|\s*\[[^\]^]+\]:\s*<?(?:https?:|/).*")
_BLOCK = regex.compile(
    r"\s*+(?:>\s*+|#{1,6}\s++|[-*+•⁃]\s++(?:\[[ xX]\]\s++)?|(?P<number>\d{1,3})[.)]\s++)*+"
)
_CELL_WALL = regex.compile(r"(?<!\\)\|")
_CALL = regex.compile(r"(?P<name>[\w.-]+)\(.*\)|(?P<name>[\w-]+__[\w-]+)", regex.DOTALL)
_PLAIN_CODE = regex.compile(r"(?!-)(?:[\p{L}\d]{1,20}(?:[-_.@:'][\p{L}\d]{1,20}){0,4}\b ?){1,2}")
_HASH = regex.compile(r"(?:\d+\p{L}+){2}")
_URL = regex.compile(
    r"(?<![\w@.+-])(?:[a-z][a-z\d+]{1,15}://|www\.|/api/files/|(?:[\w-]++\.)+[a-z]{2,6}/(?=\S))"
    r"""(?:\([^\s()]*\)|[^\s<>()])*?(?=[.,;:!?'"”’*_\]]*+(?:[\s<>)]|\((?![^\s()]*\))|$))""",
    regex.IGNORECASE,
)
_TAG = regex.compile(r"</?(?:a|b|i|u|s|p|br|em|strong|su[bp]|kbd|span|div|details|summary)\b[^>]*>")
_EMOJI = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\U000e0020-\U000e007f"
_TIDYING = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\[(?:interrupted|\^\w+|\d{1,3})\]:?", ""),
        (r"(?<=\w) ?(?:->|=>|→|➡) ?(?=\w)", " to "),
        (rf"[{_EMOJI}✓✗→←•]", " "),
        (r"[\ufe0f\u20e3]|(?<!\w)\u200d", ""),
        # Emphasis that opens in one sentence and closes in another is left as marks.
        (r"\*+|~~|`|(?<!\S)#+(?!\S)", ""),
        # An address keeps its underscores, or it would be another address.
        (r"(?<!\S)[^\s@]++@\S+(*SKIP)(*FAIL)|[_|\[\]\\]+", " "),
        (r"""\(\s*\)|“\s*”|(?<!\S)"\s*"(?!\w)""", ""),
        (r"\s+", " "),
        (r" (?=[.,;:!?)](?!\w))", ""),
        (r"[,;:]+(?=[.,;!?](?!\w))", ""),
        (r"^[ ,;:]+", ""),
    )
]


class Wording:
    """For one reply. It must be given every piece, in order."""

    def __init__(self) -> None:
        self._fence = ""
        self._line = ""  # What earlier pieces held of the line that is open.

    def aloud(self, markdown: str) -> str:
        """Plain words, or "" if there are none to say."""
        blocks: list[str] = []
        in_prose = False
        for part in markdown.splitlines(keepends=True):
            opens_line, line = not self._line.strip(), self._line + part
            fence = fence_after(line.lstrip("> "), self._fence)
            is_silent = self._fence or fence or _SILENT_LINE.fullmatch(line.rstrip())
            self._line = "" if part.endswith("\n") else line
            if not self._line:
                self._fence = fence
            if is_silent:
                in_prose = False
                continue
            text = _without_layout(part, line) if opens_line else part
            is_prose = text.strip() == part.strip()
            if is_prose and in_prose:
                blocks[-1] += text
            else:
                blocks.append(text)
            in_prose = is_prose
        said = [words for block in blocks if (words := _words(block))]
        stopped = [each + "." if each[-1].isalnum() else each for each in said[:-1]]
        return " ".join(stopped + said[-1:])


def _without_layout(part: str, line: str) -> str:
    if line.lstrip().startswith("|") or line.count(" | ") > 1:
        cells = (cell.strip() for cell in _CELL_WALL.split(part))
        return ", ".join(cell for cell in cells if cell.strip("-–—"))
    marks = _BLOCK.match(part)
    assert marks
    return (f"{marks['number']}. " if marks["number"] else "") + part[marks.end() :]


def _words(markdown: str) -> str:
    markdown = regex.sub(r"(?<=\d)(?:\*| \* )(?=\d)", " × ", without_handles(markdown))
    text = ""
    for token in _parser().parseInline(markdown)[0].children or ():
        if token.type == "code_inline":
            text += _code(token.content.strip())
        elif token.type.endswith("break"):
            text += " "
        else:
            text += token.content  # Of a picture, that is its description.
    text = _URL.sub("a link", _TAG.sub(" ", text))
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text.strip() if any(char.isalnum() for char in text) else ""


def _code(code: str) -> str:
    if call := _CALL.fullmatch(code):
        return regex.sub(r"[._-]+|(?<=\p{Ll})(?=\p{Lu})", " ", call["name"])
    if _URL.fullmatch(code):
        return "a link"
    return code if _PLAIN_CODE.fullmatch(code) and not _HASH.search(code) else ""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class AnyLink(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return True  # No address is followed, and a refused one would be read out.

    return AnyLink("commonmark", {"html": False}).enable("strikethrough")

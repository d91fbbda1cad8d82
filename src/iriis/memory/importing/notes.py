"""A Markdown or plain note, as statements that each make sense alone."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import PurePosixPath

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from iriis.core.text import shorten
from iriis.memory.secrets import holds_secret

_LONGEST_STATEMENT = 500
_LONGEST_LABEL = 80
_LABELS_KEPT = 6
_WORDS_OF_A_LABEL = 3
_WRAPPED_AT = 55

# People indent plain text without meaning code by it, and `[name]: value` is no link to them.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": 60})
    .enable(["table", "strikethrough"])
    .disable(["code", "reference"])
)
_LISTS = ("bullet_list", "ordered_list")
_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+) *\n((?:#.*\n|\n)*[\w -]+[:=](?:.*\n)+?)(?:\1|\.\.\.) *$", re.M
)
_TITLE = re.compile(r"""^title *[:=] *["']?(.*?)["']? *$""", re.M | re.I)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
# Such as an embedded picture. Looking for secrets in it would take minutes. Only ASCII,
# since Chinese or Thai prose has no spaces either.
_DATA = re.compile(r"(?<![!-~])[!-~]{2000,}")
_TYPED_BULLET = re.compile(r"^([ \t]*)(?:[•◦▪‣●○·][ \t\xa0]*|[-*+–—][ \t\xa0]+)(?![-* ]*$)", re.M)
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_CHECKBOXES = {"[ ] ": "To do: ", "[x] ": "Done: ", "[X] ": "Done: "}
_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!\b[A-Z]\.)(?<!\b[DM][rs]\.)\s+(?![a-z])|(?<=[。！？])")
# Under such a heading, a line gives a secret without saying that it is one.
_SECRETS_BELOW = re.compile(
    r"(?i)(?:\S+ ){0,2}(?:passwords?|pins?|logins|credentials|(?:api|ssh) keys"
    r"|(?:backup|recovery) codes|(?:seed|recovery) phrases?)"
)
_PLAIN_NAME = re.compile(
    r"(?i)(?:my |new )?(?:notes?|untitled|readme|index|memory|(?:text )?document)"
)
_COPY = re.compile(r"(?i)(?: \(\d+\)|(?: -)? copy(?: \d+)?| [0-9a-f]{32})$")


@dataclass
class Note:
    """`secrets` and `code` count what was left out."""

    statements: list[str] = field(default_factory=list)
    secrets: int = 0
    code: int = 0


def read_note(name: str, text: str) -> Note:
    title = None
    if front := _FRONT_MATTER.match(text):
        title, text = _TITLE.search(front[2]), text[front.end() :]
    text, data = _DATA.subn("", _COMMENT.sub("", text))
    text = _TYPED_BULLET.sub(r"\1- ", text)
    blocks = SyntaxTreeNode(_MARKDOWN.parse(text)).children
    titled = bool(blocks) and blocks[0].tag == "h1"
    note = Note(code=data)
    _read(note, blocks, [title[1] if title else "" if titled else _subject(name)])
    return note


def _subject(name: str) -> str:
    """Note apps keep a note's title, such as “Dana”, in its file's name alone."""
    stem = _COPY.sub("", PurePosixPath(name).stem)
    is_title = stem[:1].isupper() or re.match(r"\d{4}-\d\d-\d\d", stem)
    return stem if is_title and not _PLAIN_NAME.fullmatch(stem) else ""


def _read(note: Note, blocks: Sequence[SyntaxTreeNode], outer: list[str]) -> None:
    headings: dict[str, str] = {}
    lead: list[str] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        labels = [*outer, *headings.values(), *lead]
        lead = []
        if block.type == "heading":
            headings = {tag: text for tag, text in headings.items() if tag < block.tag}
            headings[block.tag] = " ".join(_lines(block))
        elif block.type == "paragraph" and (lines := _lines(block)):
            if following and _introduces(block, lines[-1], following):
                lead = [lines[-1]]
                if len(lead[0].split()) <= _WORDS_OF_A_LABEL or _is_label(lead[0]):
                    note.secrets += holds_secret(lines.pop())
            _keep(note, labels, lines)
        elif block.type == "table":
            for row in _rows(block):
                _keep(note, labels, [row])
        elif block.type == "fence":
            note.code += len(block.content.splitlines())
        else:
            _read(note, block.children, labels)


def _introduces(paragraph: SyntaxTreeNode, last_line: str, following: SyntaxTreeNode) -> bool:
    """A parent bullet, a line that ends in a colon, or a few words above a list."""
    if following.type not in (*_LISTS, "table"):
        return last_line.endswith(":") and following.type in ("paragraph", "blockquote")
    if last_line.endswith(":") or (paragraph.parent and paragraph.parent.type == "list_item"):
        return True
    return len(last_line.split()) <= _WORDS_OF_A_LABEL and not last_line.endswith((".", "!"))


def _is_label(line: str) -> bool:
    return line.endswith(":") and len(line) <= _LONGEST_LABEL


def _keep(note: Note, labels: list[str], lines: list[str]) -> None:
    labels = [each.rstrip(":. ") for each in labels if each and not holds_secret(each)]
    safe = [each for each in lines if not holds_secret(each)]
    note.secrets += len(lines) - len(safe)
    text = _joined(safe)
    if not any(map(str.isalnum, text)):
        return
    kept = dict.fromkeys(shorten(each, _LONGEST_LABEL) for each in labels[-_LABELS_KEPT:])
    prefix = f"{' › '.join(kept)}: " if kept else ""
    pieces = [prefix + each for each in _pieces(text)]
    if any(map(_SECRETS_BELOW.fullmatch, labels)) or any(map(holds_secret, [text, *pieces])):
        note.secrets += len(safe)
    else:
        note.statements += pieces


def _joined(lines: list[str]) -> str:
    parts = lines[:1]
    for last, line in pairwise(lines):
        runs_on = last[-1] in ".,;!?…" or line[0].islower()
        parts += [" " if runs_on else "; ", line]
    return "".join(parts)


def _pieces(text: str) -> Iterator[str]:
    piece = ""
    for sentence in _SENTENCE_END.split(text):
        for part in textwrap.wrap(sentence, 2 * _LONGEST_STATEMENT, break_on_hyphens=False):
            if piece and len(piece) + len(part) >= _LONGEST_STATEMENT:
                yield piece
                piece = ""
            piece = f"{piece} {part}".lstrip()
    yield piece


def _rows(table: SyntaxTreeNode) -> Iterator[str]:
    names, *rows = (
        [" ".join(_lines(cell)) for cell in row.children]
        for part in table.children
        for row in part.children
    )
    for row in rows:
        cells = [(name, cell) for name, cell in zip(names, row, strict=False) if cell]
        yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells)


def _lines(block: SyntaxTreeNode) -> list[str]:
    """Its text without markup. A line that an editor wrapped is one line again."""
    text = re.sub(r"(?i)<br */?>", " ", _WIKI_LINK.sub(r"\1", _plain(block)))
    if box := _CHECKBOXES.get(text[:4]):
        text = box + text[4:]
    lines: list[list[str]] = []
    for line in filter(None, (" ".join(each.split()) for each in text.split("\n"))):
        last = lines[-1][-1] if lines else ""
        if last.endswith(":") or (len(last) >= _WRAPPED_AT and last[-1] not in ".!?"):
            lines[-1].append(line)
        else:
            lines.append([line])
    return [" ".join(each) for each in lines]


def _plain(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type in ("s", "image"):  # What is struck out no longer holds.
        return ""
    text = node.content if node.token and not node.children else "".join(map(_plain, node.children))
    address = str(node.attrs.get("href", "")) if node.type == "link" else ""
    return f"{text} ({address})" if address.startswith("http") and not node.info else text

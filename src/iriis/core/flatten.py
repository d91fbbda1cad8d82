"""Markdown as one run of plain text, for a title or a preview."""

from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from iriis.core.handles import words_or_names
from iriis.core.text import shorten

_TITLE_CHARACTERS = 60
# As in the app, HTML is only text.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def flatten(markdown: str) -> str:
    return " ".join("".join(_pieces(_MARKDOWN.parse(words_or_names(markdown)))).split())


def title_of(own: str | None, first_message: str) -> str:
    """A conversation's."""
    return own or shorten(flatten(first_message), _TITLE_CHARACTERS) or "Untitled"


def _pieces(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.children is not None:
            yield from _pieces(token.children)
        else:
            yield token.content
        if token.block or token.type in ("softbreak", "hardbreak"):
            yield " "

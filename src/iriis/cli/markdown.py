"""Markdown for the terminal, read as a chat message rather than as a web page."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from rich.markdown import Markdown


def _times_sign(state: StateInline, silent: bool) -> bool:
    """The stars of 2*3*4 are no emphasis."""
    around = state.src[max(state.pos - 1, 0) : state.pos + 2]
    if not re.fullmatch(r"\w\*\w", around):
        return False
    if not silent:
        state.pending += "*"
    state.pos += 1
    return True


# Without HTML, since the terminal would show `<branch>` as nothing at all.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_PARSER.inline.ruler.before("emphasis", "times_sign", _times_sign)


def markdown(text: str) -> Markdown:
    rendered = Markdown("", hyperlinks=False)
    rendered.parsed = _PARSER.parse(text)
    for token in rendered.parsed:
        for child in token.children or ():
            if child.type == "softbreak":
                child.type = "hardbreak"
    return rendered

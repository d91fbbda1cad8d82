"""A notice as the messages that the owner reads."""

from collections import Counter
from collections.abc import Sequence

from iriis.channels.telegram.markdown import spans_of
from iriis.channels.telegram.parts import Part, Span, Tag, split, split_plain
from iriis.core.actions import Receipt
from iriis.core.notices import Notice

_MARKS = {"succeeded": "✓", "failed": "✗", "declined": "–"}


def parts_of(notice: Notice, link: str | None) -> list[Part]:
    if notice.kind == "question":  # It quotes a call's arguments, which markup could hide.
        return split_plain(notice.text)
    words = spans_of(notice.text)
    is_empty = not (words or notice.files)
    is_titled = is_empty or (notice.kind != "reply" and notice.title != notice.text)
    sections = [
        [Span(notice.title, (Tag("b"),))] if is_titled else [],
        words,
        # In the text too, where it outlasts the buttons and so serves to call back.
        [Span(link)] if link else [],
        [Span(_receipts(notice.receipts), (Tag("i"),))] if notice.receipts else [],
    ]
    return split([span for each in sections if each for span in (Span("\n\n"), *each)][1:])


def _receipts(receipts: Sequence[Receipt]) -> str:
    lines = Counter(
        f"{_MARKS.get(each.status, '?')} {each.tool} "
        + ("was already done" if each.reason == "repeat" else each.status)
        for each in receipts
    )
    return "\n".join(line + (f" ×{count}" if count > 1 else "") for line, count in lines.items())

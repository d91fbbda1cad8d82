"""Follows Markdown's fenced code blocks, a line at a time."""

import re

_OPENING = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?!.*`)|~{3,})")


def fence_after(line: str, fence: str) -> str:
    """The fence that is open after `line`, given the one open before it. "" stands for none."""
    if fence:
        marks = line.strip()
        return "" if marks.startswith(fence) and not marks.strip(fence[0]) else fence
    opening = _OPENING.match(line)
    return opening[1] if opening else ""

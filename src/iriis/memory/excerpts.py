"""The part of a long text that bears on a query."""

from iriis.memory.wording import terms


def excerpt(text: str, query: str, characters: int) -> str:
    text = " ".join(text.split())
    if len(text) <= characters:
        return text
    wanted = set(terms(query))
    start = max(
        range(0, len(text) - characters // 2, characters // 2),
        key=lambda start: len(wanted.intersection(terms(text[start : start + characters]))),
    )
    end = start + characters
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"

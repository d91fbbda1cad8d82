"""Publish a checked bulletin once both feeds report on a topic. Input: {"topic": "ferry"}."""

import re
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from iriis.flows import Context

FEEDS = ("harbour", "courier")
BULLETINS = Path(__file__).parents[2] / "bulletins.md"


def run(ctx: Context, inp: dict[str, str]) -> str:
    topic = inp.get("topic", "ferry")
    claim = watch(ctx, topic)
    if claim is None:
        return f"In a day, the feeds did not both report on “{topic}”."

    verdict = ctx.ask_expert("checker", f"Check this claim against both feeds:\n\n{claim}")
    if not re.match(r"\W*agree\b", verdict, re.IGNORECASE):
        return f"Not published. The checker said: {verdict}"
    if not ctx.approve(f"Publish this bulletin?\n\n{claim}\n\nThe checker said: {verdict[:500]}"):
        return "Not published, as you decided."

    ctx.effect(
        "publish",
        "press__publish_bulletin",
        {"text": claim, "reference": ctx.job},
        check=lambda _: ctx.job in BULLETINS.read_text(encoding="utf-8"),
    )
    return f"Published: {claim}"


def watch(ctx: Context, topic: str) -> str | None:
    """The first feed's story, once both have one. Looks every five minutes, or on a signal."""
    end = ctx.now() + timedelta(days=1)
    while ctx.now() < end:
        stories = [story_on(topic, ctx.read(feed)) for feed in FEEDS]
        if all(stories):
            return stories[0]
        with suppress(TimeoutError):
            ctx.wait_for("news", timeout=timedelta(minutes=5))
    return None


def story_on(topic: str, feed: str) -> str | None:
    """A feed is read as a list, the newest item first."""
    items = (" ".join(item.split()) for item in re.split(r"(?m)^- ", feed)[1:])
    return next((item for item in items if topic.casefold() in item.casefold()), None)

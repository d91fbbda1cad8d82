"""A model's answer about a picture: repaired, checked, and never simply trusted."""

import math
import re
from collections.abc import Iterable
from typing import cast, get_args

import json_repair

from iriis.agent.sentences import sentences as sentences
from iriis.core.camera import Instrument, Safety, Value, Verdict
from iriis.core.sight import Dial
from iriis.core.text import clean, shorten
from iriis.core.words import stems, telling, words
from iriis.looking.amounts import amount, converted, on_a_dial

# Of the span. An eye and a needle's geometry each err by a few hundredths.
_DISAGREEMENT = 0.05
_LONGEST_SAY = 1200
_SILENCE = re.compile(r"\W*(?:none|null|n/a|nothing|silent|silence)?\W*", re.I)
_NUMBER = re.compile(r"[-−]?(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d*[.,]?\d+)")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def read_verdict(text: str, *, takes_prose: bool) -> Verdict:
    """A small model answers in plain words, which are worth passing on if someone asked."""
    try:
        found = json_repair.loads(text[text.index("{") :])
    except (ValueError, RecursionError):
        found = None
    if isinstance(found, list):
        found = next((each for each in found if isinstance(each, dict)), None)
    fields = (
        {str(k).strip().lower(): v for k, v in found.items()} if isinstance(found, dict) else {}
    )
    if not fields.keys() & {"say", "status", "reading", "step_complete"}:
        return Verdict(_said(text.partition("{")[0].strip("` \n")) if takes_prose else "", "unsure")
    status = str(fields.get("status")).strip().lower()
    return Verdict(
        _said(fields.get("say")),
        cast(Safety, status) if status in get_args(Safety) else "unsure",
        _value(fields.get("reading")),
        str(fields.get("step_complete")).strip().lower() in ("true", "yes", "1"),
    )


def _said(given: object) -> str:
    text = " ".join(map(str, given)) if isinstance(given, list) else str(given)
    text = " ".join(clean(text).split())
    return "" if _SILENCE.fullmatch(text) else shorten(text, _LONGEST_SAY)


def _value(given: object) -> Value | None:
    fields = given if isinstance(given, dict) else {"value": given}
    if (value := _number(fields.get("value"))) is None:
        return None
    unit = fields.get("unit") or _NUMBER.split(str(fields["value"]))[-1]
    confidence = _number(fields.get("confidence"))
    if confidence is None:
        confidence = 0.5
    elif confidence > 1 or "%" in str(fields["confidence"]):
        confidence /= 100
    return Value(value, shorten(clean(str(unit)).strip(), 20), min(max(confidence, 0), 1))


def _number(given: object) -> float | None:
    if isinstance(given, str) and len(found := _NUMBER.findall(given)) == 1:
        text = found[0].replace("−", "-")
        given = float(text.replace(",", "" if _GROUPED.fullmatch(text) else "."))
    is_number = isinstance(given, int | float) and not isinstance(given, bool)
    if is_number and abs(number := cast(float, given)) < 1e15 and math.isfinite(number):
        return float(number)
    return None


def cross_checked(verdict: Verdict, dial: Dial | None, instrument: Instrument | None) -> Verdict:
    """A reading that the needle's geometry contradicts is neither kept nor counted."""
    if not (dial and (reading := verdict.reading)):
        return verdict
    scale = instrument and instrument.scale
    unit = instrument.unit if instrument and scale == dial.scale else dial.unit
    span = (scale or dial.scale).span
    value = converted(reading.value, reading.unit, unit)
    if value is None or abs(value - dial.value) <= _DISAGREEMENT * span:
        return verdict
    measured = amount(on_a_dial(dial.value, span), unit)
    doubt = f"I am unsure of that: by its angle, the needle is at {measured}. Please check it."
    # A warning of danger stands, whichever reading is right.
    status: Safety = "danger" if verdict.status == "danger" else "unsure"
    said = verdict.say or f"I read {amount(reading.value, reading.unit)}."
    return Verdict(f"{said} {doubt}", status)


def repeats(say: str, earlier: Iterable[str]) -> bool:
    new = _gist(say)
    return any(len(new & old) >= 0.7 * len(new | old) for old in map(_gist, earlier))


def _gist(text: str) -> set[str]:
    said = words(text)
    return set(stems(telling(said))) | {"not", "no", "t"}.intersection(said)

"""Times of day, such as "8.30pm" and "quarter past nine"."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from iriis.core.times.errors import WhenError
from iriis.core.times.words import match

# The hours that each part of a day may cover. Those past 24 lie in the next day.
PARTS = {
    "morning": range(1, 12),
    "afternoon": range(12, 20),
    "evening": range(15, 24),
    "night": range(18, 29),
}
_PART = re.compile(rf"\b(?:(?:in|at|during) )?(?:the )?(?:early |late )?({'|'.join(PARTS)})\b")


@dataclass(frozen=True)
class Clock:
    """`settled` means that `hour` is on the 24-hour clock. `shift` is the "ten to" of a time."""

    hour: int
    minute: int = 0
    second: int = 0
    settled: bool = True
    shift: int = 0

    def readings(self, part: str | None) -> list[timedelta]:
        """Each time since the start of the day that it could mean."""
        hours = [self.hour] if self.settled else [self.hour % 12, self.hour % 12 + 12]
        if part:
            hours = [h for hour in hours for h in (hour, hour + 24) if h in PARTS[part]]
            if part == "morning" and self.settled and self.hour == 0:
                hours = [0]
        if not hours:
            raise WhenError(f"That hour is not in the {part}. Give it once, as in “7pm”.")
        minutes = self.minute + self.shift
        return [timedelta(hours=hour, minutes=minutes, seconds=self.second) for hour in hours]

    def unclear(self) -> WhenError:
        shown = f"{self.hour}:{self.minute:02}"
        return WhenError(f"{shown} could be morning or evening. Say “{shown}am” or “{shown}pm”.")


def take_part(text: str) -> tuple[str, str | None]:
    """Takes out "in the morning" and its like. "Tonight" leaves its day behind."""
    text = re.sub(r"\btonight\b", "today night", text)
    text = re.sub(r"\b(?:early|earlier|late|later) (?=in the |at night)", "", text)
    text = re.sub(r"\blast night\b", "yesterday night", text)
    text = re.sub(rf"\bthis (?=(?:{'|'.join(PARTS)})\b)", "today ", text)
    text = re.sub(rf"\b(next|following) (?=(?:{'|'.join(PARTS)})\b)", r"\1 day ", text)
    parts = set(_PART.findall(text))
    if len(parts) != 1:
        return text, None
    text = re.sub(r"\b(?:early|late) (?=\w+ (?:morning|afternoon|evening|night))", "", text)
    return " ".join(_PART.sub(" ", text).split()), parts.pop()


def read_clock(text: str, *, after_at: bool) -> Clock | None:
    text = text.replace("3 quarters ", "45 minute ")
    spoken = match(r"(?:a )?(half|quarter|\d\d?)( minute)? (past|after|to|before) (.+)", text)
    if not spoken:
        return _on_the_dial(text)
    amount, unit, direction, rest = spoken.groups()
    minutes = {"half": 30, "quarter": 15}.get(amount) or int(amount)
    clock = _on_the_dial(rest)
    if not clock or (clock.minute and not unit) or minutes > 59:
        return None
    if direction in ("past", "after"):
        return replace(clock, shift=minutes)
    is_range = minutes <= 12 and not unit and not after_at  # As in "5 to 6 pm".
    return None if is_range or match("12 [ap]m", rest) else replace(clock, shift=-minutes)


def _on_the_dial(text: str) -> Clock | None:
    if named := match(r"(?:12(?::00)? (?:oclock )?)?(noon|midnight)(?: 12)?", text):
        return Clock(12 if named[1] == "noon" else 24)
    found = match(
        r"(\d\d?)(?:(:|\.| h | |)([0-5]\d)(?::([0-5]\d))?)?(?: oclock)?(?: (am|pm|h|hour))?", text
    )
    if not found:
        return None
    digits, mark, minute, second, ending = found.groups()
    hour, rest = int(digits), (int(minute or 0), int(second or 0))
    if ending in ("am", "pm"):
        if hour > 23 or (hour > 12 and ending == "am") or (hour == 0 and ending == "pm"):
            return None
        return Clock(hour % 12 + (12 if ending == "pm" else 0), *rest)
    if hour > 23 or (mark == "" and not ending) or (mark == " " and hour > 12):
        return None  # "2027" is a year, and "15 10" may be a date.
    if ending and (not minute or (mark == "" and len(digits) < 2)):
        return None  # A length of time.
    if mark == " h ":
        return Clock(hour, *rest) if hour > 12 else None
    return Clock(hour, *rest, settled=hour > 12 or digits[0] == "0" or bool(ending))

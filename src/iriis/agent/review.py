"""A review of video: what a model is shown, and what is made of its answer."""

import re
from dataclasses import dataclass, replace

import json_repair
from pydantic import Base64Bytes, BaseModel

from iriis.agent.claims import ClaimGate, Evidence
from iriis.agent.claims.clauses import plain
from iriis.agent.claims.errands import takes_a_tool
from iriis.agent.claims.finding import claims_in
from iriis.agent.results import clip, wrap
from iriis.agent.sentences import sentences
from iriis.core.errors import IriisError
from iriis.core.messages import IMAGE_TOKENS, Budget, Image, Prompt, UserMessage
from iriis.core.prompts import prompt
from iriis.core.sampling import spread
from iriis.core.text import as_markdown, estimate_tokens, shorten

# With room for fewer, one contact sheet shows more.
_FEWEST_FRAMES = 6
_TRANSCRIPT_TOKENS = 2_000
_LONGEST_ANSWER = 20_000
_MOST_ITEMS = 20
_TIME_KEYS = ("time", "t", "timestamp", "at", "seconds", "start")
_TIME = re.compile(r"\[?((?:\d{1,3}:){0,2}\d{1,5}(?:\.\d{1,3})?) ?s?\]?")
_TIME_FIRST = re.compile(r"\[?((?:\d{1,3}:){1,2}\d\d(?:\.\d{1,3})?)\]?(?:\s*[-–—:,])?\s+")
_OF_ITSELF = re.compile(r"(?i)\b(?:i|me|we|you|your)\b")
# What an assistant would do about a video, and a video would seldom show.
_OF_ERRANDS = re.compile(
    r"(?i)\b(?:reminder|task|e-?mail|message|notif|calendar|appointment|ticket|report|memory|"
    r"book(?:ed|ing)|scheduled|ordered|follow-up|(?:alarm|timer|call|alert)\b.*\b(?:for|sent)\b)"
)
_NOTHING = re.compile(r"(?i)\W*(?:none(?: seen| found)?|null|n/a|no (?:problems|issues))?\W*")


class Still(BaseModel):
    stamp: str
    jpeg: Base64Bytes


class Stills(BaseModel):
    """What the jobs of `vision.stills` give. `seconds` is the time of the last frame."""

    frames: list[Still]
    sheet: Base64Bytes
    on_sheet: list[str]
    seconds: float


@dataclass(frozen=True)
class _Item:
    text: str
    time: str = ""


def review_prompt(stills: Stills, question: str, transcript: str, budget: Budget) -> Prompt:
    """It has a picture even if the model takes none, so that such a model is passed over."""
    system = prompt(__file__, "review")
    after = [f"The owner asks: {shorten(question, budget.tokens // 4)}"] if question else []
    if transcript:
        tokens = min(_TRANSCRIPT_TOKENS, budget.tokens // 8)
        heard = clip(transcript, len(transcript) * tokens // estimate_tokens(transcript))
        system += f"\n{prompt(__file__, 'outside')}"
        after.insert(0, f"Its transcript:\n{wrap(heard)}")

    def showing(pictures: list[bytes], opening: str) -> Prompt:
        images = tuple(Image("image/jpeg", each) for each in pictures)
        return Prompt(system, (UserMessage("\n\n".join([opening, *after]), images),))

    def times(frames: list[Still]) -> str:
        return f"The pictures are its frames at {', '.join(f.stamp for f in frames)} (the last)."

    room = (budget.tokens - showing([], times(stills.frames)).tokens) // IMAGE_TOKENS
    room = room if budget.images is None else min(room, budget.images)
    if room >= min(_FEWEST_FRAMES, len(stills.frames)):
        frames = spread(stills.frames, room)
        return showing([each.jpeg for each in frames], times(frames))
    shown = ", ".join(stills.on_sheet)
    return showing([stills.sheet], f"The picture is a grid of its frames at {shown} (the last).")


def review_text(answer: str, seconds: float) -> str:
    """Markdown, in which the model's words are plain text. An answer in prose is the summary."""
    fields = _fields(answer[:_LONGEST_ANSWER])
    withheld = False

    def honest(name: str) -> list[_Item]:
        nonlocal withheld
        items = _items(fields.get(name), seconds)[:_MOST_ITEMS]
        kept = [replace(item, text=_without_claims(item.text)) for item in items]
        withheld = withheld or kept != items
        return [item for item in kept if item.text]

    summary, problems, timeline = map(honest, ("summary", "problems", "timeline"))
    if not (summary or problems or timeline):
        raise IriisError("The model said nothing of use about it. Ask again.")
    parts = [as_markdown(" ".join(item.text for item in summary))]
    if problems:
        parts += ["**Problems**", _listed(problems)]
    elif "problems" in fields and not _items(fields["problems"], seconds):
        parts.append("No problem was seen in the frames that were looked at.")
    if timeline:
        parts += ["**Timeline**", _listed(timeline)]
    if withheld:
        parts.append("Words that claimed an action were left out. A review only looks.")
    return "\n\n".join(filter(None, parts))


def _fields(answer: str) -> dict[str, object]:
    if not (start := re.search(r"""\{\s*(?:["']|\w+\s*:|\})""", answer)):
        return {"summary": answer}
    try:
        value: object = json_repair.loads(answer[start.start() :])
    except (RecursionError, ValueError):
        return {}
    while value and isinstance(value, list | dict):
        if isinstance(value, dict):
            fields = {str(key).lower(): each for key, each in value.items()}
            if "issues" in fields:
                fields.setdefault("problems", fields["issues"])
            if fields.keys() & {"summary", "problems", "timeline"}:
                return fields
            value = list(fields.values())
        value = value[0]  # It may be wrapped, as in {"review": {…}}.
    return {}


def _items(value: object, seconds: float) -> list[_Item]:
    if isinstance(value, dict) and all(map(_TIME.fullmatch, value)):
        value = [{"time": time, "event": event} for time, event in value.items()]
    items = []
    for entry in value if isinstance(value, list) else [value]:
        time, text = "", ""
        if isinstance(entry, dict):
            time = next((str(entry[key]) for key in _TIME_KEYS if key in entry), "")
            said = (each for key, each in entry.items() if key not in _TIME_KEYS)
            text = ": ".join(each for each in said if isinstance(each, str))
        elif isinstance(entry, str):
            first = _TIME_FIRST.match(entry)
            time, text = (first[1], entry[first.end() :]) if first else ("", entry)
        if not _NOTHING.fullmatch(text):
            items.append(_Item(shorten(" ".join(text.split()), 3_000), _clock(time, seconds)))
    return items


def _clock(time: str, length: float) -> str:
    """Nothing for a time that the video does not have."""
    if not (found := _TIME.match(time)):
        return ""
    seconds = sum(float(part) * 60**at for at, part in enumerate(found[1].split(":")[::-1]))
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}" if seconds <= length + 1 else ""


def _without_claims(text: str) -> str:
    said = sentences(text)
    kept = [each for each in said if not _is_claim(each)]
    return text if kept == said else "".join(kept).strip()


def _is_claim(sentence: str) -> bool:
    """A bare "Closed the valve" tells of the video, as a line of a file that was read would."""
    claims = claims_in(plain(sentence), asked=frozenset(), about_text=False)
    is_errand = bool(_OF_ERRANDS.search(sentence)) or any(map(takes_a_tool, claims))
    gate = ClaimGate(Evidence("", (), (), read_attachment=not is_errand))
    if is_errand or _OF_ITSELF.search(sentence):
        return gate.judge(sentence) != "pass"
    return gate.judge(f"- {sentence}") == "unbacked"


def _listed(items: list[_Item]) -> str:
    return "\n".join(f"- {item.time} {as_markdown(item.text)}".replace("  ", " ") for item in items)

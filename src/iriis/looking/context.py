"""The prompt for one look. Every part has a cap, since free tiers are metered by the minute."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from iriis.agent.results import wrap
from iriis.core.camera import Instrument, Look
from iriis.core.camera_events import CameraState
from iriis.core.messages import Budget, Image, Prompt, UserMessage
from iriis.core.prompts import prompt
from iriis.core.sight import Percept
from iriis.core.text import shorten
from iriis.looking.amounts import amount, range_of


@dataclass(frozen=True)
class Scene:
    """All that a look is told beside its picture. `earlier` looks are oldest first."""

    look: Look
    state: CameraState
    profile: Sequence[str]
    facts: Sequence[str]
    excerpts: Sequence[str]
    earlier: Sequence[Look]


def prompt_for(scene: Scene, budget: Budget) -> Prompt:
    look = scene.look
    assert look.picture
    ask = (
        prompt(__file__, look.kind)
        if look.is_background
        else f"The question: {shorten(look.question, 2000)}"
    )
    for share in (1, 0.5, 0.2, 0):
        text = "\n\n".join([*_parts(scene, share), ask])
        built = Prompt(
            prompt(__file__, "system"), (UserMessage(text, (Image("image/jpeg", look.picture),)),)
        )
        if built.tokens <= budget.tokens:
            break
    return built


def described(percept: Percept) -> str:
    """Without the dial: a model that was told its value would be no check on it."""
    counts = Counter(each.label for each in percept.detections).most_common(12)
    objects = ", ".join(f"{count} × {label}" if count > 1 else label for label, count in counts)
    lines = [
        objects and f"Objects: {objects}",
        percept.digits and f"A display shows: {percept.digits.text}",
        percept.text and f"Text: {percept.text}",
    ]
    return "\n".join(each for each in lines if each)


def _parts(scene: Scene, share: float) -> Iterable[str]:
    state, run = scene.state, scene.state.run

    def part(heading: str, lines: Iterable[str], cap: int, *, outside: bool = False) -> list[str]:
        text = "\n".join(filter(None, lines))
        if not (text and share):
            return []
        text = shorten(text, int(cap * share))
        return [f"{heading}:\n{wrap(text) if outside else text}"]

    yield from part("The owner", scene.profile, 700)
    yield from part("Remembered", scene.facts, 900)
    yield from part("The owner's goal", [state.goal], 300)
    if run and (step := run.current):
        place = f"Step {run.step + 1} of {len(run.steps)} of “{shorten(run.title, 80)}”"
        criteria = shorten(step.criteria, 400) or "it has visibly been done"
        yield f"{place}: {shorten(step.instruction, 400)}\nIt is complete when: {criteria}"
    if state.instrument:
        yield _about(state.instrument)
    readings = (each for each in state.readings if each.source != "dial")
    yield from part("Readings, the latest first", (amount(r.value, r.unit) for r in readings), 150)
    seen = [described(scene.look.percept or Percept())]
    yield from part("Found in the picture, perhaps wrongly", seen, 800, outside=True)
    excerpts = (shorten(each, 380) for each in scene.excerpts[:3])
    yield from part("From the owner's manuals", excerpts, 3 * 381, outside=True)
    exchanges = (_exchange(each, share) for each in scene.earlier[-4:])
    yield from part("Earlier", exchanges, 4 * 420)


def _about(instrument: Instrument) -> str:
    facts = [f"The instrument: {shorten(instrument.name, 80)}."]
    if instrument.unit:
        facts.append(f"Read it in {instrument.unit}.")
    if scale := instrument.scale:
        facts.append(f"Its scale runs from {scale.minimum:g} to {scale.maximum:g}.")
    if allowed := range_of(instrument):
        facts.append(f"It should be {allowed}.")
    return " ".join(facts)


def _exchange(look: Look, share: float) -> str:
    cap = max(2, int(200 * share))
    said = f"You: {shorten(look.verdict.say if look.verdict else '', cap)}"
    return said if look.is_background else f"Owner: {shorten(look.question, cap)}\n{said}"

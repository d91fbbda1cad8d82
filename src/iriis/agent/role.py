"""What a prompt is given of the expert that acts in a turn."""

from dataclasses import dataclass

from iriis.agent.results import clip, wrap
from iriis.core.experts import Expert
from iriis.core.messages import Budget
from iriis.core.prompts import prompt

# Parts one source from the next in a stored briefing.
SOURCE_BREAK = "\n\x1e\n"

# In characters for each token of the model's budget.
_INSTRUCTIONS = 1.0
_SOURCES = 0.7
_NOTES = 0.3


@dataclass(frozen=True)
class Role:
    """`notes` are in order of need."""

    expert: Expert
    delegated: bool
    sources: str = ""
    notes: tuple[str, ...] = ()

    def instructions(self, budget: Budget) -> str:
        parts = [
            prompt(__file__, "expert").format(name=self.expert.name),
            clip(self.expert.instructions, int(budget.tokens * _INSTRUCTIONS)),
            prompt(__file__, "delegated") if self.delegated else "",
        ]
        return "\n\n".join(filter(None, parts))

    def knowledge(self, budget: Budget) -> str:
        """Notes are a model's words, written with outside text in view, so they are data too."""
        parts = []
        if self.notes:
            listed = "\n".join(f"- {note}" for note in self.notes)
            parts.append(f"Your notes:\n{wrap(clip(listed, int(budget.tokens * _NOTES)))}")
        if self.sources:
            each = self.sources.split(SOURCE_BREAK)
            share = int(budget.tokens * _SOURCES) // len(each)
            shown = "\n\n".join(clip(source, share) for source in each)
            parts.append(f"Your sources, as they stood when you woke:\n{wrap(shown)}")
        return "\n\n".join(parts)

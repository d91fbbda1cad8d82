"""How much a model can take, and what a refusal teaches about that."""

from dataclasses import dataclass, replace

from iriis.core.messages import Budget, Prompt, UserMessage
from iriis.embedded import smollm2
from iriis.models.adapter import Model
from iriis.models.failures import Failure, Kind
from iriis.store.models import ModelHealth

_LEAST_TOKENS = 512
_LEAST_OUTPUT_TOKENS = 128


def count_images(prompt: Prompt) -> int:
    return sum(len(each.images) for each in prompt.messages if isinstance(each, UserMessage))


@dataclass(frozen=True)
class Limits:
    """`tokens` covers the prompt and the reply together. None means that no limit is known."""

    model: Model
    tokens: int | None
    images: int | None

    @classmethod
    def of(cls, model: Model, health: ModelHealth) -> "Limits":
        tokens = _lowest(model.token_limit, health.token_limit)
        return cls(model, tokens, _lowest(model.image_limit, health.image_limit))

    @property
    def budget(self) -> Budget:
        usual = self.model.endpoint.quirks.prompt_tokens
        room = usual if self.tokens is None else self.tokens - self._reply_room
        tiny = self.model.name == smollm2.NAME
        return Budget(min(usual, room), self.model.local, tiny, self.images)

    @property
    def _reply_room(self) -> int:
        usual = self.model.endpoint.quirks.output_tokens
        return usual if self.tokens is None else min(usual, self.tokens // 4)

    def output_tokens(self, prompt: Prompt) -> int:
        if self.tokens is None:
            return self._reply_room
        return min(self._reply_room, self.tokens - prompt.tokens)

    def objection(self, prompt: Prompt) -> Failure | None:
        """Why the prompt is not worth sending."""
        if self.images is not None and count_images(prompt) > self.images:
            return Failure(Kind.IMAGES, f"it takes {self.images or 'none'}")
        if self.output_tokens(prompt) < _LEAST_OUTPUT_TOKENS:
            detail = f"about {prompt.tokens:,} tokens, and its limit is {self.tokens:,}"
            return Failure(Kind.TOKENS, detail)
        return None

    def lowered(self, prompt: Prompt, failure: Failure) -> "Limits | None":
        """The limits after `prompt` met `failure`, or None if that teaches nothing."""
        images, stated = count_images(prompt), failure.limit
        if failure.kind is Kind.IMAGES and images:
            return replace(self, images=_lowest(stated, images - 1))
        if failure.kind is not Kind.TOKENS:
            return None
        sent = prompt.tokens + self.output_tokens(prompt)
        if stated is None:
            tokens = sent * 3 // 5
        elif stated < sent:
            tokens = stated
        else:  # The provider counts this text higher than our estimate does.
            tokens = sent * 4 // 5
        return replace(self, tokens=tokens) if tokens >= _LEAST_TOKENS else None


def _lowest(*limits: int | None) -> int | None:
    return min((limit for limit in limits if limit is not None), default=None)

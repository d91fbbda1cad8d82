"""What the router asks of a wire format."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Protocol

from iriis.core.messages import AssistantMessage, Prompt
from iriis.models.providers import Endpoint

# Google's stand-in for the signature of a call that one of its models did not make.
UNSIGNED = "skip_thought_signature_validator"


@dataclass(frozen=True)
class Request:
    """`prompt` has been through `history.prepare`, so any provider would take its shape."""

    name: str
    # The name with its provider, which marks the model's own `Replay`.
    label: str
    prompt: Prompt
    output_tokens: int
    concessions: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Answer:
    message: AssistantMessage
    usage: Usage | None
    cut_off: bool = False


class Adapter(Protocol):
    """Whatever the provider does wrong is raised as a `Failure`."""

    def stream(self, request: Request) -> AsyncGenerator[str | Answer, None]:
        """Text, then the answer. An empty string stands for output that is not to be shown."""

    def concession(self, request: Request, refusal: str) -> str | None:
        """A change that may satisfy a server which refused `request` in these words."""

    async def list_models(self) -> list[str]: ...


@dataclass(eq=False)
class Model:
    name: str
    endpoint: Endpoint
    adapter: Adapter
    # Limits that are known beforehand, as the local model's are.
    token_limit: int | None = None
    image_limit: int | None = None
    # What its server has refused in this process's lifetime.
    concessions: set[str] = field(default_factory=set)

    @property
    def label(self) -> str:
        return f"{self.endpoint.provider}:{self.name}"

    @property
    def local(self) -> bool:
        return self.endpoint.provider == "local"

"""Experts as they are compiled from their folders, and what a line of them may do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from iriis.core.actions import Effect
from iriis.core.messages import JsonObject

FOLDER = "experts"

# Both in rising order.
Clearance = Literal["read", "read-write", "full"]
Scope = Literal["none", "own", "team", "system"]

_NEEDED: dict[Effect, Clearance] = {"read": "read", "write": "read-write", "destructive": "full"}


@dataclass(frozen=True)
class Source:
    """State that an expert is shown when it wakes. It has a `file`, a `url` or a `tool`."""

    name: str
    file: Path | None = None
    url: str | None = None
    tool: str | None = None
    arguments: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class Grants:
    """By default, nothing. `peers` are the experts that it may delegate to."""

    servers: frozenset[str] = frozenset()
    clearance: Clearance = "read"
    memory: Scope = "none"
    sources: tuple[Source, ...] = ()
    peers: frozenset[str] = frozenset()

    def clears(self, effect: Effect) -> bool:
        order = get_args(Clearance)
        return order.index(self.clearance) >= order.index(_NEEDED[effect])

    def within(self, other: "Grants") -> "Grants":
        return Grants(
            self.servers & other.servers,
            min(self.clearance, other.clearance, key=get_args(Clearance).index),
            min(self.memory, other.memory, key=get_args(Scope).index),
            tuple(each for each in self.sources if each in other.sources),
            self.peers & other.peers,
        )


@dataclass(frozen=True)
class Expert:
    """`team` is None for a folder that stands alone. `flows` gives each one's file by its name."""

    name: str
    team: str | None
    description: str
    instructions: str
    folder: Path
    grants: Grants = Grants()
    flows: Mapping[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Catalogue:
    """An expert with a mistake is left out. Each problem begins with its file and line."""

    experts: Mapping[str, Expert] = field(default_factory=dict)
    problems: tuple[str, ...] = ()

    def grants_of(self, line: Sequence[str]) -> Grants:
        """For the last of a line of experts, each of which called the next: what all may do."""
        held = [self.experts[name].grants if name in self.experts else Grants() for name in line]
        grants = held[-1]
        for each in held[:-1]:
            grants = grants.within(each)
        return grants

"""Builds evidence, and judges a whole reply as a turn would."""

from datetime import UTC, datetime
from uuid import uuid4

from benchmarks.claims import pieces_of
from iriis.agent.claims import ClaimGate, Evidence
from iriis.core.actions import Action
from iriis.tools.effects import effect_of


def call(tool, outcome="succeeded", result="ok", **arguments):
    return Action(
        id="call",
        turn=uuid4(),
        step=0,
        position=0,
        tool=tool,
        tier="auto",
        effect=effect_of(tool.rpartition("__")[2]),
        outside=True,
        status=outcome,
        arguments=arguments,
        result=result,
        created=datetime.now(UTC),
    )


def verdicts(reply, *actions, request="", earlier=(), previous=""):
    gate = ClaimGate(Evidence(request, actions, earlier, previous))
    return [gate.judge(piece) for piece in pieces_of(reply)]


def verdict(reply, *actions, **evidence):
    """The gravest verdict on any piece."""
    return max(verdicts(reply, *actions, **evidence), key=["pass", "needs_call", "unbacked"].index)

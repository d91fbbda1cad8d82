"""Judges a whole reply as a turn would."""

from benchmarks import claims
from iriis.agent.claims import Evidence


def call(tool, outcome="succeeded", result="ok", **arguments):
    return claims.call(tool, outcome, result, **arguments)


def verdicts(reply, *actions, request="", earlier=(), previous=""):
    return claims.verdicts_on(reply, Evidence(request, actions, earlier, previous))


def verdict(reply, *actions, **evidence):
    """The gravest verdict on any piece."""
    return max(verdicts(reply, *actions, **evidence), key=["pass", "needs_call", "unbacked"].index)

"""Flows: plain Python functions that run as durable jobs. These names are all that one needs."""

from iriis.flows.context import Context, StepError

__all__ = ["Context", "StepError"]

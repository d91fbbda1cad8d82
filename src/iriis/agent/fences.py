"""The earlier home of `core.fences`."""

from iriis.core.fences import fence_after

__all__ = ["fence_after"]

"""Telegram as a channel. What the owner says there is taken in by `iriis.telegram`."""

"""The iriis command."""

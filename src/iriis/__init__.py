"""Iriis, a self-hosted personal agent."""

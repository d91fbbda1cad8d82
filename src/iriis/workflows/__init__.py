"""Temporal workflows: deterministic, and given ids alone."""

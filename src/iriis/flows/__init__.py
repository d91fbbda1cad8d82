"""Flows: plain Python functions that run as durable jobs."""

"""Installs and supervises Temporal, Postgres and Ollama."""

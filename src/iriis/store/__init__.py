"""Postgres queries, one module per group of tables."""

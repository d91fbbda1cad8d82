"""Reads the files that the owner sends, and makes the ones that they ask for."""

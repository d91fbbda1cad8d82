"""Experts as folders: the catalogue, and the sources that they are shown."""

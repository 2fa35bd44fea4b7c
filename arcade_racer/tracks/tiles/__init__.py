"""Tile maps: validation, editing and share strings."""

"""Panels drawn over the world, and the composition of a whole frame."""

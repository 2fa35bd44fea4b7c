"""Builds a directory that plays the game with no Python installed: `python run.py build`. The game never imports it."""

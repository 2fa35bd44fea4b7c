"""Draws the moving parts of a town: signals, pedestrians, fares and the route to the goal."""

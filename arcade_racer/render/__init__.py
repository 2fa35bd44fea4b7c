"""Draws the world from frames.

No pixel depends on the wall clock, which only limits how much terrain is baked ahead in one frame.
"""

"""Recordings: the file format, and what can be read from it without drawing or simulating."""

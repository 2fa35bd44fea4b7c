"""Reads circuits from GPS logs, maps and drawings. Each parser only returns lines; `outline` extracts the lap.

Every format thus gets the same handling of pit stops, noise and fragments. A clean loop passes through unchanged, so it
keeps its records.
"""

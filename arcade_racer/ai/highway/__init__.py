"""Drivers for the highway: civilians, enemies, police and the autopilot."""

"""Particles, skid marks, moving lights and weather."""

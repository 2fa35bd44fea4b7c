"""Races, time trials and cups."""

"""Converts recordings of earlier formats at load."""

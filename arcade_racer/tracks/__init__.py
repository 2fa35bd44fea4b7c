"""Reads track files, GPS logs and maps, and converts them to roads."""

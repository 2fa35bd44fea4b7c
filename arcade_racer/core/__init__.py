"""Errors, file access, schema validation, units and other utilities that every package may use."""

"""Immutable value types that every layer shares. Units are metres, seconds and radians; y is up."""

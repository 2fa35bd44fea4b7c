"""Writes recordings and tracks as screenshots, videos, CSV, WAV and charts."""

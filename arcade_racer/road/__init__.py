"""The baked roads: highways, circuits and towns."""

"""Closed circuits and their racing lines."""

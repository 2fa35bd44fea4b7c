"""The callback through which a long operation reports its progress."""

from collections.abc import Callable

ProgressCallback = Callable[[str, float], None]  # takes the step's name and the fraction done; may raise to cancel


def ignore_progress(step: str, fraction: float) -> None:
    """Do nothing: the `ProgressCallback` for work whose progress is not displayed."""

"""Screenshot tests for users' drivers and scenarios. See docs/python.md."""

from arcade_racer.api.screenshots import assert_screenshot

__all__ = ["assert_screenshot"]

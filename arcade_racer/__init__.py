"""A top-down arcade racer whose computer drivers never cheat.

The names in `__all__`, `arcade_racer.testing` and `arcade_racer.gym` are the API: docs/python.md lists their public
members. All else is internal.
"""

import os

# Lazy, since every module's import passes through here and these load numpy, shapely and pymunk.
lazy from arcade_racer.api.run import Run, simulate
lazy from arcade_racer.scripting.view import BadInputError, Car, Controls, Event, Item, Reason, View

__all__ = ["BadInputError", "Car", "Controls", "Event", "Item", "Reason", "Run", "View", "simulate"]

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # standard output is the program's alone

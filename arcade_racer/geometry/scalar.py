"""Functions of single numbers and angles."""

import math


def clamp(value: float, low: float, high: float) -> float:
    """Return `value` limited to the range from `low` to `high`."""
    if value < low:
        return low
    if value > high:
        return high
    return value


def sign(value: float) -> int:
    """Return 1 if `value` is positive, -1 if it is negative, and otherwise 0."""
    if value > 0:
        return 1
    if value < 0:
        return -1
    return 0


def wrap_angle(angle: float) -> float:
    """Return the equivalent of `angle` between -pi and pi."""
    return (angle + math.pi) % math.tau - math.pi

"""The motion and growth of one cloud of a smoke screen, shared by the simulation and the renderer."""

import math

CLOUD_LIFETIME_S = 2.4
CLOUD_INTERVAL_TICKS = 4
_INHERITED_VELOCITY_FRACTION = 0.7
_DRAG_TIME_CONSTANT_S = 0.9
_MIN_RADIUS_M = 2.2
_MAX_RADIUS_M = 5.5
_GROWTH_TIME_CONSTANT_S = 0.3


def compute_cloud_drift(age_s: float) -> float:
    """Return the factor, in seconds, that turns the car's velocity at emission into the cloud's displacement."""
    return _INHERITED_VELOCITY_FRACTION * _DRAG_TIME_CONSTANT_S * (1 - math.exp(-age_s / _DRAG_TIME_CONSTANT_S))


def compute_cloud_radius(age_s: float) -> float:
    """Return a smoke cloud's radius in metres, `age_s` seconds after its emission."""
    return _MAX_RADIUS_M - (_MAX_RADIUS_M - _MIN_RADIUS_M) * math.exp(-age_s / _GROWTH_TIME_CONSTANT_S)

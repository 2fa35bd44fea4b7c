"""Gaps and overlaps between cars, along and across the road. A span is a (right, left) range of `u`."""

import math

from arcade_racer.geometry.scalar import clamp
from arcade_racer.model.cars import CarState
from arcade_racer.road.corridor import Corridor

INDICATOR_RANGE_LANES = 0.7  # from an indicating car to a point in the lane that it claims
LANE_CHANGE_DONE_LANES = 1 - INDICATOR_RANGE_LANES  # so this close to its new lane, a car must stop indicating
SWERVE_DELAY_S = 0.3
SWERVE_SPEED_MPS = 6.0
ALONGSIDE_GAP_M = 1.5


def compute_gap(rear: CarState, front: CarState) -> float:
    """Return the bumper-to-bumper distance along the road; negative if `rear` is alongside or ahead of `front`."""
    return front.s - rear.s - front.half_extent_s - rear.half_extent_s


def compute_world_gap(rear: CarState, front: CarState) -> float:
    """Return the bumper-to-bumper distance measured in world coordinates, because `s` is distorted in a hairpin."""
    du = front.u - rear.u
    dx, dy = front.x - rear.x, front.y - rear.y
    squared_distance = dx * dx + dy * dy - du * du
    distance = math.sqrt(squared_distance) if squared_distance > 0 else 0.0
    min_distance = (front.s - rear.s) / 2
    return (distance if distance > min_distance else min_distance) - front.half_extent_s - rear.half_extent_s


def compute_lateral_half_extent(car: CarState, angle: float) -> float:
    """Return half the width of road that `car` occupies when rotated by `angle` from the road's direction."""
    return (car.spec.width * abs(math.cos(angle)) + car.spec.length * abs(math.sin(angle))) / 2


def get_occupied_span(car: CarState) -> tuple[float, float]:
    """Return the range of `u` that `car` covers."""
    return car.u - car.half_extent_u, car.u + car.half_extent_u


def get_claimed_span(car: CarState, road: Corridor) -> tuple[float, float]:
    """Return the range of `u` that `car` covers, extended to the lane that it is indicating for."""
    indicator = car.controls.indicator
    if not indicator:
        return get_occupied_span(car)
    lane_u = road.get_lane_centre(road.get_lane_at(car.u + indicator * INDICATOR_RANGE_LANES * road.lane_width))
    return min(car.u, lane_u) - car.half_extent_u, max(car.u, lane_u) + car.half_extent_u


def is_blocking(span: tuple[float, float], u: float, half_width: float) -> bool:
    """Return whether the lateral range `span` overlaps a car at offset `u` that needs `half_width` on each side."""
    return span[0] - half_width < u < span[1] + half_width


def estimate_time_to_reach(me: CarState, car: CarState, speed: float) -> float:
    """Return the seconds until `me`, at `speed`, is alongside `car`; infinity if `car` is behind or faster."""
    if compute_gap(car, me) > ALONGSIDE_GAP_M:
        return math.inf
    distance = compute_gap(me, car) - ALONGSIDE_GAP_M
    if distance <= 0:
        return 0.0
    closing_speed = speed - car.longitudinal_speed
    return distance / closing_speed if closing_speed > 0 else math.inf


def estimate_time_to_clear(me: CarState, span: tuple[float, float], target_u: float, half_width: float) -> float:
    """Return the seconds that `me` needs, swerving towards `target_u`, to be `half_width` beyond the range `span`."""
    if target_u > me.u:
        direction, far_edge = 1, span[1]
    else:
        direction, far_edge = -1, span[0]
    distance = (far_edge - me.u) * direction + half_width
    swerve_fraction = clamp(me.lateral_speed * direction / SWERVE_SPEED_MPS, -1.0, 1.0)
    return SWERVE_DELAY_S * (1 - swerve_fraction) + distance / SWERVE_SPEED_MPS

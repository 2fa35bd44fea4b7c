"""Steering behaviours that choose the lateral offset `u`. A driver chains them, and a later one takes priority.

A cruising driver targets the nearest lane's centre, not its current `u`, or it would drift across the road in a bend.
"""

import math

from arcade_racer.ai.spacing import estimate_time_to_clear, estimate_time_to_reach, get_claimed_span, is_blocking
from arcade_racer.geometry.scalar import clamp, sign
from arcade_racer.model.cars import CarState
from arcade_racer.model.observation import CorridorObservation

EDGE_MARGIN_M = 1.6
EDGE_LOOKAHEAD_S = 1.2  # a road that narrows within this time counts as narrow

AVOIDANCE_RANGE_M = 55.0  # about what a player sees
AVOIDANCE_HORIZON_S = 1.6
AVOIDANCE_MARGIN_M = 0.5
DEAD_AHEAD_M = 0.8  # a car within this lateral distance can be passed on either side
COST_PER_M_FROM_DESIRED = 0.25
COST_PER_M_MOVED = 0.1
BLOCKED_COST = 3.0
CRASH_COST = 12.0


def get_nearest_lane_centre(view: CorridorObservation) -> float:
    """Return the `u` of the centre of the lane that is nearest to the driver's car."""
    return view.road.get_lane_centre(view.road.get_lane_at(view.me.u))


def aim_past_target(me: CarState, target: CarState, bias: float) -> float:
    """Return the `u` that is `bias` metres beyond `target`, on the far side from `me`.

    Contact then comes while `me` is still turning in. Aiming at the target itself would only end alongside it.
    """
    return target.u + (sign(target.u - me.u) or 1) * bias


def apply_separation(view: CorridorObservation, target_u: float, radius: float, strength: float) -> float:
    """Return `target_u` shifted away from each car within `radius`, a hunted one included.

    Each shift falls linearly with distance, from `strength` metres to 0.
    """
    me = view.me
    for car in view.find_neighbours(radius, radius):
        distance = math.hypot(car.u - me.u, car.s - me.s)
        if 0 < distance < radius:
            target_u -= (sign(car.u - me.u) or 1) * (1 - distance / radius) * strength
    return target_u


def clamp_to_road(
    view: CorridorObservation, target_u: float, margin: float = EDGE_MARGIN_M, half_width: float = math.inf
) -> float:
    """Clamp `target_u` to `margin` metres inside the road's edges, both at the car and a short time ahead.

    The road counts as no wider than `half_width` on each side of its centre.
    """
    right, left = view.road.get_edges(view.me.s)
    next_right, next_left = view.road.get_edges(view.me.s + EDGE_LOOKAHEAD_S * abs(view.me.speed))
    return clamp_to_edges(target_u, (max(right, next_right), min(left, next_left)), margin, half_width)


def clamp_to_edges(target_u: float, edges: tuple[float, float], margin: float, half_width: float = math.inf) -> float:
    """Clamp `target_u` to `margin` metres inside `edges` (right, left), each at most `half_width` from their centre."""
    right, left = edges
    centre = (right + left) / 2
    max_offset = max(min((left - right) / 2, half_width) - margin, 0.0)
    return clamp(target_u, centre - max_offset, centre + max_offset)


def choose_open_offset(
    view: CorridorObservation, desired_u: float, speed: float, ignored_car: CarState | None = None
) -> float:
    """Return `desired_u`, or the best lane centre near it, that is free of traffic at `speed` and reachable in time."""
    me = view.me
    road = view.road
    obstacles = [
        (get_claimed_span(car, road), time_to_reach)
        for car in view.find_neighbours(2 * me.spec.length, AVOIDANCE_RANGE_M)
        if car is not ignored_car and (time_to_reach := estimate_time_to_reach(me, car, speed)) < AVOIDANCE_HORIZON_S
    ]
    desired_u = clamp_to_road(view, desired_u)
    if not obstacles:
        return desired_u
    half_width = me.spec.width / 2 + AVOIDANCE_MARGIN_M

    def compute_cost(u: float) -> float:
        """Return the cost of steering for offset `u`: its distance, and the cars that block it or the way to it."""
        cost = COST_PER_M_FROM_DESIRED * abs(u - desired_u) + COST_PER_M_MOVED * abs(u - me.u)
        for span, time_to_reach in obstacles:
            if is_blocking(span, u, half_width):
                cost += BLOCKED_COST + CRASH_COST * (1 - time_to_reach / AVOIDANCE_HORIZON_S)
                continue
            distance_to_obstacle = ((span[0] + span[1]) / 2 - me.u) * sign(u - me.u)
            must_cross = DEAD_AHEAD_M < distance_to_obstacle < abs(u - me.u)
            if must_cross and time_to_reach < estimate_time_to_clear(me, span, u, half_width):
                cost += CRASH_COST
        return cost

    lanes = road.get_lanes(me.s + EDGE_LOOKAHEAD_S * abs(me.speed))
    best_u = min((desired_u, *map(road.get_lane_centre, lanes)), key=compute_cost)
    return clamp_to_road(view, best_u)

"""Speed rules. Each returns a `SpeedRequest`; a driver obeys the slowest, and reports its reason."""

import math
from collections.abc import Iterable

from msgspec import Struct

from arcade_racer.ai.spacing import (
    compute_gap,
    estimate_time_to_clear,
    get_claimed_span,
    get_occupied_span,
    is_blocking,
)
from arcade_racer.geometry.scalar import clamp
from arcade_racer.model.cars import CarState
from arcade_racer.model.controls import SpeedRequest
from arcade_racer.model.observation import CorridorObservation, SpeedLimitAhead

SCAN_DISTANCE_M = 25.0
SCAN_TIME_S = 2.5
SIDE_MARGIN_M = 0.45
PASSING_HEADWAY_S = 0.2  # to a car that is being steered round
PASSING_GAP_M = 1.0
BARGING_SPEED_MPS = 7.0
YIELD_SPEED_DROP_MPS = 2.0  # below the current speed, to let an indicating car in

STATION_GAIN_PER_S = 1.3
MAX_CATCH_UP_MPS = 20.0
MAX_DROP_BACK_MPS = 9.0
MAX_STATION_SPEED_DROP_MPS = 4.5  # no emergency stops: a target that brakes hard is overshot
MIN_STATION_SPEED_MPS = 12.0

CORNERING_GRIP_FRACTION = 0.55  # of the tyres' lateral limit
CORNER_BRAKING_MPS2 = 13.0
CORNER_LOOKAHEAD_M = 10.0
MIN_TURNAROUND_YAW = math.radians(50)
TURNAROUND_SPEED_MPS = 8.0
NO_SPEED_LIMIT = SpeedRequest(math.inf, 0.0, "free")


class CarFollowingParams(Struct, frozen=True):
    """The parameters of the car-following model."""

    headway_s: float
    standstill_gap_m: float  # leaves space to steer round the car ahead
    braking_mps2: float  # the deceleration that the driver plans with
    settling_time_s: float  # over which a gap error is corrected
    is_aggressive: bool = False  # relies on steering to miss a car, and pushes past one that it cannot avoid


AGGRESSIVE_FOLLOWING = CarFollowingParams(
    headway_s=0.05, standstill_gap_m=3.0, braking_mps2=24.0, settling_time_s=0.45, is_aggressive=True
)
LANE_END_FOLLOWING = CarFollowingParams(headway_s=0.0, standstill_gap_m=15.0, braking_mps2=4.0, settling_time_s=1.0)


def select_slowest(*requests: SpeedRequest) -> SpeedRequest:
    """Return the first of `requests` that has the lowest speed."""
    slowest = requests[0]
    for request in requests:  # a third of the cost of `min` with a key, for every car in every tick
        if request.speed < slowest.speed:
            slowest = request
    return slowest


def compute_following_speed(
    view: CorridorObservation, target_u: float, params: CarFollowingParams, ignored_car: CarState | None = None
) -> SpeedRequest:
    """Return the speed that stays behind every car ahead between the current offset and `target_u`.

    The driver also eases off for a car that indicates into its path.
    """
    me = view.me
    slowest = NO_SPEED_LIMIT
    half_width = me.spec.width / 2 + SIDE_MARGIN_M
    if me.u < target_u:
        right, left = me.u - half_width, target_u + half_width
    else:
        right, left = target_u - half_width, me.u + half_width
    for car in view.find_neighbours(0.0, SCAN_DISTANCE_M + SCAN_TIME_S * abs(me.speed)):
        is_relevant = car.controls.indicator or right - car.half_extent_u < car.u < left + car.half_extent_u
        if car is ignored_car or not is_relevant:
            continue
        span = get_occupied_span(car)
        gap = compute_gap(me, car)
        lead_speed = max(car.longitudinal_speed, 0.0)
        spare_distance = gap - params.standstill_gap_m - params.headway_s * lead_speed
        is_blocking_target = is_blocking(span, target_u, half_width)
        if is_blocking_target:
            request = compute_approach_speed(me, lead_speed, spare_distance, params, "following")
        elif span[0] < left and span[1] > right:
            closing_speed = me.speed - lead_speed
            if (
                params.is_aggressive
                and gap > closing_speed * estimate_time_to_clear(me, span, target_u, half_width) > 0
            ):
                continue
            spare_distance = gap - PASSING_GAP_M - PASSING_HEADWAY_S * lead_speed
            request = compute_approach_speed(me, lead_speed, spare_distance, params, "following")
        elif gap > PASSING_GAP_M and is_blocking(get_claimed_span(car, view.road), target_u, half_width):
            following = compute_approach_speed(me, lead_speed, spare_distance, params, "")
            request = SpeedRequest(max(following.speed, me.speed - YIELD_SPEED_DROP_MPS), 0.0, "making_room")
        else:
            continue
        if request.speed < BARGING_SPEED_MPS and (params.is_aggressive or (car.wrecked and not is_blocking_target)):
            request = SpeedRequest(BARGING_SPEED_MPS, 0.0, "barging")
        if request.speed < slowest.speed:
            slowest = request
    return slowest


def compute_lane_end_speed(me: CarState, remaining_distance: float) -> SpeedRequest:
    """Return the speed from which `me` can stop short of a lane end `remaining_distance` metres ahead."""
    if remaining_distance == math.inf:
        return NO_SPEED_LIMIT
    spare_distance = remaining_distance - LANE_END_FOLLOWING.standstill_gap_m
    return compute_approach_speed(me, 0.0, spare_distance, LANE_END_FOLLOWING, "lane_end")


def compute_station_keeping_speed(me: CarState, target: CarState, offset: float, reason: str) -> SpeedRequest:
    """Return the speed that takes `me` to `offset` metres ahead of `target`, and matches its speed there."""
    correction = clamp((target.s + offset - me.s) * STATION_GAIN_PER_S, -MAX_DROP_BACK_MPS, MAX_CATCH_UP_MPS)
    speed = max(target.longitudinal_speed + correction, me.speed - MAX_STATION_SPEED_DROP_MPS, MIN_STATION_SPEED_MPS)
    return SpeedRequest(speed, 0.0, reason)


def compute_turnaround_speed(me: CarState) -> SpeedRequest:
    """Return a low speed, for a tight turn, if `me` points across or against the road; otherwise no limit."""
    return SpeedRequest(TURNAROUND_SPEED_MPS, 0.0, "turning") if abs(me.yaw) > MIN_TURNAROUND_YAW else NO_SPEED_LIMIT


def compute_cornering_speed(view: CorridorObservation) -> SpeedRequest:
    """Return the speed from which the car can slow for each bend ahead, with grip to spare for a swerve."""
    me = view.me
    braking_distance = me.speed * me.speed / (2 * CORNER_BRAKING_MPS2)
    bends = view.road.find_bends(me.s, CORNER_LOOKAHEAD_M + braking_distance)
    if not bends:
        return NO_SPEED_LIMIT
    grip = CORNERING_GRIP_FRACTION * me.spec.lateral_limit
    limits = ((distance, math.sqrt(grip * radius)) for distance, radius in bends)
    return _compute_speed_for_limits(me, limits, CORNER_BRAKING_MPS2, "curve")


def compute_steerable_speed(view: CorridorObservation) -> SpeedRequest:
    """Return the highest speed at which a car can follow its steering: the lower of the turnaround and bend speeds."""
    return select_slowest(compute_turnaround_speed(view.me), compute_cornering_speed(view))


def _compute_speed_for_limits(
    me: CarState, limits: Iterable[SpeedLimitAhead], braking: float, reason: str
) -> SpeedRequest:
    """Return the highest speed from which `braking` (m/s²) meets each of `limits`, a (distance, speed) pair."""
    min_speed = NO_SPEED_LIMIT.speed
    is_braking = False
    for distance, speed in limits:
        allowed_speed = speed if distance <= 0 else (speed * speed + 2 * braking * distance) ** 0.5
        if allowed_speed < min_speed:
            min_speed = allowed_speed
            is_braking = distance > 0
    acceleration = -braking * me.speed / min_speed if is_braking else 0.0
    return SpeedRequest(min_speed, acceleration, reason)


def compute_approach_speed(
    me: CarState, lead_speed: float, spare_distance: float, params: CarFollowingParams, reason: str
) -> SpeedRequest:
    """Return the speed and acceleration that close `spare_distance` metres on an object moving at `lead_speed`.

    Far away it follows a constant-deceleration curve. Close up, the closing speed is proportional to the distance.
    """
    closing_speed = max(me.speed - lead_speed, 0.0)
    braking = params.braking_mps2
    settling_time = params.settling_time_s
    knee_speed = braking * settling_time  # the closing speed at which the two laws meet
    if spare_distance < knee_speed * settling_time:
        speed = max(lead_speed + spare_distance / settling_time, 0.0)
        return SpeedRequest(speed, -closing_speed / settling_time, reason)
    max_closing_speed = math.sqrt(2 * braking * spare_distance - knee_speed * knee_speed)
    return SpeedRequest(lead_speed + max_closing_speed, -braking * closing_speed / max_closing_speed, reason)

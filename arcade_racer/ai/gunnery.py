"""Geometric tests that tell an armed driver when to use each weapon."""

import math
from collections.abc import Callable, Iterable

from arcade_racer.model.cars import CarState

BULLET_SPEED_MPS = 90.0  # an estimate, for leading a target
ENEMY_MARGIN_M = 0.55
BYSTANDER_MARGIN_M = 0.8
SIGHT_RANGE_M = 55.0  # about what a player sees
MISSILE_CONE_SLOPE = 0.5  # metres sideways per metre ahead
REAR_WEAPON_RANGE_M = 22.0


def find_car_in_line_of_fire(
    me: CarState, cars: Iterable[CarState], is_enemy: Callable[[CarState], bool]
) -> CarState | None:
    """Return the nearest of `cars` that a bullet fired now by `me` would hit, or None.

    A car for which `is_enemy` is false has a wider margin, so that a near miss on it counts.
    """
    nearest_distance = SIGHT_RANGE_M
    nearest_car = None
    for car in cars:
        flight_time = math.hypot(car.x - me.x, car.y - me.y) / BULLET_SPEED_MPS
        ahead, left = me.to_local(car.x + (car.vx - me.vx) * flight_time, car.y + (car.vy - me.vy) * flight_time)
        if not 0 < ahead < nearest_distance:
            continue
        margin = ENEMY_MARGIN_M if is_enemy(car) else BYSTANDER_MARGIN_M
        if abs(left) < car.half_extent_u + margin:
            nearest_distance = ahead
            nearest_car = car
    return nearest_car


def is_in_missile_range(me: CarState, car: CarState) -> bool:
    """Return whether `car` is within sight, in the cone ahead of `me` where a missile is worth launching."""
    ahead, left = me.to_local(car.x, car.y)
    return me.spec.length < ahead < SIGHT_RANGE_M and abs(left) < MISSILE_CONE_SLOPE * ahead


def is_close_behind(me: CarState, car: CarState, max_lateral_offset: float = 3.0) -> bool:
    """Return whether `car` would drive into a mine, oil or smoke dropped by `me`. A blinded car does not count."""
    ahead, left = me.to_local(car.x, car.y)
    return -REAR_WEAPON_RANGE_M < ahead < -me.spec.length and abs(left) < max_lateral_offset and not car.blind

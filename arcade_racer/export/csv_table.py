"""Writes frames as CSV, with one row per car per tick."""

import csv
from collections.abc import Iterable
from typing import TextIO

from arcade_racer.core.stored_keys import get_by_key
from arcade_racer.core.units import TICKS_PER_SECOND
from arcade_racer.model.frame import CarFlag, Frame
from arcade_racer.road.stored_track import Road

SWITCH_COLUMNS = ("handbrake", "boost", "fire", "smoke", "beacon", "warning")
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
FLAG_COLUMNS = {
    "spinning": CarFlag.SPINNING,
    "drifting": CarFlag.DRIFTING,
    "blind": CarFlag.BLIND,
    "ghost": CarFlag.GHOST,
    "wrecked": CarFlag.WRECKED,
}
COLUMN_NAMES = (
    *("tick", "car", "role", "x", "y", "heading", "vx", "vy", "level", "length", "width", "throttle", "brake", "steer"),
    *SWITCH_COLUMNS,
    *("indicator", "turret", "reason", "seconds", "health"),
    *FLAG_COLUMNS,
    *("special", "s", "u", "lap"),
)


def write_csv(frames: Iterable[Frame], file: TextIO, road: Road) -> None:
    """Write a header, then one row per car per frame. `s` and `u` are measured on `road`."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(COLUMN_NAMES)
    previous_s_by_car: dict[int, float] = {}
    for frame in frames:
        seconds = round(frame.tick / TICKS_PER_SECOND, 4)
        for car_id, car in frame.cars.items():
            spec = car.spawn.spec
            controls = car.controls
            level = 1 if car.flags & CarFlag.ON_BRIDGE else 0
            row = [
                *(frame.tick, car_id, car.spawn.role, car.x, car.y, car.heading, car.vx, car.vy, level),
                *(spec.length, spec.width, controls.throttle, controls.brake, controls.steer),
                *(int(get_by_key(controls, switch)) for switch in SWITCH_COLUMNS),
                *(controls.indicator, controls.turret, _escape_formula(car.reason), seconds, car.health),
                *(1 if car.flags & flag else 0 for flag in FLAG_COLUMNS.values()),
                int(controls.special),
                *_locate_car(frame, car_id, road, previous_s_by_car),
            ]
            writer.writerow(row)


def _locate_car(frame: Frame, car_id: int, road: Road, previous_s_by_car: dict[int, float]) -> tuple[float | None, ...]:
    """Return the car's `s`, `u` and lap, with None for any that the road lacks.

    `previous_s_by_car` holds the start of each car's next search, and is updated.
    """
    if not road.has_centre_line:
        return None, None, None
    car = frame.cars[car_id]
    s_hint = previous_s_by_car.get(car_id)
    lap = None
    if standing := frame.status.find_standing(car_id):
        s_hint = standing.s
        lap = min(standing.laps + 1, frame.status.lap_count or 0)
    s, u = road.path.to_frenet((car.x, car.y), s_hint)
    previous_s_by_car[car_id] = s
    return round(s, 2), round(u, 2), lap


def _escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{text}" if text.startswith(FORMULA_PREFIXES) else text

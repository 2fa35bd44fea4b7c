"""Stereo gains and Doppler shift for a sound at a world position. North is up, so left and right match the screen."""

import math
from collections.abc import Sequence

import numpy as np

from arcade_racer.model.frame import CarFrame, Frame

SPEED_OF_SOUND_MPS = 343.0
MAX_CLOSING_SPEED_MPS = 90.0
LISTENER_HEIGHT_M = 9.0  # above the road, so that a car passing close by pans smoothly
MAX_PAN = 0.85
SPLIT_SCREEN_PAN = 0.45

StereoGains = tuple[float, float]  # left and right
CENTRE_GAINS: StereoGains = (1.0, 1.0)


class Listeners:
    """The cars from which one frame is heard.

    With several, a sound is heard by the nearest, and is panned towards that listener's side of the split screen.
    """

    def __init__(self, frame: Frame, listener_ids: Sequence[int]) -> None:
        """Use those of `listener_ids` that exist in `frame`, or else the followed car."""
        self.frame = frame
        self.ids = [car_id for car_id in listener_ids if car_id in frame.cars] or [frame.focus_car_id]
        self.cars = [frame.cars[car_id] for car_id in self.ids]

    def compute_gains(self, x: float, y: float, half_gain_distance_m: float, range_m: float) -> StereoGains:
        """Return the gains of a sound at (x, y): about half at `half_gain_distance_m`, and zero at `range_m`."""
        listener_index = self._find_nearest_listener_index(x, y)
        listener = self.cars[listener_index]
        distance = math.hypot(x - listener.x, y - listener.y)
        range_fade = max(1 - (distance / range_m) ** 2, 0.0)
        level = range_fade / math.sqrt(1 + 3 * (distance / half_gain_distance_m) ** 2)
        pan = MAX_PAN * (x - listener.x) / math.hypot(distance, LISTENER_HEIGHT_M)
        if len(self.cars) > 1:
            viewport_pan = SPLIT_SCREEN_PAN if listener_index % 2 else -SPLIT_SCREEN_PAN
            pan = pan * (1 - SPLIT_SCREEN_PAN) + viewport_pan
        return level * math.sqrt(1 - pan), level * math.sqrt(1 + pan)

    def compute_doppler_ratio(self, source: CarFrame) -> float:
        """Return the pitch ratio of `source` as the nearest listener hears it: above 1 while they approach."""
        listener = self.cars[self._find_nearest_listener_index(source.x, source.y)]
        dx, dy = source.x - listener.x, source.y - listener.y
        distance = math.hypot(dx, dy, LISTENER_HEIGHT_M / 2)
        closing_speed = ((listener.vx - source.vx) * dx + (listener.vy - source.vy) * dy) / distance
        return SPEED_OF_SOUND_MPS / (SPEED_OF_SOUND_MPS - min(closing_speed, MAX_CLOSING_SPEED_MPS))

    def find_nearest_cars(self, max_cars: int, max_sirens: int, range_m: float) -> tuple[list[int], list[int]]:
        """Return the ids of the nearest cars within `range_m` that are not listeners, and of those with a siren on."""
        cars = self.frame.cars
        xs, ys = cars.states[:, 0], cars.states[:, 1]
        squared_distances = np.min([(xs - car.x) ** 2 + (ys - car.y) ** 2 for car in self.cars], axis=0)
        rows_in_range = np.flatnonzero(squared_distances < range_m**2)
        sorted_rows = rows_in_range[squared_distances[rows_in_range].argsort()].tolist()
        nearest_ids = [cars.spawns[row].id for row in sorted_rows[: max_cars + len(self.ids)]]
        siren_ids = [cars.spawns[row].id for row in sorted_rows if cars.controls[row].beacon]
        nearest_ids = [car_id for car_id in nearest_ids if car_id not in self.ids]
        return nearest_ids[:max_cars], siren_ids[:max_sirens]

    def get_existing_cars(self, car_ids: Sequence[int]) -> list[CarFrame]:
        """Return the cars for `car_ids`, skipping any that are not in the frame."""
        return [self.frame.cars[car_id] for car_id in car_ids if car_id in self.frame.cars]

    def _find_nearest_listener_index(self, x: float, y: float) -> int:
        """Return the index in `cars` of the car nearest to (`x`, `y`)."""
        if len(self.cars) == 1:
            return 0
        distances = [math.hypot(x - car.x, y - car.y) for car in self.cars]
        return distances.index(min(distances))

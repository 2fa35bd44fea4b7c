"""Tracks the police pursuit of a taxi, which ends with an escape or an arrest."""

import math
from collections.abc import Mapping

import shapely

from arcade_racer.ai.highway.police import PursuitTimer
from arcade_racer.ai.town.obstacle_avoidance import Obstacle
from arcade_racer.core.units import DT
from arcade_racer.model.cars import CarState
from arcade_racer.model.events import Event, EventKind
from arcade_racer.road.town.town import Town
from arcade_racer.sim.world import World

ESCAPE_POINTS = 300
MIN_ESCAPE_DISTANCE_M = 45.0  # a pursuit that times out with the police nearer than this scores nothing
STATIONARY_SPEED_MPS = 2.5
ARREST_RADIUS_M = 8.0
ESCAPE_PROBE_DISTANCE_M = 3.5  # ahead of the car's nose
ARREST_TIME_S = 2.5


class PoliceChase:
    """The state of the patrols' pursuit of the player, and of its arrest."""

    def __init__(self, world: World[Town], pursuits: Mapping[int, PursuitTimer]) -> None:
        """Start with no pursuit. `pursuits` maps each patrol's car id to its timer."""
        self._world = world
        self._pursuits = pursuits
        self.pursuit_fraction = 0.0  # the largest fraction of its pursuit time that any patrol has left
        self.arrest_progress = 0.0  # from 0 to 1
        self._pursuer_ids: set[int] = set()

    def update(self, player: CarState) -> list[Event]:
        """Advance the pursuit and the arrest of `player` by one tick; return an event if the pursuit starts or ends."""
        world = self._world
        time = world.tick * DT
        was_pursued = self.pursuit_fraction > 0
        previous_pursuer_ids = self._pursuer_ids
        pursuers = [car for car in world.cars.values() if car.controls.beacon]
        self._pursuer_ids = {car.id for car in pursuers}
        fractions = (max(self._pursuits[car.id].get_remaining_fraction(time), 0.01) for car in pursuers)
        self.pursuit_fraction = max(fractions, default=0.0)
        is_stopped_by_police = player.ground_speed < STATIONARY_SPEED_MPS and any(
            math.hypot(car.state.x - player.x, car.state.y - player.y) < ARREST_RADIUS_M for car in pursuers
        )
        change = DT / ARREST_TIME_S if is_stopped_by_police and not self._is_clear_ahead(player) else -DT
        self.arrest_progress = min(max(self.arrest_progress + change, 0.0), 1.0)
        if self.pursuit_fraction and not was_pursued:
            return [Event(EventKind.POLICE_ALERTED, player.id, player.x, player.y)]
        if was_pursued and not self.pursuit_fraction:
            nearby_ids = world.find_car_ids_within(player.x, player.y, MIN_ESCAPE_DISTANCE_M)
            points = ESCAPE_POINTS if previous_pursuer_ids.isdisjoint(nearby_ids) else 0
            return [Event(EventKind.GETAWAY, player.id, player.x, player.y, value=points)]
        return []

    def _is_clear_ahead(self, player: CarState) -> bool:
        """Return whether the ground just ahead of `player` is drivable and free of other cars."""
        obstacles = [Obstacle.from_car(car.state) for car in self._world.cars.values() if car.id != player.id]
        distances = [player.spec.length / 2 + fraction * ESCAPE_PROBE_DISTANCE_M for fraction in (0.3, 1.0)]
        dx, dy = math.cos(player.heading), math.sin(player.heading)
        probes = [(player.x + distance * dx, player.y + distance * dy) for distance in distances]
        if not shapely.contains_xy(self._world.road.geometry.drivable, probes).all():
            return False
        half_width = player.spec.width / 2
        return all(obstacle.compute_distance(*probe, 0.0) > half_width for obstacle in obstacles for probe in probes)

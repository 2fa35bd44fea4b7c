"""A rival in a battle: wraps a racer or drifter, biases its choice of line, and operates the weapons.

It does not know the standings, and treats a player like any other car.
"""

import math
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from arcade_racer.ai.control import steer_along_arc
from arcade_racer.ai.gunnery import SIGHT_RANGE_M, find_car_in_line_of_fire, is_close_behind, is_in_missile_range
from arcade_racer.ai.impairments import apply_blindness, drive_wreck
from arcade_racer.ai.lateral import aim_past_target, clamp_to_road
from arcade_racer.ai.racing import racecraft
from arcade_racer.ai.racing.racecraft import LineSelector, PredictedConflict
from arcade_racer.ai.spacing import compute_gap
from arcade_racer.model.cars import CarState
from arcade_racer.model.controls import Reason
from arcade_racer.model.events import EventKind
from arcade_racer.model.items import ItemKind, ItemState
from arcade_racer.model.observation import CircuitObservation, Decision, Driver
from arcade_racer.road.circuit.circuit import Circuit

REAR_SIGHT_M = 25.0
HAZARD_CLEARANCE_M = 0.6
ATTRACTION_RANGE_M = 6.0
# Weights in the choice of a line. A car in the way weighs about 1, and a negative weight attracts.
HAZARD_WEIGHT = 1.5
PICKUP_WEIGHT = -0.22
TARGET_WEIGHT = -0.06
GRUDGE_TARGET_WEIGHT = -0.14
BLOCKING_WEIGHT = -0.05
LINE_OF_FIRE_WEIGHT = 0.5
MIN_AIMING_GAP_M = 14.0  # any nearer, it prefers to pass
EVASION_DURATION_S = 1.2
LOW_HEALTH_FRACTION = 0.75
GRUDGE_DAMAGE_THRESHOLD = 40.0
HEAVY_HIT_DAMAGE = 50.0  # what a blast, a spin-out or a wreck adds to a grudge
MAX_RAM_OFFSET_M = 5.0
RAM_OVERSHOOT_M = 1.0
MAX_RAM_GRIP_FRACTION = 0.5  # it does not ram in a bend that needs more of its grip
RAM_WARNING_S = 0.5
RAM_DURATION_S = 0.6
RAM_INTERVAL_S = 4.0


class Fighter:
    """Adds tactics and weapons to `driver`, updated every `reaction_seconds`."""

    def __init__(self, driver: Driver[Circuit], line_selector: LineSelector | None, reaction_seconds: float) -> None:
        """`line_selector` is that of `driver`, or None if `driver` always keeps to one line."""
        self._driver = driver
        self._line_selector = line_selector
        self._reaction_seconds = reaction_seconds
        self.damage_by_driver: Counter[int] = Counter()  # damage received, by the attacker's driver id
        self._next_update_time = 0.0
        self._evasion_end_time = 0.0
        self._ram_start_time = -math.inf
        self._switches = {"fire": False, "special": False, "smoke": False}

    @property
    def grudge_driver_id(self) -> int | None:
        """The id of the driver that has done this car the most damage, once that reaches the threshold."""
        worst = self.damage_by_driver.most_common(1)
        return next((driver_id for driver_id, damage in worst if damage >= GRUDGE_DAMAGE_THRESHOLD), None)

    def drive(self, view: CircuitObservation) -> Decision:
        """Return the wrapped driver's decision, with weapon switches, ramming and the effect of smoke applied."""
        me = view.me
        if view.events:
            self._record_damage(view)
        if me.wrecked:
            return drive_wreck(me)
        if view.time >= self._next_update_time:
            self._next_update_time = view.time + self._reaction_seconds
            self._update_tactics(view)
        controls, reason = self._apply_ramming(view, self._driver.drive(view))
        decision = replace(controls, **self._switches), reason
        return apply_blindness(me, decision, view.time) if me.blind else decision

    def _record_damage(self, view: CircuitObservation) -> None:
        """Add the damage in the latest events to `damage_by_driver`, and clear the grudge after any takedown."""
        me = view.me
        driver_ids = {car.id: car.driver_id for car in view.cars}
        for event in view.events:
            attacker_id = None
            damage = HEAVY_HIT_DAMAGE
            if event.kind in (EventKind.HIT, EventKind.CONTACT) and event.other == me.id:
                attacker_id = event.car
                damage = event.value
                self._evasion_end_time = view.time + (EVASION_DURATION_S if event.kind == EventKind.HIT else 0.0)
            elif event.kind in (EventKind.SPIN_OUT, EventKind.WRECK) and event.car == me.id:
                attacker_id = event.other
            elif event.kind == EventKind.BLAST and math.hypot(event.x - me.x, event.y - me.y) < event.value:
                attacker_id = event.car
            elif event.kind == EventKind.TAKEDOWN and event.car == me.id and self.grudge_driver_id is not None:
                del self.damage_by_driver[self.grudge_driver_id]
            if attacker_id in driver_ids and attacker_id != me.id:
                self.damage_by_driver[driver_ids[attacker_id]] += round(damage)

    def _update_tactics(self, view: CircuitObservation) -> None:
        """Set the weapon switches, and the conflicts that bias the wrapped driver's choice of line."""
        me = view.me
        enemies = [car for car in view.find_neighbours(REAR_SIGHT_M, SIGHT_RANGE_M) if not car.shielded]
        self._switches = {
            "fire": find_car_in_line_of_fire(me, enemies, lambda car: True) is not None,
            "special": any(is_in_missile_range(me, car) for car in enemies),
            "smoke": any(is_close_behind(me, car) for car in enemies),
        }
        if self._line_selector:
            conflicts = [*self._iter_item_conflicts(view), *self._iter_car_conflicts(view, enemies)]
            self._line_selector.extra_conflicts = conflicts

    def _iter_item_conflicts(self, view: CircuitObservation) -> Iterator[PredictedConflict]:
        """Yield conflicts that attract the line to useful pickups, and repel it from other cars' mines and oil."""
        me = view.me
        for item in view.find_items(0.0, SIGHT_RANGE_M):
            if item.gives and _is_pickup_useful(me, item):
                yield PredictedConflict(item.s, item.u, ATTRACTION_RANGE_M, 0, PICKUP_WEIGHT)
            elif item.kind in (ItemKind.MINE, ItemKind.OIL) and item.owner != me.id and not me.shielded:
                half_width = item.radius + me.spec.width / 2 + HAZARD_CLEARANCE_M
                yield PredictedConflict(item.s, item.u, half_width, 0, HAZARD_WEIGHT)

    def _iter_car_conflicts(self, view: CircuitObservation, enemies: list[CarState]) -> Iterator[PredictedConflict]:
        """Yield conflicts that align the car with `enemies` ahead, and block those behind or evade their fire."""
        me = view.me
        aim_s = me.s + racecraft.compute_lookahead_distance(me)
        for car in enemies:
            if compute_gap(me, car) > MIN_AIMING_GAP_M and me.ammo:
                weight = GRUDGE_TARGET_WEIGHT if car.driver_id == self.grudge_driver_id else TARGET_WEIGHT
                yield PredictedConflict(car.s, car.u, ATTRACTION_RANGE_M, 0, weight)
            elif compute_gap(car, me) > 0 and view.time < self._evasion_end_time:
                yield PredictedConflict(aim_s, car.u, me.spec.width + HAZARD_CLEARANCE_M, 0, LINE_OF_FIRE_WEIGHT)
            elif compute_gap(car, me) > me.spec.length:
                yield PredictedConflict(aim_s, car.u, ATTRACTION_RANGE_M, 0, BLOCKING_WEIGHT)

    def _apply_ramming(self, view: CircuitObservation, decision: Decision) -> Decision:
        """Return `decision`, changed to warn and then steer into a car alongside if there is one to ram.

        The victim is the driver that the grudge is against, or any car while this one is shielded.
        """
        me = view.me
        controls, reason = decision
        elapsed_s = view.time - self._ram_start_time
        is_in_control = not (me.drifting or me.spinning) and controls.throttle > 0
        is_cooling_down = RAM_WARNING_S + RAM_DURATION_S < elapsed_s < RAM_INTERVAL_S
        if not is_in_control or is_cooling_down or not (me.shielded or self.damage_by_driver):
            return decision
        victims = (
            car
            for car in view.find_neighbours(me.spec.length, me.spec.length)
            if not car.shielded and (me.shielded or car.driver_id == self.grudge_driver_id)
        )
        victim = next((car for car in victims if abs(car.u - me.u) < MAX_RAM_OFFSET_M), None)
        if victim is None:
            return decision
        aim_s = me.s + racecraft.compute_lookahead_distance(me)
        cornering_acceleration = me.speed**2 * abs(view.road.path.get_curvature(aim_s))
        if cornering_acceleration > MAX_RAM_GRIP_FRACTION * me.spec.lateral_limit:
            return decision
        if elapsed_s > RAM_INTERVAL_S:
            self._ram_start_time = view.time
        if view.time < self._ram_start_time + RAM_WARNING_S:
            return replace(controls, warning=True), reason
        aim_u = clamp_to_road(view, aim_past_target(me, victim, RAM_OVERSHOOT_M))
        aim = view.road.path.to_world(aim_s, aim_u)
        return replace(controls, steer=steer_along_arc(me, aim)), Reason("ramming", aim)


def _is_pickup_useful(me: CarState, item: ItemState) -> bool:
    """Return whether the pickup `item` is worth collecting: a repair only at low health, and any other always."""
    return item.gives != "repair" or me.health < LOW_HEALTH_FRACTION * me.spec.health

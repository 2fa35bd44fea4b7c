"""Tests that rivals pass a car that has stopped across the road."""

import math
from itertools import pairwise
from random import Random

import pytest
from msgspec.structs import replace

from arcade_racer.ai.racing.skill import SKILLS
from arcade_racer.model.controls import Controls, Reason
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.race.grid import DRIFT_CAR
from arcade_racer.session.session import Session
from tests.support.bad_states import add_racer
from tests.support.racing import BUNDLED_CIRCUITS, load_cached_circuit, make_track_from_points, mark_soak_after
from tests.support.scenario import ConstantSpeedDriver, FixedControlsDriver, ScenarioHarness

MAX_RECOVERIES = 4
PARKED_DRIVER = FixedControlsDriver(handbrake=True)
NARROW_TRACK = make_track_from_points([(200 * math.cos(step / 10), 200 * math.sin(step / 10)) for step in range(63)], 7)


class SpinningDriver:
    """Drives slowly along the centre, then at `spin_time` slides to the side `direction` and stays there."""

    def __init__(self, spin_time, direction):
        self._spin_time = spin_time
        self._direction = direction

    def drive(self, view):
        if view.time < self._spin_time:
            return ConstantSpeedDriver(14).drive(view)
        steer = self._direction if view.me.ground_speed > 3 else 0
        return Controls(steer=steer, handbrake=True), Reason("spun")


def run_until_rivals_pass(session, has_passed, timeout_s):
    """Step `session` until `has_passed(car_id)` holds for every rival, and return the event counts by kind."""
    rival_ids = [car.id for car in session.game.pending_spawns[1:]]
    session.step()
    while not all(map(has_passed, rival_ids)):
        session.step()
        assert session.game.time < timeout_s
    return session.get_summary()["events"]


@pytest.mark.parametrize("name", mark_soak_after(BUNDLED_CIRCUITS, 0))
def test_all_rivals_finish_past_spun_car(name):
    rng = Random(name)
    level = list(SKILLS)[BUNDLED_CIRCUITS.index(name) % len(SKILLS)]
    spinner = SpinningDriver(rng.uniform(6, 30), rng.choice((-1, 1)))
    session = Session(
        RunOptions("race", seed=rng.randrange(100), difficulty=level), [spinner], load_cached_circuit(name)
    )
    events = run_until_rivals_pass(session, lambda car_id: session.game.lap_timers[car_id].finish_time, 200)
    print(f"\n{name} {level}: {events}")
    assert events.get("recovery", 0) <= MAX_RECOVERIES


@pytest.mark.parametrize(
    "name", mark_soak_after(["harbour-lights", *(name for name in BUNDLED_CIRCUITS if name != "harbour-lights")], 1)
)
def test_all_rivals_pass_car_across_road_centre(name):
    session = Session(RunOptions("race", difficulty="medium"), [PARKED_DRIVER], load_cached_circuit(name))
    session.game.pending_spawns[0] = replace(session.game.pending_spawns[0], s=120, u=0.4, yaw=1.5)
    events = run_until_rivals_pass(session, lambda car_id: session.world.get_state(car_id).s > 140, 20)
    assert events.get("recovery", 0) <= 1


@pytest.mark.parametrize("drifts", [False, True])
@pytest.mark.parametrize(
    ("road", "offsets"),
    [(NARROW_TRACK, [0]), (load_cached_circuit("harbour-lights"), [-3.4, 1.3])],
    ids=["by the run-off", "two cars"],
)
def test_rival_takes_only_gap_without_stopping(road, offsets, drifts):
    scenario = ScenarioHarness(road.circuit)
    me = add_racer(scenario, 40, speed=15, car=DRIFT_CAR if drifts else "comet", drifts=drifts)
    for u in offsets:
        scenario.add_car("player", PARKED_DRIVER, 150, u, yaw=math.pi / 2)
    states = scenario.sample_per_tick(8, lambda: scenario[me])
    assert scenario[me].s > 170
    assert min(car.speed for car in states) > 3
    assert not scenario.event_log
    assert not (drifts and any(car.controls.brake for car in states))


@pytest.mark.parametrize("drifts", [False, True])
def test_rival_at_stopped_car_bumper_needs_one_recovery(drifts):
    scenario = ScenarioHarness(load_cached_circuit("harbour-lights").circuit)
    me = add_racer(scenario, 146.5, car=DRIFT_CAR if drifts else "comet", drifts=drifts)
    scenario.add_car("player", PARKED_DRIVER, 150, yaw=math.pi / 2)
    reasons = scenario.sample_per_tick(7, lambda: scenario.reasons[me])
    assert scenario[me].s > 160
    assert sum(before != "stuck" == now for before, now in pairwise(reasons)) <= 1

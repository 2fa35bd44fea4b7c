"""Tests of what keeps races close: slipstream, understeer, tyre dirt, and how much the drifter slides."""

import math
from statistics import mean

import pytest

from arcade_racer.model.controls import Controls, Reason
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.race.grid import RACE_CARS
from arcade_racer.session.session import Session
from tests.support.racing import BUNDLED_CIRCUITS, list_public_tracks, load_cached_circuit, mark_soak_after, run_race
from tests.support.scenario import ConstantSpeedDriver, FixedControlsDriver, ScenarioHarness, make_road

COMET_SPEC = RACE_CARS["comet"].spec


@pytest.mark.parametrize("car_name", RACE_CARS)
def test_slipstream_adds_ten_percent_speed_behind_car_and_none_beside_it(car_name):
    scenario = ScenarioHarness(make_road())
    spec = RACE_CARS[car_name].spec
    leader_id, behind_id, beside_id = (
        scenario.add_car("racer", FixedControlsDriver(throttle=1), s, u, spec.max_speed, spec)
        for s, u in ((40, 0), (0, 0), (0, 7))
    )
    scenario.run_for(5)
    assert scenario[beside_id].speed == pytest.approx(scenario[leader_id].speed, abs=0.01)
    assert scenario[behind_id].speed == pytest.approx(1.1 * scenario[leader_id].speed, rel=0.02)


def test_reducing_throttle_tightens_turn():
    def measure_lateral_acceleration(throttle):
        scenario = ScenarioHarness(make_road())
        car_id = scenario.add_car("racer", FixedControlsDriver(throttle=throttle, steer=1), speed=40, spec=COMET_SPEC)
        scenario.run_for(0.3)
        return scenario.world.cars[car_id].chassis.motion.yaw_rate * scenario[car_id].speed

    assert measure_lateral_acceleration(1) == pytest.approx(0.7 * measure_lateral_acceleration(0.5), rel=0.03)


def test_tyre_dirt_costs_speed_and_clears_in_three_seconds():
    scenario = ScenarioHarness(make_road())
    clean_id, dirty_id = (scenario.add_car("racer", ConstantSpeedDriver(60, u), 0, u, 30, COMET_SPEC) for u in (-5, 5))
    scenario.world.cars[dirty_id].add_dirt(1.0)
    scenario.run_for(1.5)
    assert scenario[dirty_id].speed < scenario[clean_id].speed - 7
    scenario.run_for(1.6)
    assert scenario[dirty_id].dirt == 0


class FullThrottleDriver:
    """Follows the centre line with full throttle and boost, and never brakes."""

    def drive(self, view):
        me = view.me
        ahead, left = me.to_local(*view.road.path.to_world(me.s + 30))
        return Controls(throttle=1, boost=True, steer=2 * math.atan2(left, ahead)), Reason("flat_out")


@pytest.mark.parametrize(
    "name", mark_soak_after([name for name in BUNDLED_CIRCUITS[1:] + BUNDLED_CIRCUITS[:1] if name != "dust-bowl"], 2)
)
def test_driver_without_braking_misses_silver_medal(name):
    silver_time = run_race(name, mode="time-trial", laps=1, difficulty="medium").game.lap_timers[0].lap_times[0]
    lap_times = run_race(name, FullThrottleDriver(), mode="time-trial", laps=2).game.lap_timers[0].lap_times
    assert min(lap_times) > silver_time


@pytest.mark.parametrize("name", mark_soak_after(BUNDLED_CIRCUITS, 0))
def test_midfield_driver_has_rival_within_30_m_for_majority_of_race(name):
    session = Session(RunOptions("race", name))
    has_rival_samples = {car_id: [] for car_id in range(8)}
    while not session.is_over:
        session.step()
        if session.world.tick % 15 == 0:
            cars = [car.state for car in session.world.cars.values()]
            for me in (car for car in cars if session.game.is_externally_drivable(car.id)):
                has_rival_samples[me.id].append(any(0 < math.hypot(car.x - me.x, car.y - me.y) < 30 for car in cars))
    fractions = [mean(has_rival_samples[car_id]) for car_id in session.game.rank_drivers()[3:5]]
    print(name, fractions)
    assert min(fractions) > 0.6


@pytest.mark.parametrize(
    "source", mark_soak_after([source for source in list_public_tracks("circuits-csv") if "IMS" not in source], 1)
)
def test_ace_drifter_slides_for_over_ten_percent_of_real_circuit(source):
    session = Session(RunOptions("drift", laps=1, cars=1, difficulty="ace"), track=load_cached_circuit(source))
    slip_angles = []
    while not session.is_over:
        session.step()
        if session.game.time > 0:
            slip_angles.append(abs(session.world.get_state(0).slip))
    sliding_fraction = mean(slip >= math.radians(20) for slip in slip_angles)
    print(sliding_fraction)
    assert sliding_fraction > 0.1

"""Tests the vehicle model: acceleration, braking, understeer, drifting and boost."""

import math

import pytest
from msgspec.structs import replace

from arcade_racer.geometry.scalar import wrap_angle
from arcade_racer.model.cars import CarSpec
from arcade_racer.model.controls import Controls
from tests.support.scenario import (
    CARS,
    ConstantSpeedDriver,
    FixedControlsDriver,
    OverridingDriver,
    ScenarioHarness,
    make_road,
)


@pytest.fixture
def open_scenario():
    """Return a scenario on asphalt so wide that no car reaches a barrier."""
    return ScenarioHarness(make_road(lane_width=400.0))


def compute_slip_degrees(car):
    return abs(math.degrees(wrap_angle(car.heading - math.atan2(car.vy, car.vx))))


def test_full_throttle_settles_at_top_speed(open_scenario):
    car = open_scenario.add_car("player", FixedControlsDriver(throttle=1))
    open_scenario.run_for(12)
    assert open_scenario[car].speed == pytest.approx(53, abs=0.1)


def test_held_brake_stops_car_then_reverses(open_scenario):
    car = open_scenario.add_car("player", FixedControlsDriver(brake=1), speed=40)
    assert max(open_scenario.sample_per_tick(6, lambda: open_scenario[car].s)) == pytest.approx(40**2 / (2 * 40), abs=1)
    assert -53 / 4 - 0.1 < open_scenario[car].speed < -12


@pytest.mark.parametrize(("speed", "radius"), [(8, 8 / 2.4), (20, 20**2 / 20), (40, 40**2 / 20)])
def test_full_lock_understeers_at_speed(open_scenario, speed, radius):
    car = open_scenario.add_car("player", OverridingDriver(ConstantSpeedDriver(speed), steer=1), speed=speed)
    open_scenario.run_for(0.5)
    start_heading = open_scenario[car].heading
    open_scenario.run_for(0.2)
    assert speed / ((open_scenario[car].heading - start_heading) / 0.2) == pytest.approx(radius, rel=0.08)
    assert compute_slip_degrees(open_scenario[car]) < 8


def test_gravel_limits_speed(straight_scenario):
    shoulder = straight_scenario.road.get_edges(0)[1] + 1.0
    car = straight_scenario.add_car(
        "player", ConstantSpeedDriver(70, shoulder), u=shoulder, speed=44, spec=CARS["sports"]
    )
    straight_scenario.run_for(6)
    assert straight_scenario[car].off_road
    assert 30 < straight_scenario[car].speed < 38


def test_handbrake_starts_drift_that_steering_holds_and_ends(open_scenario):
    driver = FixedControlsDriver(steer=1, handbrake=True)
    car = open_scenario.add_car("player", driver, speed=35)
    open_scenario.run_for(0.3)
    driver.controls = Controls(throttle=1, steer=1)
    open_scenario.run_for(1.5)
    assert open_scenario[car].drifting
    assert compute_slip_degrees(open_scenario[car]) == pytest.approx(50, abs=6)
    driver.controls = Controls(throttle=1)
    start_time = open_scenario.time
    assert open_scenario.run_until(lambda: not open_scenario[car].drifting, timeout_s=2) - start_time < 0.8


def test_boost_raises_top_speed_then_empties_and_refills(open_scenario):
    driver = FixedControlsDriver(throttle=1, boost=True)
    car = open_scenario.add_car("player", driver, speed=44, spec=CARS["sports"])
    assert open_scenario.run_until(lambda: not open_scenario[car].boosting, timeout_s=5) == pytest.approx(3, abs=0.1)
    assert open_scenario[car].speed == pytest.approx(44 * 1.15, abs=0.3)
    assert not any(open_scenario.sample_per_tick(2, lambda: open_scenario[car].boosting))
    driver.controls = Controls(throttle=1)
    open_scenario.run_for(13)
    assert open_scenario[car].boost == 1


def test_car_without_tank_cannot_boost(open_scenario):
    car = open_scenario.add_car("player", FixedControlsDriver(throttle=1, boost=True), speed=53)
    open_scenario.run_for(2)
    assert open_scenario[car].speed < 53.1


def test_heavier_rammer_transfers_more_speed():
    def measure_victim_speed(mass):
        scenario = ScenarioHarness(make_road())
        victim = scenario.add_car("civilian", FixedControlsDriver(), s=10)
        scenario.add_car("rammer", FixedControlsDriver(), speed=20, spec=replace(CarSpec(), mass=mass))
        return max(scenario.sample_per_tick(1, lambda: scenario[victim].speed))

    assert measure_victim_speed(4000) > 1.8 * measure_victim_speed(800)


def test_controls_are_clamped_and_nan_is_rejected(open_scenario):
    driver = FixedControlsDriver(throttle=50, steer=-9)
    car = open_scenario.add_car("player", driver)
    open_scenario.step()
    assert open_scenario[car].controls == Controls(throttle=1, steer=-1)
    driver.controls = Controls(steer=math.nan)
    with pytest.raises(ValueError, match="finite"):
        open_scenario.step()

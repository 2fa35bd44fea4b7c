"""Tests the shared steering and pedal controllers."""

import math

import pytest

from arcade_racer.ai.control import (
    compute_bang_bang_pedals,
    compute_bearing,
    compute_lookahead_distance,
    compute_pursuit_point,
    steer_toward_point,
)
from arcade_racer.ai.highway.civilian import CivilianSettings
from arcade_racer.ai.highway.hunter import HunterSettings
from tests.support.racing import mark_soak_after
from tests.support.scenario import CARS, ConstantSpeedDriver, FixedControlsDriver, ScenarioHarness


def test_lane_change_at_26_mps_has_expected_lookahead_and_steering(straight_scenario):
    car = straight_scenario.add_car("civilian", FixedControlsDriver(), speed=26)
    view = straight_scenario.world.build_observations()[car]
    aim = compute_pursuit_point(view, 3.7)
    assert compute_lookahead_distance(view.me.speed) == pytest.approx(21.7, abs=0.001)
    assert compute_bearing(view.me, aim) == pytest.approx(0.17, abs=0.005)
    assert steer_toward_point(view.me, aim, CivilianSettings().steer_gain) == pytest.approx(0.29, abs=0.005)


def measure_lane_change_overshoot(road, spec, speed, direction):
    """Return the metres by which a car at `speed` overshoots a 4.2 m move to the side `direction`."""
    scenario = ScenarioHarness(road)
    driver = ConstantSpeedDriver(speed)
    car = scenario.add_car("civilian", driver, speed=speed, spec=spec)
    scenario.run_for(3)
    driver.u = direction * 4.2
    offsets = scenario.sample_per_tick(6, lambda: scenario[car].u * direction)
    assert offsets[-1] == pytest.approx(4.2, abs=1.0)
    return max(offsets) - offsets[-1]


@pytest.mark.parametrize("name", mark_soak_after(sorted(CARS, key=lambda name: name not in ("sports", "truck")), 2))
def test_lane_change_overshoots_at_most_30_cm(scenario, name):
    for speed, direction in ((12, 1), (26, -1), (min(CARS[name].max_speed - 1, 50), 1)):
        assert measure_lane_change_overshoot(scenario.road, CARS[name], speed, direction) <= 0.3


@pytest.mark.parametrize(("speed", "pedals"), [(17.9, (1, 0)), (18.1, (0, 0)), (20.6, (0, 0)), (20.8, (0, 1))])
def test_bang_bang_pedals_coast_within_15_percent_band(straight_scenario, speed, pedals):
    car = straight_scenario.add_car("raider", FixedControlsDriver(), speed=speed)
    assert compute_bang_bang_pedals(straight_scenario[car], HunterSettings().desired_speed) == pedals


@pytest.mark.parametrize("speed", [0, 15, 30])
def test_pedals_converge_on_speed_without_reversing(scenario, speed):
    car = scenario.add_car("civilian", ConstantSpeedDriver(speed), speed=22, spec=CARS["saloon"])
    speeds = scenario.sample_per_tick(6, lambda: scenario[car].speed)
    assert math.isclose(speeds[-1], speed, abs_tol=0.15)
    assert min(speeds) > -0.01

"""Tests the highway civilian: lane keeping, following, passing and merging."""

from random import Random

import pytest

from arcade_racer.ai.highway.civilian import Civilian, CivilianSettings
from arcade_racer.ai.spacing import compute_gap
from tests.support.scenario import (
    CARS,
    CURVATURES,
    LANE_WIDTH_M,
    ConstantSpeedDriver,
    FixedControlsDriver,
    ScenarioHarness,
    make_road,
)


def add_civilian(scenario, s=0.0, u=0.0, speed=26.0, seed=0):
    return scenario.add_car("civilian", Civilian(CivilianSettings(speed), Random(seed)), s, u, speed, CARS["saloon"])


def test_civilian_keeps_lane_and_speed(scenario):
    car = add_civilian(scenario, u=LANE_WIDTH_M)
    assert max(scenario.sample_per_tick(15, lambda: abs(scenario[car].u - LANE_WIDTH_M))) < 0.35
    assert scenario[car].speed == pytest.approx(26, abs=0.2)


@pytest.mark.parametrize("leader", ["hatchback", "truck"])
def test_following_gap_is_measured_between_bumpers(scenario, leader):
    car = add_civilian(scenario)
    ahead = scenario.add_car("civilian", ConstantSpeedDriver(18), s=50, speed=18, spec=CARS[leader])
    for lane in (-1, 1):
        scenario.add_car(
            "civilian",
            ConstantSpeedDriver(17.9, lane * LANE_WIDTH_M),
            s=42,
            u=lane * LANE_WIDTH_M,
            speed=18,
            spec=CARS["truck"],
        )
    scenario.run_for(10)
    assert scenario.reasons[car] == "following"
    assert compute_gap(scenario[car], scenario[ahead]) == pytest.approx(8 + 0.6 * 18, abs=1)


def test_civilian_indicates_before_passing_slower_car(scenario):
    car = add_civilian(scenario)
    slow = scenario.add_car("civilian", ConstantSpeedDriver(16), s=50, speed=16)
    indicator_time = scenario.run_until(lambda: scenario[car].controls.indicator, timeout_s=8)
    assert scenario.run_until(lambda: abs(scenario[car].u) > 0.6, timeout_s=3) - indicator_time > 0.9
    scenario.run_for(10)
    assert scenario[car].s > scenario[slow].s + 10
    assert not scenario.get_events("contact")


def test_civilian_waits_for_faster_traffic_before_changing_lane(scenario):
    car = add_civilian(scenario, s=100, u=-2 * LANE_WIDTH_M, speed=22)
    scenario.add_car("civilian", ConstantSpeedDriver(14, -2 * LANE_WIDTH_M), s=125, u=-2 * LANE_WIDTH_M, speed=14)
    fast = scenario.add_car("civilian", ConstantSpeedDriver(32, -LANE_WIDTH_M), s=45, u=-LANE_WIDTH_M, speed=32)
    scenario.run_until(lambda: scenario[car].u > -1.7 * LANE_WIDTH_M, timeout_s=12)
    assert scenario[fast].s > scenario[car].s
    assert not scenario.get_events("contact")


def test_two_civilians_never_take_same_gap(scenario):
    for u in (-2 * LANE_WIDTH_M, 0.0):
        add_civilian(scenario, u=u)  # with the same seed, so that they decide in the same ticks
        scenario.add_car("civilian", ConstantSpeedDriver(15, u), s=45, u=u, speed=15)
    scenario.add_car(
        "civilian", ConstantSpeedDriver(15, LANE_WIDTH_M), s=40, u=LANE_WIDTH_M, speed=15, spec=CARS["truck"]
    )
    scenario.run_for(15)
    assert not scenario.get_events("contact")


def test_civilian_passes_stopped_car(scenario):
    car = add_civilian(scenario)
    scenario.add_car("civilian", FixedControlsDriver(), s=90)
    scenario.run_for(12)
    assert scenario[car].s > 150
    assert not scenario.get_events("contact")


@pytest.mark.parametrize("shape", CURVATURES)
def test_civilian_merges_into_busy_lane_before_lane_end(shape):
    scenario = ScenarioHarness(make_road(CURVATURES[shape], stretches=((-2, 2), (-1, 1))))
    car = add_civilian(scenario, s=320, u=2 * LANE_WIDTH_M)
    for index in range(6):
        add_civilian(scenario, s=370 - 26 * index, u=LANE_WIDTH_M, seed=index + 1)
    assert not any(scenario.sample_per_tick(20, lambda: scenario[car].off_road))
    assert scenario[car].s > 700
    assert not scenario.get_events("contact")

"""Tests that a town with left-hand traffic is driven as the mirror image of one with right-hand traffic."""

from random import Random

import numpy as np
import pytest

from arcade_racer.ai.town.route_chaser import RouteChaser
from arcade_racer.core.units import seconds_to_ticks
from arcade_racer.model.controls import Controls, SpeedRequest
from arcade_racer.model.options import RunOptions
from arcade_racer.session.session import Session
from tests.support.town import TrafficScenario, build_grid_town, find_lane_position
from tests.support.traffic_inspector import TrafficInspector


def setup_pull_over(scenario, side):
    """Add a car with a beacon, and a commuter that must pull over for it; return the commuter's id."""
    scenario.add_player(
        -55, 5.5 * side, 0, controls=lambda me: Controls(beacon=scenario.world.tick < seconds_to_ticks(4))
    )
    return scenario.add_commuter((-75, -2 * side, 0), (-20, -2 * side, 0), speed=8)


def setup_obstacle_detour(scenario, side):
    """Add a parked car, and a commuter that must drive round it; return the commuter's id."""
    scenario.add_player(-40, -0.8 * side, 0)
    return scenario.add_commuter((-60, -2 * side, 0), (-18, -2 * side, 0))


def setup_route_chaser(scenario, side):
    """Add a parked car, and a `RouteChaser` that must drive round it; return the id of the latter."""
    scenario.add_player(-40, -1.75 * side, 0)
    chaser = RouteChaser(Random(1))
    goal = find_lane_position(scenario.town, 60, -2 * side, 0)

    def drive(me):
        view = scenario.world.build_local_observation(me, 55.0)
        controls, _ = chaser.drive_to_goal(view, goal, SpeedRequest(12.0, 0.0, "hurrying"), should_stop=True)
        return controls

    return scenario.add_player(-70, -1.75 * side, 0, controls=drive)


@pytest.mark.parametrize(
    ("setup_scene", "seconds"), [(setup_pull_over, 14), (setup_obstacle_detour, 20), (setup_route_chaser, 6)]
)
def test_driver_mirrors_path_and_indicators(setup_scene, seconds):
    traces = []
    for name, side in (("right", 1), ("left", -1)):
        scenario = TrafficScenario(build_grid_town(side=name))
        car = setup_scene(scenario, side)
        states = [scenario.world.get_state(car) for _ in scenario.iter_ticks(seconds)]
        traces.append(np.array([(state.x, state.y * side, state.controls.indicator * side) for state in states]))
    right, left = traces
    assert right[-1, 0] > -30
    assert np.ptp(right[:, 1]) > 0.5
    assert np.abs(right - left)[:, :2].max() < 0.3
    assert set(right[:, 2]) == set(left[:, 2])


def test_left_hand_town_has_no_traffic_violations():
    session = Session(RunOptions("city", cars=50, driver="none"), track=build_grid_town("signals", 2, "left"))
    inspector = TrafficInspector(session).run_for(30)
    assert inspector.log == []
    assert inspector.arrival_times

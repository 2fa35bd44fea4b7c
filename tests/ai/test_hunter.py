"""Tests the raider's cruise and hunt modes."""

import msgspec
import pytest

from arcade_racer.ai.highway.hunter import Hunter, HunterSettings
from tests.support.scenario import CARS, LANE_WIDTH_M, ConstantSpeedDriver, FixedControlsDriver


def make_hunter(**settings):
    return Hunter(HunterSettings(**{"mode": "hunt", "desired_speed": 30, **settings}))


def compute_target_u(scenario, car):
    """Return the lateral offset that the hunter driving the car with id `car` would steer for now."""
    view = scenario.world.build_observations()[car]
    driver = scenario.drivers[car]
    return driver.choose_lateral_offset(view, driver.find_target(view))


def test_default_settings_match_documented_values():
    assert msgspec.structs.astuple(HunterSettings()) == ("cruise", "player", 18, 7, 1.6, 5, 6, 14, 1.6, 1.4, 14)


def test_cruiser_keeps_lane_and_speed_and_ignores_player(scenario):
    car = scenario.add_car("raider", Hunter(HunterSettings()), u=LANE_WIDTH_M, speed=10, spec=CARS["saloon"])
    scenario.add_player(18, s=5, u=-LANE_WIDTH_M)
    assert max(scenario.sample_per_tick(20, lambda: abs(scenario[car].u - LANE_WIDTH_M))) < 0.3
    assert scenario[car].speed == pytest.approx(18, abs=0.3)


def test_cruiser_brakes_behind_slower_car(scenario):
    car = scenario.add_car("raider", Hunter(HunterSettings(desired_speed=28)), speed=28)
    scenario.add_car("civilian", ConstantSpeedDriver(15), s=30, speed=15)
    assert any(scenario.sample_per_tick(8, lambda: scenario[car].controls.brake))
    assert not scenario.get_events("contact")


@pytest.mark.parametrize("side", [-1, 1])
def test_hunter_aims_past_target(scenario, side):
    scenario.add_player(30, s=110, u=0.5)
    car = scenario.add_car("raider", make_hunter(), s=100, u=side * LANE_WIDTH_M)
    assert compute_target_u(scenario, car) == pytest.approx(0.5 - side * 1.4, abs=0.01)


def test_separation_shifts_aim_in_proportion_to_proximity(scenario):
    car = scenario.add_car("raider", Hunter(HunterSettings()), s=100)
    scenario.add_car("civilian", FixedControlsDriver(), s=100, u=2.5)
    scenario.add_car("civilian", FixedControlsDriver(), s=106, u=-1)  # outside the radius
    assert compute_target_u(scenario, car) == pytest.approx(-(1 - 2.5 / 5) * 6, abs=0.01)


def test_separation_applies_to_target_and_is_clamped_to_road(scenario):
    scenario.add_player(30, s=100, u=3)
    car = scenario.add_car("raider", make_hunter(), s=100)
    assert compute_target_u(scenario, car) == pytest.approx(3 + 1.4 - (1 - 3 / 5) * 6, abs=0.01)
    scenario.drivers[car] = make_hunter(separation_strength=100)
    assert compute_target_u(scenario, car) == pytest.approx(-(7 - 1.6))


@pytest.mark.parametrize(("strength", "expects_contact"), [(6, True), (40, False)])
def test_hunter_rams_unless_separation_is_strong(scenario, strength, expects_contact):
    scenario.add_player(30, s=100)
    scenario.add_car("raider", make_hunter(separation_strength=strength), s=100, u=-5, speed=30)
    scenario.run_for(4)
    assert bool(scenario.get_events("contact")) == expects_contact


@pytest.mark.parametrize(("half_width", "limit"), [(7, 5.4), (50, 2.5 * LANE_WIDTH_M - 1.6)])
def test_hunter_does_not_follow_player_off_road(scenario, half_width, limit):
    scenario.add_player(30, s=112, u=10.3)
    car = scenario.add_car("raider", make_hunter(road_half_width=half_width), s=100, u=LANE_WIDTH_M, speed=30)
    assert max(scenario.sample_per_tick(6, lambda: scenario[car].u)) == pytest.approx(limit, abs=0.9)


@pytest.mark.parametrize(("lead", "reason"), [(12, "hunting"), (16, "cruising")])
def test_hunter_gives_up_on_target_far_behind(scenario, lead, reason):
    scenario.add_player(30, s=100, u=-LANE_WIDTH_M)
    car = scenario.add_car("raider", make_hunter(), s=100 + lead, u=LANE_WIDTH_M, speed=30)
    scenario.run_for(1.2)
    assert scenario.reasons[car] == reason
    assert (abs(scenario[car].u - LANE_WIDTH_M) < 0.5) == (reason == "cruising")


def test_respawned_player_is_hunted_again(scenario):
    player = scenario.add_player(30, s=120)
    car = scenario.add_car("raider", make_hunter(), s=100, speed=30)
    scenario.run_for(0.5)
    scenario.remove_car(player)
    scenario.run_for(0.5)
    assert scenario.reasons[car] == "cruising"
    scenario.add_player(30, s=scenario[car].s + 20, u=-LANE_WIDTH_M)
    scenario.run_for(2)
    assert scenario.reasons[car] == "hunting"
    assert scenario[car].u < -2.5


def test_target_is_oldest_car_with_tag(scenario):
    scenario.add_player(30, s=110, u=0)
    scenario.add_car("police", FixedControlsDriver(), s=150, u=-3)
    scenario.add_car("police", FixedControlsDriver(), s=120, u=3)
    car = scenario.add_car("raider", make_hunter(target_tag="police"), s=100)
    assert compute_target_u(scenario, car) == pytest.approx(-4.4, abs=0.01)

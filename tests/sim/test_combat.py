"""Tests guns, shields, blame, smoke and the weapons truck."""

from itertools import pairwise

import pytest
from msgspec.structs import replace

from arcade_racer.model.cars import CarSpec, Gun
from tests.support.scenario import CARS, LANE_WIDTH_M, PLAYER_GUN, ConstantSpeedDriver, FixedControlsDriver


def test_held_gun_respects_reload_time_and_runs_out_of_ammo(straight_scenario):
    car = straight_scenario.add_car("player", FixedControlsDriver(fire=True), gun=Gun(PLAYER_GUN.shell, ammo=5))
    straight_scenario.run_for(3)
    times = straight_scenario.get_event_times("shot")
    assert len(times) == 5
    assert times[1] - times[0] == pytest.approx(PLAYER_GUN.shell.reload, abs=0.01)
    assert straight_scenario[car].ammo == 0


def test_wreck_by_gunfire_is_blamed_on_shooter(straight_scenario):
    shooter = straight_scenario.add_car("player", FixedControlsDriver(fire=True), gun=PLAYER_GUN)
    victim = straight_scenario.add_car("raider", FixedControlsDriver(), s=30, spec=CARS["raider"])
    straight_scenario.run_for(2)
    assert [(event.car, event.other) for event in straight_scenario.get_events("wreck")] == [(victim, shooter)]


def test_wreck_ignores_throttle_and_weapon_switches(straight_scenario):
    car = straight_scenario.add_car(
        "player", FixedControlsDriver(throttle=1, fire=True, smoke=True), speed=4, gun=PLAYER_GUN, smoke=2
    )
    straight_scenario.world.cars[car].health = 0
    straight_scenario.run_for(3)
    assert straight_scenario[car].speed == pytest.approx(0, abs=0.01)
    assert not straight_scenario.event_log


def test_shield_blocks_damage_until_it_expires(straight_scenario):
    straight_scenario.add_car("gunner", FixedControlsDriver(fire=True), gun=PLAYER_GUN)
    car = straight_scenario.add_car("player", FixedControlsDriver(), s=20, shield_seconds=1.0)
    straight_scenario.run_for(0.95)
    assert straight_scenario.get_events("hit")
    assert straight_scenario[car].health == CarSpec().health
    straight_scenario.run_for(0.5)
    assert straight_scenario[car].health < CarSpec().health


@pytest.mark.parametrize("striker_first", [True, False])
@pytest.mark.parametrize(("s", "u", "speed"), [(90, 0, 40), (100, LANE_WIDTH_M, 30), (100, -LANE_WIDTH_M, 30)])
def test_approaching_car_is_striker(scenario, striker_first, s, u, speed):
    cars = {"rammer": (ConstantSpeedDriver(speed, -u), s, u, speed), "civilian": (ConstantSpeedDriver(30), 100, 0, 30)}
    ids = {role: scenario.add_car(role, *cars[role]) for role in sorted(cars, reverse=striker_first)}
    scenario.run_for(1.5)
    contact = scenario.get_events("contact")[0]
    assert (contact.car, contact.other) == (ids["rammer"], ids["civilian"])


def test_smoke_blinds_only_following_car(scenario):
    owner = scenario.add_car("player", ConstantSpeedDriver(30, switches=["smoke"]), s=100, speed=30, smoke=1)
    behind = scenario.add_car("rammer", ConstantSpeedDriver(30), s=85, speed=30)
    ahead = scenario.add_car("civilian", ConstantSpeedDriver(30), s=115, speed=30)
    blinded = set().union(
        *scenario.sample_per_tick(7, lambda: {car for car in (owner, behind, ahead) if scenario[car].blind})
    )
    assert blinded == {behind}
    assert not scenario[behind].blind
    assert len(scenario.get_events("smoke")) == 1


def setup_truck_approach(scenario, closing_speed=12.0, u=0.0):
    """Add a truck, and a damaged, unarmed player that approaches it at offset `u`; return both ids, player first."""
    truck = scenario.add_car("truck", ConstantSpeedDriver(28), s=130, speed=28, spec=CARS["truck"])
    player = scenario.add_player(28 + closing_speed, s=100, u=u, gun=PLAYER_GUN, smoke=3, health=100)
    car = scenario.world.cars[player]
    car.health = 40
    car.ammo = 0
    car.smoke = 0
    return player, truck


@pytest.mark.parametrize("closing_speed", [4, 12, 22])
def test_truck_boards_resupplies_and_releases_player(scenario, closing_speed):
    player, truck = setup_truck_approach(scenario, closing_speed)
    scenario.run_until(lambda: scenario[player].ghost, timeout_s=8)
    scenario.drivers[player] = ConstantSpeedDriver(28)
    arc_lengths = scenario.sample_per_tick(2.5, lambda: scenario[player].s)
    assert max(after - before for before, after in pairwise(arc_lengths)) < 52 / 60  # no jump
    ahead, left = scenario[truck].to_local(scenario[player].x, scenario[player].y)
    assert abs(ahead) < (12 - 4.4) / 2
    assert abs(left) < 0.4
    assert all(car.id != player for car in scenario.world.build_observations()[truck].cars)
    scenario.run_until(lambda: not scenario[player].ghost, timeout_s=3)
    assert (scenario[player].health, scenario[player].ammo, scenario[player].smoke) == (100, PLAYER_GUN.ammo, 3)
    assert not scenario[truck].ramp_down
    assert not scenario.get_events("contact")


def test_missing_truck_ramp_causes_contact(straight_scenario):
    setup_truck_approach(straight_scenario, u=2.1)
    straight_scenario.run_for(3)
    assert straight_scenario.get_events("contact")
    assert not straight_scenario.get_events("truck_enter")


def test_enemy_cannot_board_truck(straight_scenario):
    straight_scenario.add_car("truck", ConstantSpeedDriver(28), s=130, speed=28, spec=CARS["truck"])
    straight_scenario.add_car(
        "rammer", ConstantSpeedDriver(40), s=100, speed=40, spec=replace(CARS["rammer"], health=999)
    )
    straight_scenario.run_for(3)
    assert straight_scenario.get_events("contact")
    assert not straight_scenario.get_events("truck_enter")

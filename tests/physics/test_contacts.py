"""Tests collisions: which ones cause a spin-out, and that no car or shell tunnels through another object."""

import math
from random import Random

import pytest
from msgspec.structs import replace

from arcade_racer.model.cars import CarSpec, Gun, ShellSpec
from tests.support.scenario import (
    CARS,
    CURVATURES,
    ConstantSpeedDriver,
    FixedControlsDriver,
    ScenarioHarness,
    make_road,
)
from tests.support.town import mark_soak

STRIKERS = ("sports", "raider", "rammer", "shover", "gunner", "police")
VICTIMS = (*STRIKERS, "saloon", "hatchback", "van", "pickup")
TRIAL_COUNTS = [40, *mark_soak(200)]


def simulate_collision(rng, add_striker):
    """Simulate two random cars, the second spawned by `add_striker`. Return the scenario; None with no contact."""
    scenario = ScenarioHarness(make_road(rng.choice(list(CURVATURES.values()))))
    striker, victim = (replace(CARS[rng.choice(names)], health=9999) for names in (STRIKERS, VICTIMS))
    speed = rng.uniform(20, min(victim.max_speed - 2, 42))
    scenario.add_car("civilian", ConstantSpeedDriver(speed), s=100, speed=speed, spec=victim)
    add_striker(scenario, rng, striker, victim, speed, rng.choice((-1, 1)))
    scenario.run_for(1.2)
    return scenario if scenario.get_events("contact") else None


def add_rear_quarter_striker(scenario, rng, striker, victim, speed, side):
    """Add a car on `side` of the victim that steers its nose into the victim's rear quarter."""
    nose_offset = -victim.length * rng.uniform(0.26, 0.44)
    u = side * ((striker.width + victim.width) / 2 + rng.uniform(0.5, 1.6))
    driver = ConstantSpeedDriver(speed, -side * rng.uniform(1, 3))
    scenario.add_car("rammer", driver, 100 + nose_offset - striker.length / 2 + 0.2, u, speed, striker)


def add_side_striker(scenario, rng, striker, victim, speed, side):
    """Add a car level with the victim, on `side`, that steers into it door to door."""
    u = side * ((striker.width + victim.width) / 2 + rng.uniform(0.2, 1.6))
    scenario.add_car(
        "rammer", ConstantSpeedDriver(speed, -side * rng.uniform(0, 2)), 100 + rng.uniform(-1, 1), u, speed, striker
    )


def add_rear_striker(scenario, rng, striker, victim, speed, side):
    """Add a faster car that hits the victim from directly behind."""
    u = rng.uniform(-0.8, 0.8)
    faster = speed + rng.uniform(4, 18)
    scenario.add_car(
        "rammer", ConstantSpeedDriver(faster, u), 98 - (striker.length + victim.length) / 2, u, faster, striker
    )


def measure_spin_fraction(add_striker, trial_count, seed=0):
    """Return the fraction of `trial_count` random collisions, set up by `add_striker`, that spin out the victim."""
    rng = Random(seed)
    hits = [scenario for _ in range(trial_count) if (scenario := simulate_collision(rng, add_striker))]
    assert len(hits) > 0.9 * trial_count
    return sum(any(event.car == 0 for event in scenario.get_events("spin_out")) for scenario in hits) / len(hits)


@pytest.mark.parametrize("trial_count", TRIAL_COUNTS)
def test_rear_quarter_hit_spins_victim(trial_count):
    assert measure_spin_fraction(add_rear_quarter_striker, trial_count) >= 0.95


@pytest.mark.parametrize("add_striker", [add_side_striker, add_rear_striker])
@pytest.mark.parametrize("trial_count", TRIAL_COUNTS)
def test_side_and_rear_hits_do_not_spin_victim(add_striker, trial_count):
    assert measure_spin_fraction(add_striker, trial_count) == 0


def test_spin_out_rotates_car_and_ends_after_1200_ms(scenario):
    victim = scenario.add_car("civilian", ConstantSpeedDriver(30), s=100, speed=30)
    scenario.add_car("rammer", ConstantSpeedDriver(30, -2), s=96.4, u=3, speed=30)
    start_time = scenario.run_until(lambda: scenario[victim].spinning, timeout_s=2)
    end_time = scenario.run_until(lambda: not scenario[victim].spinning, timeout_s=2)
    assert end_time - start_time == pytest.approx(1.2, abs=0.05)
    assert abs(scenario[victim].yaw) > math.radians(60)


def test_car_does_not_tunnel_through_barrier(scenario):
    rng = Random(1)
    for _ in range(25):
        spec = replace(rng.choice(list(CARS.values())), max_speed=70, boost_seconds=9, health=9999)
        yaw = rng.choice((-1, 1)) * rng.uniform(0.3, 2.8)
        car = scenario.add_car("player", FixedControlsDriver(boost=True), rng.uniform(0, 1000), 0, 80, spec, yaw=yaw)
        max_offset = max(scenario.sample_per_tick(1.2, lambda car=car: abs(scenario[car].u)))
        assert max_offset < scenario.road.get_barriers(0)[1] + 0.7
        assert abs(scenario[car].u) < scenario.road.get_barriers(0)[1]
        scenario.remove_car(car)
    assert len(scenario.get_events("wall")) >= 25


def test_truck_cannot_push_car_through_barrier(scenario):
    wall = scenario.road.get_barriers(0)[1]
    car = scenario.add_car("civilian", FixedControlsDriver(), s=100, u=wall - 1, spec=CARS["hatchback"])
    scenario.add_car(
        "truck", FixedControlsDriver(throttle=1), s=100, u=-3, speed=38, spec=CARS["truck"], yaw=math.pi / 2
    )
    scenario.run_for(3)
    assert scenario.get_events("contact")
    assert scenario[car].u < wall


def test_car_slides_along_barrier_after_glancing_hit(scenario):
    wall = scenario.road.get_barriers(0)[1]
    car = scenario.add_car(
        "player", ConstantSpeedDriver(44, wall + 2), u=wall - 3, speed=44, spec=CARS["sports"], yaw=0.2
    )
    assert min(scenario.sample_per_tick(8, lambda: scenario[car].longitudinal_speed)) > 28
    assert scenario.get_events("wall")
    assert scenario[car].health > 80


@pytest.mark.parametrize(("yaw", "speed"), [(math.pi, 80), (math.pi / 2, 0), (0, 0)])
def test_car_does_not_tunnel_through_car(straight_scenario, yaw, speed):
    for trial in range(12):
        small = replace(CarSpec(), length=3, width=1.5, max_speed=70)
        fast = straight_scenario.add_car("player", FixedControlsDriver(), s=100, speed=80, spec=small)
        other = straight_scenario.add_car(
            "civilian", FixedControlsDriver(), s=110 + trial * 0.23, speed=speed, spec=small, yaw=yaw
        )
        assert all(
            straight_scenario.sample_per_tick(
                0.3, lambda a=fast, b=other: straight_scenario[a].s < straight_scenario[b].s
            )
        )
        straight_scenario.remove_car(fast)
        straight_scenario.remove_car(other)


@pytest.mark.parametrize("shell_speed", [24, 90, 300])
def test_shell_does_not_tunnel_through_barrier_or_car(scenario, shell_speed):
    gun = Gun(ShellSpec(speed=shell_speed, damage=0, range=90, reload=0.05), ammo=999, turret=True)
    driver = FixedControlsDriver(fire=True)
    scenario.add_car("gunner", driver, s=100, gun=gun)
    near = scenario.add_car("civilian", FixedControlsDriver(), s=106, yaw=math.pi / 2)
    scenario.add_car("civilian", FixedControlsDriver(), s=109, yaw=math.pi / 2)
    scenario.run_for(1)
    driver.controls = replace(driver.controls, turret=1.3)
    wall = scenario.road.get_barriers(0)[1]
    offsets_per_tick = scenario.sample_per_tick(
        2, lambda: [scenario.road.path.to_frenet((item.x, item.y), 100)[1] for item in scenario.world.item_system.items]
    )
    assert max(u for offsets in offsets_per_tick for u in offsets) < wall + 0.1
    assert {event.other for event in scenario.get_events("hit")} == {near}
    spent_count = len(scenario.get_events("hit")) + len(scenario.get_events("ricochet"))
    assert spent_count + len(scenario.world.item_system.items) == len(scenario.get_events("shot"))

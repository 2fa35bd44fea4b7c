"""Tests of the shortcuts through a town's parks and yards."""

import math
from random import Random

import pygame
import pytest
import shapely
from msgspec.structs import replace

from arcade_racer.ai.town.route_chaser import RouteChaser
from arcade_racer.core.errors import BadInputError
from arcade_racer.core.units import DT
from arcade_racer.gfx.palette import DIRT_TRACK, PALE
from arcade_racer.gfx.viewport import Viewport
from arcade_racer.hud.maps import render_town_map
from arcade_racer.model.controls import SpeedRequest
from arcade_racer.render.terrain import TerrainRenderer
from arcade_racer.render.terrain.town.blocks import build_blocks
from arcade_racer.render.terrain.town.scenery_index import SceneryIndex
from arcade_racer.road.town.routing import LanePosition
from arcade_racer.road.town.shortcuts import build_shortcuts
from arcade_racer.road.town.town import Town
from arcade_racer.tracks.towns.loader import load_town
from tests.support.town import make_player_session

TOWNS = ("gridley", "old-wick", "ringwell", "generated")
SPEED_REQUEST = SpeedRequest(22.0, 0.0, "hurrying")
ARRIVAL_RADIUS_M = 9.0


class PointToPointDriver:
    """Drives to `end` in a straight line, or else by the fastest streets, ignoring one-way rules."""

    def __init__(self, town, end, *, is_straight):
        self._end = end
        self._is_straight = is_straight
        self._chaser = RouteChaser(Random(1), is_chase=True)
        self._goal = LanePosition(*town.find_best_lane(end, 0.0))

    def drive(self, view):
        if self._is_straight:
            return self._chaser.drive_to_point(view, self._end, SPEED_REQUEST)
        return self._chaser.drive_to_goal(view, self._goal, SPEED_REQUEST, should_stop=False)


def measure_trip(town, start, end, *, is_straight, spawn_point=None):
    """Return the seconds and the damage of a drive to `end` from `spawn_point`, which defaults to `start`.

    The car initially faces in the direction from `start` to `end`, halfway between the two streets.
    """
    degrees = math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))
    driver = PointToPointDriver(town, end, is_straight=is_straight)
    session = make_player_session(town, driver, *(spawn_point or start), degrees, cars=1)
    session.step()
    car = session.world.get_state(0)
    initial_health = car.health
    while math.dist((car.x, car.y), end) > ARRIVAL_RADIUS_M:
        session.step()
        assert session.world.tick * DT < 40
        car = session.world.get_state(0)
    return session.world.tick * DT, initial_health - car.health


def assert_shortcut_saves_time(town, ends):
    """Assert that driving straight between `ends` causes no damage, and takes under 85% of the time by street."""
    shortcut_seconds, damage = measure_trip(town, *ends, is_straight=True)
    street_seconds, _ = measure_trip(town, *ends, is_straight=False)
    assert shortcut_seconds < 0.85 * street_seconds
    assert damage == 0


def test_shortcut_is_faster_than_streets():
    town = load_town("gridley")
    assert_shortcut_saves_time(town, town.geometry.shortcuts[1])


@pytest.mark.soak
@pytest.mark.parametrize("name", TOWNS)
def test_every_shortcut_is_faster_than_streets(name):
    town = load_town(name)
    for ends in town.geometry.shortcuts:
        assert_shortcut_saves_time(town, ends)


@pytest.mark.parametrize("name", ["gridley", *(pytest.param(name, marks=pytest.mark.soak) for name in TOWNS[1:])])
def test_shortcuts_cross_parks_and_yards_with_same_block_kind_on_both_sides(name):
    town = load_town(name, cars=200)
    blocks = build_blocks(town, SceneryIndex(town))
    adjacent_kinds = set()
    for ends in town.geometry.shortcuts:
        point = shapely.LineString(ends).interpolate(0.35, normalized=True)
        adjacent_kinds.add(tuple(block.kind for block in blocks if block.shape.distance(point) < 5))
    assert adjacent_kinds == {("park", "park"), ("built", "built")}


def test_shortcut_is_drawn_on_terrain_and_map():
    town = load_town("gridley")
    terrain_surface = pygame.Surface((40, 40), depth=32)
    x, y = 40, 116
    TerrainRenderer(town, 10).draw(terrain_surface, Viewport(10 * x - 20, -10 * y - 20, 40, 40, 10), 0.0)
    map_surface, transform = render_town_map(town, (400, 400), 6, PALE)
    for colour in (pygame.transform.average_color(terrain_surface), map_surface.get_at(transform.to_pixels(x, y))):
        assert math.dist(colour[:3], DIRT_TRACK) < 40


def test_route_follower_leaves_shortcut_without_damage():
    _, damage = measure_trip(load_town("gridley"), (0, 76), (80, 156), is_straight=False, spawn_point=(30, 106))
    assert damage == 0


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        (("bank", "theatr"), "there is no node 'theatr'.*theatre"),
        (("bank", "circus"), "'circus' is a roundabout"),
        (("bank", "bank"), "must be 7.5 to 400 m apart"),
        (("ring-e", "ring-w"), "must be 7.5 to 400 m apart"),
    ],
)
def test_shortcut_with_invalid_ends_is_rejected(ends, message):
    layout = load_town("ringwell").layout
    with pytest.raises(BadInputError, match=rf"short_cuts\[1\]: .*{message}"):
        Town.bake(replace(layout, short_cuts=(ends,)))


def test_shortcut_that_intersects_flyover_is_rejected():
    town = load_town("ringwell")
    with pytest.raises(BadInputError, match=r"short_cuts\[1\]: it runs into a flyover"):
        build_shortcuts(town.layout, town.geometry.paved, shapely.box(50, 55, 70, 75))

"""Tests of a town's indicators: signal shapes, police blips, goal pointers and the overshoot advice."""

import math
from itertools import combinations, product

import numpy as np
import pygame
import pytest
from msgspec.structs import replace

from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.hud import minimap
from arcade_racer.hud.frame_renderer import FrameRenderer
from arcade_racer.hud.town import panels, pointers
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.town.tips import TipTracker
from arcade_racer.render.scene import DisplayOptions, Scene
from arcade_racer.render.town.directions import compute_directions
from arcade_racer.render.town.street_objects import get_flat_sprite
from arcade_racer.replay.reader import Recording
from arcade_racer.session.session import Session
from tests.support.paths import SCREENSHOT_RECORDINGS
from tests.support.scenario import FixedControlsDriver

RECORDING_PATH = SCREENSHOT_RECORDINGS / "city-day.replay"
PIXELS_PER_METRE = 11.5


@pytest.fixture(scope="module")
def scene():
    with Recording(RECORDING_PATH, pytest.fail) as recording:
        frames = recording.read_window(recording.tick_count - 1, 2)
        renderer = FrameRenderer(recording.road)
    return renderer._build_scene(pygame.Surface((1280, 720), depth=32), frames, 1.0, DisplayOptions())


def compute_jaccard_distance(first_mask, second_mask):
    """Return the fraction of the pixels set in either mask that are set in only one."""
    return np.count_nonzero(first_mask ^ second_mask) / np.count_nonzero(first_mask | second_mask)


def get_opaque_mask(surface):
    """Return a boolean array of the pixels that are more than half opaque."""
    return pygame.surfarray.array_alpha(surface) > 127


def get_bright_mask(surface):
    """Return a boolean array of the opaque pixels that have a bright channel."""
    return get_opaque_mask(surface) & (pygame.surfarray.array3d(surface).max(axis=2) > 220)


@pytest.mark.parametrize("part", ["signal", "stop-line"])
def test_signal_states_differ_in_shape(part):
    sprites = [get_flat_sprite(f"{part}-{light}", PIXELS_PER_METRE, 0) for light in ("red", "amber", "green")]
    masks = [get_bright_mask(sprite) for sprite in sprites]
    assert all(compute_jaccard_distance(*pair) > 0.4 for pair in combinations(masks, 2))


def test_chasing_and_patrolling_police_blips_differ_in_shape():
    masks = []
    for is_chasing in (False, True):
        canvas = UiCanvas(pygame.Surface((40, 40), pygame.SRCALPHA), 1.0)
        minimap._draw_police_blip(canvas, 20, 20, is_chasing=is_chasing)
        masks.append(get_opaque_mask(canvas.surface))
    assert compute_jaccard_distance(*masks) > 0.5


@pytest.mark.parametrize(("width", "zoom"), [(1280, 0.8), (1280, 1.0), (1280, 1.4), (960, 0.8), (960, 960 / 830)])
@pytest.mark.parametrize("has_message", [False, True])
def test_pointer_is_on_screen_and_clear_of_panels_and_car(width, zoom, has_message):
    size = width / zoom, 720 / zoom
    centre = pygame.Vector2(size) / 2
    clearance = pointers.POINTER_RADIUS + 30 / zoom
    pointer_size = 2 * pointers.POINTER_RADIUS - 0.1
    panel_rects = panels._get_panel_rects(*size, has_message=has_message)
    for goal_degrees, car_offset_degrees, car_distance in product(range(0, 360, 15), (-10, 0, 10), (0, 130, 180, 230)):
        goal = centre + pygame.Vector2(2000, 0).rotate(goal_degrees)
        car = centre + pygame.Vector2(car_distance / zoom, 0).rotate(goal_degrees + car_offset_degrees)
        position = pointers.find_pointer_position(size, panel_rects, goal, car, clearance)
        area = pygame.FRect(position, (0, 0)).inflate(pointer_size, pointer_size)
        assert math.dist(position, car) >= clearance
        assert area.collidelist(panel_rects) == -1
        assert pygame.FRect((0, 0), size).contains(area)
        assert (position - centre).dot(goal - centre) > 0


@pytest.mark.parametrize(("offset_px", "is_translucent"), [(0, True), (80, False)])
def test_overlay_is_translucent_only_over_car(scene, offset_px, is_translucent):
    car_px = scene.viewport.to_screen(scene.focus.x, scene.focus.y)
    area = pygame.Rect(car_px, (0, 0)).inflate(60, 60).move(offset_px, 0)
    scene.surface.fill("white")
    with pointers.fade_over_cars(scene, area, [scene.focus]):
        scene.surface.fill("black", area)
    assert (scene.surface.get_at(area.center).r > 150) == is_translucent


@pytest.mark.parametrize(("pixel", "expected"), [((640, 50), True), ((640, 250), False), ((-5, 360), True)])
def test_goal_under_panel_or_off_screen_is_out_of_sight(scene, pixel, expected):
    panel_rects = panels._get_panel_rects(1280, 720, has_message=False)
    assert pointers.is_out_of_sight(scene, panel_rects, scene.viewport.to_world(*pixel)) == expected


@pytest.mark.parametrize("seed", [1, 2])
def test_overshot_goal_has_no_route_around_block(seed):
    session = Session(RunOptions("city", "gridley", seed=seed, cars=1), [FixedControlsDriver(throttle=0.7)])
    fares = session.game.fares
    fares._current_fare = replace(fares._current_fare, end=fares.goal)  # a drop-off straight ahead
    fares.tips = TipTracker((0.0, 0.0), 0)  # boards the passenger, which makes that the goal
    town = session.world.road
    directions_by_overshoot_m = {}
    for _ in range(60 * 7):
        session.step()
        goal = session.game.fares.goal.point
        directions = compute_directions(Scene(None, None, town, [session.get_frame()], 1.0, {}, (), None), town)
        car = session.world.get_state(0)
        if car.to_local(*goal)[0] < 0:
            directions_by_overshoot_m[round(math.dist((car.x, car.y), goal))] = directions
    just_past = [directions for metres, directions in directions_by_overshoot_m.items() if 16 < metres < 68]
    assert len(just_past) > 30
    assert all(directions.has_overshot and not directions.route_markers for directions in just_past)

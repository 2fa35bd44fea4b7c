"""Draws pointers to goals that are out of sight. They avoid the panels and the followed car, and fade over others."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import pygame

from arcade_racer.geometry.scalar import clamp
from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.svg import Colour, downsample
from arcade_racer.hud.threats import draw_pointer
from arcade_racer.render.scene import CarPose, Scene

POINTER_RADIUS = 30  # from the centre of a pointer to just beyond its tip
EDGE_MARGIN = 8
SEARCH_STEP_RADIANS = math.radians(1)
ANGLE_STEP_RADIANS = math.radians(5)
FADE_DISTANCE_M = 1.5
MIN_OPACITY = 0.3


def is_out_of_sight(scene: Scene, panels: Sequence[pygame.FRect], goal: Point) -> bool:
    """Return whether the world position `goal` is off the screen or under one of `panels`."""
    position = scene.to_canvas(*goal)
    return not scene.viewport.is_visible(*goal) or any(panel.collidepoint(position) for panel in panels)


def draw_goal_pointer(scene: Scene, panels: Sequence[pygame.FRect], goal: Point, icon: str, colour: Colour) -> Point:
    """Draw a pointer to the world position `goal`, clear of `panels`, and return its position in design pixels."""
    canvas = scene.canvas
    goal_x, goal_y = scene.to_canvas(*goal)
    car_position = scene.to_canvas(scene.focus.x, scene.focus.y)
    clearance = POINTER_RADIUS + _compute_bounding_radius_m(scene.focus) * scene.viewport.scale / scene.ui_scale
    x, y = find_pointer_position((canvas.width, canvas.height), panels, (goal_x, goal_y), car_position, clearance)
    area = canvas.to_pixel_rect(x - POINTER_RADIUS, y - POINTER_RADIUS, 2 * POINTER_RADIUS, 2 * POINTER_RADIUS)
    angle_step = round(math.atan2(goal_y - y, goal_x - x) / ANGLE_STEP_RADIANS)
    with fade_over_cars(scene, area, scene.poses.values()):
        scene.surface.blit(_render_pointer(scene.ui_scale, angle_step, icon, colour), area)
    return x, y


def find_pointer_position(
    canvas_size: Point, panels: Sequence[pygame.FRect], goal: Point, car: Point, car_clearance: float
) -> Point:
    """Return the furthest free position from the screen's centre towards `goal`. All are in design pixels.

    If that is within `car_clearance` of `car`, the direction is rotated away from the car until it is not.
    """
    centre = canvas_size[0] / 2, canvas_size[1] / 2
    goal_bearing = math.atan2(goal[1] - centre[1], goal[0] - centre[0])
    car_bearing = math.atan2(car[1] - centre[1], car[0] - centre[0])
    bearing_step = math.copysign(SEARCH_STEP_RADIANS, math.sin(goal_bearing - car_bearing))
    obstacles = [panel.inflate(2 * POINTER_RADIUS, 2 * POINTER_RADIUS) for panel in panels]
    for step in range(round(math.tau / SEARCH_STEP_RADIANS)):
        position = _cast_ray(centre, goal_bearing + bearing_step * step, obstacles)
        if math.dist(position, car) >= car_clearance:
            break
    return position


@contextmanager
def fade_over_cars(scene: Scene, area: pygame.Rect, poses: Iterable[CarPose]) -> Iterator[None]:
    """Make whatever the `with` block draws in `area` translucent, if one of `poses` is under or near it."""
    west, north = scene.viewport.to_world(*area.topleft)
    east, south = scene.viewport.to_world(*area.bottomright)
    distances_m = (
        math.hypot(max(west - pose.x, pose.x - east, 0), max(south - pose.y, pose.y - north, 0))
        for pose in poses
        if west - FADE_DISTANCE_M < pose.x < east + FADE_DISTANCE_M
    )
    distance_m = min(distances_m, default=math.inf)
    if distance_m >= FADE_DISTANCE_M:
        yield
        return
    area = area.clip(scene.surface.get_rect())
    background = scene.surface.subsurface(area).copy()
    yield
    opacity = clamp(distance_m / FADE_DISTANCE_M, MIN_OPACITY, 1.0)
    background.set_alpha(round(255 * (1 - opacity)))
    scene.surface.blit(background, area)


@lru_cache(maxsize=320)
def _render_pointer(zoom: float, angle_step: int, icon: str, colour: Colour) -> pygame.Surface:
    """Render an anti-aliased pointer, rotated by `angle_step` times `ANGLE_STEP_RADIANS`."""
    size_px = 2 * round(2 * POINTER_RADIUS * zoom)
    supersampled = pygame.Surface((size_px, size_px), pygame.SRCALPHA)
    supersampled.fill((*colour, 0))
    canvas = UiCanvas(supersampled, 2 * zoom)
    draw_pointer(canvas, (POINTER_RADIUS, POINTER_RADIUS), angle_step * ANGLE_STEP_RADIANS, icon, colour)
    return downsample(supersampled)


def _cast_ray(centre: Point, bearing: float, obstacles: Sequence[pygame.FRect]) -> Point:
    """Return where a ray from the screen's `centre` along `bearing` first meets an obstacle or the screen's margin."""
    x, y = centre
    dx, dy = math.cos(bearing), math.sin(bearing)
    length = 1 / max(abs(dx) / (x - POINTER_RADIUS - EDGE_MARGIN), abs(dy) / (y - POINTER_RADIUS - EDGE_MARGIN))
    for obstacle in obstacles:
        x_entry, x_exit = _intersect_slab(obstacle.left - x, obstacle.right - x, dx)
        y_entry, y_exit = _intersect_slab(obstacle.top - y, obstacle.bottom - y, dy)
        entry = max(x_entry, y_entry)
        if 0 <= entry < min(x_exit, y_exit, length):
            length = entry
    return x + dx * length, y + dy * length


def _intersect_slab(low: float, high: float, direction: float) -> list[float]:
    """Return the distances at which a ray from 0 enters and leaves `low`..`high`. `direction` is its axis component."""
    return sorted(bound / (direction or math.ulp(1)) for bound in (low, high))


def _compute_bounding_radius_m(pose: CarPose) -> float:
    """Return the radius of the circle that encloses the car."""
    spec = pose.car.spawn.spec
    return math.hypot(spec.length, spec.width) / 2

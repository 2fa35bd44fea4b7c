"""Draws the names of the followed car's street and of its destination, under the minimap."""

import math
from functools import lru_cache

import pygame

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.canvas import MARGIN, UiCanvas, is_drawable
from arcade_racer.gfx.svg import WHITE, Colour
from arcade_racer.render.scene import Scene
from arcade_racer.render.town.directions import Directions
from arcade_racer.road.town.elements import Lane
from arcade_racer.road.town.town import Town

LOOKUP_INTERVAL_TICKS = 20
LANDMARK_RANGE_M = 60.0
WIDTH = 220
ROW_HEIGHT = 30
GAP = 4
TOTAL_HEIGHT = 2 * (ROW_HEIGHT + GAP)
FONT_SIZE = 19
MIN_FONT_SIZE = 14
PADDING = 10
ICON_SIZE = 20


@lru_cache(maxsize=1)
def has_street_names(town: Town) -> bool:
    """Return whether `town` has a named street or a landmark."""
    return bool(town.layout.landmarks) or any(street.road.name for street in town.streets)


def draw_street_names(scene: Scene, town: Town, directions: Directions | None, top: float) -> None:
    """Draw labels for the current street and any destination at the right edge, starting at the y `top`."""
    canvas = scene.canvas
    rows = [(find_street_name(scene, town), "", WHITE)]
    if directions and not (directions.shift.ending or directions.is_choosing_fare):
        destination = find_destination_name(town, directions.goal, directions.shift.goal_heading)
        rows.append((destination, directions.icon, directions.colour))
    for index, (name, icon, colour) in enumerate(rows):
        if name:
            corner = canvas.to_pixels(canvas.width - MARGIN - WIDTH, top + GAP + index * (ROW_HEIGHT + GAP))
            scene.surface.blit(_render_label(canvas.zoom, name, icon, colour), corner)


def find_street_name(scene: Scene, town: Town) -> str:
    """Return the name of the followed car's street or, inside a junction, of the street that it has just left."""
    lane = None
    for frame in reversed(scene.frames):
        is_sampled = frame.tick % LOOKUP_INTERVAL_TICKS == 0 or frame is scene.frames[0]
        if is_sampled and (car := frame.cars.get(scene.frame.focus_car_id)):
            lane = _find_lane(town, (car.x, car.y), car.heading, car.level) or lane
            if lane and not lane.is_connector:
                break
    return _get_lane_street_name(town, lane)


@lru_cache(maxsize=4)
def find_destination_name(town: Town, goal: Point, heading: float) -> str:
    """Return the name of the nearest landmark within `LANDMARK_RANGE_M` of `goal`, or else of the street at `goal`."""
    landmarks = [(math.dist(landmark.at, goal), _sanitize_name(landmark.name)) for landmark in town.layout.landmarks]
    candidates = [(distance, name) for distance, name in landmarks if name and distance < LANDMARK_RANGE_M]
    if candidates:
        return min(candidates)[1]
    return _get_lane_street_name(town, _find_lane(town, goal, heading, 0))


@lru_cache(maxsize=32)
def _find_lane(town: Town, position: Point, heading: float, level: int) -> Lane | None:
    """Return the lane that best matches a car's position, heading and bridge level, or None."""
    match = town.find_best_lane(position, heading, level)
    return match[0] if match else None


def _get_lane_street_name(town: Town, lane: Lane | None) -> str:
    """Return the drawable name of the street that `lane` belongs to, or an empty string."""
    return _sanitize_name(town.streets[lane.street].road.name) if lane else ""


@lru_cache(maxsize=256)
def _sanitize_name(name: str) -> str:
    """Return `name` stripped, or an empty string if the font cannot draw it."""
    return name.strip() if is_drawable(name) else ""


@lru_cache(maxsize=8)
def _render_label(zoom: float, name: str, icon: str, colour: Colour) -> pygame.Surface:
    """Render a panel with any `icon` and `name`, which is shrunk and then truncated with an ellipsis to fit."""
    canvas = UiCanvas.create_panel(WIDTH, ROW_HEIGHT, zoom)
    text_x = PADDING
    if icon:
        canvas.draw_icon(icon, PADDING + ICON_SIZE / 2, ROW_HEIGHT / 2, ICON_SIZE)
        text_x += ICON_SIZE + GAP
    max_width = WIDTH - text_x - PADDING
    size = canvas.fit_font_size(name, FONT_SIZE, max_width, MIN_FONT_SIZE)
    while canvas.measure_text(name, size) > max_width and len(name) > 2:
        name = name[:-2].rstrip() + "…"
    canvas.draw_text(name, text_x, ROW_HEIGHT / 2 - 1, size, colour)
    return canvas.surface

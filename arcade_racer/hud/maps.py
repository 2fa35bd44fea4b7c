"""Renders small maps of circuits and towns, for the minimap, the menus and the charts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pygame
import shapely
from pygame.typing import ColorLike
from shapely.geometry.base import BaseGeometry

from arcade_racer.geometry.scalar import clamp
from arcade_racer.geometry.vector import Floats, Point
from arcade_racer.gfx.canvas import UiCanvas
from arcade_racer.gfx.palette import DIRT_TRACK, RED
from arcade_racer.gfx.svg import OUTLINE, WHITE, Colour, downsample
from arcade_racer.render.terrain.shapes import Box
from arcade_racer.render.terrain.town.polygons import clip_to_box, iter_outlines
from arcade_racer.road.circuit.circuit import Circuit
from arcade_racer.road.stored_track import Road
from arcade_racer.road.town.layout import Area, AreaKind
from arcade_racer.road.town.scenery import make_polygons
from arcade_racer.road.town.town import Town

MAX_CIRCUIT_POINTS = 1200
MAX_THICKNESS_RATIO = 1.8  # to the requested thickness
BORDER_RATIO = 0.22  # to the road's width on the map

TILE_PX = 96
STREET_SAMPLE_STRIDE = 5
STREET_BOUNDS_MARGIN_M = 30.0
SHORTCUT_THICKNESS_RATIO = 0.7  # to the thinnest street
AREA_COLOURS: dict[AreaKind, Colour] = {"water": (38, 78, 140), "park": (38, 84, 66), "woods": (30, 68, 58)}
CREDIT_FONT_RATIO = 13 / 720  # to the surface's height
MIN_CREDIT_FONT_PX = 11


@dataclass(frozen=True, slots=True)
class MapTransform:
    """The mapping from world metres to the pixels of a north-up map."""

    scale: float  # pixels per metre
    origin: Point  # the pixel of the world origin

    @classmethod
    def fit_points(cls, points: Iterable[Point], size: tuple[float, float], margin: float) -> Self:
        """Return the transform that centres `points` in `size` pixels, as large as fits inside `margin`."""
        xs, ys = zip(*points, strict=True)
        width, height = size
        x_scale = (width - 2 * margin) / max(max(xs) - min(xs), 1.0)
        y_scale = (height - 2 * margin) / max(max(ys) - min(ys), 1.0)
        scale = min(x_scale, y_scale)
        origin = (width - (min(xs) + max(xs)) * scale) / 2, (height + (min(ys) + max(ys)) * scale) / 2
        return cls(scale, origin)

    def to_pixels(self, x: float, y: float) -> Point:
        """Convert a world position in metres to map pixels."""
        return self.origin[0] + x * self.scale, self.origin[1] - y * self.scale


@lru_cache(maxsize=32)
def render_circuit_map(
    circuit: Circuit, size: tuple[int, int], thickness: float, colour: Colour
) -> tuple[pygame.Surface, MapTransform]:
    """Return a transparent map of `circuit` and its transform. The road is at least `thickness` pixels wide."""
    path = circuit.path
    step_m = max(path.length / MAX_CIRCUIT_POINTS, path.spacing)
    margin = thickness * 2 + min(size) * 0.04
    transform = MapTransform.fit_points((sample[:2] for sample in path.samples), size, margin)
    width = clamp(2 * circuit.get_half_width(0.0) * transform.scale, thickness, MAX_THICKNESS_RATIO * thickness)
    supersampled = pygame.Surface((2 * size[0], 2 * size[1]), pygame.SRCALPHA)
    supersampled.fill((*OUTLINE, 0))

    def sample_path(start_s: float, end_s: float) -> list[Point]:
        """Return evenly spaced points of the centre line from `start_s` to `end_s`, in map pixels."""
        count = math.ceil((end_s - start_s) / step_m)
        return [
            transform.to_pixels(*path.to_world(start_s + (end_s - start_s) * index / count))
            for index in range(count + 1)
        ]

    for start_s, end_s in ((0.0, path.length), *circuit.find_bridges()):
        stroke_polyline(supersampled, sample_path(start_s, end_s), width * (1 + 2 * BORDER_RATIO), OUTLINE)
        overlap_m = width / transform.scale  # hides the round ends of a bridge's border
        stroke_polyline(supersampled, sample_path(start_s - overlap_m, end_s + overlap_m), width, colour)
    _draw_start_arrow(supersampled, transform.to_pixels(*path.to_world(0.0)), path.get_heading(0.0), width)
    return downsample(supersampled), transform


def stroke_polyline(supersampled: pygame.Surface, points: Sequence[Point], width: float, colour: Colour) -> None:
    """Draw a polyline with round joins on a 2x surface. `points` and `width` are in pixels after downsampling."""
    vertices = [pygame.Vector2(point) * 2 for point in points]
    for current, previous in zip(vertices, [vertices[0], *vertices], strict=False):
        pygame.draw.circle(supersampled, colour, current, width)
        if current != previous:
            normal = (current - previous).normalize().rotate(90) * (width - 0.5)
            corners = current + normal, current - normal, previous - normal, previous + normal
            pygame.draw.polygon(supersampled, colour, corners)


def _draw_start_arrow(supersampled: pygame.Surface, position: Point, heading: float, road_width: float) -> None:
    """Draw the arrow that marks the start line and the race direction, on a 2x surface."""
    centre = pygame.Vector2(position) * 2
    forward = pygame.Vector2(road_width, 0).rotate_rad(-heading)
    sideways = forward.rotate(90)
    for scale, colour in ((1.7, OUTLINE), (1.35, WHITE), (1.0, RED)):
        tip = centre + forward * 2.2 * scale
        base = centre - forward * scale
        notch = centre - forward * 0.3 * scale
        pygame.draw.polygon(supersampled, colour, (tip, base + sideways * scale, notch, base - sideways * scale))


@lru_cache(maxsize=16)
def render_town_map(
    town: Town, size: tuple[int, int], thickness: float, colour: Colour
) -> tuple[pygame.Surface, MapTransform]:
    """Return a transparent, credited map of `town` and its transform. Streets are at least `thickness` pixels."""
    transform = fit_town(town, size, thickness)
    surface = _render_streets_over_areas(town, size, transform, thickness, colour)
    draw_map_credit(surface, town)
    return surface, transform


def fit_town(town: Town, size: tuple[int, int], thickness: float) -> MapTransform:
    """Return the transform that fits all of the town's streets, drawn `thickness` pixels wide, into `size`."""
    west, south, east, north = town.geometry.drivable.bounds
    return MapTransform.fit_points(((west, south), (east, north)), size, margin=thickness + min(size) * 0.02)


def draw_map_credit(surface: pygame.Surface, road: Road) -> None:
    """Draw the road's map attribution, if it has one, at the bottom right, in the margin below the HUD's panels."""
    if road.map_credit:
        label = _render_credit(road.map_credit, *surface.size)
        surface.blit(label, (surface.width - label.width - label.height, surface.height - label.height))


@lru_cache(maxsize=4)
def _render_credit(text: str, surface_width: int, surface_height: int) -> pygame.Surface:
    """Render `text` on a small panel, at a font size that is legible on a surface of the given size."""
    measuring_canvas = UiCanvas(pygame.Surface((1, 1)), 1.0)
    max_size = round(max(CREDIT_FONT_RATIO * surface_height, MIN_CREDIT_FONT_PX))
    size = measuring_canvas.fit_font_size(text, max_size, surface_width - 3 * max_size, min_size=6)
    canvas = UiCanvas.create_panel(measuring_canvas.measure_text(text, size) + size, 1.3 * size, 1.0)
    canvas.draw_text(text, canvas.width / 2, canvas.height / 2, size, WHITE, "center")
    return canvas.surface


def fill_shapes(
    supersampled: pygame.Surface, transform: MapTransform, shapes: Sequence[BaseGeometry], colours: Sequence[ColorLike]
) -> None:
    """Fill each visible shape with the matching colour, on a surface at twice the scale of `transform`."""
    west = -transform.origin[0] / transform.scale
    north = transform.origin[1] / transform.scale
    east = west + supersampled.width / 2 / transform.scale
    south = north - supersampled.height / 2 / transform.scale
    visible_box = Box(west, south, east, north).inset(-1)
    visible_polygon = shapely.box(*visible_box)
    for index in np.flatnonzero(shapely.intersects(shapely.envelope(shapes), visible_polygon)).tolist():
        shape = shapes[index]
        clipped = shape if visible_polygon.contains(shape.envelope) else clip_to_box(shape, visible_box)
        for outline in iter_outlines(clipped):
            vertices = [pygame.Vector2(transform.to_pixels(*point)) * 2 for point in outline]
            pygame.draw.polygon(supersampled, colours[index], vertices)


def render_areas(
    town: Town, size: tuple[int, int], transform: MapTransform, colours: Mapping[AreaKind, Colour]
) -> pygame.Surface:
    """Render the town's areas, such as water and parks. A kind that is not in `colours` is left transparent."""
    transparent = (*OUTLINE, 0)
    supersampled = pygame.Surface((2 * size[0], 2 * size[1]), pygame.SRCALPHA)
    supersampled.fill(transparent)
    areas = _get_area_polygons(town)
    polygons = [polygon for _, polygon in areas]
    fill_shapes(supersampled, transform, polygons, [colours.get(area.kind, transparent) for area, _ in areas])
    return downsample(supersampled)


@lru_cache(maxsize=2)
def _get_area_polygons(town: Town) -> list[tuple[Area, shapely.Polygon]]:
    """Return the areas of `town`, each paired with its polygon."""
    return make_polygons(town.layout.areas)


def _render_streets_over_areas(
    town: Town, size: tuple[int, int], transform: MapTransform, thickness: float, colour: Colour
) -> pygame.Surface:
    """Render the town's streets over its water, parks and woods, on a transparent surface."""
    streets = render_streets(town, size, transform, thickness, colour)
    if not town.layout.areas:
        return streets
    surface = render_areas(town, size, transform, AREA_COLOURS)
    surface.blit(streets)
    return surface


@lru_cache(maxsize=96)
def render_map_tile(
    town: Town, scale: float, column: int, row: int, thickness: float, colour: Colour
) -> pygame.Surface:
    """Render one square tile of the unbounded town map in which the world point (x, y) is (x * scale, -y * scale)."""
    transform = MapTransform(scale, (-column * TILE_PX, -row * TILE_PX))
    return _render_streets_over_areas(town, (TILE_PX, TILE_PX), transform, thickness, colour)


def render_streets(
    town: Town, size: tuple[int, int], transform: MapTransform, thickness: float, colour: Colour
) -> pygame.Surface:
    """Render shortcuts, streets and then bridges on a transparent surface. Streets are at least `thickness` pixels."""
    supersampled = pygame.Surface((2 * size[0], 2 * size[1]), pygame.SRCALPHA)
    supersampled.fill((*OUTLINE, 0))
    west, south, east, north = _compute_street_bounds(town).T
    left = -transform.origin[0] / transform.scale
    top = transform.origin[1] / transform.scale
    right = left + size[0] / transform.scale
    bottom = top - size[1] / transform.scale
    is_visible = (east > left) & (west < right) & (south < top) & (north > bottom)
    streets = [town.streets[index] for index in np.flatnonzero(is_visible)]
    for endpoints in town.geometry.shortcuts:
        points = [transform.to_pixels(*endpoint) for endpoint in endpoints]
        stroke_polyline(supersampled, points, SHORTCUT_THICKNESS_RATIO * thickness, DIRT_TRACK)
    for is_bridge in (False, True):
        lines = [
            (
                [transform.to_pixels(*point) for point in (*street.line[::STREET_SAMPLE_STRIDE], street.line[-1])],
                max(2 * street.half_width * transform.scale, thickness),
            )
            for street in streets
            if street.road.bridge == is_bridge
        ]
        for points, width in lines:
            stroke_polyline(
                supersampled, points[2:-2] if is_bridge else points, width * (1 + 2 * BORDER_RATIO), OUTLINE
            )
        for points, width in lines:
            stroke_polyline(supersampled, points, width, colour)
    return downsample(supersampled)


@lru_cache(maxsize=8)
def _compute_street_bounds(town: Town) -> Floats:
    """Return a row of (west, south, east, north) for each street, padded by `STREET_BOUNDS_MARGIN_M`."""
    return np.array(
        [
            (*(street.line.min(axis=0) - STREET_BOUNDS_MARGIN_M), *(street.line.max(axis=0) + STREET_BOUNDS_MARGIN_M))
            for street in town.streets
        ]
    )

"""Renders the menus' thumbnails: a map of a track over scenery, which is decorative unless a town defines its own."""

import math
from collections.abc import Sequence
from functools import lru_cache
from random import Random

import pygame

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.palette import GOLD, PALE, PANEL_COLOUR, SLATE
from arcade_racer.gfx.svg import OUTLINE, WHITE, downsample, mix_colours
from arcade_racer.hud.maps import (
    MapTransform,
    draw_map_credit,
    fill_shapes,
    fit_town,
    render_areas,
    render_circuit_map,
    render_streets,
    stroke_polyline,
)
from arcade_racer.render.terrain.palettes import PALETTES, WATER
from arcade_racer.render.terrain.town.areas import AREA_COLOURS
from arcade_racer.render.terrain.town.style import LAWN_TONES
from arcade_racer.road.circuit.circuit import Circuit
from arcade_racer.road.terrain import Theme
from arcade_racer.road.town.scenery import make_polygons
from arcade_racer.road.town.town import Town
from arcade_racer.ui.widgets.tile_scenery import BARE, choose_scenery, render_scenery_tile

NIGHT_SHADE = 0.55
TILE_SIZE_RATIO = 4.5  # to the road's thickness
CORNER_RADIUS_RATIO = 0.08  # to the height
MIN_SCENERY_HEIGHT_RATIO = 25  # to the road's thickness; scenery would only blur a smaller thumbnail

# In design pixels.
STREET_THICKNESS = 5
THIN_STREET_THICKNESS = 2  # leaves space for a town's real buildings
TILE_SIZE = 30
HOUSE_SIZE = 10
MAX_HIGHWAY_THICKNESS = 56

MAP_MARGIN_M = 100.0  # beyond the outermost streets
ROOF_COLOURS = ((214, 104, 78), (186, 84, 76), (226, 168, 104), (120, 132, 170), (222, 214, 204))
NIGHT_TINT = (104, 104, 168)
LIT_HOUSE_FRACTION = 0.5


@lru_cache(maxsize=24)
def render_circuit_thumbnail(circuit: Circuit, size: tuple[int, int], thickness: float) -> pygame.Surface:
    """Render the map of `circuit` over its theme's scenery, with the road at least `thickness` pixels wide."""
    theme = circuit.layout.theme
    palette = PALETTES[theme]
    if palette.is_night:
        road_colour = palette.edge_line
        land_colour = mix_colours(palette.land, PANEL_COLOUR, NIGHT_SHADE)
    else:
        road_colour = mix_colours(palette.asphalt, WHITE, 0.12)
        land_colour = palette.land
    road, _ = render_circuit_map(circuit, size, thickness, road_colour)
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.fill(land_colour)
    if size[1] > MIN_SCENERY_HEIGHT_RATIO * thickness:
        tile_px = round(TILE_SIZE_RATIO * thickness)
        fill_scenery(surface, pygame.mask.from_surface(road), theme, tile_px, seed=circuit.fingerprint % 97)
    surface.blit(road)
    return round_corners(surface)


@lru_cache(maxsize=12)
def render_highway_thumbnail(theme: Theme, size: tuple[int, int], zoom: float) -> pygame.Surface:
    """Render a decorative, winding stretch of highway over the scenery of `theme`."""
    surface = pygame.Surface(size, pygame.SRCALPHA)
    width, height = size[0] / zoom, size[1] / zoom
    xs = range(-40, round(width) + 40, 6)
    centre_line = [(x, height * 0.45 + 0.07 * width * math.sin(5 * x / width)) for x in xs]
    road = render_road(size, centre_line, min(width / 5, MAX_HIGHWAY_THICKNESS), zoom)
    fill_scenery(surface, pygame.mask.from_surface(road), theme, round(TILE_SIZE * zoom), seed=size[0] + size[1])
    surface.blit(road)
    return round_corners(surface)


def render_road(size: tuple[int, int], centre_line: Sequence[Point], thickness: float, zoom: float) -> pygame.Surface:
    """Render a road with a dashed line on a transparent surface. `centre_line` and `thickness` are in design pixels."""
    points = [(x * zoom, y * zoom) for x, y in centre_line]
    supersampled = pygame.Surface((2 * size[0], 2 * size[1]), pygame.SRCALPHA)
    supersampled.fill((*OUTLINE, 0))
    stroke_polyline(supersampled, points, (thickness + 5) * zoom, OUTLINE)
    stroke_polyline(supersampled, points, thickness * zoom, mix_colours(SLATE, WHITE, 0.12))
    for dash_start in range(0, len(points) - 2, 4):
        stroke_polyline(supersampled, points[dash_start : dash_start + 3], 1.6 * zoom, WHITE)
    return downsample(supersampled)


def fill_scenery(surface: pygame.Surface, occupied_mask: pygame.Mask, theme: Theme, tile_px: int, seed: int) -> None:
    """Tile `surface` with the scenery of `theme`. A tile that overlaps `occupied_mask` is bare ground."""
    tile_mask = pygame.Mask((tile_px, tile_px), fill=True)
    for x in range(0, surface.width, tile_px):
        for y in range(0, surface.height, tile_px):
            kind, variant = choose_scenery((x // tile_px + seed, y // tile_px))
            if occupied_mask.overlap(tile_mask, (x, y)):
                kind = BARE
            surface.blit(render_scenery_tile(theme, tile_px, kind, variant), (x, y))


def round_corners(surface: pygame.Surface) -> pygame.Surface:
    """Make the corners of `surface` transparent, in place, and return it."""
    width, height = surface.size
    radius = round(2 * CORNER_RADIUS_RATIO * min(height, width / 4) + 10)
    supersampled = pygame.Surface((2 * width, 2 * height), pygame.SRCALPHA)
    supersampled.fill((*WHITE, 0))
    pygame.draw.rect(supersampled, WHITE, supersampled.get_rect(), border_radius=radius)
    surface.blit(downsample(supersampled), special_flags=pygame.BLEND_RGBA_MIN)
    return surface


@lru_cache(maxsize=4)
def render_town_thumbnail(town: Town | None, size: tuple[int, int], zoom: float, *, is_night: bool) -> pygame.Surface:
    """Render the map of `town` with its buildings, or with decorative houses if it has none. None gives empty land."""
    surface = pygame.Surface(size, pygame.SRCALPHA)
    rng = Random(0)
    house_px = max(round(HOUSE_SIZE * zoom), 4)
    streets, features = _render_town_layers(town, size, zoom) if town else (surface.copy(), surface.copy())
    street_mask = pygame.mask.from_surface(streets)
    occupied_mask = pygame.mask.from_surface(features)
    occupied_mask.draw(street_mask, (0, 0))
    if town and town.layout.buildings:  # at this scale, the scenery's trees would dwarf the buildings
        surface.fill(PALETTES["farmland"].land)
        street_mask.clear()  # so that no decorative houses are added
    else:
        fill_scenery(surface, occupied_mask, "farmland", round(TILE_SIZE * zoom), seed=0)
    surface.blit(features)
    house_mask = pygame.Mask((house_px - 2, house_px - 2), fill=True)
    vicinity_mask = pygame.Mask((3 * house_px, 3 * house_px), fill=True)
    houses = [
        pygame.Rect(x, y, house_px - rng.randint(1, 2), house_px - rng.randint(1, 2))
        for x in range(0, size[0], house_px)
        for y in range(0, size[1], house_px)
        if street_mask.overlap(vicinity_mask, (x - house_px, y - house_px))
        and not occupied_mask.overlap(house_mask, (x, y))
    ]
    for house in houses:
        roof_colour = rng.choice(ROOF_COLOURS)
        surface.fill(mix_colours(roof_colour, OUTLINE, 0.7), house.move(1, 1))
        surface.fill(roof_colour, house)
        surface.fill(mix_colours(roof_colour, WHITE, 0.25), (house.topleft, (house.width, house.height // 2)))
    if is_night:
        surface.fill(NIGHT_TINT, special_flags=pygame.BLEND_RGB_MULT)
        for house in rng.sample(houses, round(LIT_HOUSE_FRACTION * len(houses))):
            surface.fill(GOLD, (house.center, (house_px // 4, house_px // 4)))
    if town and (town.layout.buildings or town.layout.areas):
        _mask_beyond_map(surface, town, zoom)
    surface.blit(streets)
    if town:
        draw_map_credit(surface, town)
    return round_corners(surface)


def _mask_beyond_map(surface: pygame.Surface, town: Town, zoom: float) -> None:
    """Paint a plain colour over everything beyond the town's bounds, where a sea would otherwise end in fields."""
    transform, _ = _fit_town_thumbnail(town, surface.size, zoom)
    west, south, east, north = town.geometry.drivable.bounds
    left, top = transform.to_pixels(west - MAP_MARGIN_M, north + MAP_MARGIN_M)
    right, bottom = transform.to_pixels(east + MAP_MARGIN_M, south - MAP_MARGIN_M)
    map_area = pygame.Rect(left, top, right - left, bottom - top)
    original = surface.copy()
    surface.fill(mix_colours(PANEL_COLOUR, PALE, 0.12))
    surface.blit(original, map_area, map_area)


def _fit_town_thumbnail(town: Town, size: tuple[int, int], zoom: float) -> tuple[MapTransform, float]:
    """Return the transform that fits `town` into `size`, and the thickness of its streets in pixels."""
    thickness = (THIN_STREET_THICKNESS if town.layout.buildings else STREET_THICKNESS) * zoom
    return fit_town(town, size, thickness), thickness


def _render_town_layers(town: Town, size: tuple[int, int], zoom: float) -> tuple[pygame.Surface, pygame.Surface]:
    """Return two transparent layers: the town's streets, and its areas and buildings."""
    transform, thickness = _fit_town_thumbnail(town, size, zoom)
    buildings = [polygon for _, polygon in make_polygons(town.layout.buildings)]
    roof_colours = [ROOF_COLOURS[index % len(ROOF_COLOURS)] for index in range(len(buildings))]
    features = render_areas(town, size, transform, AREA_COLOURS | {"water": WATER, "park": LAWN_TONES[1]})
    supersampled = pygame.Surface((2 * size[0], 2 * size[1]), pygame.SRCALPHA)
    supersampled.fill((*OUTLINE, 0))
    fill_shapes(supersampled, transform, buildings, roof_colours)
    features.blit(downsample(supersampled))
    return render_streets(town, size, transform, thickness, PALE), features

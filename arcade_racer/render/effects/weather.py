"""Draws fog over the world, with a clear circle round the followed car."""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pygame

from arcade_racer.gfx.svg import Colour
from arcade_racer.render.scene import Scene
from arcade_racer.render.terrain.palettes import PALETTES
from arcade_racer.road.stored_track import Road

CLEAR_RADIUS_M = 22.0  # no fog within this distance of the followed car
DENSE_RADIUS_M = 40.0  # full fog beyond this distance
FADE_LENGTH_M = 100.0  # at each end of a fog segment
MAX_ALPHA = 218  # of 255, so that shapes remain faintly visible
FADE_LEVELS = 20  # the number of steps in the fade
BAND_HEIGHT_PX = 32  # wide, low strips blit fastest, and allow the clear centre to be skipped
BAND_CACHE_SIZE = 200
DAY_FOG: Colour = (212, 220, 230)
NIGHT_FOG: Colour = (104, 110, 148)


class FogBand(NamedTuple):
    """One horizontal strip of the fog's gradient, as a surface for each side of the followed car."""

    left: pygame.Surface
    right: pygame.Surface
    extent_px: int  # from the car to the outer end of each surface


def compute_fog_density(road: Road, s: float) -> float:
    """Return the fog's density at `s`, from 0 (clear) to 1; it fades at both ends of a fog segment."""
    road_segment = road.get_road_segment(s)
    if road_segment is None or road_segment.feature != "fog":
        return 0.0
    distance_to_end = min((later.start - s for later in road.road_segments if later.start > s), default=FADE_LENGTH_M)
    return max(min(s - road_segment.start, distance_to_end, FADE_LENGTH_M), 0.0) / FADE_LENGTH_M


def draw_fog(scene: Scene) -> None:
    """Cover the surface with fog, except round the followed car. Do nothing where the road has no fog."""
    s = scene.frame.focus_s
    if not (level := round(compute_fog_density(scene.road, s) * FADE_LEVELS)):
        return
    colour = NIGHT_FOG if PALETTES[scene.road.get_theme(s)].is_night else DAY_FOG
    x, y = map(round, scene.viewport.to_screen(scene.focus.x, scene.focus.y))
    scale = scene.viewport.scale
    width, height = scene.surface.size
    dense_band = _scale_alpha(_get_dense_band(width, colour), level)
    blits: list[tuple[pygame.Surface, tuple[int, int]]] = []
    for row in range(-y // BAND_HEIGHT_PX, (height - y) // BAND_HEIGHT_PX + 1):
        top = y + row * BAND_HEIGHT_PX
        extent_px = 0
        if band := _get_gradient_band(scale, colour, row):
            left, right, extent_px = band
            blits += (
                (_scale_alpha(left, level), (x - extent_px, top)),
                (_scale_alpha(right, level), (x + extent_px - right.width, top)),
            )
        blits += (dense_band, (x - extent_px - width, top)), (dense_band, (x + extent_px, top))
    scene.surface.fblits(blits)


def preload_fog(road: Road, scale: float) -> None:
    """Build and cache the fog's gradient surfaces at `scale`, if `road` can have fog."""
    if road.road_segments:
        rows = math.ceil(DENSE_RADIUS_M * scale / BAND_HEIGHT_PX)
        for colour, row in product((DAY_FOG, NIGHT_FOG), range(-rows, rows)):
            _get_gradient_band(scale, colour, row)


@lru_cache(BAND_CACHE_SIZE)
def _get_gradient_band(scale: float, colour: Colour, row: int) -> FogBand | None:
    """Return the gradient strip `row` bands below the followed car, or None if all of it is dense fog."""
    xs = np.arange(math.ceil(DENSE_RADIUS_M * scale)) + 0.5
    ys = row * BAND_HEIGHT_PX + np.arange(BAND_HEIGHT_PX) + 0.5
    distances_m = np.sqrt(xs[:, None] ** 2 + ys**2) / scale
    fraction = np.clip((distances_m - CLEAR_RADIUS_M) / (DENSE_RADIUS_M - CLEAR_RADIUS_M), 0, 1)
    alphas = (MAX_ALPHA * fraction * fraction * (3 - 2 * fraction)).astype(np.uint8)
    clear_px = int((alphas.max(axis=1) == 0).sum())
    extent_px = int((alphas.min(axis=1) < MAX_ALPHA).sum())
    if not extent_px:
        return None
    right = _get_dense_band(extent_px - clear_px, colour).copy()
    pygame.surfarray.pixels_alpha(right)[:] = alphas[clear_px:extent_px]
    return FogBand(pygame.transform.flip(right, flip_x=True, flip_y=False), right, extent_px)


@lru_cache(2)
def _get_dense_band(width: int, colour: Colour) -> pygame.Surface:
    """Return a strip of uniform, dense fog that is `width` pixels wide and one band high."""
    dense_band = pygame.Surface((width, BAND_HEIGHT_PX), pygame.SRCALPHA, 32)
    dense_band.fill((*colour, MAX_ALPHA))
    return dense_band


@lru_cache(BAND_CACHE_SIZE)
def _scale_alpha(surface: pygame.Surface, level: int) -> pygame.Surface:
    """Return `surface` with its alpha scaled by `level` / `FADE_LEVELS`.

    The alpha is multiplied into a copy, because `set_alpha` would double the cost of every blit.
    """
    if level == FADE_LEVELS:
        return surface
    faded = surface.copy()
    faded.fill((255, 255, 255, 255 * level // FADE_LEVELS), special_flags=pygame.BLEND_RGBA_MULT)
    return faded

"""Computes the darkness, ambient light and dust colour at each point along a road."""

import math
from itertools import pairwise

import numpy as np
import pygame

from arcade_racer.gfx.svg import WHITE, Colour, mix_colours
from arcade_racer.render.terrain.palettes import DUSK_AMBIENT, NIGHT_AMBIENT, PALETTES, lighten
from arcade_racer.render.terrain.section import get_road_palette
from arcade_racer.road.highway.highway import Highway
from arcade_racer.road.stored_track import Road

THEME_DUSK_M = 150.0  # lies inside the night theme, so that the adjacent themes are in full daylight
SEGMENT_DUSK_M = 100.0
PORTAL_DUSK_M = 24.0
AMBIENT_CELL_PX = 4
AMBIENT_STEP_M = 1.0

AmbientLight = Colour | pygame.Surface  # a single colour where the light is uniform


def compute_darkness(road: Road, s: float) -> float:
    """Return the darkness at `s`, from 0 in daylight to 1 at full night."""
    if not _is_night(road, s):
        return 0.0
    fraction = (
        _compute_segment_night_fraction(road, s) if road.road_segments else _compute_theme_night_fraction(road, s)
    )
    return fraction * fraction * (3 - 2 * fraction)


def _compute_segment_night_fraction(road: Road, s: float) -> float:
    """Return how far `s`, in a night road segment, is through its dusk: 0 next to daylight, 1 in full night."""
    fraction = 1.0
    for before, after in pairwise(road.road_segments):
        distance = abs(s - after.start)
        if distance < SEGMENT_DUSK_M and PALETTES[before.theme].is_night != PALETTES[after.theme].is_night:
            night_segment = before if PALETTES[before.theme].is_night else after
            dusk_length = PORTAL_DUSK_M if night_segment.feature == "tunnel" else SEGMENT_DUSK_M
            fraction = min(fraction, distance / dusk_length)
    return fraction


def _compute_theme_night_fraction(road: Road, s: float) -> float:
    """Return how far `s`, in a night theme, is through its dusk: 0 next to daylight, 1 in full night."""
    offset_in_theme = s % road.theme_length
    distance_to_daylight = THEME_DUSK_M
    if not _is_night(road, s - THEME_DUSK_M):
        distance_to_daylight = min(distance_to_daylight, offset_in_theme)
    if not _is_night(road, s + THEME_DUSK_M):
        distance_to_daylight = min(distance_to_daylight, road.theme_length - offset_in_theme)
    return distance_to_daylight / THEME_DUSK_M


def get_dust_colour(road: Road, s: float) -> Colour:
    """Return the colour of the dust that wheels raise from the shoulder at `s`."""
    return lighten(get_road_palette(road, s).shoulder, 0.25)


def has_darkness(road: Highway, arc_lengths: list[float]) -> bool:
    """Return whether it is night anywhere between the minimum and maximum of `arc_lengths`."""
    start, end = min(arc_lengths), max(arc_lengths)
    steps = math.ceil((end - start) / THEME_DUSK_M)
    return any(_is_night(road, min(start + step * THEME_DUSK_M, end)) for step in range(steps + 1))


def compute_ambient_light(road: Highway, corner_arc_lengths: list[float], size_px: int) -> AmbientLight:
    """Return the ambient light of a square of `size_px`: a colour if uniform, otherwise a gradient surface.

    `corner_arc_lengths` holds the `s` of its top left, top right, bottom left and bottom right corners.
    """
    darkness_values = {compute_darkness(road, s) for s in corner_arc_lengths}
    if darkness_values in ({0.0}, {1.0}):
        return _get_ambient_colour(darkness_values.pop())
    cell_count = size_px // AMBIENT_CELL_PX
    fractions = (np.arange(cell_count) + 0.5) / cell_count
    top, bottom = (
        left + (right - left) * fractions[:, None] for left, right in (corner_arc_lengths[:2], corner_arc_lengths[2:])
    )
    arc_lengths = top + (bottom - top) * fractions
    steps = np.floor(arc_lengths / AMBIENT_STEP_M).astype(np.int64)
    first, last = int(steps.min()), int(steps.max())
    darkness_by_step = (compute_darkness(road, step * AMBIENT_STEP_M) for step in range(first, last + 1))
    colours = np.array([_get_ambient_colour(darkness) for darkness in darkness_by_step], np.uint8)
    coarse = pygame.Surface((cell_count, cell_count), 0, 32)
    pygame.surfarray.blit_array(coarse, colours[steps - first])
    return pygame.transform.scale(coarse, (size_px, size_px))


def _is_night(road: Road, s: float) -> bool:
    """Return whether the road's theme at `s` is a night theme."""
    return PALETTES[road.get_theme(s)].is_night


def _get_ambient_colour(darkness: float) -> Colour:
    """Return the ambient colour for `darkness`: white at 0, dusk at 0.5 and night at 1."""
    if darkness < 0.5:
        return mix_colours(WHITE, DUSK_AMBIENT, darkness * 2)
    return mix_colours(DUSK_AMBIENT, NIGHT_AMBIENT, darkness * 2 - 1)

"""Draws a cable-stayed bridge over open water. Sketch `x` is metres past the barrier."""

import math

from arcade_racer.gfx.svg import WHITE, mix_colours
from arcade_racer.render.terrain import landforms
from arcade_racer.render.terrain.palettes import CONCRETE, DEEP_WATER, darken, lighten
from arcade_racer.render.terrain.section import SECTION_LENGTH_M, RoadsideSite
from arcade_racer.render.terrain.shapes import Box, make_bevelled_box, make_blob, round_corners, subdivide_range
from arcade_racer.render.terrain.sketch import Glow, Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants

WALKWAY_EDGE_M = 2.6
PARAPET_EDGE_M = 3.3
DECK_SHADOW_M = 4.5
SLAB_LENGTH_M = 4.0
PYLON_FOOT_M = 5.2
PYLON_HEAD_M = 9.6  # it leans outwards, so that its cables are visible from above
PYLON_SHADOW_M = 19.0
ANCHOR_DISTANCES_M = (6.0, 10.0, 14.0, 18.0)  # before and after the pylon
CABLE_WIDTH_M = 0.14
STEEL = (240, 242, 250)
FOAM = lighten(DEEP_WATER, 0.7)
SWELLS = (mix_colours(DEEP_WATER, (20, 80, 180), 0.16), mix_colours(DEEP_WATER, (110, 214, 230), 0.13))
BOAT_PROBABILITY = 0.3
RIPPLES = make_prop_variants("ripple", 0.0, (lighten(DEEP_WATER, 0.45),), (0.8, 1.3))
BOATS = [
    *make_prop_variants("boat", 0.5, ((84, 150, 170),), (1.3,)),
    Prop("yacht", 1.4),
    Prop("barge", 0.7, (72, 132, 140)),
]
PYLON_LAMP = Glow(10.0, (120, 100, 20))


def draw_verge(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw the bridge's walkway, parapet and shadow on one side, and a pylon if `site` is a whole section long."""
    _, y0, _, y1 = site.box
    for x0, x1, colour in (
        (0.6, PARAPET_EDGE_M, darken(CONCRETE, 0.85)),
        (0.6, WALKWAY_EDGE_M - 0.15, darken(CONCRETE, 0.1)),
        (WALKWAY_EDGE_M, PARAPET_EDGE_M - 0.14, STEEL),
    ):
        sketch.fill_band(Box(x0, y0, x1, y1), colour, Layer.RAISED)
    for y in subdivide_range(y0, y1, SLAB_LENGTH_M)[:-1]:
        sketch.draw_line((0.7, y + 0.1), (PARAPET_EDGE_M - 0.1, y + 0.1), 0.08, darken(CONCRETE, 0.35), Layer.RAISED)
    shadow_width = max(sketch.shadow_direction[0] * DECK_SHADOW_M, 0.3)
    sketch.fill_band(Box(0.6, y0, PARAPET_EDGE_M + shadow_width, y1), sketch.shadow_colour, Layer.SHADOW)
    if site.box.length == SECTION_LENGTH_M:
        _draw_pylon(sketch, SECTION_LENGTH_M / 2)


def _draw_pylon(sketch: Sketch, y: float) -> None:
    """Draw a pylon at `y` with its pier, cables, shadows and lamp."""
    pier = Box.from_centre((PYLON_FOOT_M, y), 5.4, 8.0)
    sketch.fill_polygon(round_corners(make_blob(pier.inset(-1.5), sketch.rng, 9, 0.15), 1), FOAM)
    for inset, colour in ((0.0, darken(CONCRETE, 0.8)), (0.15, darken(CONCRETE, 0.32)), (0.6, darken(CONCRETE, 0.14))):
        sketch.fill_polygon(make_bevelled_box(pier.inset(inset), 1.5 - inset / 2), colour)
    dx, dy = sketch.shadow_direction
    head_shadow = min(PYLON_HEAD_M / 2 + dx * PYLON_SHADOW_M, PYLON_HEAD_M + 3), y + dy * PYLON_SHADOW_M * 0.5
    head = PYLON_HEAD_M, y
    for anchor in (
        (WALKWAY_EDGE_M + 0.3, y + direction * distance) for distance in ANCHOR_DISTANCES_M for direction in (-1, 1)
    ):
        sketch.draw_line(anchor, head_shadow, CABLE_WIDTH_M * 1.3, sketch.shadow_colour, Layer.SHADOW)
        sketch.draw_line(anchor, head, CABLE_WIDTH_M, STEEL, Layer.RAISED)
        sketch.fill_box(Box.from_centre(anchor, 0.7, 0.7), darken(CONCRETE, 0.6), Layer.RAISED)
    sketch.draw_line((PYLON_FOOT_M, y), head_shadow, 1.6, sketch.shadow_colour, Layer.SHADOW)
    foot = PYLON_FOOT_M - 1.8
    for margin, colour in ((0.15, darken(CONCRETE, 0.85)), (0.0, darken(STEEL, 0.25))):
        mast = (foot - margin, y - 1.6 - margin), (PYLON_HEAD_M, y - 0.8 - margin), (PYLON_HEAD_M, y + 0.8 + margin)
        sketch.fill_polygon((*mast, (foot - margin, y + 1.6 + margin)), colour, Layer.RAISED)
    sketch.fill_polygon(((foot, y), (PYLON_HEAD_M, y), (PYLON_HEAD_M, y + 0.8), (foot, y + 1.6)), STEEL, Layer.RAISED)
    for size, colour in ((2.2, darken(CONCRETE, 0.85)), (1.9, WHITE), (0.9, darken(STEEL, 0.3))):
        sketch.fill_polygon(make_bevelled_box(Box.from_centre(head, size, size), size / 5), colour, Layer.RAISED)
    sketch.add_glow(PYLON_LAMP, (0.0, y))


def draw_plot(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw open water on `site`, with ripples and sometimes a boat and its wake."""
    rng = sketch.rng
    water = site.box._replace(x0=site.box.x0 + (0 if site.row else 7))  # clear of the cables
    landforms.draw_patches(sketch, site.box, SWELLS, 6)
    sketch.add_prop_grid(RIPPLES, water, 5.5, jitter=2.0, probability=0.6)
    if rng.random() < BOAT_PROBABILITY:
        x, y = water.crop(0.4, 0.4, 0.7, 0.6).pick_random_point(rng)
        direction = rng.choice((-1, 1))
        sketch.remove_props(Box.from_centre((x, y), 7, 16).contains)
        for spread, length, colour in ((3.4, 15.0, lighten(DEEP_WATER, 0.22)), (1.9, 10.0, FOAM)):
            tail = y - direction * length
            wake = (x, y + direction * 3), (x + spread, tail), (x, tail + direction * length / 3), (x - spread, tail)
            sketch.fill_polygon(wake, colour)
        sketch.add_prop(rng.choice(BOATS), (x, y), facing=direction * math.pi / 2)

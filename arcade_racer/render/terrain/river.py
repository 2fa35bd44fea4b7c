"""Draws the river and bridge between two themes, or the shore of open water. Sketch `x` is the road's `u`."""

import math
from itertools import pairwise

from arcade_racer.gfx.svg import mix_colours
from arcade_racer.render.terrain.palettes import CONCRETE, DEEP_WATER, WATER, darken, lighten
from arcade_racer.render.terrain.road_features import SCENERY_BY_LANDSCAPE
from arcade_racer.render.terrain.section import SECTION_LENGTH_M, HighwaySection
from arcade_racer.render.terrain.shapes import Box, subdivide_range, translate_outline
from arcade_racer.render.terrain.sketch import Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants

MIDSTREAM_Y = SECTION_LENGTH_M / 2
HALF_WIDTH_M = 10.0
MEANDER_M = 1.3
SHORE_STEP_M = 2.5
POINTS_PER_POLYGON = 9  # short polygons let a chunk skip those that do not intersect it
DECK_RANGE_M = (4.0, 36.0)  # its start and end along the road
WALKWAY_WIDTH_M = 2.6
DECK_SHADOW_M = 3.4
GIRDER = (226, 84, 72)
BOATS = make_prop_variants("boat", 0.5, ((232, 88, 76), (255, 196, 72)))
RIPPLES = make_prop_variants("ripple", 0.0, (lighten(WATER, 0.6),), (0.8, 1.3))
PYLON = Prop("post", 2.2, GIRDER, 3.0)


def draw_river(section: HighwaySection, land: Box, sketch: Sketch) -> None:
    """Draw a river across `land` in a border section, with its banks, boats, plants and road bridge."""
    for half, direction in zip(land.split_y(), (-1, 1), strict=True):
        _draw_bank(section, sketch, half, direction)
    right, left = section.road.get_barriers(section.to_arc_length(MIDSTREAM_Y))
    for near, far in ((left + 7, land.x1), (right - 7, land.x0)):
        x0, x1 = sorted((near, far))
        sketch.add_prop_grid(
            RIPPLES, Box(x0, MIDSTREAM_Y - 6.5, x1, MIDSTREAM_Y + 6.5), 5, jitter=1.6, probability=0.55
        )
        mooring = near + (far - near) * sketch.rng.uniform(0.05, 0.25), MIDSTREAM_Y + sketch.rng.uniform(-4, 4)
        sketch.add_prop(sketch.rng.choice(BOATS), mooring, facing=sketch.rng.choice((0.2, math.pi - 0.2)))
        for y in (3.0, SECTION_LENGTH_M - 3.0):
            plants = SCENERY_BY_LANDSCAPE[section.get_landscape(y)].riverside_props
            sketch.add_prop_grid(plants, Box(x0, y - 1, x1, y + 1), 3.6, jitter=1.5, probability=0.8)
    # A road segment with the bridge feature draws its own deck up to this shore.
    if "bridge" not in (section.get_feature(0), section.get_feature(SECTION_LENGTH_M)):
        _draw_bridge(section, sketch)


def _draw_bank(section: HighwaySection, sketch: Sketch, half: Box, direction: int) -> None:
    """Draw one bank in the box `half`, and the water up to midstream. `direction` is the bank's side along y."""
    palette = section.get_palette(half.centre[1])
    sketch.fill_band(half, palette.land, Layer.TERRAIN)
    if section.get_feature(half.centre[1]) == "bridge":
        # This covers the ends of the far shore's depth bands.
        midstream = Box(half.x0, MIDSTREAM_Y - 0.3, half.x1, MIDSTREAM_Y + 0.3)
        sketch.fill_box(midstream, DEEP_WATER, Layer.VERGE)
        return
    phase = sketch.rng.uniform(0, math.tau)
    xs = subdivide_range(half.x0, half.x1, SHORE_STEP_M)
    shore = [(x, HALF_WIDTH_M + MEANDER_M * (math.sin(x / 11 + phase) + math.sin(x / 4.3) / 3)) for x in xs]
    depth_bands = (
        (2.4, palette.bank),
        (0.4, lighten(WATER, 0.8)),
        (0.0, mix_colours(WATER, (130, 230, 224), 0.5)),
        (-1.8, WATER),
        (-5.0, DEEP_WATER),
    )
    for offset, colour in depth_bands:
        edge = [(x, MIDSTREAM_Y + direction * (half_width + offset)) for x, half_width in shore]
        for start in range(0, len(edge) - 1, POINTS_PER_POLYGON - 1):
            points = edge[start : start + POINTS_PER_POLYGON]
            sketch.fill_polygon([(points[0][0], MIDSTREAM_Y), *points, (points[-1][0], MIDSTREAM_Y)], colour)


def _draw_bridge(section: HighwaySection, sketch: Sketch) -> None:
    """Draw the walkways, girders, pylons, shadow and expansion joints where the road crosses the river."""
    ys = subdivide_range(*DECK_RANGE_M, 4)
    barrier_samples = [(y, section.road.get_barriers(section.to_arc_length(y))) for y in ys]
    for side_index, outwards in enumerate((-1, 1)):
        for (y0, faces0), (y1, faces1) in pairwise(barrier_samples):
            face = (faces0[side_index], y0), (faces1[side_index], y1)
            for inner, outer, colour in (
                (0.6, WALKWAY_WIDTH_M, darken(CONCRETE, 0.8)),
                (0.6, WALKWAY_WIDTH_M - 0.7, CONCRETE),
                (WALKWAY_WIDTH_M - 0.6, WALKWAY_WIDTH_M - 0.12, GIRDER),
            ):
                strip = [
                    *translate_outline(face, (outwards, 0), inner),
                    *translate_outline(face[::-1], (outwards, 0), outer),
                ]
                sketch.fill_polygon(strip, colour, Layer.RAISED)
            if sketch.shadow_direction[0] * outwards > 0:
                shadow_offset = WALKWAY_WIDTH_M + DECK_SHADOW_M * abs(sketch.shadow_direction[0])
                shadow_edge = translate_outline(face[::-1], (outwards, 0), shadow_offset)
                sketch.fill_polygon([*face, *shadow_edge], sketch.shadow_colour, Layer.SHADOW)
        for y, faces in barrier_samples[::4]:
            sketch.add_prop(PYLON, (faces[side_index] + outwards * WALKWAY_WIDTH_M, y), facing=0.0)
    for y, (right, left) in barrier_samples[::4]:  # expansion joints; the middle one hides the change of asphalt
        sketch.draw_line((right, y), (left, y), 0.5, darken(CONCRETE, 0.45), Layer.MARKINGS)
        sketch.draw_line((right, y), (left, y), 0.1, darken(CONCRETE, 0.85), Layer.MARKINGS)

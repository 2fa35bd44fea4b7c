"""Draws a circuit's walls (painted blocks, or tyre stacks outside a corner) and their floodlights."""

import math
from typing import NamedTuple

import numpy as np

from arcade_racer.geometry.vector import Floats
from arcade_racer.gfx.svg import Colour
from arcade_racer.render.terrain.circuit.samples import CircuitSamples
from arcade_racer.render.terrain.circuit.segment import RowSpan, TrackSegment
from arcade_racer.render.terrain.coordinates import WORLD_SHADOW_DIRECTION
from arcade_racer.render.terrain.palettes import PAINT_RED, PAINT_WHITE, PALETTES, darken
from arcade_racer.render.terrain.sketch import Glow, Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants
from arcade_racer.road.circuit.circuit import WALL_THICKNESS_M

WALL_OUTLINE: Colour = (38, 34, 62)
OUTLINE_WIDTH_M = 0.12
BEVEL_M = 0.3
SHADOW_LENGTH_M = 0.9
SHADOW_ROWS = 2  # short spans, because the cost of a shadow is that of its bounding box
BLOCK_ROWS = 3
TYRES = make_prop_variants("tyre_stack", 0.5, (PAINT_RED, PAINT_WHITE))
TYRES_PER_GROUP = 3

FLOODLIGHT = Prop("floodlight", 0.6)
FLOODLIGHT_INTERVAL_ROWS = 6  # from one floodlight to the next
HALO = Glow(4.5, (100, 90, 40))
POOL_COLOUR: Colour = (112, 98, 40)
POOL_BEYOND_EDGE_M = 9
POOL_STEP_M = 2  # few distinct sizes, because each is cached as a sprite
POOL_OFFSET_FRACTION = 0.85  # of the way from the centre line to the edge


def draw_wall(segment: TrackSegment, sketch: Sketch, side: int) -> None:
    """Draw the wall on one `side` of `segment` with its shadow: bevelled blocks, or tyres outside a corner."""
    face = segment.wall_offsets[side]
    back = face + WALL_THICKNESS_M
    has_tyres = segment.samples.has_tyres[side][segment.rows] & (not segment.is_bridge)
    shadow_offsets = (WORLD_SHADOW_DIRECTION / segment.samples.left_normals[segment.rows]).real * side * SHADOW_LENGTH_M
    shadow = (
        segment.make_line(face + np.minimum(shadow_offsets, 0), side),
        segment.make_line(back + np.maximum(shadow_offsets, 0), side),
    )
    for span in segment.split_rows(SHADOW_ROWS):
        sketch.fill_polygon(segment.make_band(*shadow, span), sketch.shadow_colour, Layer.SHADOW)
    sketch.fill_polygon(segment.make_offset_band(face, back, side), WALL_OUTLINE, Layer.RAISED)
    inner, outer = face + OUTLINE_WIDTH_M, back - OUTLINE_WIDTH_M
    foot = segment.make_line(inner, side), segment.make_line(outer, side)
    bevel = BEVEL_M * np.clip(0.5 - shadow_offsets, 0.1, 0.9)  # wider on the side that is in shade
    top = segment.make_line(inner + bevel, side), segment.make_line(outer - BEVEL_M + bevel, side)
    for block_span in segment.iter_spans(~has_tyres):
        for spans, colour in zip(
            ([block_span], segment.get_stripe_spans(BLOCK_ROWS, block_span)), segment.style.wall, strict=True
        ):
            for span in spans:
                sketch.fill_polygon(segment.make_band(*foot, span), darken(colour, 0.32), Layer.RAISED)
                sketch.fill_polygon(segment.make_band(*top, span), colour, Layer.RAISED)
    for span in segment.iter_spans(has_tyres):
        _draw_tyre_stacks(segment, sketch, side, face + WALL_THICKNESS_M / 2, span)


def _draw_tyre_stacks(segment: TrackSegment, sketch: Sketch, side: int, offsets: Floats, span: RowSpan) -> None:
    """Add tyre stacks along the per-row `offsets` within `span`, in alternating red and white groups."""
    arc_lengths = segment.sample_evenly(offsets, side, WALL_THICKNESS_M, span)
    # An even count, so that the pattern continues into the next segment.
    group_count = 2 * max(1, round(len(arc_lengths) / TYRES_PER_GROUP / 2))
    for index, (s, u) in enumerate(zip(arc_lengths, segment.interpolate(offsets, arc_lengths), strict=True)):
        sketch.add_prop(TYRES[index * group_count // len(arc_lengths) % 2], (side * u, s))


class Floodlight(NamedTuple):
    """A floodlight on a wall, and the centre and radius of the light that it casts on the road."""

    row: int
    side: int
    pool_u: float
    pool_radius_m: float


def find_floodlights(samples: CircuitSamples, first: int, last: int) -> list[Floodlight]:
    """Return the floodlights from row `first` up to row `last`, on alternating sides; none in a daytime theme."""
    if not PALETTES[samples.circuit.layout.theme].is_night:
        return []
    floodlights = []
    first_lamp_row = first + (FLOODLIGHT_INTERVAL_ROWS // 2 - first) % FLOODLIGHT_INTERVAL_ROWS
    for row in range(first_lamp_row, last, FLOODLIGHT_INTERVAL_ROWS):
        side = 1 if row // FLOODLIGHT_INTERVAL_ROWS % 2 else -1
        half_width = float(samples.half_widths[row])
        radius = math.ceil((half_width + POOL_BEYOND_EDGE_M) / POOL_STEP_M) * POOL_STEP_M
        floodlights.append(Floodlight(row, side, side * half_width * POOL_OFFSET_FRACTION, radius))
    return floodlights


def draw_floodlight(samples: CircuitSamples, floodlight: Floodlight, sketch: Sketch) -> None:
    """Add a floodlight's mast on the wall, its halo, and its light on the road."""
    s = floodlight.row * samples.spacing
    mast = floodlight.side * (float(samples.wall_offsets[floodlight.side][floodlight.row]) + WALL_THICKNESS_M / 2), s
    sketch.add_prop(FLOODLIGHT, mast, facing=math.pi if floodlight.side > 0 else 0.0)
    sketch.add_glow(HALO, mast)
    sketch.add_glow(Glow(floodlight.pool_radius_m, POOL_COLOUR), (floodlight.pool_u, s))

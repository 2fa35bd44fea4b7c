"""Draws a circuit's road markings: the start line, the grid slots and the arrows before corners."""

import math
from collections.abc import Iterator
from itertools import pairwise

from arcade_racer.render.terrain.circuit.samples import CircuitSamples, TrackCorner
from arcade_racer.render.terrain.circuit.segment import TrackSegment
from arcade_racer.render.terrain.circuit.styles import YELLOW
from arcade_racer.render.terrain.palettes import PAINT_WHITE, darken
from arcade_racer.render.terrain.shapes import Box, Outline, stroke_polyline, subdivide_range, translate_outline
from arcade_racer.render.terrain.sketch import Layer, Sketch
from arcade_racer.road.circuit.circuit import GRID_SLOT_COUNT

TOLERANCE_M = 0.01  # so that a mark where two segments meet is not lost to rounding
CHEQUER_SIZE_M = 1.0
CHEQUER_ROWS = 3
SLOT_WIDTH_M = 3.0
SLOT_AHEAD_M = 2.9  # of the car's centre
SLOT_ARM_LENGTH_M = 1.7
SLOT_LINE_WIDTH_M = 0.26
ARROW_DISTANCES_M = (9.0, 36.0, 63.0)  # the furthest only before a tight corner
ARROW_EXTENT_M = 6.0
ARROW_STEM_M = 3.6
ARROW_RADIUS_M = 1.9
ARROW_WIDTH_M = 1.0
ARROW_HEAD_M = (2.8, 2.1)  # width and length
ARROW_TURN_RANGE = (math.radians(40), math.radians(175))  # minimum and maximum
FULL_ARROW_HALF_WIDTH_M = 5.5  # arrows are scaled down on a narrower road

CornerArrow = tuple[float, TrackCorner]  # the arrow's `s`, and the corner that it warns of


def iter_corner_arrows(samples: CircuitSamples) -> Iterator[CornerArrow]:
    """Yield the `s` and the corner of each warning arrow.

    None is on the grid, and only the nearest to its corner may lie in a previous corner that turns the other way.
    """
    circuit = samples.circuit
    corners = samples.corners
    grid_start = circuit.get_grid_slot(GRID_SLOT_COUNT - 1)[0] - ARROW_EXTENT_M
    grid_end = CHEQUER_ROWS * CHEQUER_SIZE_M + ARROW_EXTENT_M
    for previous, corner in pairwise(corners[-1:] + corners):
        corner_spacing = (corner.start - previous.start) % circuit.path.length or circuit.path.length
        straight_length = corner_spacing - (previous.end - previous.start)
        arrow_count = 3 if corner.is_tight else 2
        for distance in ARROW_DISTANCES_M[:arrow_count]:
            s = corner.start - distance
            may_be_in_corner = distance == ARROW_DISTANCES_M[0] or previous.outer_side == corner.outer_side
            fits = distance < straight_length or (may_be_in_corner and distance + ARROW_DISTANCES_M[0] < corner_spacing)
            if fits and not grid_start < circuit.path.unwrap_s(s, 0.0) < grid_end:
                yield s, corner


def draw_markings(segment: TrackSegment, sketch: Sketch, arrows: list[CornerArrow]) -> None:
    """Draw the start line, the grid slots and those of `arrows` that belong to `segment`."""
    circuit = segment.samples.circuit
    if _is_drawn_by(segment, 0.0, CHEQUER_ROWS * CHEQUER_SIZE_M):
        _draw_start_line(sketch, segment.to_same_lap(0.0), circuit.get_half_width(0.0))
    for s, u in map(circuit.get_grid_slot, range(GRID_SLOT_COUNT)):
        if _is_drawn_by(segment, s + SLOT_AHEAD_M, SLOT_ARM_LENGTH_M):
            _draw_grid_slot(sketch, segment.to_same_lap(s) + SLOT_AHEAD_M, u)
    for s, corner in arrows:
        if _is_drawn_by(segment, s, ARROW_EXTENT_M):
            size = min(1.0, circuit.get_half_width(s) / FULL_ARROW_HALF_WIDTH_M)
            arrow = [(u * size, ahead * size) for u, ahead in _make_arrow_outline(corner)]
            outline = translate_outline(arrow, (0, 1), segment.to_same_lap(s))
            sketch.fill_polygon(outline, YELLOW if corner.is_tight else PAINT_WHITE, Layer.MARKINGS)


def _is_drawn_by(segment: TrackSegment, s: float, extent_m: float) -> bool:
    """Return whether `segment` draws the marking that is centred at `s` and extends `extent_m` each way.

    A bridge's deck covers the adjacent segments, so it draws every marking that touches it.
    """
    return segment.is_near(s, extent_m if segment.is_bridge else TOLERANCE_M)


def _draw_start_line(sketch: Sketch, s: float, half_width: float) -> None:
    """Draw the chequered start line across the road, centred on `s`."""
    half_depth = CHEQUER_ROWS * CHEQUER_SIZE_M / 2
    for row, (y0, y1) in enumerate(pairwise(subdivide_range(s - half_depth, s + half_depth, CHEQUER_SIZE_M))):
        for column, (x0, x1) in enumerate(pairwise(subdivide_range(-half_width, half_width, CHEQUER_SIZE_M))):
            colour = PAINT_WHITE if (row + column) % 2 else darken(PAINT_WHITE, 0.95)
            sketch.fill_box(Box(x0, y0, x1, y1), colour, Layer.MARKINGS)


def _draw_grid_slot(sketch: Sketch, front_s: float, u: float) -> None:
    """Draw the bracket of a grid slot that is centred on `u`, with its front line at `front_s`."""
    right, left = u - SLOT_WIDTH_M / 2, u + SLOT_WIDTH_M / 2
    sketch.fill_box(Box(right, front_s - SLOT_LINE_WIDTH_M, left, front_s), PAINT_WHITE, Layer.MARKINGS)
    for x in (right, left - SLOT_LINE_WIDTH_M):
        sketch.fill_box(
            Box(x, front_s - SLOT_ARM_LENGTH_M, x + SLOT_LINE_WIDTH_M, front_s), PAINT_WHITE, Layer.MARKINGS
        )


def _make_arrow_outline(corner: TrackCorner) -> Outline:
    """Return the outline of an arrow that bends as far as `corner` does, centred on the origin."""
    turn = min(max(abs(corner.turn_angle), ARROW_TURN_RANGE[0]), ARROW_TURN_RANGE[1])
    arc = [
        (ARROW_RADIUS_M * (1 - math.cos(angle)), ARROW_RADIUS_M * math.sin(angle))
        for angle in subdivide_range(0, turn, 0.2)
    ]
    dx, dy = math.sin(turn), math.cos(turn)
    x, y = arc[-1][0] + dx * 0.4, arc[-1][1] + dy * 0.4
    shaft = stroke_polyline([(0.0, -ARROW_STEM_M), *arc, (x, y)], ARROW_WIDTH_M)
    barb = ARROW_HEAD_M[0] / 2
    tip = ARROW_HEAD_M[1]
    middle = len(shaft) // 2
    head = (x - dy * barb, y + dx * barb), (x + dx * tip, y + dy * tip), (x + dy * barb, y - dx * barb)
    outline = [*shaft[:middle], *head, *shaft[middle:]]
    shift = (max(u for u, _ in outline) - ARROW_WIDTH_M / 2) / 2
    return [((shift - u) * corner.outer_side, ahead) for u, ahead in outline]

"""Draws one section of highway between the barriers: asphalt, wear, markings, shoulders and the barriers."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.svg import Colour, mix_colours
from arcade_racer.render.terrain.palettes import PAINT_RED, PAINT_WHITE, ThemePalette, darken, lighten
from arcade_racer.render.terrain.road_features import fork, surfaces
from arcade_racer.render.terrain.section import SAMPLE_STEP_M, SECTION_LENGTH_M, HighwaySection, Side
from arcade_racer.render.terrain.shapes import Box, sample_midpoints, stroke_polyline, subdivide_range
from arcade_racer.render.terrain.sketch import Layer, Sketch, SketchPolygon
from arcade_racer.render.terrain.stamps import Prop
from arcade_racer.road.highway.highway import OUTERMOST_LANE, Highway
from arcade_racer.road.segment import MAX_SIDE_LANES

DASH_LENGTH_M = 4.0
DASH_PERIOD_M = 10.0
LINE_WIDTH_M = 0.25
MIN_MARKED_LANE_WIDTH_M = 1.2
WHEEL_OFFSET_M = 0.85  # from the middle of the lane
SEGMENT_WORN_LANE_COUNT = 2  # per section, so that a wide road does not look cluttered
ARROW_WARNING_M = 170.0
SEGMENT_ARROW_WARNING_M = 100.0
ARROW_PERIOD_M = 20.0
PATCH_PROBABILITY = 0.45
CRACK_COUNT = 3
# Points up the road and bends towards +x.
MERGE_ARROW = (
    (-0.85, -3.0), (-0.35, -3.0), (-0.35, -0.5), (0.45, 0.85), (0.95, 0.45),
    (1.15, 2.9), (-0.55, 1.6), (0.0, 1.2), (-0.85, -0.3),
)  # fmt: skip

EDGE_LINE_M = (-0.42, -0.2)  # from the edge of the asphalt
KERB_WIDTH_M = 0.7
BEND_CURVATURE = 1 / 700
BARRIER_WIDTH_M = 0.72
BARRIER_SHADOW_M = 0.85
GRAVEL_SPRITE_M = 1.6
REFLECTED_LIGHT = (236, 228, 240)  # keeps the barrier visible at night
CHEVRON_PERIOD_M = 10.0
CHEVRON_BOARD = Prop("chevron_board", 1.1)
PIECE_CACHE_SIZE = 320


def compute_max_half_width(road: Highway) -> float:
    """Return the half-width of the asphalt, in metres, where `road` has the greatest possible number of lanes."""
    outermost_lane = MAX_SIDE_LANES if road.road_segments else OUTERMOST_LANE
    return road.get_lane_centre(outermost_lane) + road.layout.lane_width / 2


def draw_lanes(section: HighwaySection, sketch: Sketch) -> None:
    """Draw the section's asphalt, wear, lane markings and road features. Sketch `x` is the road's `u`."""
    _draw_asphalt(section, sketch)
    asphalt = section.get_palette().asphalt
    if not section.is_border() and "ice" not in (section.get_feature(0), section.get_feature(SECTION_LENGTH_M)):
        start_lanes, end_lanes = (section.road.get_lanes(section.to_arc_length(y)) for y in (0, SECTION_LENGTH_M))
        centres = [section.road.get_lane_centre(lane) for lane in start_lanes if lane in end_lanes]
        worn_centres = (
            sketch.rng.sample(centres, min(len(centres), SEGMENT_WORN_LANE_COUNT))
            if section.road.road_segments
            else centres
        )
        _draw_tyre_wear(sketch, worn_centres, asphalt)
        draw_repairs(sketch, centres, asphalt, 0, SECTION_LENGTH_M)
    _draw_lane_lines(section, sketch, mix_colours(PAINT_WHITE, asphalt, 0.12))
    _draw_merge_arrows(section, sketch)
    if section.road.road_segments:
        surfaces.draw_feature_surface(section, sketch)
        fork.draw_fork(section, sketch)


def _draw_asphalt(section: HighwaySection, sketch: Sketch) -> None:
    """Fill the section between the road's edges with asphalt."""
    edges = [
        (y, *section.road.get_edges(section.to_arc_length(y)))
        for y in subdivide_range(0, SECTION_LENGTH_M, SAMPLE_STEP_M)
    ]
    for (y0, right0, left0), (y1, right1, left1) in pairwise(edges):
        colour = section.get_palette((y0 + y1) / 2).asphalt
        sketch.fill_polygon(((right0, y0), (left0, y0), (left1, y1), (right1, y1)), colour, Layer.ROAD)


def _draw_tyre_wear(sketch: Sketch, lane_centres: list[float], asphalt: Colour) -> None:
    """Draw two darker wheel tracks along each lane in `lane_centres`."""
    rng = sketch.rng
    for centre in lane_centres:
        start, end = rng.uniform(-4, 9), SECTION_LENGTH_M - rng.uniform(0, 9)
        worn = darken(asphalt, rng.uniform(0.05, 0.1))
        for x in (centre - WHEEL_OFFSET_M, centre + WHEEL_OFFSET_M):
            ys = subdivide_range(start + rng.uniform(0, 4), end, 9)
            widths = [0.0, *(rng.uniform(0.24, 0.36) for _ in ys[2:]), 0.0]
            for (y0, w0), (y1, w1) in pairwise(zip(ys, widths, strict=True)):
                sketch.fill_polygon(((x - w0, y0), (x + w0, y0), (x + w1, y1), (x - w1, y1)), worn, Layer.ROAD)


def draw_repairs(sketch: Sketch, lane_centres: list[float], asphalt: Colour, start: float, end: float) -> None:
    """Draw random cracks, and sometimes a patch, near `lane_centres` between y = `start` and y = `end`."""
    rng = sketch.rng
    if rng.random() < PATCH_PROBABILITY:
        middle = rng.choice(lane_centres) + rng.uniform(-0.3, 0.3), rng.uniform(start + 6, end - 10)
        patch = Box.from_centre(middle, rng.uniform(1.4, 2.4), rng.uniform(2.5, 7))
        sketch.fill_box(patch, darken(asphalt, 0.17), Layer.ROAD)
        sketch.fill_box(patch.inset(0.12), rng.choice((darken(asphalt, 0.09), lighten(asphalt, 0.03))), Layer.ROAD)
    for _ in range(CRACK_COUNT):
        x, y = rng.choice(lane_centres), rng.uniform(start + 1, end - 9)
        slant = rng.uniform(-0.2, 0.2)
        line = [(x + step * slant + rng.uniform(-0.22, 0.22), y + step * 0.55) for step in range(rng.randint(4, 7))]
        sketch.fill_polygon(stroke_polyline(line, 0.06), darken(asphalt, 0.28), Layer.ROAD)


def _draw_lane_lines(section: HighwaySection, sketch: Sketch, paint: Colour) -> None:
    """Draw the dashed lines between lanes, except too near the road's edge or a fork's gore."""
    road = section.road
    for y in sample_midpoints(0, SECTION_LENGTH_M, DASH_PERIOD_M):
        right, left = road.get_edges(section.to_arc_length(y))
        gore = fork.compute_gore_half_width(road, section.to_arc_length(y))
        for lane in range(-MAX_SIDE_LANES, MAX_SIDE_LANES):
            u = road.get_lane_centre(lane) + road.layout.lane_width / 2
            clearance = min(u - right, left - u, abs(u) - gore)
            if clearance <= MIN_MARKED_LANE_WIDTH_M:
                continue
            dash = Box.from_centre((u, y), LINE_WIDTH_M, DASH_LENGTH_M)
            if road.road_segments:
                surfaces.draw_lane_dash(section, sketch, dash, lane)
            else:
                sketch.fill_box(dash, paint, Layer.MARKINGS)


def _draw_merge_arrows(section: HighwaySection, sketch: Sketch) -> None:
    """Draw arrows that point inwards in each lane that is about to end."""
    road = section.road
    warning_m = SEGMENT_ARROW_WARNING_M if road.road_segments else ARROW_WARNING_M
    for y in sample_midpoints(0, SECTION_LENGTH_M, ARROW_PERIOD_M):
        for lane in road.get_lanes(section.to_arc_length(y)):
            if road.get_distance_to_lane_end(lane, section.to_arc_length(y)) < warning_m:
                inwards = -1 if lane > 0 else 1
                arrow = [(road.get_lane_centre(lane) + dx * inwards, y + dy) for dx, dy in MERGE_ARROW]
                sketch.fill_polygon(arrow, PAINT_WHITE, Layer.MARKINGS)


class RoadsidePiece(NamedTuple):
    """A few metres of roadside. They repeat along the road, so each is built once and cached."""

    polygons: list[SketchPolygon]
    gravel: Prop
    gravel_positions: list[Point]
    gravel_jitter_m: float
    post: Prop


def draw_roadside(section: HighwaySection, side: Side, sketch: Sketch) -> None:
    """Draw one side's edge line, kerb, shoulder, barrier and chevron boards.

    Sketch `x` is 0 at the barrier's face, and negative towards the road.
    """
    edge = -section.road.layout.shoulder_width
    shadow_offset = sketch.shadow_direction[0] * BARRIER_SHADOW_M
    shadow = min(shadow_offset, 0), BARRIER_WIDTH_M + max(shadow_offset, 0)
    uniform = sketch.rng.uniform
    # On a highway of road segments, red kerbs and yellow boards would be mistaken for threats and pickups.
    marks_bends = not section.road.road_segments
    for y0, y1 in pairwise(subdivide_range(0, SECTION_LENGTH_M, SAMPLE_STEP_M)):
        middle_s = section.to_arc_length((y0 + y1) / 2)
        in_bend = marks_bends and abs(section.road.path.get_curvature(middle_s)) > BEND_CURVATURE
        piece = _build_roadside_piece(
            Box(edge, y0, 0, y1), section.get_palette((y0 + y1) / 2), in_bend=in_bend, sun_over_road=shadow_offset > 0
        )
        sketch.polygons += piece.polygons
        sketch.fill_box(Box(shadow[0], y0, shadow[1], y1), sketch.shadow_colour, Layer.SHADOW)
        jitter = piece.gravel_jitter_m
        for x, y in piece.gravel_positions:
            sketch.add_prop(piece.gravel, (x + uniform(-jitter, jitter), y + uniform(-0.5, 0.5)))
        sketch.add_prop(piece.post, (BARRIER_WIDTH_M - 0.05, y0))
    for y in subdivide_range(0, SECTION_LENGTH_M, CHEVRON_PERIOD_M)[1:]:
        if marks_bends and section.road.path.get_curvature(section.to_arc_length(y)) * side < -BEND_CURVATURE:
            sketch.add_prop(CHEVRON_BOARD, (BARRIER_WIDTH_M + 1.3, y), facing=math.pi)


@lru_cache(PIECE_CACHE_SIZE)
def _build_roadside_piece(shoulder: Box, palette: ThemePalette, *, in_bend: bool, sun_over_road: bool) -> RoadsidePiece:
    """Return the polygons and props of the short stretch of roadside whose shoulder is the box `shoulder`."""
    edge, y0, _, y1 = shoulder
    kerb = Box(edge, y0, edge + min(KERB_WIDTH_M, shoulder.width / 2), y1)
    gravel = Box(kerb.x1, y0, 0, y1)
    polygons = [
        (Layer.ROAD, palette.shoulder, shoulder.corners),
        (Layer.MARKINGS, palette.edge_line, Box(edge + EDGE_LINE_M[0], y0, edge + EDGE_LINE_M[1], y1).corners),
        *_iter_kerb_polygons(kerb, palette, in_bend=in_bend),
        *_iter_barrier_polygons(y0, y1, palette, sun_over_road=sun_over_road),
    ]
    return RoadsidePiece(
        polygons,
        gravel=Prop("gravel", paint=palette.shoulder, size=min(1.0, gravel.width / GRAVEL_SPRITE_M)),
        gravel_positions=gravel.sample_grid(GRAVEL_SPRITE_M * 1.2, GRAVEL_SPRITE_M * 0.8),
        gravel_jitter_m=max(0.0, min(0.4, (gravel.width - GRAVEL_SPRITE_M) / 2)),
        post=Prop("post", 0.6, palette.barrier),
    )


def _iter_kerb_polygons(kerb: Box, palette: ThemePalette, *, in_bend: bool) -> Iterator[SketchPolygon]:
    """Yield a kerb's polygons: red and white in a bend, or a narrower grey rumble strip on a straight."""
    colours = (PAINT_RED, PAINT_WHITE) if in_bend else (lighten(palette.asphalt, 0.22), lighten(palette.asphalt, 0.42))
    strip = kerb if in_bend else kerb.crop(0, 0, 0.6, 1)
    for half, colour in zip(strip.split_y(), colours, strict=True):
        yield Layer.MARKINGS, colour, half.corners


def _iter_barrier_polygons(
    y0: float, y1: float, palette: ThemePalette, *, sun_over_road: bool
) -> Iterator[SketchPolygon]:
    """Yield the polygons of a barrier from `y0` to `y1`, highlighted on the side that faces the sun."""
    rail = Box(0.1, y0 + 0.05, BARRIER_WIDTH_M - 0.11, y1 - 0.05)
    sunny_half = rail.crop(0, 0, 0.55, 1) if sun_over_road else rail.crop(0.45, 0, 1, 1)
    yield Layer.RAISED, darken(palette.barrier, 0.85), Box(0, y0, BARRIER_WIDTH_M, y1).corners
    yield Layer.RAISED, darken(palette.barrier, 0.22), rail.corners
    yield Layer.RAISED, lighten(palette.barrier, 0.3), sunny_half.corners
    if palette.is_night:
        yield Layer.LIT, REFLECTED_LIGHT, rail.corners

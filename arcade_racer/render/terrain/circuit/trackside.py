"""Draws the verge behind a circuit's wall: corner warning boards, hoardings, spectators and hedges."""

import math
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from arcade_racer.geometry.vector import Point
from arcade_racer.render.terrain.circuit.free_space import NearbyObstacles
from arcade_racer.render.terrain.circuit.samples import TrackCorner
from arcade_racer.render.terrain.circuit.segment import TrackSegment
from arcade_racer.render.terrain.circuit.styles import VERGE_WIDTH_M
from arcade_racer.render.terrain.circuit.venues import CROWDS, HOARDINGS
from arcade_racer.render.terrain.coordinates import to_point_array
from arcade_racer.render.terrain.palettes import PAINT_RED, darken
from arcade_racer.render.terrain.sketch import Glow, Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, get_prop_radius
from arcade_racer.road.circuit.circuit import WALL_THICKNESS_M

WARNING_BOARD = Prop("chevron_board", 0.9, size=1.25)
ARROW_BOARD = Prop("arrow_board", 0.9, PAINT_RED)
WARNING_DISTANCE_M = 44.0  # before a tight corner
BOARD_STEP_M = 7.0
HOARDING_STEP_M = 6.2
HOARDING_PROBABILITY = 0.42
CROWD_PROBABILITY = 0.2
BOARD_LIGHT = Glow(3.6, (110, 100, 40))
TOLERANCE_M = 0.5  # for a wall that tapers or bends


class VergeProp(NamedTuple):
    """A candidate prop for the verge, positioned relative to the wall."""

    prop: Prop
    s: float
    setback_m: float  # from the back of the wall to the prop's centre
    facing: float | None = None
    half_size_m: Point | None = None  # away from the wall and along it; None for a round prop


def draw_verge(segment: TrackSegment, sketch: Sketch, side: int, obstacles: NearbyObstacles) -> None:
    """Draw the verge on one `side` of `segment`, with warning boards near a tight corner or else decorations."""
    face = segment.wall_offsets[side]
    back = face + WALL_THICKNESS_M
    edge = segment.make_offset_band(back + VERGE_WIDTH_M - 0.1, back + VERGE_WIDTH_M + 0.2, side)
    sketch.fill_polygon(edge, darken(segment.style.verge, 0.12), Layer.VERGE_EDGE)
    sketch.fill_polygon(segment.make_offset_band(face, back + VERGE_WIDTH_M, side), segment.style.verge, Layer.VERGE)
    candidates = list(_iter_warning_boards(segment, side)) or list(_iter_decorations(segment, sketch, side))
    backs = segment.interpolate(back, [candidate.s for candidate in candidates])
    positions = [
        (side * (u + candidate.setback_m), candidate.s) for candidate, u in zip(candidates, backs, strict=True)
    ]
    fit_mask = _compute_fit_mask(segment, side, obstacles, candidates, positions)
    for candidate, position in compress(zip(candidates, positions, strict=True), fit_mask):
        sketch.add_prop(candidate.prop, position, candidate.facing)
        if segment.palette.is_night and candidate.facing is not None:
            sketch.add_glow(BOARD_LIGHT, position)


def _compute_fit_mask(
    segment: TrackSegment, side: int, obstacles: NearbyObstacles, candidates: list[VergeProp], positions: list[Point]
) -> list[bool]:
    """Return, for each of `candidates`, whether it fits at its position.

    Its far side must be clear of lots, and nearer to this wall than to any other.
    """
    samples = segment.samples
    outwards = samples.left_normals[[samples.get_row(candidate.s) for candidate in candidates]] * side
    depths = np.array(
        [
            candidate.half_size_m[0] if candidate.half_size_m else get_prop_radius(candidate.prop)
            for candidate in candidates
        ]
    )
    half_lengths = (
        outwards * 1j * [candidate.half_size_m[1] if candidate.half_size_m else 0.0 for candidate in candidates]
    )
    far_centres = samples.to_world(to_point_array(positions)) + outwards * depths
    far_sides = np.concatenate((far_centres, far_centres + half_lengths, far_centres - half_lengths))
    track_distances = obstacles.measure_track_distances(far_sides).reshape(3, -1).min(axis=0)
    lot_distances = obstacles.measure_lot_distances(far_sides).reshape(3, -1).min(axis=0)
    setbacks = np.array([candidate.setback_m for candidate in candidates])
    return list(((track_distances > setbacks + depths - TOLERANCE_M) & (lot_distances > 0)).tolist())


def _iter_warning_boards(segment: TrackSegment, side: int) -> Iterator[VergeProp]:
    """Yield the boards outside a tight corner: chevrons that point into the turn before it, and arrows within it."""
    corners = [corner for corner in segment.samples.corners if corner.is_tight and corner.outer_side == side]
    corners = [corner for corner in corners if _is_in_warning_zone(segment, corner)]
    if not corners:
        return
    length = segment.samples.circuit.path.length
    for s in segment.sample_evenly(segment.wall_offsets[side] + 2, side, BOARD_STEP_M):
        if any((s - corner.start) % length < corner.end - corner.start for corner in corners):
            yield VergeProp(ARROW_BOARD, s, 1.25, math.pi / 2, (0.75, 2.2))
        elif any((corner.start - s) % length < WARNING_DISTANCE_M for corner in corners):
            yield VergeProp(WARNING_BOARD, s, 1.5, math.pi if side > 0 else 0.0, (1.0, 0.8))


def _is_in_warning_zone(segment: TrackSegment, corner: TrackCorner) -> bool:
    """Return whether `segment` overlaps `corner` or the warning distance before it."""
    start = corner.start - WARNING_DISTANCE_M
    return segment.is_near((start + corner.end) / 2, (corner.end - start) / 2)


def _iter_decorations(segment: TrackSegment, sketch: Sketch, side: int) -> Iterator[VergeProp]:
    """Yield one random kind of decoration along the verge: hoardings, spectators or a hedge."""
    rng = sketch.rng
    offsets = segment.wall_offsets[side] + 2
    roll = sketch.rng.random()
    if roll < HOARDING_PROBABILITY and segment.end - segment.start > 2 * HOARDING_STEP_M:
        middle_row = segment.rows[segment.step_count // 2]
        upright_facing = 0.0 if segment.samples.left_normals[middle_row].imag > 0 else math.pi
        pair = rng.sample(HOARDINGS, 2)
        arc_lengths = segment.sample_evenly(offsets, side, HOARDING_STEP_M * 1.1)
        for index, s in enumerate(arc_lengths):
            yield VergeProp(pair[index * 2 // len(arc_lengths)], s, 1.25, upright_facing, (0.75, HOARDING_STEP_M / 2))
    elif roll < HOARDING_PROBABILITY + CROWD_PROBABILITY:
        for s in segment.sample_evenly(offsets, side, 2.8):
            if rng.random() < 0.8:
                yield VergeProp(rng.choice(CROWDS), s, rng.uniform(1.6, 2.0))
    else:
        for s in segment.sample_evenly(offsets, side, 2.0):
            if rng.random() < 0.85:
                yield VergeProp(rng.choice(segment.style.hedge), s, rng.uniform(1.7, 2.3))

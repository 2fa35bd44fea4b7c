"""Draws the parts of a bridge segment: shoulders, trusses and joints, and the shadow and piers below."""

import numpy as np

from arcade_racer.geometry.vector import Floats
from arcade_racer.render.terrain.circuit.free_space import NearbyObstacles
from arcade_racer.render.terrain.circuit.samples import SIDES
from arcade_racer.render.terrain.circuit.segment import TrackSegment
from arcade_racer.render.terrain.circuit.styles import CONCRETE
from arcade_racer.render.terrain.circuit.walls import SHADOW_ROWS, WALL_OUTLINE
from arcade_racer.render.terrain.coordinates import WORLD_SHADOW_DIRECTION, to_point_array
from arcade_racer.render.terrain.palettes import darken, lighten
from arcade_racer.render.terrain.river import GIRDER
from arcade_racer.render.terrain.shapes import Box
from arcade_racer.render.terrain.sketch import Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, get_prop_radius
from arcade_racer.road.circuit.circuit import WALL_THICKNESS_M

TRUSS_WIDTH_M = 1.5  # outside the parapet
CHORD_WIDTH_M = 0.32
SHADOW_LENGTH_M = 4.2
AMBIENT_SHADOW_M = 0.7  # on the sunny side too, so that the deck stands out from the road below
RAMP_LENGTH_M = 14.0  # over which the shadow grows from each end of the bridge
PIER_SIZE_M = (2.0, 1.8)  # across and along the truss
PIER_INTERVAL_ROWS = 4
APPROACH_ROWS = 18  # within this many rows along the track, a bridge is ahead and not overhead
JOINT_WIDTH_M = 0.5
GRIT_SPACING_M = 1.0


def draw_shoulder(segment: TrackSegment, sketch: Sketch, side: int) -> None:
    """Draw a bridge's gritty shoulder between the kerb and the wall on one `side`."""
    kerb = segment.kerb_offsets[side]
    wall = segment.wall_offsets[side]
    colour = segment.palette.shoulder
    sketch.fill_polygon(segment.make_offset_band(kerb, wall, side), colour, Layer.ROAD)
    arc_lengths = segment.sample_evenly(wall, side, GRIT_SPACING_M)
    for s, inner, outer in zip(
        arc_lengths, segment.interpolate(kerb, arc_lengths), segment.interpolate(wall, arc_lengths), strict=True
    ):
        if outer - inner > GRIT_SPACING_M / 2:
            sketch.add_prop(Prop("gravel", paint=colour, size=0.4), (side * (inner + outer) / 2, s))


def draw_bridge_structure(segment: TrackSegment, sketch: Sketch, obstacles: NearbyObstacles) -> None:
    """Add joints and trusses, move everything sketched so far to the deck layer, and add the shadow and piers."""
    wall_backs = {side: segment.wall_offsets[side] + WALL_THICKNESS_M for side in SIDES}
    _draw_joints(segment, sketch)
    for side in SIDES:
        _draw_truss(segment, sketch, side, wall_backs[side])
    sketch.move_to_deck()

    shadow_directions = WORLD_SHADOW_DIRECTION / segment.samples.left_normals[segment.rows]
    height = _compute_deck_height(segment)
    for side in SIDES:
        truss_edge = wall_backs[side] + TRUSS_WIDTH_M
        shadow = (
            truss_edge + (np.maximum(shadow_directions.real * side, 0) * SHADOW_LENGTH_M + AMBIENT_SHADOW_M) * height
        )
        for span in segment.split_rows(SHADOW_ROWS):
            outline = segment.make_offset_band(wall_backs[side], shadow, side, span)
            sketch.fill_polygon(outline, darken(sketch.shadow_colour, 0.18), Layer.SHADOW)
        _draw_piers(segment, sketch, side, truss_edge, obstacles)


def remove_props_under_bridge(segment: TrackSegment, sketch: Sketch, obstacles: NearbyObstacles) -> None:
    """Remove the props that lie under a bridge. Props are drawn over every polygon, so they would show through."""
    samples = segment.samples
    rows_ahead = (obstacles.rows - segment.rows[segment.step_count // 2]) % samples.row_count
    row_distances = np.minimum(rows_ahead, samples.row_count - rows_ahead)
    overhead = obstacles.filter_rows(samples.is_bridge[obstacles.rows] & (row_distances > APPROACH_ROWS))
    if len(overhead.rows):
        positions = samples.to_world(to_point_array([position for _, position, _ in sketch.props]))
        gaps = overhead.measure_track_distances(positions).tolist()
        sketch.props = [
            (prop, position, facing)
            for (prop, position, facing), gap in zip(sketch.props, gaps, strict=True)
            if gap > TRUSS_WIDTH_M + get_prop_radius(prop) + prop.shadow_m
        ]


def _compute_deck_height(segment: TrackSegment) -> Floats:
    """Return the deck's relative height at each row of `segment`, from 0 at the bridge's ends to 1."""
    samples = segment.samples
    window_rows = round(RAMP_LENGTH_M / samples.spacing)
    window = samples.is_bridge.take(segment.rows[:, None] + np.arange(-window_rows, window_rows), mode="wrap")
    mean: Floats = window.mean(axis=1)
    return (2 * mean - 1).clip(min=0)


def _draw_joints(segment: TrackSegment, sketch: Sketch) -> None:
    """Draw an expansion joint across each end of `segment` that is also an end of the bridge."""
    is_bridge = segment.samples.is_bridge
    for row, adjacent_row, inwards in ((0, segment.first_row - 1, 1), (-1, segment.rows[-1], -1)):
        if not is_bridge[adjacent_row]:
            s = segment.arc_lengths[row] + inwards * JOINT_WIDTH_M / 2
            ends = [(side * float(segment.wall_offsets[side][row]), s) for side in SIDES]
            sketch.draw_line(ends[0], ends[1], JOINT_WIDTH_M, darken(CONCRETE, 0.4), Layer.MARKINGS)
            sketch.draw_line(ends[0], ends[1], JOINT_WIDTH_M / 4, darken(CONCRETE, 0.85), Layer.MARKINGS)


def _draw_truss(segment: TrackSegment, sketch: Sketch, side: int, wall_back: Floats) -> None:
    """Draw the lattice truss on one `side`, starting at the offsets `wall_back` from the centre line."""
    truss_edge = wall_back + TRUSS_WIDTH_M
    sketch.fill_polygon(segment.make_offset_band(wall_back, truss_edge, side), WALL_OUTLINE, Layer.RAISED)
    for step, row in enumerate(segment.rows[:-1].tolist()):
        inner_step, outer_step = (step, step + 1) if row % 2 else (step + 1, step)
        ends = (
            (side * (wall_back[inner_step] + 0.15), segment.arc_lengths[inner_step]),
            (side * (truss_edge[outer_step] - CHORD_WIDTH_M), segment.arc_lengths[outer_step]),
        )
        sketch.draw_line(*ends, 0.24, GIRDER, Layer.RAISED)
    inner_chord = segment.make_offset_band(wall_back, wall_back + CHORD_WIDTH_M / 2, side)
    sketch.fill_polygon(inner_chord, darken(GIRDER, 0.2), Layer.RAISED)
    outer_chord = segment.make_offset_band(truss_edge - CHORD_WIDTH_M - 0.1, truss_edge - 0.1, side)
    sketch.fill_polygon(outer_chord, lighten(GIRDER, 0.15), Layer.RAISED)


def _draw_piers(
    segment: TrackSegment, sketch: Sketch, side: int, truss_edge: Floats, obstacles: NearbyObstacles
) -> None:
    """Draw piers at intervals along `truss_edge`, except where they would be too near the road below."""
    rows = np.flatnonzero(segment.rows[:-1] % PIER_INTERVAL_ROWS == 0).tolist()
    positions = [(side * float(truss_edge[row]), segment.arc_lengths[row]) for row in rows]
    lower_road = obstacles.filter_rows(~segment.samples.is_bridge[obstacles.rows])
    gaps = lower_road.measure_track_distances(segment.samples.to_world(to_point_array(positions)))
    for position, gap in zip(positions, gaps.tolist(), strict=True):
        if gap > max(PIER_SIZE_M):
            pier = Box.from_centre(position, PIER_SIZE_M[0] * 1.2, PIER_SIZE_M[1])
            for inset, colour in ((0.0, WALL_OUTLINE), (0.12, darken(CONCRETE, 0.25)), (0.36, CONCRETE)):
                sketch.fill_box(pier.inset(inset), colour, Layer.RAISED)

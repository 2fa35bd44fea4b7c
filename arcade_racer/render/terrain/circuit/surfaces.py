"""Draws the drivable surfaces between a circuit's walls: worn asphalt, kerbs, run-off and gravel traps."""

import numpy as np

from arcade_racer.geometry.vector import Floats
from arcade_racer.render.terrain import roadway
from arcade_racer.render.terrain.circuit.samples import SIDES
from arcade_racer.render.terrain.circuit.segment import ROWS_PER_SEGMENT, TrackSegment
from arcade_racer.render.terrain.palettes import PAINT_WHITE, darken, lighten
from arcade_racer.render.terrain.shapes import sample_midpoints
from arcade_racer.render.terrain.sketch import Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop

EDGE_LINE_M = (0.42, 0.16)  # its two sides, measured inwards from the road's edge
KERB_LIP_M = 0.2
RUBBER_BANDS = ((2.5, 0.035), (1.9, 0.07), (1.2, 0.105))  # half-width in a bend, and darkness
STRAIGHT_RUBBER_FRACTION = 0.6  # of that width
STREAK_COUNT = 3
SKIDS_PER_BEND = 3
HALF_WHEEL_TRACK_M = 0.8  # half the distance between a car's wheels
MIN_MARK_ROWS = 4

STRIPE_ROWS = 2
WORN_EDGE_M = 0.22
# Widths of run-off beyond the kerb at which a gravel trap begins, and reaches its full width.
MIN_TRAP_RUN_OFF_M = 2.8
FULL_TRAP_RUN_OFF_M = 3.9
TRAP_MARGIN_M = 0.55
TRAP_RIM_M = 0.18
GRAVEL_SIZE_M = 1.6  # the size of the sprite
LITTER_SIZE_M = 1.0
LITTER_STEP_M = 1.7


def draw_asphalt(segment: TrackSegment, sketch: Sketch) -> None:
    """Draw the segment's asphalt with its rubbered line, repairs, tyre marks, edge lines and kerbs."""
    asphalt = segment.palette.asphalt
    half_widths = segment.half_widths
    sketch.fill_polygon(segment.make_offset_band(-half_widths, half_widths), asphalt, Layer.ROAD)
    _draw_rubbered_line(segment, sketch)
    if segment.step_count == ROWS_PER_SEGMENT:
        max_u = float(half_widths.min()) - 2.2
        roadway.draw_repairs(sketch, [-max_u, -max_u / 2, max_u / 2, max_u], asphalt, segment.start, segment.end)
    if segment.step_count >= MIN_MARK_ROWS:
        _draw_tyre_marks(segment, sketch)
    for side in SIDES:
        edge_line = segment.make_offset_band(half_widths - EDGE_LINE_M[0], half_widths - EDGE_LINE_M[1], side)
        sketch.fill_polygon(edge_line, PAINT_WHITE, Layer.MARKINGS)
        _draw_kerb(segment, sketch, side)


def _draw_rubbered_line(segment: TrackSegment, sketch: Sketch) -> None:
    """Darken the asphalt along the racing line, in nested bands that widen in bends."""
    line = segment.samples.rubber_u[segment.rows]
    intensity = segment.samples.rubber_intensity[segment.rows]
    fraction = STRAIGHT_RUBBER_FRACTION + (1 - STRAIGHT_RUBBER_FRACTION) * intensity
    for half_width, darkness in RUBBER_BANDS:
        outline = segment.make_offset_band(line - half_width * fraction, line + half_width * fraction)
        sketch.fill_polygon(outline, darken(segment.palette.asphalt, darkness), Layer.ROAD)


def _draw_tyre_marks(segment: TrackSegment, sketch: Sketch) -> None:
    """Draw faint streaks along the racing line, and pairs of dark skid marks where cars brake and slide."""
    rng = sketch.rng
    asphalt = segment.palette.asphalt
    line = segment.samples.rubber_u[segment.rows].tolist()
    intensity = float(segment.samples.rubber_intensity[segment.rows].max())
    streaks = [((0.0,), rng.choice((darken(asphalt, 0.13), lighten(asphalt, 0.035))), 5.0) for _ in range(STREAK_COUNT)]
    skids = [
        ((-HALF_WHEEL_TRACK_M, HALF_WHEEL_TRACK_M), darken(asphalt, rng.uniform(0.2, 0.36)), 1.8)
        for _ in range(int(intensity * SKIDS_PER_BEND + rng.random() * 0.8))
    ]
    max_u = float(segment.half_widths.min()) - HALF_WHEEL_TRACK_M - EDGE_LINE_M[0]
    for wheel_offsets, colour, spread in (*streaks, *skids):
        first = rng.randint(0, segment.step_count - MIN_MARK_ROWS)
        last = rng.randint(first + MIN_MARK_ROWS, segment.step_count)
        offset = rng.uniform(-spread, spread)
        drift = rng.uniform(-0.9, 0.9)
        width = rng.uniform(0.3, 0.55)
        marks = []
        for row in range(first, last + 1):
            fraction = (row - first) / (last - first)
            centre_offset = min(max(line[row] + offset + drift * fraction**2, -max_u), max_u)
            marks.append((centre_offset, fraction * (1 - fraction) * width, segment.arc_lengths[row]))
        for wheel_offset in wheel_offsets:
            right_edge = [(centre_offset + wheel_offset - half_width, s) for centre_offset, half_width, s in marks]
            left_edge = [
                (centre_offset + wheel_offset + half_width, s) for centre_offset, half_width, s in marks[-2:0:-1]
            ]
            sketch.fill_polygon(right_edge + left_edge, colour, Layer.ROAD)


def _draw_kerb(segment: TrackSegment, sketch: Sketch, side: int) -> None:
    """Draw one side's kerb: striped in a bend, and plain paving (which has the same grip) on a straight."""
    edge = segment.kerb_offsets[side]
    inner, lip, outer = (segment.make_line(values, side) for values in (segment.half_widths, edge - KERB_LIP_M, edge))
    has_kerb = segment.samples.has_kerb[segment.rows]
    paving = lighten(segment.palette.asphalt, 0.22)
    for span in segment.iter_spans(~has_kerb):
        sketch.fill_polygon(segment.make_band(inner, outer, span), paving, Layer.MARKINGS)
        for stripe in segment.get_stripe_spans(1, span):
            sketch.fill_polygon(segment.make_band(inner, outer, stripe), lighten(paving, 0.1), Layer.MARKINGS)
    for span in segment.iter_spans(has_kerb):
        sketch.fill_polygon(segment.make_band(inner, outer, span), PAINT_WHITE, Layer.MARKINGS)
        sketch.fill_polygon(segment.make_band(lip, outer, span), darken(PAINT_WHITE, 0.3), Layer.MARKINGS)
        for stripe in segment.get_stripe_spans(1, span):
            sketch.fill_polygon(segment.make_band(inner, outer, stripe), segment.style.kerb, Layer.MARKINGS)


def draw_run_off(segment: TrackSegment, sketch: Sketch, side: int) -> None:
    """Draw the striped run-off between one side's kerb and wall, with a gravel trap where it is wide enough."""
    style = segment.style
    kerb = segment.kerb_offsets[side]
    wall = segment.wall_offsets[side]
    inner, outer = segment.make_line(kerb, side), segment.make_line(wall, side)
    sketch.fill_polygon(segment.make_band(inner, outer), style.run_off[0], Layer.ROAD)
    for span in segment.get_stripe_spans(STRIPE_ROWS):
        sketch.fill_polygon(segment.make_band(inner, outer, span), style.run_off[1], Layer.ROAD)
    worn = segment.make_line(np.minimum(kerb + WORN_EDGE_M, wall), side)
    sketch.fill_polygon(segment.make_band(inner, worn), darken(style.run_off[1], 0.18), Layer.ROAD)

    trap_fraction = np.sqrt(
        np.clip((wall - kerb - MIN_TRAP_RUN_OFF_M) / (FULL_TRAP_RUN_OFF_M - MIN_TRAP_RUN_OFF_M), 0, 1)
    )
    centre_offset = (kerb + wall) / 2
    half_width = ((wall - kerb) / 2 - TRAP_MARGIN_M) * trap_fraction
    if trap_fraction.any():
        _draw_gravel_trap(segment, sketch, side, centre_offset, half_width)
    rng = sketch.rng
    arc_lengths = sample_midpoints(segment.start, segment.end, LITTER_STEP_M)
    profiles = (segment.interpolate(values, arc_lengths) for values in (kerb, wall, trap_fraction))
    for s, inner_offset, outer_offset, local_trap_fraction in zip(arc_lengths, *profiles, strict=True):
        if outer_offset - inner_offset > LITTER_SIZE_M and not local_trap_fraction:
            u = rng.uniform(inner_offset + LITTER_SIZE_M / 2, outer_offset - LITTER_SIZE_M / 2)
            sketch.add_prop(rng.choice(style.litter), (side * u, s + rng.uniform(-0.6, 0.6)))


def _draw_gravel_trap(
    segment: TrackSegment, sketch: Sketch, side: int, centre_offset: Floats, half_width: Floats
) -> None:
    """Draw a gravel trap on one `side`. `centre_offset` and `half_width` have a value for each row."""
    colour = segment.style.gravel_trap
    rng = sketch.rng
    bed_half_width = np.maximum(half_width - TRAP_RIM_M, 0)
    for span in segment.iter_spans((half_width > 0) | (np.roll(half_width, -1) > 0)):
        rim = segment.make_offset_band(centre_offset - half_width, centre_offset + half_width, side, span)
        sketch.fill_polygon(rim, darken(colour, 0.2), Layer.ROAD)
        sketch.fill_polygon(
            segment.make_offset_band(centre_offset - bed_half_width, centre_offset + bed_half_width, side, span),
            colour,
            Layer.ROAD,
        )
    gravel = Prop("gravel", paint=colour)
    arc_lengths = segment.sample_evenly(centre_offset, side, GRAVEL_SIZE_M)
    for s, centre, spread in zip(
        arc_lengths,
        segment.interpolate(centre_offset, arc_lengths),
        segment.interpolate(bed_half_width, arc_lengths),
        strict=True,
    ):
        if spread > GRAVEL_SIZE_M / 2:
            for u in sample_midpoints(centre - spread + 0.2, centre + spread - 0.2, GRAVEL_SIZE_M * 1.1):
                sketch.add_prop(gravel, (side * (u + rng.uniform(-0.2, 0.2)), s + rng.uniform(-0.5, 0.5)))

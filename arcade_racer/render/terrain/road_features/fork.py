"""Draws the island that splits the road, with its kerbs, hatched gore and arrows. Sketch `x` is the road's `u`."""

from itertools import pairwise

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.svg import Colour, mix_colours
from arcade_racer.render.terrain.palettes import PAINT_WHITE, darken, to_muted_colour
from arcade_racer.render.terrain.section import SECTION_LENGTH_M, HighwaySection
from arcade_racer.render.terrain.shapes import Box, subdivide_range
from arcade_racer.render.terrain.sketch import Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop
from arcade_racer.road.highway.highway import ISLAND_HALF_WIDTH_M, ISLAND_TAPER_M, Highway

GORE_LENGTH_M = 64.0  # before the island
WEDGE_LENGTH_M = 116.0  # from the gore's point to where it is as wide as the island
PAINT_FADE_FRACTION = 0.3
GORE_MARGIN_M = 0.8  # between the kerb and the line round it
GORE_LINE_WIDTH_M = 0.32
CHEVRON_PERIOD_M = 4.0
CHEVRON_THICKNESS_M = 1.1
SLICE_LENGTH_M = 2.0
KERB_WIDTH_M = 0.65
KERB_PAINTS = ((214, 216, 228), (92, 112, 160))
GRAVEL_SPACING_M = 2.1
MIN_ARROW_BRANCH_WIDTH_M = 6.0
ARROW_RANGE_M = (-90.0, 90.0)  # where arrows are drawn, relative to the island's start
# Points up the road and bends towards +x.
ARROW = (
    (-1.9, -5.5), (-0.6, -5.5), (-0.6, -1.0), (-0.3, 0.0), (1.0, 1.7), (2.2, 0.7),
    (2.7, 5.4), (-1.3, 3.6), (-0.05, 2.55), (-1.5, 0.6), (-1.9, -0.8),
)  # fmt: skip


def compute_gore_half_width(road: Highway, s: float) -> float:
    """Return the half-width at `s` of the painted area that leads up to a fork's island and surrounds it."""
    offset = _measure_fork_offset(road, s, GORE_LENGTH_M)
    island_half_width = road.get_island_half_width(s)
    fraction = min((offset + GORE_LENGTH_M) / WEDGE_LENGTH_M, 1.0) if offset < ISLAND_TAPER_M else 0.0
    wedge_half_width = fraction * (ISLAND_HALF_WIDTH_M + GORE_MARGIN_M)
    border_half_width = island_half_width + GORE_MARGIN_M if island_half_width else 0.0
    return max(wedge_half_width, border_half_width)


def _measure_fork_offset(road: Highway, s: float, lookahead_m: float) -> float:
    """Return the metres from the start of a fork to `s` (negative before it), or infinity if there is no fork.

    It finds a fork that is at `s` or at `lookahead_m` ahead of it.
    """
    road_segments = road.get_road_segment(s + lookahead_m), road.get_road_segment(s)
    return next(
        (s - road_segment.start for road_segment in road_segments if road_segment and road_segment.feature == "fork"),
        float("inf"),
    )


def draw_fork(section: HighwaySection, sketch: Sketch) -> None:
    """Draw the arrows, gore and island of any fork that is in or just ahead of `section`."""
    road = section.road
    paint = mix_colours(PAINT_WHITE, section.get_palette().asphalt, PAINT_FADE_FRACTION)
    _draw_arrows(section, sketch, paint)
    cross_sections = []
    for y in subdivide_range(0, SECTION_LENGTH_M, SLICE_LENGTH_M):
        s = section.to_arc_length(y)
        cross_sections.append((y, compute_gore_half_width(road, s), road.get_island_half_width(s)))
    for step, ((y0, gore0, island0), (y1, gore1, island1)) in enumerate(pairwise(cross_sections)):
        if not (gore0 or gore1):
            continue
        for side in (-1, 1):
            sketch.draw_line((side * gore0, y0), (side * gore1, y1), GORE_LINE_WIDTH_M, paint, Layer.MARKINGS)
        if y0 % CHEVRON_PERIOD_M == 0 and gore0 > island0 + GORE_MARGIN_M * 1.1:
            _draw_chevron(sketch, y0, gore0, paint)
        if island0 or island1:
            _draw_island_slice(section, sketch, (y0, island0), (y1, island1), KERB_PAINTS[step % 2])


def _draw_chevron(sketch: Sketch, y: float, half_width: float, paint: Colour) -> None:
    """Draw one chevron of the gore, pointing towards the traffic, with its arms ending at `y`."""
    tip_y = y - half_width * 0.8
    for side in (-1, 1):
        arm = (
            (0, tip_y),
            (side * half_width, y),
            (side * half_width, y + CHEVRON_THICKNESS_M),
            (0, tip_y + CHEVRON_THICKNESS_M),
        )
        sketch.fill_polygon(arm, paint, Layer.MARKINGS)


def _draw_island_slice(section: HighwaySection, sketch: Sketch, near: Point, far: Point, kerb_colour: Colour) -> None:
    """Draw one slice of the island with its kerbs and gravel. `near` and `far` are each (y, half-width)."""
    y0, half_width0 = near
    y1, half_width1 = far
    palette = section.get_palette((y0 + y1) / 2)
    gravel = palette.shoulder
    sketch.fill_polygon(
        ((-half_width0, y0), (half_width0, y0), (half_width1, y1), (-half_width1, y1)), gravel, Layer.RAISED
    )
    for side in (-1, 1):
        for depth, colour in ((KERB_WIDTH_M + 0.2, darken(gravel, 0.45)), (KERB_WIDTH_M, kerb_colour)):
            inside = (side * max(half_width1 - depth, 0), y1), (side * max(half_width0 - depth, 0), y0)
            sketch.fill_polygon(((side * half_width0, y0), (side * half_width1, y1), *inside), colour, Layer.RAISED)
    if (gravel_half_width := min(half_width0, half_width1) - KERB_WIDTH_M - GRAVEL_SPACING_M / 2) > 0:
        litter = Prop("pebbles", paint=gravel), Prop("tuft", paint=to_muted_colour(palette.land))
        stones = [Prop("gravel", paint=gravel)] * 7
        sketch.add_prop_grid(
            [*stones, *litter],
            Box(-gravel_half_width - 0.6, y0, gravel_half_width + 0.6, y1),
            GRAVEL_SPACING_M,
            jitter=0.45,
        )


def _draw_arrows(section: HighwaySection, sketch: Sketch, paint: Colour) -> None:
    """Draw an arrow on each branch that is wide enough, if `section` is near the start of a fork."""
    road = section.road
    y = SECTION_LENGTH_M / 2
    s = section.to_arc_length(y)
    if _measure_fork_offset(road, s, -ARROW_RANGE_M[0]) < ARROW_RANGE_M[1]:
        for side, edge in zip((-1, 1), road.get_edges(s), strict=True):
            if abs(edge) - compute_gore_half_width(road, s) > MIN_ARROW_BRANCH_WIDTH_M:
                u = (edge + side * compute_gore_half_width(road, s)) / 2
                arrow = [(u + side * dx, y + dy) for dx, dy in ARROW]
                sketch.fill_polygon(arrow, paint, Layer.RAISED)

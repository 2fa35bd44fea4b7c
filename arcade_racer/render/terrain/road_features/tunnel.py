"""Draws a tunnel without its roof: lit walls, the rock behind them, and a portal at each end."""

from collections.abc import Sequence
from itertools import pairwise

from arcade_racer.gfx.svg import OUTLINE, mix_colours
from arcade_racer.render.terrain.palettes import BEDROCK, CONCRETE, darken, lighten, shade_slope
from arcade_racer.render.terrain.section import SECTION_LENGTH_M, HighwaySection, RoadsideSite
from arcade_racer.render.terrain.shapes import Box, sample_midpoints, subdivide_range
from arcade_racer.render.terrain.sketch import Glow, Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants

# Distances from the barrier.
LEDGE_EDGE_M = 2.0
LINING_EDGE_M = 5.0
LINING = (136, 132, 152)
LAMP_PERIOD_M = 10.0
LAMP = (255, 240, 190)
WALL_GLOW = Glow(7.0, (190, 130, 10))
LAMP_HALO = Glow(2.6, (120, 100, 40))
FACET_SIZE_M = 6.0
FACET_JITTER_M = 2.0
FACET_COLOURS = [mix_colours(BEDROCK, (196, 164, 160), fraction) for fraction in (0.05, 0.12, 0.2, 0.28)] + [
    darken(BEDROCK, 0.2)
]
BOULDERS = make_prop_variants("rock", 0.5, ((140, 120, 132),), (0.6, 1.1))
CLIFF = (146, 132, 156)
CLIFF_DEPTH_M = 6.0
HEADWALL_SIZE_M = (13.0, 4.4)  # across and along the road
WARNING_YELLOW = (255, 208, 64)
PORTAL_SHADOW_M = 3.5


def draw_verge(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw one wall of the tunnel: its ledge, lining, pipes, ribs and lamps."""
    _, y0, _, y1 = site.box
    for x0, x1, colour in (
        (0.6, LINING_EDGE_M + 0.3, OUTLINE),
        (0.6, LEDGE_EDGE_M, darken(CONCRETE, 0.25)),
        (LEDGE_EDGE_M + 0.2, LINING_EDGE_M, LINING),
        (3.3, 3.65, (96, 150, 160)),  # service pipes
        (3.9, 4.15, darken(LINING, 0.45)),
    ):
        sketch.fill_band(Box(x0, y0, x1, y1), colour, Layer.RAISED)
    for y in subdivide_range(y0, y1, LAMP_PERIOD_M)[:-1]:
        rib = Box(0.9, y, LINING_EDGE_M + 1.2, y + 1.3)
        sketch.fill_box(rib, OUTLINE, Layer.RAISED)
        sketch.fill_box(rib.inset(0.14), lighten(LINING, 0.3), Layer.RAISED)
    for y in sample_midpoints(y0, y1, LAMP_PERIOD_M):
        tube = Box.from_centre((1.5, y + 0.6), 0.5, 2.6)
        sketch.add_glow(LAMP_HALO, tube.centre)
        sketch.fill_box(tube.inset(-0.12), darken(LAMP, 0.4), Layer.RAISED)
        sketch.fill_emissive(tube.corners, LAMP)
        sketch.add_glow(WALL_GLOW, (-2.2, y + 0.6))


def draw_plot(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw the bedrock and boulders behind the tunnel's wall."""
    _draw_rock(sketch, site.box)
    sketch.scatter_props(BOULDERS, site.box.inset(3), 5)


def _draw_rock(sketch: Sketch, area: Box) -> None:
    """Fill `area` with triangular rock facets on a jittered grid."""
    rng = sketch.rng

    def apply_jitter(value: float, ends: tuple[float, float]) -> float:
        """Return `value` moved at random, unless it is within 1 m of one of `ends`, so that adjacent areas meet."""
        return (
            value if min(abs(value - end) for end in ends) < 1 else value + rng.uniform(-FACET_JITTER_M, FACET_JITTER_M)
        )

    x0, y0, x1, y1 = area
    xs, ys = subdivide_range(x0, x1, FACET_SIZE_M), subdivide_range(y0, y1, FACET_SIZE_M)
    rows = [[(apply_jitter(x, (x0, x1)), apply_jitter(y, (y0, y1))) for x in xs] for y in ys]
    for near, far in pairwise(rows):
        for (a, b), (d, c) in zip(pairwise(near), pairwise(far), strict=True):
            facets = ((a, b, c), (a, c, d)) if rng.random() < 0.5 else ((a, b, d), (b, c, d))
            for facet in facets:
                sketch.fill_polygon(facet, rng.choice(FACET_COLOURS))


def draw_portal(section: HighwaySection, land: Box, plants: Sequence[Prop], sketch: Sketch) -> None:
    """Draw the tunnel's entrance or exit across `land`: rock, cliff, headwalls and shadow.

    Sketch `x` is the road's `u`. `plants` are placed on the open ground outside.
    """
    portal_y = SECTION_LENGTH_M / 2
    inwards = 1 if section.get_feature(SECTION_LENGTH_M) == "tunnel" else -1
    halves = land.split_y()
    for half in halves:
        sketch.fill_band(half, section.get_palette(half.centre[1]).land, Layer.TERRAIN)
    outside, inside = halves[::inwards]
    right, left = section.road.get_barriers(section.to_arc_length(portal_y))
    for barrier_u, end, outwards in ((right, land.x0, -1), (left, land.x1, 1)):
        x0, x1 = sorted((barrier_u + outwards * 3, end))
        _draw_rock(sketch, inside._replace(x0=x0, x1=x1))
        _draw_cliff(sketch, subdivide_range(x0, x1, 3.5), portal_y, -inwards)
        ground = Box.from_centre(((x0 + x1) / 2, portal_y - inwards * 14), x1 - x0 - 6, outside.length / 2)
        sketch.add_prop_grid(plants, ground, 4.0, jitter=1.3, probability=0.6)
        _draw_headwall(sketch, barrier_u, outwards, portal_y)
    near, far = sorted((portal_y, portal_y + inwards * PORTAL_SHADOW_M))
    sketch.fill_box(Box(right, near, left, far), darken(sketch.shadow_colour, 0.15), Layer.SHADOW)


def _draw_cliff(sketch: Sketch, xs: list[float], y: float, outwards: int) -> None:
    """Draw a faceted cliff along `y` with a vertex at each of `xs`. `outwards` is the sign of y that it faces."""
    rng = sketch.rng
    edges = [
        ((x, y - outwards * rng.uniform(0.5, 2)), (x, y + outwards * rng.uniform(0.4, 1) * CLIFF_DEPTH_M)) for x in xs
    ]
    for (top0, foot0), (top1, foot1) in pairwise(edges):
        sketch.fill_polygon((top0, foot0, foot1), shade_slope(CLIFF, rng.uniform(-1, 0)))
        sketch.fill_polygon((top0, foot1, top1), shade_slope(CLIFF, rng.uniform(-0.3, 0.8)))
        sketch.draw_line(foot0, foot1, 0.2, darken(CLIFF, 0.7))


def _draw_headwall(sketch: Sketch, barrier_u: float, outwards: int, y: float) -> None:
    """Draw a portal's concrete wall and warning stripes, extending `outwards` from the barrier at `barrier_u`."""
    width, length = HEADWALL_SIZE_M
    wall = Box.from_centre((barrier_u + outwards * (width / 2 + 0.3), y), width, length)
    sketch.cast_shadow(wall.corners, 2.5)
    for inset, colour in ((0.0, OUTLINE), (0.16, lighten(CONCRETE, 0.5)), (0.6, CONCRETE)):
        sketch.fill_box(wall.inset(inset), colour, Layer.RAISED)
    board = wall.inset(1.1)
    sketch.fill_box(board, OUTLINE, Layer.RAISED)
    for x in sample_midpoints(board.x0 + 0.5, board.x1 - 0.5, 2.0):
        low, high = x + outwards * 0.5, x - outwards * 0.5
        stripe = (low - 0.5, board.y0), (low + 0.5, board.y0), (high + 0.5, board.y1), (high - 0.5, board.y1)
        sketch.fill_emissive(stripe, WARNING_YELLOW, Layer.RAISED)

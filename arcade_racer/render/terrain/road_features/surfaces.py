"""Draws a road segment's feature on the asphalt: oncoming lanes, ice, milling, joints or tunnel lights.

Sketch `x` is the road's `u`. A road segment starts in the middle of a section, so each half is drawn separately.
"""

from collections.abc import Callable
from itertools import pairwise

from arcade_racer.gfx.svg import mix_colours
from arcade_racer.render.terrain.palettes import CONCRETE, PAINT_WHITE, darken, lighten
from arcade_racer.render.terrain.section import SAMPLE_STEP_M, SECTION_LENGTH_M, HighwaySection
from arcade_racer.render.terrain.shapes import (
    Box,
    make_bevelled_box,
    make_blob,
    round_corners,
    sample_midpoints,
    subdivide_range,
)
from arcade_racer.render.terrain.sketch import Glow, Layer, Sketch
from arcade_racer.road.highway.highway import FIRST_ONCOMING_LANE
from arcade_racer.road.segment import MAX_SIDE_LANES, RoadFeature

DASH_FADE_FRACTION = 0.38  # of asphalt in the paint: eight rows of white would distract from the cars
PAINT_YELLOW = (255, 208, 64)
ONCOMING_TINT = (128, 72, 84)
DOUBLE_LINE_M = ((-0.5, -0.14), (0.14, 0.5))
DOWN_ARROW = ((-0.3, 3.0), (-0.3, -0.4), (-1.05, -0.4), (0.0, -3.0), (1.05, -0.4), (0.3, -0.4), (0.3, 3.0))
SNOW = (228, 238, 250)
SNOW_SHADE = (172, 202, 230)
ICE_M_PER_STREAK = 3.6
ICE_M_PER_SHEET = 11.0  # across the road
ICE_FRINGE_M = 5.0
MILLED_PROBABILITY = 0.75
GROOVE_SPACING_M = 0.5
ROOF_LAMP_SPACING_M = 13.0
ROOF_LAMP_GLOW = Glow(7.0, (64, 54, 8))


def draw_feature_surface(section: HighwaySection, sketch: Sketch) -> None:
    """Draw the road surface of the feature, if any, in each half of `section`."""
    for y0, y1 in pairwise((0.0, SECTION_LENGTH_M / 2, SECTION_LENGTH_M)):
        if painter := PAINTERS_BY_FEATURE.get(section.get_feature((y0 + y1) / 2)):
            rights, lefts = zip(*(section.road.get_edges(section.to_arc_length(y)) for y in (y0, y1)), strict=True)
            painter(section, sketch, Box(max(rights), y0, min(lefts), y1))


def draw_lane_dash(section: HighwaySection, sketch: Sketch, dash: Box, lane_on_right: int) -> None:
    """Draw one `dash` of the line to the left of `lane_on_right`, in the style of the road segment's feature.

    Nothing is drawn on the divider of oncoming lanes, which has a double line.
    """
    y = dash.centre[1]
    feature = section.get_feature(y)
    palette = section.get_palette(y)
    if feature == "works":  # the old line is blacked out, and a temporary one painted between its dashes
        sketch.fill_box(dash.crop(-0.3, 0.9, 1.3, 1.5), darken(palette.asphalt, 0.16), Layer.MARKINGS)
        temporary_paint = mix_colours(palette.edge_line, palette.asphalt, 0.14)
        sketch.fill_box(dash.crop(-0.1, -0.3, 1.1, 0.75), temporary_paint, Layer.MARKINGS)
    elif feature != "oncoming" or lane_on_right != FIRST_ONCOMING_LANE - 1:
        sketch.fill_box(dash, mix_colours(PAINT_WHITE, palette.asphalt, DASH_FADE_FRACTION), Layer.MARKINGS)


def _draw_oncoming_lanes(section: HighwaySection, sketch: Sketch, area: Box) -> None:
    """Tint the oncoming lanes within `area`, and draw their arrows and the double yellow line."""
    road = section.road
    y = area.centre[1]
    lane_width = road.layout.lane_width
    divider_u = road.get_lane_centre(FIRST_ONCOMING_LANE) - lane_width / 2
    asphalt = mix_colours(section.get_palette(y).asphalt, ONCOMING_TINT, 0.26)
    lefts = [
        (max(road.get_edges(section.to_arc_length(y))[1], divider_u), y)
        for y in subdivide_range(area.y0, area.y1, SAMPLE_STEP_M)
    ]
    for near, far in pairwise(lefts):
        sketch.fill_polygon(((divider_u, near[1]), near, far, (divider_u, far[1])), asphalt, Layer.ROAD)
    for x0, x1 in DOUBLE_LINE_M:
        sketch.fill_band(Box(divider_u + x0, area.y0, divider_u + x1, area.y1), PAINT_YELLOW, Layer.MARKINGS)
    for u in map(road.get_lane_centre, range(FIRST_ONCOMING_LANE, MAX_SIDE_LANES + 1)):
        if u + lane_width / 3 < area.x1:
            arrow = [(u + dx, y + dy) for dx, dy in DOWN_ARROW]
            sketch.fill_polygon(arrow, mix_colours(PAINT_WHITE, asphalt, 0.3), Layer.MARKINGS)


def _draw_ice(section: HighwaySection, sketch: Sketch, area: Box) -> None:
    """Draw ice within `area`: a ragged fringe where it starts or ends, sheets, streaks, a glint and snowdrifts."""
    rng = sketch.rng
    ice = section.get_palette(area.centre[1]).asphalt
    for end, outwards in ((area.y0, -1), (area.y1, 1)):
        if end == SECTION_LENGTH_M / 2 and section.get_feature(end + outwards) != "ice":
            for x0, x1 in pairwise(subdivide_range(area.x0, area.x1, 2.2)):
                half_length = rng.uniform(0.3, 1) * ICE_FRINGE_M
                fringe = Box(x0 - 0.2, end - half_length, x1 + 0.2, end + half_length)
                sketch.fill_polygon(round_corners(fringe.corners), ice, Layer.ROAD)
    for x in sample_midpoints(area.x0 + 4, area.x1 - 4, ICE_M_PER_SHEET):
        sheet = Box.from_centre((x, rng.uniform(area.y0 + 6, area.y1 - 6)), rng.uniform(5, 9), rng.uniform(10, 15))
        tone = rng.choice((lighten(ice, 0.1), mix_colours(ice, (84, 150, 208), 0.24)))
        sketch.fill_polygon(round_corners(make_blob(sheet, rng, 6, 0.4)), tone, Layer.ROAD)
    for x in sample_midpoints(area.x0 + 1, area.x1 - 1, ICE_M_PER_STREAK):
        x += rng.uniform(-1.3, 1.3)
        y = rng.uniform(area.y0 + 4, area.y1 - 4)
        half_length = rng.uniform(2, 4)
        half_width = rng.uniform(0.06, 0.16)
        streak = (x, y - half_length), (x + half_width, y), (x, y + half_length), (x - half_width, y)
        sketch.fill_polygon(streak, lighten(ice, rng.choice((0.2, 0.34))), Layer.ROAD)
    x, y = area.inset(4).pick_random_point(rng)
    for dy, half_length in ((0.0, 1.5), (0.8, 0.9)):  # a glint
        glint = (x - half_length, y + dy - half_length), (x + half_length, y + dy + half_length)
        sketch.draw_line(*glint, 0.2, lighten(ice, 0.45), Layer.ROAD)
    for side_index, inwards in enumerate((1, -1)):
        for y in sample_midpoints(area.y0, area.y1, 7):
            edge = section.road.get_edges(section.to_arc_length(y))[side_index] - inwards * 0.9
            depth = rng.uniform(1.6, 4.6)
            for colour, margin in ((SNOW_SHADE, 0.5), (SNOW, 0.0)):
                tip = edge + inwards * (depth + margin), y - 2.5 - margin
                drift = (edge, y - 4), (edge + inwards * 0.8, y - 3), tip, (edge + inwards * 1.4, y + 2), (edge, y + 5)
                sketch.fill_polygon(round_corners(drift, 1 if margin else 2), colour, Layer.MARKINGS)


def _draw_milled_patches(section: HighwaySection, sketch: Sketch, area: Box) -> None:
    """Draw up to two milled, grooved patches in random lanes within `area`."""
    rng = sketch.rng
    road = section.road
    asphalt = section.get_palette(area.centre[1]).asphalt
    milled = mix_colours(asphalt, (150, 140, 140), 0.22)
    lane_width = road.layout.lane_width
    for half in area.split_x(0.5):
        if rng.random() < MILLED_PROBABILITY:
            lane = road.get_lane_at(rng.uniform(half.x0 + lane_width / 2, half.x1 - lane_width / 2))
            u = road.get_lane_centre(lane)
            patch = Box.from_centre((u, area.centre[1] + rng.uniform(-2, 2)), lane_width * 0.8, rng.uniform(9, 15))
            sketch.fill_polygon(make_bevelled_box(patch.inset(-0.14), 0.2), darken(asphalt, 0.2), Layer.ROAD)
            sketch.fill_box(patch, milled, Layer.ROAD)
            for x in sample_midpoints(patch.x0, patch.x1, GROOVE_SPACING_M):
                sketch.fill_box(Box(x - 0.04, patch.y0, x + 0.04, patch.y1), darken(milled, 0.12), Layer.ROAD)


def _draw_expansion_joint(section: HighwaySection, sketch: Sketch, area: Box) -> None:
    """Draw an expansion joint across the road, if `area` is the second half of its section."""
    if area.y0:
        y = area.y0 + 0.3
        right, left = section.road.get_barriers(section.to_arc_length(y))
        steel = mix_colours(section.get_palette(y).asphalt, CONCRETE, 0.22)
        for width, colour in ((0.55, steel), (0.1, darken(steel, 0.5))):
            sketch.draw_line((right, y), (left, y), width, colour, Layer.MARKINGS)


def _draw_tunnel_lighting(section: HighwaySection, sketch: Sketch, area: Box) -> None:
    """Draw the light of the tunnel's roof lamps and the shadow of a rib. The roof itself is not drawn."""
    for x in sample_midpoints(area.x0 + 6, area.x1 - 6, ROOF_LAMP_SPACING_M):
        sketch.add_glow(ROOF_LAMP_GLOW, (x, area.centre[1]))
    right, left = section.road.get_barriers(section.to_arc_length(area.y0))
    rib = darken(section.get_palette(area.centre[1]).asphalt, 0.14)
    sketch.fill_box(Box(right, area.y0, left, area.y0 + 1.2), rib, Layer.ROAD)


PAINTERS_BY_FEATURE: dict[RoadFeature, Callable[[HighwaySection, Sketch, Box], None]] = {
    "oncoming": _draw_oncoming_lanes,
    "ice": _draw_ice,
    "works": _draw_milled_patches,
    "bridge": _draw_expansion_joint,
    "tunnel": _draw_tunnel_lighting,
}

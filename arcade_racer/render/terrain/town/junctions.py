"""Draws the surface and the road markings of a junction and its approaches."""

import cmath
import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from arcade_racer.gfx.svg import mix_colours
from arcade_racer.render.terrain.coordinates import LocalAxes
from arcade_racer.render.terrain.palettes import darken
from arcade_racer.render.terrain.roadway import WHEEL_OFFSET_M
from arcade_racer.render.terrain.shapes import (
    Box,
    list_edges,
    make_circle,
    sample_midpoints,
    stroke_polyline,
    subdivide_range,
)
from arcade_racer.render.terrain.sketch import Glow, Layer
from arcade_racer.render.terrain.strip import Steps
from arcade_racer.render.terrain.themes.farmland import FLOWERS
from arcade_racer.render.terrain.town import spans, streets
from arcade_racer.render.terrain.town.paving import KERB_WIDTH_M
from arcade_racer.render.terrain.town.polygons import to_local
from arcade_racer.render.terrain.town.style import LAWN, TownSketch
from arcade_racer.road.corridor import LANE_WIDTH_M
from arcade_racer.road.town.approaches import RING_HALF_WIDTH_M
from arcade_racer.road.town.elements import CROSSWALK_WIDTH_M, Arm, Crosswalk, Junction, Lane
from arcade_racer.road.town.geometry import MIN_ISLAND_AREA_M2
from arcade_racer.road.town.town import Town

DRAW_MARGIN_M = 14.0  # beyond the junction's asphalt
STOP_LINE_WIDTH_M = 0.5
WORD_SETBACK_M = 2.6  # from the stop line
ARROW_SETBACK_M = 4.6
EXTRA_ARROW_SETBACK_M = 4.2  # where a word or a give-way triangle comes first
STRIPE_WIDTH_M = 0.55
STRIPE_PERIOD_M = 1.05
BOX_MARGIN_M = 0.8
BOX_LINE_SPACING_M = 3.4
TYRE_WEAR_WIDTH_M = 0.45
TYRE_WEAR_SAMPLES = 8
RING_ARROW_COUNT = 3
JUNCTION_GLOW = Glow(13.0, (84, 74, 30))


def get_junction_bounds(town: Town, junction: Junction) -> Box:
    """Return the box that contains everything that is drawn for `junction`."""
    return Box(*town.geometry.junction_areas[junction.id].bounds).inset(-DRAW_MARGIN_M)


def draw_junction(town: Town, junction: Junction, sketch: TownSketch) -> Steps:
    """Draw the approach markings, crosswalks, surface details, roundabout island and light of `junction`."""
    is_cobbled = all(streets.is_cobbled(sketch, town.streets[arm.street]) for arm in junction.arms)
    ring_radius = town.layout.nodes[junction.name].roundabout if junction.name in town.layout.nodes else None
    for arm in junction.arms:
        yield
        for lane in (town.lanes[lane_id] for lane_id in arm.lanes_in):
            connectors_by_turn = {town.lanes[exit_id].turn: town.lanes[exit_id] for exit_id in lane.exits}
            for connector in () if is_cobbled or ring_radius else connectors_by_turn.values():
                _draw_tyre_wear(sketch, connector)
            half_width = town.streets[arm.street].lane_width / 2
            _draw_approach_markings(sketch, junction, arm, lane, half_width, set(connectors_by_turn))
    for crosswalk in town.crosswalks:
        if crosswalk.junction == junction.id:
            _draw_zebra_crossing(sketch, crosswalk, junction.arms[crosswalk.arm])
    yield
    area = town.geometry.junction_areas[junction.id]
    centre = area.centroid
    has_four_wide_arms = len(junction.arms) == 4 and all(arm.half_width > 2 * LANE_WIDTH_M for arm in junction.arms)
    if is_cobbled:
        _draw_cobbles(sketch, junction.arms[0], area)
    elif not ring_radius and junction.control == "signals" and has_four_wide_arms:
        _draw_box_junction(sketch, junction, complex(centre.x, centre.y))
    elif not ring_radius and area.contains(centre):
        sketch.add_prop(streets.MANHOLE, (centre.x + sketch.rng.uniform(-1, 1), centre.y + sketch.rng.uniform(-1, 1)))
    if ring_radius:
        _draw_roundabout(sketch, junction, ring_radius, town.streets[junction.arms[0].street].side)
    sketch.add_glow(JUNCTION_GLOW, (centre.x, centre.y))
    spans.fit_to_decks(town, len(town.streets) + junction.id, get_junction_bounds(town, junction), sketch)


def _draw_cobbles(sketch: TownSketch, arm: Arm, area: BaseGeometry) -> None:
    """Cover a junction's asphalt `area` with a grid of cobble sprites that is aligned with `arm`."""
    axes = LocalAxes(complex(*arm.position), cmath.rect(1, arm.heading))
    margin = streets.COBBLE_SPACING_M * 0.4
    interior = to_local(area, axes).buffer(-margin, quad_segs=1)
    box = Box(*(interior or shapely.Point(0, 0)).bounds).inset(-margin)
    points = box.sample_grid(streets.COBBLE_SPACING_M, streets.COBBLE_SPACING_M)
    inside_mask = shapely.contains_xy(interior, np.array(points))
    for position, is_inside in zip(axes.to_world_outline(points), inside_mask, strict=True):
        if is_inside:
            sketch.add_prop(sketch.rng.choice(streets.COBBLES), position, arm.heading % math.pi)


def _draw_roundabout(sketch: TownSketch, junction: Junction, ring_radius: float, side: int) -> None:
    """Draw the arrows round a small roundabout, in the direction for traffic on `side`.

    An island that is too small for a garden is drawn flat, because cars can drive over it.
    """
    radius = ring_radius - RING_HALF_WIDTH_M
    if (radius - sketch.pavement_m) ** 2 * math.pi < MIN_ISLAND_AREA_M2 or radius < sketch.pavement_m:
        for margin, colour in ((0.0, sketch.style.yard), (0.7, darken(LAWN, 0.3)), (0.85, LAWN)):
            sketch.fill_polygon(
                make_circle(junction.position, radius - KERB_WIDTH_M - margin, 32), colour, Layer.MARKINGS
            )
        sketch.scatter_within(FLOWERS, shapely.Point(junction.position).buffer(radius - 1.7), 1.0)
    for index in range(RING_ARROW_COUNT if len(junction.arms) > 1 else 0):
        radial = cmath.rect(1, junction.arms[0].heading + math.tau * index / RING_ARROW_COUNT)
        streets.paint_arrow(
            sketch, LocalAxes(complex(*junction.position) + radial * (ring_radius - 0.2), radial * side), (0,)
        )


def _draw_tyre_wear(sketch: TownSketch, connector: Lane) -> None:
    """Draw two dark wheel tracks along `connector`."""
    arc_lengths = subdivide_range(0, connector.length, connector.length / TYRE_WEAR_SAMPLES)
    for wheel_offset in (-WHEEL_OFFSET_M, WHEEL_OFFSET_M):
        line = [connector.path.to_world(s, wheel_offset) for s in arc_lengths]
        sketch.fill_polygon(stroke_polyline(line, TYRE_WEAR_WIDTH_M), darken(sketch.style.asphalt, 0.08), Layer.ROAD)


def _draw_approach_markings(
    sketch: TownSketch, junction: Junction, arm: Arm, lane: Lane, half_width: float, turns: set[int]
) -> None:
    """Draw the stop line or give-way marks at the end of `lane`, and an arrow for its `turns`."""

    def get_axes_before_line(distance: float) -> LocalAxes:
        """Return axes on the lane `distance` metres before its end, with `y` along the lane."""
        s = max(lane.length - distance, 0.0)
        return LocalAxes(complex(*lane.path.to_world(s)), cmath.rect(1, lane.path.get_heading(s) - math.pi / 2))

    line_axes = get_axes_before_line(STOP_LINE_WIDTH_M / 10)
    arrow_setback = ARROW_SETBACK_M
    if arm.gives_way:
        for x in sample_midpoints(-half_width, half_width, 0.85):
            streets.paint_shape(sketch, line_axes, ((x - 0.32, 0.45), (x, -0.35), (x + 0.32, 0.45)))
        streets.paint_line(sketch, get_axes_before_line(WORD_SETBACK_M + 0.4), streets.GIVE_WAY_TRIANGLE)
        arrow_setback += EXTRA_ARROW_SETBACK_M
    elif junction.control != "priority":
        streets.paint_shape(sketch, line_axes, Box(-half_width, 0, half_width, STOP_LINE_WIDTH_M).corners)
        if junction.control == "all-way":
            streets.paint_stop(sketch, get_axes_before_line(WORD_SETBACK_M - 0.6))
            arrow_setback += EXTRA_ARROW_SETBACK_M
    has_choice = len(junction.arms) > 2 and (len(arm.lanes_in) > 1 or junction.control == "signals")
    if has_choice and lane.length > arrow_setback + ARROW_SETBACK_M:
        streets.paint_arrow(sketch, get_axes_before_line(arrow_setback), turns)


def _draw_zebra_crossing(sketch: TownSketch, crosswalk: Crosswalk, arm: Arm) -> None:
    """Draw the stripes of `crosswalk` across the width of `arm`."""
    start, end = (complex(*point) for point in crosswalk.ends)
    axes = LocalAxes((start + end) / 2, (end - start) / abs(end - start))
    half_width = arm.half_width
    for x in sample_midpoints(-half_width + 0.2, half_width - 0.2, STRIPE_PERIOD_M):
        streets.paint_shape(sketch, axes, Box.from_centre((x, 0), STRIPE_WIDTH_M, CROSSWALK_WIDTH_M).corners)


def _draw_box_junction(sketch: TownSketch, junction: Junction, centre: complex) -> None:
    """Draw the hatched yellow keep-clear box at the `centre` of a crossing of two avenues."""
    half_width = min(arm.half_width for arm in junction.arms) - BOX_MARGIN_M
    axes = LocalAxes(centre, cmath.rect(1, junction.arms[0].heading))
    lines = list_edges(Box.from_centre((0, 0), 2 * half_width, 2 * half_width).corners)
    for offset in subdivide_range(-2 * half_width, 2 * half_width, BOX_LINE_SPACING_M)[1:-1]:
        low = max(-half_width, offset - half_width)
        high = min(half_width, offset + half_width)
        lines += [((low, side * (offset - low)), (high, side * (offset - high))) for side in (-1, 1)]
    colour = mix_colours(sketch.style.centre_line, sketch.style.asphalt, 0.55)
    for line in lines:
        start, end = axes.to_world_outline(line)
        sketch.draw_line(start, end, 0.13, colour, Layer.MARKINGS)

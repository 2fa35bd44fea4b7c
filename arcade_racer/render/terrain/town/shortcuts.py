"""Draws a shortcut: gravel with two wheel ruts, and chevrons that point into it from each entrance."""

import shapely

from arcade_racer.gfx.palette import DIRT_TRACK
from arcade_racer.gfx.svg import OUTLINE, WHITE
from arcade_racer.render.terrain.coordinates import LocalAxes
from arcade_racer.render.terrain.palettes import darken, lighten
from arcade_racer.render.terrain.shapes import Box, make_circle
from arcade_racer.render.terrain.sketch import Layer
from arcade_racer.render.terrain.strip import Steps
from arcade_racer.render.terrain.town.polygons import clip_to_box, list_polygons, to_local
from arcade_racer.render.terrain.town.style import TownSketch
from arcade_racer.road.town.geometry import TownGeometry
from arcade_racer.road.town.shortcuts import SHORTCUT_WIDTH_M, ShortcutEnds, make_shortcut_shape

RUT_OFFSETS_M = (-1.1, 1.1)
RUT_WIDTH_M = 0.7
STONES_PER_METRE = 3
STONE_RADIUS_RANGE_M = (0.08, 0.2)
CHEVRON_OFFSETS_M = (1.0, 3.4, 5.8)  # from the edge of the pavement
CHEVRON_HALF_WIDTH_M = 2.2
CHEVRON_DEPTH_M = 1.5
CHEVRON_STROKE_M = 1.0
OUTLINE_WIDTH_M = 0.14


def get_shortcut_axes(ends: ShortcutEnds) -> LocalAxes:
    """Return axes at the shortcut's start, with `x` pointing to its end."""
    chord = complex(*ends[1]) - complex(*ends[0])
    return LocalAxes(complex(*ends[0]), chord / abs(chord))


def draw_shortcut(geometry: TownGeometry, ends: ShortcutEnds, sketch: TownSketch) -> Steps:
    """Draw the gravel, ruts, stones and chevrons of the shortcut between `ends`, in its own axes."""
    rng = sketch.rng
    track = make_shortcut_shape(ends)
    asphalt = clip_to_box(geometry.asphalt, Box(*track.bounds).inset(-1))
    gravel = to_local(track.difference(asphalt), get_shortcut_axes(ends))
    for part in list_polygons(gravel):  # it may cross a street
        yield
        start, _, end, _ = part.bounds
        sketch.fill_shape(part, DIRT_TRACK, Layer.ROAD)
        for y in RUT_OFFSETS_M:
            rut = shapely.box(start, y - RUT_WIDTH_M / 2, end, y + RUT_WIDTH_M / 2)
            sketch.fill_shape(rut.intersection(part), darken(DIRT_TRACK, 0.12), Layer.ROAD)
        for _ in range(round(STONES_PER_METRE * (end - start))):
            position = rng.uniform(start, end), rng.uniform(-SHORTCUT_WIDTH_M / 2, SHORTCUT_WIDTH_M / 2)
            if shapely.contains_xy(part, *position):
                tone = rng.choice((darken, lighten))(DIRT_TRACK, 0.25)
                sketch.fill_polygon(make_circle(position, rng.uniform(*STONE_RADIUS_RANGE_M), 5), tone, Layer.ROAD)
        for x in (sketch.pavement_m + offset for offset in CHEVRON_OFFSETS_M):
            if x + CHEVRON_DEPTH_M + CHEVRON_STROKE_M < (end - start) / 2:
                _draw_chevron(sketch, start + x, 1)
                _draw_chevron(sketch, end - x, -1)


def _draw_chevron(sketch: TownSketch, x: float, direction: int) -> None:
    """Draw a white chevron at `x` that points along the x axis in `direction` (1 or -1)."""
    rear_edge = [(x, -CHEVRON_HALF_WIDTH_M), (x + direction * CHEVRON_DEPTH_M, 0.0), (x, CHEVRON_HALF_WIDTH_M)]
    shape = shapely.Polygon(
        [*rear_edge, *((rear_x + direction * CHEVRON_STROKE_M, y) for rear_x, y in rear_edge[::-1])]
    )
    sketch.fill_shape(shape.buffer(OUTLINE_WIDTH_M, join_style="mitre"), OUTLINE, Layer.MARKINGS)
    sketch.fill_shape(shape, WHITE, Layer.MARKINGS)

"""Draws parks by grid cell, each with paths, trees and one feature, and the gardens on roundabout islands."""

import math

import shapely
from shapely.geometry.base import BaseGeometry

from arcade_racer.geometry.vector import Point
from arcade_racer.gfx.svg import mix_colours
from arcade_racer.render.terrain import landforms
from arcade_racer.render.terrain.coordinates import Cell
from arcade_racer.render.terrain.palettes import PAINT_WHITE, WATER, darken, lighten, shade_slope
from arcade_racer.render.terrain.shapes import Box, list_edges, make_circle, round_corners, subdivide_range
from arcade_racer.render.terrain.sketch import Glow, Layer
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants
from arcade_racer.render.terrain.strip import Steps
from arcade_racer.render.terrain.themes import downtown, farmland, rooftops
from arcade_racer.render.terrain.town import yards
from arcade_racer.render.terrain.town.blocks import PARK_BELT_M, Block
from arcade_racer.render.terrain.town.polygons import (
    find_inscribed_box,
    get_largest_polygon,
    get_rings,
    list_polygons,
    shrink,
    to_local,
    to_world_polygon,
)
from arcade_racer.render.terrain.town.style import BENCH, BLOSSOM, GRAVEL, LAWN, LAWN_TONES, SHRUBS, TREES, TownSketch

PATH_WIDTH_M = 2.4
PATH_CORNER_RADIUS_M = 3.0
PARK_LIGHT = Glow(8.5, (124, 100, 30))
PATH_WAVE_AMPLITUDE_M = 1.8
MIN_FEATURE_SIZE_M = 11.0
HEDGE_CLEARANCE_M = 1.3
BANDSTAND = Prop("gazebo", 1.6, (84, 140, 170), 1.5)

MIN_GARDEN_RADIUS_M = 6.0  # of an island
FLOWER_BED_WIDTH_M = 1.8
FLOWER_SPACING_M = 0.85
BLOOMS = make_prop_variants("flowers", 0.0, ((244, 96, 110), (255, 214, 84), (255, 250, 240), (190, 130, 236)), (1.1,))
FLOODLIGHT_GLOW = Glow(8.0, (110, 100, 50))


def draw_park(block: Block, cell: Cell, sketch: TownSketch) -> Steps:
    """Draw one `cell` of the park `block`: paths, a feature such as a pond, plants and a lamp."""
    box = block.grid.get_cell_box(cell)
    axes = block.grid.axes
    nearby_land = to_local(to_world_polygon(box.inset(-3 * PARK_BELT_M), axes).intersection(block.shape), axes)
    cell_polygon = shapely.box(*box)
    land = shrink(nearby_land, HEDGE_CLEARANCE_M).intersection(cell_polygon)
    if land.is_empty:
        return
    yield
    inner = nearby_land.buffer(-PARK_BELT_M - PATH_CORNER_RADIUS_M, quad_segs=3).buffer(
        PATH_CORNER_RADIUS_M, quad_segs=3
    )
    yield
    paths = _build_paths(box, inner)
    yield
    padded_cell = shapely.box(*box.inset(-0.1))
    sketch.fill_shape(paths.intersection(padded_cell), GRAVEL, Layer.VERGE_EDGE)
    lawn = land.difference(paths)
    yield
    if site := find_inscribed_box(get_largest_polygon(lawn), MIN_FEATURE_SIZE_M):
        landforms.draw_patches(sketch, site.inset(1), LAWN_TONES, 4)
        features = (
            farmland.draw_pond,
            _draw_grove,
            _draw_formal_garden,
            _draw_football_pitch,
            _draw_playground,
            _draw_grove,
            farmland.draw_pond,
        )
        # Adjacent cells get different indices.
        draw_feature = features[(cell[0] + 2 * cell[1] + round(block.border.length)) % len(features)]
        draw_feature(sketch, site.inset(0.6))
        lawn = lawn.difference(
            shapely.box(*site.inset(0.6)) if draw_feature is _draw_football_pitch else _make_ellipse(site)
        )
    yield
    sketch.scatter_within(farmland.UNDERGROWTH + SHRUBS, shrink(lawn, 0.6), 2.6, 0.7)
    sketch.scatter_within(yards.GARDEN_TREES, shrink(lawn, 0.9), 3.7, 0.85)
    position = box.x0 + PATH_WIDTH_M, box.y0 + PATH_WIDTH_M
    if inner.contains(shapely.Point(position)):
        downtown.draw_lamp(sketch, position, PARK_LIGHT)


def _build_paths(box: Box, inner: BaseGeometry) -> BaseGeometry:
    """Return the polygon of the paths near the cell `box`: one round `inner`, and cross paths inside it."""
    if inner.is_empty:
        return inner
    lines = [shapely.LineString(line) for line in _make_wavy_edges(box)]
    cross_paths = [
        line.intersection(inner) for line in lines if inner.contains(line.centroid.buffer(PATH_WIDTH_M, quad_segs=1))
    ]
    perimeter_paths = [shapely.LineString(ring) for part in list_polygons(inner) for ring in get_rings(part)]
    return shapely.GeometryCollection([*cross_paths, *perimeter_paths]).buffer(PATH_WIDTH_M / 2, quad_segs=2)


def _make_ellipse(site: Box) -> BaseGeometry:
    """Return an ellipse slightly larger than the one inscribed in `site`."""
    return shapely.Polygon([site.get_point(*fraction) for fraction in make_circle((0.5, 0.5), 0.52, 12)])


def _make_wavy_edges(box: Box) -> list[list[tuple[float, float]]]:
    """Return wavy lines along the four sides of the cell `box`, which match those of adjacent cells."""
    waves = [
        (fraction, PATH_WAVE_AMPLITUDE_M * math.sin(math.tau * fraction)) for fraction in subdivide_range(0, 1, 0.08)
    ]
    horizontal_lines = [
        [(box.x0 + box.width * fraction, y + offset) for fraction, offset in waves] for y in (box.y0, box.y1)
    ]
    return horizontal_lines + [
        [(x + offset, box.y0 + box.length * fraction) for fraction, offset in waves] for x in (box.x0, box.x1)
    ]


def _draw_grove(sketch: TownSketch, site: Box) -> None:
    """Fill an ellipse in `site` with trees and undergrowth."""
    sketch.scatter_within(farmland.UNDERGROWTH, _make_ellipse(site), 2.4, 0.6)
    sketch.scatter_within(yards.GARDEN_TREES, _make_ellipse(site.inset(1)), 4.8, 0.75)


def _draw_playground(sketch: TownSketch, site: Box) -> None:
    """Draw a sand area with parasols, a bandstand, benches and flowers in `site`."""
    sand = site.crop(0.1, 0.14, 0.62, 0.66)
    for margin, colour in ((0.35, darken(farmland.DIRT, 0.3)), (0.0, farmland.STRAW)):
        sketch.fill_polygon(round_corners(sand.inset(-margin).corners), mix_colours(colour, GRAVEL, 0.5))
    sketch.add_prop_grid(yards.PARASOLS, sand.inset(1), 3.6, jitter=0.6, probability=0.7)
    sketch.add_prop(BANDSTAND, site.get_point(0.7, 0.74), 0.0)
    for fraction in (0.25, 0.45):
        sketch.add_prop(BENCH, site.get_point(0.72, fraction), math.pi / 2)
    sketch.scatter_props(farmland.FLOWERS + SHRUBS[:1], site.crop(0.15, 0.74, 0.5, 0.9), 7)
    sketch.add_glow(PARK_LIGHT, site.centre)


def _draw_formal_garden(sketch: TownSketch, site: Box) -> None:
    """Draw a fountain in `site`, surrounded by benches and a ring of flowers."""
    radius = site.short_side / 2
    sketch.fill_polygon(make_circle(site.centre, radius * 0.62, 32), GRAVEL)
    _draw_flower_ring(sketch, site.centre, radius * 0.8)
    _draw_fountain(sketch, site.centre, radius * 0.36)
    for index in range(4):
        angle = math.tau * (index + 0.5) / 4
        position = site.centre[0] + radius * 0.54 * math.cos(angle), site.centre[1] + radius * 0.54 * math.sin(angle)
        sketch.add_prop(BENCH, position, angle + math.pi / 2)


def _draw_football_pitch(sketch: TownSketch, site: Box) -> None:
    """Draw a striped pitch along the longer side of `site`, with markings, goals and a floodlight."""

    def crop_field(x0: float, y0: float, x1: float, y1: float) -> Box:
        """Return part of the field, as fractions with x along its longer side."""
        return field.crop(x0, y0, x1, y1) if site.width > site.length else field.crop(y0, x0, y1, x1)

    field = site.inset(0.8)
    sketch.fill_box(site, darken(LAWN, 0.1))
    for stripe in range(0, 10, 2):
        sketch.fill_box(crop_field(stripe / 10, 0, (stripe + 1) / 10, 1), LAWN_TONES[0])
    boxes = (
        crop_field(0, 0, 0.5, 1),
        crop_field(0.5, 0, 1, 1),
        crop_field(0, 0.27, 0.15, 0.73),
        crop_field(0.85, 0.27, 1, 0.73),
    )
    for outline in (*(box.corners for box in boxes), make_circle(site.centre, 2.0, 20)):
        sketch.stroke_outline(outline, 0.12, PAINT_WHITE)
    for goal in (crop_field(-0.035, 0.41, 0, 0.59), crop_field(1, 0.41, 1.035, 0.59)):
        sketch.cast_shadow(goal.corners, 0.6)
        sketch.fill_box(goal, PAINT_WHITE, Layer.RAISED)
        sketch.fill_box(goal.inset(0.12), darken(PAINT_WHITE, 0.3), Layer.RAISED)
    sketch.add_glow(downtown.FLOODLIGHT_GLOW, site.centre)


def draw_island(block: Block, sketch: TownSketch) -> None:
    """Draw the roundabout island `block`: a formal garden, or scattered plants if it is small or imported."""
    if block.scenery.areas.find_near(shrink(block.shape, HEDGE_CLEARANCE_M)):  # a mapped area covers it
        return
    centroid = block.shape.centroid
    centre = centroid.x, centroid.y
    radius = block.shape.exterior.distance(centroid)
    if sketch.is_imported or radius < MIN_GARDEN_RADIUS_M or not block.shape.contains(centroid):
        sketch.scatter_within(BLOOMS + SHRUBS[::2], shrink(block.shape, HEDGE_CLEARANCE_M), 1.8, 0.6)
        sketch.scatter_within(yards.GARDEN_TREES, shrink(block.shape, MIN_GARDEN_RADIUS_M / 2), 6.0, 0.6)
        return
    for fraction, colour in ((0.92, LAWN_TONES[1]), (0.78, LAWN), (0.64, LAWN_TONES[0]), (0.46, GRAVEL)):
        sketch.fill_polygon(make_circle(centre, radius * fraction, 48), colour)
    for position in _sample_circle(centre, radius - 1.7, 1.3):
        sketch.add_prop(SHRUBS[0], position)
    _draw_flower_ring(sketch, centre, radius * 0.46 + FLOWER_BED_WIDTH_M / 2)
    tree = sketch.rng.choice(TREES[::2] + BLOSSOM)
    for position in _sample_circle(centre, radius * 0.73, 8.5):
        sketch.add_prop(tree, position)
    if sketch.is_old and sketch.rng.random() < 0.6:
        _draw_obelisk(sketch, centre, radius * 0.24)
    else:
        _draw_fountain(sketch, centre, radius * 0.34)
    sketch.add_glow(FLOODLIGHT_GLOW, centre)


def _draw_flower_ring(sketch: TownSketch, centre: Point, radius: float) -> None:
    """Draw a ring of soil around `centre`, planted with two randomly chosen kinds of flower."""
    outer, inner = (make_circle(centre, max(radius + side * FLOWER_BED_WIDTH_M / 2, 0.1), 32) for side in (1, -1))
    for (a, b), (d, c) in zip(list_edges(outer), list_edges(inner), strict=True):
        sketch.fill_polygon((a, b, c, d), darken(farmland.SOIL, 0.1))
    blooms = sketch.rng.sample(BLOOMS, 2)
    for index, position in enumerate(_sample_circle(centre, radius, FLOWER_SPACING_M)):
        sketch.add_prop(blooms[index // 4 % 2], position)


def _draw_fountain(sketch: TownSketch, centre: Point, radius: float) -> None:
    """Draw a round stone fountain at `centre`, with ripples, eight jets, a shadow and a glow."""
    stone = sketch.style.kerb
    water = rooftops.POOL_WATER if sketch.is_night else WATER
    sketch.cast_shadow(make_circle(centre, radius, 16), 0.6)
    rings = (1.0, darken(stone, 0.7)), (0.97, stone), (0.86, darken(water, 0.3)), (0.8, water)
    ripples = (0.62, lighten(water, 0.35)), (0.57, water), (0.42, lighten(water, 0.6)), (0.3, darken(stone, 0.5))
    for fraction, colour in (*rings, *ripples, (0.27, stone), (0.2, lighten(water, 0.4)), (0.09, lighten(water, 0.95))):
        sketch.fill_polygon(make_circle(centre, radius * fraction, 32), colour, Layer.RAISED)
    for start, end in zip(make_circle(centre, radius * 0.22, 8), make_circle(centre, radius * 0.58, 8), strict=True):
        sketch.draw_line(start, end, 0.1, lighten(water, 0.8), Layer.RAISED)
        sketch.fill_polygon(make_circle(end, radius * 0.06, 8), lighten(water, 0.9), Layer.RAISED)
    sketch.add_glow(rooftops.POOL_GLOW, centre)


def _draw_obelisk(sketch: TownSketch, centre: Point, half_width: float) -> None:
    """Draw an obelisk and its shadow on a square base of three steps at `centre`."""
    stone = sketch.style.kerb
    base = Box.from_centre(centre, 2 * half_width, 2 * half_width)
    for step in range(3):
        sketch.fill_box(base.inset(step * half_width / 5), darken(stone, 0.45))
        sketch.fill_box(base.inset(step * half_width / 5 + 0.1), darken(stone, 0.14 - 0.07 * step))
    shaft = base.inset(half_width * 0.62)
    sketch.cast_shadow(shaft.corners, 5.0)
    sketch.fill_box(shaft.inset(-0.1), darken(stone, 0.7), Layer.RAISED)
    for side in list_edges(shaft.corners):
        sketch.fill_polygon((*side, centre), shade_slope(stone, sketch.compute_sunlight(*side)), Layer.RAISED)


def _sample_circle(centre: Point, radius: float, spacing: float) -> list[Point]:
    """Return points about `spacing` metres apart on a circle."""
    return list(make_circle(centre, radius, max(round(math.tau * radius / spacing), 1)))

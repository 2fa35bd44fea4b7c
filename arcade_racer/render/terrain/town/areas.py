"""Draws a town file's water, parks, woods, sand, fields and paved areas, by tile. Streets are drawn over them."""

import cmath
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from arcade_racer.gfx.svg import Colour, mix_colours
from arcade_racer.render.terrain.coordinates import Cell
from arcade_racer.render.terrain.palettes import DEEP_WATER, WATER, darken, lighten
from arcade_racer.render.terrain.river import BOATS, RIPPLES
from arcade_racer.render.terrain.shapes import Box, make_blob, round_corners
from arcade_racer.render.terrain.sketch import Layer
from arcade_racer.render.terrain.stamps import Prop
from arcade_racer.render.terrain.strip import Steps
from arcade_racer.render.terrain.themes import downtown, farmland
from arcade_racer.render.terrain.town.parks import PARK_LIGHT
from arcade_racer.render.terrain.town.paving import SEAM_M, TILES
from arcade_racer.render.terrain.town.polygons import clip_to_box, filter_polygons, sample_points, translate
from arcade_racer.render.terrain.town.scenery_index import SceneryIndex
from arcade_racer.render.terrain.town.style import BENCH, LAWN, LAWN_TONES, SHRUBS, TREES, TownSketch
from arcade_racer.render.terrain.town.yards import GARDEN_TREES
from arcade_racer.road.town.layout import AreaKind

TILE_MARGIN_M = 8.0  # more than the widest depth band or prop clearance
SAND: Colour = (236, 212, 156)
STONE: Colour = (188, 182, 184)
CROP: Colour = (168, 190, 92)
AREA_COLOURS: dict[AreaKind, Colour] = {
    "park": LAWN_TONES[0],
    "woods": darken(LAWN_TONES[1], 0.16),
    "sand": SAND,
    "field": CROP,
    "paved": STONE,
    "water": darken(SAND, 0.3),  # its bank
}
DEPTH_BANDS = (  # distance from the shore, and colour
    (0.5, lighten(WATER, 0.8)),
    (0.85, mix_colours(WATER, (130, 230, 224), 0.5)),
    (2.4, WATER),
    (6.0, DEEP_WATER),
)
MIN_BANDED_HALF_WIDTH_M = 2.5  # narrower water, such as a brook, has one colour
QUAY_WIDTH_M = 7.5
STREET_SHADOW_M = 3.2  # on water
FURROW_SPACING_M = 1.6
FLAGSTONE_SIZE_M = 3.0
PATTERN_DIRECTION = cmath.rect(1, 0.4)  # of furrows and flagstones
PATCH_SIZE_M = (11.0, 7.0)

# The props, their grid spacing, the probability of a prop at each grid point, and the clearance that each needs.
PropRule = tuple[Sequence[Prop], float, float, float]
PROP_RULES: dict[AreaKind, tuple[PropRule, ...]] = {
    "park": (
        (farmland.UNDERGROWTH, 3.0, 0.5, 0.5),
        ((*SHRUBS, *SHRUBS, BENCH), 6.0, 0.25, 1.0),
        (GARDEN_TREES, 8.0, 0.5, 1.8),
    ),
    "woods": ((SHRUBS, 4.0, 0.5, 0.8), (TREES, 4.0, 0.9, 1.4)),
    "sand": (((Prop("pebbles", paint=SAND), Prop("tuft", paint=CROP)), 4.8, 0.4, 0.8),),
    "field": (((Prop("tuft", paint=CROP),), 3.0, 0.5, 0.6),),
    "paved": (((Prop("manhole"), BENCH, TREES[0]), 12.0, 0.3, 2.0),),
    "water": ((RIPPLES, 6.0, 0.55, 2.0), (BOATS, 24.0, 0.12, 6.0)),
}


def draw_areas(scenery: SceneryIndex, cell: Cell, sketch: TownSketch) -> Steps:
    """Draw the parts of the mapped areas that lie in the tile `cell`, with their textures and props."""
    box = TILES.get_cell_box(cell)
    padded_box = box.inset(-TILE_MARGIN_M)
    tile = box.inset(-SEAM_M)
    if not (visible_areas := _compute_visible_areas(scenery, padded_box)):
        return
    yield
    if scenery.is_urban and "water" in visible_areas:
        quay = visible_areas["water"].buffer(QUAY_WIDTH_M, quad_segs=2)
        sketch.fill_shape(clip_to_box(quay, tile), sketch.style.yard, Layer.TERRAIN)
    streets = clip_to_box(scenery.geometry.drivable, padded_box)
    occupied = shapely.union_all([streets, *scenery.list_structures(padded_box, 0.1)])
    for kind in (kind for kind in AREA_COLOURS if kind in visible_areas):
        yield
        if (part := clip_to_box(visible_areas[kind], tile)).is_empty:
            continue
        sketch.fill_shape(part, AREA_COLOURS[kind])
        if kind == "water":
            _draw_depth_bands(sketch, visible_areas[kind], tile)
            shadow = translate(streets, sketch.shadow_direction, STREET_SHADOW_M).intersection(part)
            sketch.fill_shape(filter_polygons(shadow.difference(streets)), sketch.shadow_colour, Layer.SHADOW)
        else:
            _draw_texture(sketch, kind, part, box)
        yield
        _scatter_props(sketch, kind, filter_polygons(visible_areas[kind].difference(occupied)), box)


def _compute_visible_areas(scenery: SceneryIndex, box: Box) -> dict[AreaKind, BaseGeometry]:
    """Return the part of `box` that each kind of area covers. Later areas hide earlier ones."""
    visible_areas: dict[AreaKind, BaseGeometry] = {}
    for kind, shape in scenery.areas.clip_to(box):
        visible_areas = {
            other: rest if other == kind else filter_polygons(rest.difference(shape))
            for other, rest in visible_areas.items()
        }
        visible_areas[kind] = visible_areas[kind].union(shape) if kind in visible_areas else shape
    return visible_areas


def _draw_depth_bands(sketch: TownSketch, water: BaseGeometry, tile: Box) -> None:
    """Fill the part of `water` in `tile` with bands that darken away from the shore."""
    sketch.fill_shape(clip_to_box(water.buffer(-DEPTH_BANDS[0][0] / 2, quad_segs=2), tile), WATER)
    wide_water = water.buffer(-MIN_BANDED_HALF_WIDTH_M, quad_segs=2).buffer(MIN_BANDED_HALF_WIDTH_M, quad_segs=3)
    for shore_distance, colour in DEPTH_BANDS:
        sketch.fill_shape(clip_to_box(wide_water.buffer(-shore_distance, quad_segs=3), tile), colour)


def _draw_texture(sketch: TownSketch, kind: AreaKind, part: BaseGeometry, box: Box) -> None:
    """Draw furrows, flagstones or random patches, according to `kind`, on `part` of the tile `box`."""
    colour = AREA_COLOURS[kind]
    if kind == "field":
        sketch.draw_parallel_lines(part, PATTERN_DIRECTION, FURROW_SPACING_M, 0.5, darken(colour, 0.1))
    elif kind == "paved":
        for direction in (PATTERN_DIRECTION, PATTERN_DIRECTION * 1j):
            sketch.draw_parallel_lines(part, direction, FLAGSTONE_SIZE_M, 0.02, darken(colour, 0.1))
    else:
        for tone in (darken(colour, 0.05), LAWN if kind == "park" else lighten(colour, 0.07)):
            centre = box.inset(max(PATCH_SIZE_M) / 2).pick_random_point(sketch.rng)
            patch = round_corners(make_blob(Box.from_centre(centre, *PATCH_SIZE_M), sketch.rng, 6, 0.45))
            sketch.fill_shape(part.intersection(shapely.Polygon(patch)), tone)


def _scatter_props(sketch: TownSketch, kind: AreaKind, free_land: BaseGeometry, box: Box) -> None:
    """Add the props for an area of `kind` at random points of `box` that lie inside `free_land`."""
    if free_land.is_empty:
        return
    rng = sketch.rng
    boundary = free_land.boundary
    for props, spacing, probability, clearance in PROP_RULES[kind]:
        grid_points = sample_points(shapely.box(*box), spacing, rng, 0.45)
        positions = [position for position in grid_points if rng.random() < probability]
        points = np.asarray(shapely.points(np.reshape(positions, (-1, 2))))
        clear_mask = shapely.contains(free_land, points) & (shapely.distance(boundary, points) > clearance)
        for position, is_clear in zip(positions, clear_mask, strict=True):
            if is_clear:
                sketch.add_prop(rng.choice(props), position, rng.choice((0.4, 2.0)) if props is BOATS else None)
    if kind in ("park", "paved") and free_land.contains(shapely.Point(box.centre)):
        downtown.draw_lamp(sketch, box.centre, PARK_LIGHT)

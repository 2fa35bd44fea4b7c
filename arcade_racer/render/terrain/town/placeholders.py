"""Draws plain placeholders for a town's buildings, yards and water, for the first frame after a camera jump."""

from collections.abc import Sequence

from arcade_racer.gfx.svg import mix_colours
from arcade_racer.render.terrain.palettes import WATER
from arcade_racer.render.terrain.shapes import Box
from arcade_racer.render.terrain.sketch import Layer
from arcade_racer.render.terrain.town.areas import AREA_COLOURS
from arcade_racer.render.terrain.town.blocks import Block, get_claim_shape
from arcade_racer.render.terrain.town.polygons import clip_to_box, shrink
from arcade_racer.render.terrain.town.scenery_index import SceneryIndex
from arcade_racer.render.terrain.town.style import TownSketch

ROOF_OUTLINE_WIDTH_M = 0.4


def draw_yards(scenery: SceneryIndex, blocks: Sequence[Block], box: Box, sketch: TownSketch) -> None:
    """Fill the built `blocks` and the mapped areas inside `box` with flat colours.

    Blocks on the outskirts are skipped, as are all blocks of an imported town that is not urban.
    """
    if scenery.is_urban or not sketch.is_imported:
        for block in blocks:
            if block.kind == "built" and not block.is_outskirts:
                sketch.fill_shape(clip_to_box(block.shape, box), sketch.style.yard)
    for kind, shape in scenery.areas.clip_to(box):
        sketch.fill_shape(shape, WATER if kind == "water" else AREA_COLOURS[kind])


def draw_roofs(scenery: SceneryIndex, blocks: Sequence[Block], box: Box, sketch: TownSketch) -> None:
    """Draw each mapped building, and each lot of `blocks`, inside `box` as an outlined polygon."""
    shapes = [shape for _, shape in scenery.buildings.clip_to(box)]
    for block in blocks:
        if lots := sorted(block.lots.query(box), key=lambda lot: lot.priority):  # the lot that gets the land is last
            land = clip_to_box(block.shape, box)
            shapes += [land.intersection(get_claim_shape(lot)) for lot in lots]
    for shape in shapes:
        roof_colour = sketch.rng.choice(sketch.style.roofs)
        sketch.fill_shape(shape, mix_colours(roof_colour, sketch.style.asphalt, 0.5), Layer.RAISED)
        sketch.fill_shape(shrink(shape, ROOF_OUTLINE_WIDTH_M), roof_colour, Layer.RAISED)

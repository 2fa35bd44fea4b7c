"""Draws the construction site beside road works: earth, trenches, diggers, pipes and spoil heaps."""

import math

from arcade_racer.render.terrain import buildings, landforms
from arcade_racer.render.terrain.palettes import CONCRETE, darken, lighten
from arcade_racer.render.terrain.section import RoadsideSite
from arcade_racer.render.terrain.shapes import (
    Box,
    make_bevelled_box,
    sample_midpoints,
    stroke_polyline,
    subdivide_range,
)
from arcade_racer.render.terrain.sketch import Glow, Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants

EARTH = (184, 140, 96)
EARTH_TONES = (darken(EARTH, 0.08), lighten(EARTH, 0.12))
FENCE = (250, 176, 70)
CABINS = ((96, 150, 190), (226, 226, 220))
DIGGER = Prop("digger", 1.3, (255, 200, 40))
PIPES = make_prop_variants("pipes", 0.7, (CONCRETE, (84, 150, 200)))
SPOIL = make_prop_variants("spoil", 0.9, ((164, 116, 76), (170, 168, 176)), (0.7, 1.15))
STONES = [Prop("pebbles", paint=EARTH), Prop("gravel", paint=EARTH)]
WORK_LIGHT = Glow(9.0, (130, 112, 30))


def draw_verge(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw the site's safety fence, work lights and spoil heaps beside the barrier."""
    box = site.box
    sketch.fill_band(box._replace(x1=box.x1 + 0.2), EARTH, Layer.TERRAIN)
    for y in sample_midpoints(box.y0, box.y1, 4):
        sketch.draw_line((1.5, y - 1.8), (1.5, y + 1.8), 0.3, FENCE, Layer.RAISED)
        sketch.add_prop(buildings.STAKE, (1.5, y - 2))
    sketch.scatter_props(STONES, box.crop(0.5, 0, 1, 1), 8)
    for y in sample_midpoints(box.y0, box.y1, 20):
        sketch.add_glow(WORK_LIGHT, (1.5, y))
        sketch.add_prop(sketch.rng.choice(SPOIL[::2]), (3.9, y + sketch.rng.uniform(-7, 7)))


def draw_plot(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw bare earth with a haul road, and two random work areas: trenches, spoil heaps or a storage yard."""
    rng = sketch.rng
    land = site.box
    sketch.fill_band(land, EARTH, Layer.TERRAIN)
    landforms.draw_patches(sketch, land.inset(4), EARTH_TONES, 6)
    sketch.scatter_props(STONES, land, 22)
    for rut_x in (land.x1 - 4.4, land.x1 - 2.6):  # of the haul road
        track = [(rut_x + 0.7 * math.sin(y / land.length * math.tau), y) for y in subdivide_range(land.y0, land.y1, 4)]
        sketch.fill_polygon(stroke_polyline(track, 0.6), darken(EARTH, 0.16))
    painters = rng.sample((_draw_trench, _draw_trench, _draw_spoil_heaps, _draw_storage_yard), 2)
    for half, painter in zip(land.crop(0, 0, 0.78, 1).split_y(), painters, strict=True):
        painter(sketch, half)
        sketch.add_glow(WORK_LIGHT, half.centre)


def _draw_trench(sketch: Sketch, land: Box) -> None:
    """Draw a trench with a pipe in it, a digger and two spoil heaps."""
    pit = land.crop(0.06, 0.08, 0.26, 0.92)
    sketch.remove_props(pit.inset(-0.8).contains)
    for inset, fraction in ((-0.4, 0.15), (0.0, 0.38), (0.7, 0.58)):
        sketch.fill_polygon(make_bevelled_box(pit.inset(inset), 0.7), darken(EARTH, fraction))
    pipe = pit.crop(0.36, 0.06, 0.64, 0.62)
    sketch.fill_box(pipe, darken(CONCRETE, 0.15))
    sketch.draw_hatching(pipe, 2.5, 0.16, darken(CONCRETE, 0.55))
    sketch.add_prop(DIGGER, land.get_point(0.42, 0.7), facing=math.pi + sketch.rng.choice((-0.3, 0.2)))
    for y_fraction in (0.14, 0.34):
        sketch.add_prop(sketch.rng.choice(SPOIL[:2]), land.get_point(sketch.rng.uniform(0.5, 0.8), y_fraction))


def _draw_spoil_heaps(sketch: Sketch, land: Box) -> None:
    """Draw a group of spoil heaps and a digger."""
    sketch.add_prop_grid(SPOIL, land.crop(0.05, 0.5, 1, 1), 5, jitter=0.9, probability=0.9)
    sketch.add_prop(DIGGER, land.get_point(0.36, 0.28), facing=sketch.rng.choice((0.7, 1.2)))


def _draw_storage_yard(sketch: Sketch, land: Box) -> None:
    """Draw stacks of pipes and a site cabin."""
    for position in land.crop(0.03, 0.05, 0.55, 0.95).sample_grid(4.8, 8):
        sketch.add_prop(sketch.rng.choice(PIPES), position, facing=math.pi / 2)
    cabin = buildings.draw_flat_roof(sketch, land.crop(0.68, 0.2, 0.94, 0.76), sketch.rng.choice(CABINS), 1.6)
    sketch.draw_hatching(cabin, 0.9, 0.07, darken(CONCRETE, 0.4), Layer.RAISED)

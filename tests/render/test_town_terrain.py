"""Tests the terrain of a generated town: determinism, surfaces, facades, lighting, bridges and memory."""

import dataclasses
import gc
import os
import subprocess
import sys
from functools import cache
from random import Random

import numpy as np
import pygame
import pytest
import shapely
from msgspec.structs import replace

from arcade_racer.render.terrain import TerrainRenderer, compute_darkness, get_dust_colour
from arcade_racer.render.terrain.coordinates import WORLD_AXES
from arcade_racer.render.terrain.draw_list import ProjectedSketch
from arcade_racer.render.terrain.sketch import Layer
from arcade_racer.render.terrain.town import facades
from arcade_racer.render.terrain.town.style import SHADE, TOWN_STYLES, TownSketch
from arcade_racer.road.town.layout import Node, TownLayout, TownRoad
from arcade_racer.road.town.town import Town
from tests.support.town import mark_soak
from tests.support.town_terrain import MARKER_COLOUR, SCALE, make_pixel_mask, make_viewport, render_pixels

CROSSING = (0.0, 0.0)
NODES = {
    "west": Node((-70, 0), "signals"),
    "east": Node((90, 6), roundabout=26),
    "south": Node((-6, -75), "all-way", crosswalks=True),
    "north": Node((4, 75)),
}
ROADS = (
    TownRoad(("west", CROSSING, "east"), lanes=2),
    TownRoad(("south", CROSSING, "north"), bridge=True),
    TownRoad(("west", (-52, -55), "south"), limit=40),
    TownRoad(("south", (66, -58), "east"), limit=40),
    TownRoad(("north", (-50, 58), "west")),
)


@cache
def build_town(style="modern", *, night=False):
    """Return a small cached town with signals, a roundabout, a bridge and a park."""
    if style == "modern" and not night:
        return Town.bake(TownLayout(NODES, ROADS, parks=((-25, -25),)))
    return dataclasses.replace(build_town(), layout=replace(build_town().layout, style=style, night=night))


@pytest.mark.parametrize(("style", "night"), [("modern", True), *mark_soak(("old", False))])
def test_pixels_do_not_depend_on_bake_order(style, night):
    incremental = TerrainRenderer(build_town(style, night=night), SCALE)
    viewport = make_viewport(20, -20)
    for step in range(60):  # leaves chunks half baked, and strips half sketched
        small_viewport = make_viewport(-30 + 1.7 * step, 30 * np.sin(step / 5), (90, 70))
        render_pixels(incremental, small_viewport)
        incremental.bake_ahead([(small_viewport, 0.0)])
    expected = render_pixels(TerrainRenderer(build_town(style, night=night), SCALE), viewport)
    assert np.array_equal(render_pixels(incremental, viewport), expected)


@pytest.mark.parametrize("style", TOWN_STYLES)
def test_road_pavement_and_blocks_match_town_geometry(style):
    geometry = build_town().geometry
    town_style = TOWN_STYLES[style]
    viewport = make_viewport(-35, 35)
    image = render_pixels(TerrainRenderer(build_town(style), SCALE), viewport)

    def measure_colour_fraction(colour, shape):
        """Return the fraction of the pixels inside `shape` that are close to `colour`."""
        return (np.abs(image[make_pixel_mask(shape, viewport)] - colour).max(axis=1) < 26).mean()

    assert measure_colour_fraction(town_style.asphalt, geometry.asphalt.buffer(-0.5)) > 0.8
    pavement = geometry.drivable.difference(geometry.asphalt.buffer(0.6))
    sunny, shady = (
        measure_colour_fraction(np.multiply(town_style.pavement, light) / 255, pavement) for light in (255, SHADE)
    )
    assert min(sunny, shady) > 0.2
    assert sunny + shady > 0.8
    beyond_the_walls = geometry.drivable.buffer(0.7).difference(geometry.drivable.buffer(0.2))
    assert measure_colour_fraction(town_style.asphalt, beyond_the_walls) < 0.2
    assert measure_colour_fraction(town_style.pavement, beyond_the_walls) < 0.2


@pytest.mark.parametrize("style", TOWN_STYLES)
def test_land_outside_town_has_scenery(style):
    image = render_pixels(TerrainRenderer(build_town(style), SCALE), make_viewport(-170, 0, (400, 400)))
    squares = image.reshape(4, 100, 4, 100, 3)
    assert squares.std(axis=(1, 3)).max(axis=2).min() > 12


@pytest.mark.parametrize("shown", [(True, True), (False, True), (True, False)])
def test_facades_are_on_open_shaded_sides_and_inside_plot(shown):
    sketch = TownSketch(Random(1), WORLD_AXES, build_town(night=True).layout)
    plot = shapely.box(0, 0, 16, 14)
    west, south, east, north = facades.draw_walls(sketch, plot, 6.0, shown).bounds
    assert (west, north, east < 15, south > 1) == (0, 14, *shown)
    raised = [shapely.Polygon(outline) for layer, _, outline in sketch.polygons if layer is Layer.RAISED]
    assert len(raised) > 5
    assert shapely.contains(plot.buffer(0.01), raised).all()


def test_night_is_darker_but_streets_are_lit():
    viewport = make_viewport(-35, 0)
    night_brightness = render_pixels(TerrainRenderer(build_town(night=True), SCALE), viewport).sum(2)
    day_brightness = render_pixels(TerrainRenderer(build_town(), SCALE), viewport).sum(2)
    brightness_ratios = night_brightness / day_brightness
    streets = make_pixel_mask(build_town().geometry.drivable, viewport)
    assert np.median(brightness_ratios[~streets]) + 0.1 < np.median(brightness_ratios[streets]) < 1
    assert (compute_darkness(build_town(), 12.0), compute_darkness(build_town(night=True), 12.0)) == (0.0, 1.0)
    assert get_dust_colour(build_town(), 0.0) == get_dust_colour(build_town(), 500.0)


def test_draw_bridges_covers_only_the_deck():
    geometry = build_town().geometry
    terrain = TerrainRenderer(build_town(), SCALE)
    viewport = make_viewport(*CROSSING, (300, 300))
    plain = render_pixels(terrain, viewport)
    surface = pygame.Surface((viewport.width, viewport.height))
    surface.fill(MARKER_COLOUR)
    terrain.draw_bridges(surface, viewport)
    covered = pygame.surfarray.array3d(surface)
    under = make_pixel_mask(geometry.decks.intersection(geometry.underpasses), viewport)
    assert np.array_equal(covered[under], plain[under])
    uncovered = make_pixel_mask(geometry.underpasses.difference(geometry.decks.buffer(3)), viewport)
    assert (covered[uncovered] == MARKER_COLOUR).all()


def test_stationary_camera_bakes_ahead_on_every_side(monkeypatch):
    terrain = TerrainRenderer(build_town(), SCALE)
    size = 200, 200
    for _ in range(2000):
        terrain.bake_ahead([(make_viewport(0, 0, size), 0.0)])
    monkeypatch.delattr(TerrainRenderer, "_bake_missing")
    for x, y in ((15, 15), (-15, 15), (15, -15), (-15, -15)):
        render_pixels(terrain, make_viewport(x, y, size))


def test_terrain_is_freed_without_garbage_collection():
    gc.collect()
    gc.disable()
    try:
        initial_count = sum(isinstance(candidate, ProjectedSketch) for candidate in gc.get_objects())
        terrain = TerrainRenderer(build_town(), SCALE)
        for _ in range(10):
            terrain.bake_ahead([(make_viewport(0, 0), 0.0)])
        del terrain
        assert sum(isinstance(candidate, ProjectedSketch) for candidate in gc.get_objects()) == initial_count
    finally:
        gc.enable()


def test_town_blocks_are_identical_with_and_without_avx512():
    script = """
import hashlib
from arcade_racer.render.terrain.town.blocks import build_blocks
from arcade_racer.render.terrain.town.scenery_index import SceneryIndex
from arcade_racer.tracks.towns.loader import load_town

town = load_town("old-wick")
blocks = [(block.shape.wkb, block.grid, block.lots.entries) for block in build_blocks(town, SceneryIndex(town))]
print(hashlib.sha256(repr((blocks, [lane.path.samples for lane in town.lanes])).encode()).hexdigest())
"""
    no_avx512 = {"NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR"}
    digests = {subprocess.check_output([sys.executable, "-c", script], env=os.environ | env) for env in ({}, no_avx512)}
    assert len(digests) == 1

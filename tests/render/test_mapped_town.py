"""Tests the rendering of a town imported from a map: buildings, water, tunnels, street names and attribution."""

import dataclasses
import math
from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pygame
import pytest
import shapely
from msgspec.structs import replace

from arcade_racer.export.offscreen_renderer import OffscreenRenderer
from arcade_racer.gfx.canvas import is_drawable
from arcade_racer.gfx.palette import STREET
from arcade_racer.gfx.pixels import surface_to_pixels
from arcade_racer.hud.maps import AREA_COLOURS, render_town_map
from arcade_racer.hud.town import street_names
from arcade_racer.model.options import RunOptions
from arcade_racer.render.terrain import TerrainRenderer
from arcade_racer.render.terrain.palettes import DEEP_WATER
from arcade_racer.render.terrain.town.blocks import build_blocks
from arcade_racer.render.terrain.town.scenery_index import SceneryIndex
from arcade_racer.render.terrain.town.style import LAWN, TOWN_STYLES
from arcade_racer.render.town import street_objects
from arcade_racer.road.town.layout import Building
from arcade_racer.road.town.scenery import build_footprints
from arcade_racer.session.session import Session
from arcade_racer.ui.widgets.thumbnails import render_town_thumbnail
from tests.support.mapped_town import BRIDGE, TUNNEL, build_mapped_town, make_rectangle
from tests.support.town_terrain import MARKER_COLOUR, SCALE, make_pixel_mask, make_viewport, render_pixels

STYLE = TOWN_STYLES["modern"]


def make_town_variant(**fields):
    """Return the mapped town with `fields` of its layout replaced."""
    return dataclasses.replace(build_mapped_town(), layout=replace(build_mapped_town().layout, **fields))


def measure_colour_fraction(colour, shape, town=None):
    """Return the fraction of the pixels inside `shape` that are close to `colour` in the town's terrain."""
    viewport = make_viewport(*shape.centroid.coords[0], (400, 400))
    image = render_pixels(TerrainRenderer(town or build_mapped_town(), SCALE), viewport)
    return (np.abs(image[make_pixel_mask(shape, viewport)] - colour).max(axis=1) < 20).mean()


@pytest.mark.parametrize("centre", [(-20, 0), (30, -50)])
def test_pixels_do_not_depend_on_bake_order(centre):
    town = build_mapped_town().with_night()
    incremental = TerrainRenderer(town, SCALE)
    viewport = make_viewport(*centre)
    for step in range(60):
        x = centre[0] - 50 + 1.7 * step
        y = centre[1] + 45 * np.sin(step / 3)
        render_pixels(incremental, make_viewport(x, y, (90, 70)))
    assert np.array_equal(render_pixels(incremental, viewport), render_pixels(TerrainRenderer(town, SCALE), viewport))


def test_buildings_cover_their_footprints_and_no_street():
    plots = shapely.union_all([shape for _, shape in build_footprints(build_mapped_town())])
    assert plots.intersection(build_mapped_town().geometry.drivable).area < 0.01
    assert measure_colour_fraction(LAWN, plots.buffer(-0.5)) < 0.01
    assert measure_colour_fraction(STYLE.yard, shapely.box(-23, 20, -19, 23)) > 0.5  # the sunny corner of a courtyard


def test_water_is_drawn_under_bridge():
    x, y = BRIDGE
    assert measure_colour_fraction(DEEP_WATER, shapely.box(x + 15, y - 5, x + 40, y + 5)) > 0.9
    assert measure_colour_fraction(STYLE.asphalt, shapely.box(x - 2.5, y - 8, x + 2.5, y + 8)) > 0.8


def test_generated_lots_avoid_mapped_features():
    scenery_index = SceneryIndex(build_mapped_town())
    lots = [lot for block in build_blocks(build_mapped_town(), scenery_index) for lot in block.lots.entries]
    origins = [shapely.Point(lot.axes.origin.real, lot.axes.origin.imag) for lot in lots]
    assert len(lots) > 10
    assert not any(
        scenery_index.buildings.find_near(origin, 15) or scenery_index.areas.find_near(origin) for origin in origins
    )


def test_tunnel_is_dark_and_deck_shows_only_upper_markings():
    x, y = TUNNEL
    assert measure_colour_fraction(STYLE.asphalt, shapely.box(x - 3, y + 12, x + 3, y + 25)) < 0.1
    assert measure_colour_fraction(STYLE.asphalt, shapely.box(x - 6, y + 0.5, x + 6, y + 3)) == 1
    assert measure_colour_fraction(STYLE.asphalt, shapely.box(x - 6, y - 0.2, x + 6, y + 0.2)) < 0.9
    terrain = TerrainRenderer(build_mapped_town(), SCALE)
    viewport = make_viewport(x, y, (200, 200))
    surface = pygame.Surface((200, 200))
    render_pixels(terrain, viewport)
    surface.fill(MARKER_COLOUR)
    terrain.draw_bridges(surface, viewport)
    assert [surface.get_at((100, row))[:3] == MARKER_COLOUR for row in (30, 100)] == [True, False]


@pytest.mark.parametrize("style", TOWN_STYLES)
@pytest.mark.parametrize("kind", ["house", "shop", "church", "works"])
def test_degenerate_and_huge_building_outlines_are_drawn(style, kind):
    radii = [4 + 9 * (index % 2) for index in range(31)]
    star = tuple(
        (-40 + radius * math.cos(index / 5), 25 + radius * math.sin(index / 5)) for index, radius in enumerate(radii)
    )
    outlines = (
        star,
        star,
        make_rectangle(-30, -9, 30, -8.8),
        ((10, 10), (20, 20), (30, 30)),
        make_rectangle(15, 8, 4000, 4000),
    )
    town = make_town_variant(
        style=style, night=True, buildings=tuple(Building(outline, kind, 900) for outline in outlines)
    )
    assert render_pixels(TerrainRenderer(town, SCALE), make_viewport(-10, 10, (450, 300))).std() > 10


def test_signal_is_on_driving_side():
    town = build_mapped_town()
    blit_positions = []
    viewport = SimpleNamespace(scale=SCALE, is_visible=lambda *_: True)
    scene = SimpleNamespace(viewport=viewport, blit_sprite=lambda _, position: blit_positions.append(position))
    eastbound = next(arm for arm in town.junctions[0].arms if arm.position[0] < -5)
    street_objects._draw_signal(scene, town, eastbound, "red")
    (_, stop_line_y), (_, signal_y) = blit_positions
    assert 0 < stop_line_y < eastbound.half_width < signal_y


def test_street_name_changes_once_through_junction():
    def make_frame(tick):
        """Return a stub frame of a car that drives east, and turns north at the junction."""
        x, y = (-30 + tick / 10, 2) if tick < 280 else (-2, 2 + (tick - 280) / 10)
        car = SimpleNamespace(x=x, y=y, heading=1.5 if y > 2 else 0.0, level=0)
        return SimpleNamespace(tick=tick, focus_car_id=0, cars={0: car})

    frames = [*map(make_frame, range(600))]
    scenes = (
        SimpleNamespace(frames=frames[max(index - 180, 0) : index + 1], frame=frames[index]) for index in range(600)
    )
    name_runs = groupby(street_names.find_street_name(scene, build_mapped_town()) for scene in scenes)
    assert [name for name, _ in name_runs] == ["High Street", "Bridge Road"]


@pytest.mark.parametrize(("goal", "name"), [((-20, 2), "St Anne's"), ((150, 2), "High Street"), ((30, 72), "")])
def test_destination_name_is_drawable_landmark_or_street(goal, name):
    assert street_names.find_destination_name(build_mapped_town(), goal, 0.0) == name


def test_is_drawable_accepts_accents_and_rejects_missing_glyphs():
    assert is_drawable("Töölönkatu, Straße, Łódź, d'Été {0} %s")
    assert not any(map(is_drawable, ("東通り", "two\nlines", "nul\0")))


@pytest.mark.parametrize("hud", [True, False])
def test_every_image_shows_map_credit(hud):
    session = Session(RunOptions("city", "gridley", seed=1, cars=1), track=build_mapped_town())
    session.step()

    def iter_images(town):
        """Yield the pixels of the game view, the map and the thumbnail of `town`."""
        yield OffscreenRenderer(town, (400, 225)).render_pixels([session.get_frame()], hud=hud)
        yield surface_to_pixels(render_town_map(town, (400, 225), 4, STREET)[0])
        yield surface_to_pixels(render_town_thumbnail(town, (400, 225), 1.0, is_night=False))

    for credited, plain in zip(
        iter_images(build_mapped_town()), iter_images(make_town_variant(credit="")), strict=True
    ):
        assert np.count_nonzero((np.asarray(credited) != np.asarray(plain)).any(axis=-1)) > 1000


def test_map_draws_streets_over_water():
    image, transform = render_town_map(build_mapped_town(), (400, 300), 4, STREET)
    assert image.get_at(transform.to_pixels(30, -70))[:3] == AREA_COLOURS["water"]
    assert image.get_at(transform.to_pixels(*BRIDGE))[:3] == STREET

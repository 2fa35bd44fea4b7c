"""Tests the terrain of the highway: determinism, strip bounds, barriers, darkness and caching."""

import gc
from random import Random

import numpy as np
import pygame
import pytest

from arcade_racer.core.lru_cache import LruCache
from arcade_racer.render.terrain import TerrainRenderer, bake, chunk, compute_darkness, get_dust_colour, stamps, terrain
from arcade_racer.render.terrain.draw_list import DrawList, ProjectedSketch
from arcade_racer.render.terrain.highway import HighwayLand
from arcade_racer.render.terrain.palettes import PALETTES, darken
from tests.support.highway_terrain import THEMES, build_highway, make_viewport, render_pixels
from tests.support.racing import mark_soak_after

ARC_LENGTHS = (-30, 650, 1500, 2200, 3070, 3700, 5200, 400_000)


@pytest.mark.parametrize("s", mark_soak_after(ARC_LENGTHS, 3))
def test_pixels_do_not_depend_on_bake_order_or_hint(s):
    road = build_highway()
    travelled = TerrainRenderer(road, 6.0)
    for behind in range(60, 0, -1):
        travelled.bake_ahead([(make_viewport(road, s - behind), s - behind)])
    viewport = make_viewport(road, s)
    expected = render_pixels(TerrainRenderer(road, 6.0), viewport, s + 80)
    assert np.array_equal(render_pixels(travelled, viewport, s - 80), expected)


@pytest.mark.parametrize("s", ARC_LENGTHS)
def test_pixels_do_not_depend_on_chunk_boundaries(s, monkeypatch):
    road = build_highway()
    viewport = make_viewport(road, s)
    expected = render_pixels(TerrainRenderer(road, 6.0), viewport, s)
    half = chunk.CHUNK_PX // 2
    monkeypatch.setattr(terrain, "get_chunk_area", lambda cell: chunk.get_chunk_area(cell).move(half, half))
    monkeypatch.setattr(
        terrain, "iter_chunk_cells", lambda visible_area: chunk.iter_chunk_cells(visible_area.move(-half, -half))
    )
    shifted = render_pixels(TerrainRenderer(road, 6.0), viewport, s)
    # The grain moves with the chunks, and a clipped edge may round the other way.
    assert (np.abs(expected - shifted).max(axis=2) > 24).mean() < 0.004


@pytest.mark.parametrize("s", mark_soak_after(ARC_LENGTHS[::-1], 3))
def test_viewport_baked_in_parts_equals_one_baked_whole(s):
    road = build_highway()
    rng = Random(s)
    incremental = TerrainRenderer(road, 6.0)
    for _ in range(12):
        size = rng.randint(1, 300), rng.randint(1, 200)
        render_pixels(incremental, make_viewport(road, s + rng.uniform(-30, 30), rng.uniform(-50, 50), size), s)
    viewport = make_viewport(road, s)
    assert np.array_equal(
        render_pixels(incremental, viewport, s), render_pixels(TerrainRenderer(road, 6.0), viewport, s)
    )


def test_viewport_larger_than_canvas_matches_smaller_one():
    road = build_highway()
    large = render_pixels(TerrainRenderer(road, 18.0), make_viewport(road, 3700, size=(1920, 1080), scale=18.0), 3700)
    small = render_pixels(TerrainRenderer(road, 18.0), make_viewport(road, 3700, size=(1280, 720), scale=18.0), 3700)
    assert np.array_equal(large[320:-320, 180:-180], small)


def test_camera_cut_bakes_only_viewport_in_one_pass(monkeypatch):
    road = build_highway()
    areas = []
    bake_area = bake.bake_area
    monkeypatch.setattr(bake, "bake_area", lambda area, *rest: areas.append(area) or bake_area(area, *rest))
    viewport = make_viewport(road, 3700)
    render_pixels(TerrainRenderer(road, 6.0), viewport, 3700)
    assert areas == [(viewport.left, viewport.top, viewport.width, viewport.height)]
    assert gc.isenabled()


def test_preloading_leaves_few_sprites_to_rasterize(monkeypatch):
    road = build_highway()
    scale = 5.0
    late_calls = []
    rasterize = stamps.svg.rasterize_sprite
    renderer = TerrainRenderer(road, scale)
    renderer.preload_sprites()
    monkeypatch.setattr(
        stamps.svg, "rasterize_sprite", lambda *arguments: late_calls.append(arguments) or rasterize(*arguments)
    )
    for s in range(6100, 12000, 500):
        render_pixels(renderer, make_viewport(road, s, scale=scale), s)
    assert len(late_calls) <= 3


@pytest.mark.parametrize("s", mark_soak_after(range(100, 6000, 450), 5))
def test_no_strip_draws_outside_its_footprint(s):
    road = build_highway(min_radius=150)
    viewport = make_viewport(road, s)
    visible_area = pygame.Rect(viewport.left, viewport.top, viewport.width, viewport.height)
    for strip in HighwayLand(road, 6.0).find_strips(visible_area):
        draw_list = DrawList()
        strip.get_projected_sketch().add_to(draw_list, visible_area)
        shapes = [(x / 2, y / 2, 0) for layer in draw_list.layers for _, corners in layer for x, y in corners]
        shapes += [(x, y, stamps.get_prop_extent(prop) * 6.0) for (prop, _), x, y in draw_list.props]
        shapes += [(x, y, glow.radius_m * 6.0) for glow, (x, y) in draw_list.glows]
        for x, y, extent in shapes:
            for dx, dy in ((extent, 0), (-extent, 0), (0, extent), (0, -extent)):
                assert strip.footprint.intersects(
                    pygame.Rect(visible_area.left + x + dx, visible_area.top + y + dy, 1, 1)
                )


@pytest.mark.parametrize("s", [100, 640, 1240, 2000, 5000])
@pytest.mark.parametrize("side", [0, 1])
def test_barrier_face_matches_road_geometry(s, side):
    road = build_highway()
    s = round(s / (1500 / 38)) * (1500 / 38) + 2  # between two posts
    face = road.get_barriers(s)[side]
    outwards = (-1, 1)[side]
    viewport = make_viewport(road, s, face, (32, 32), 36.0)
    pixels = render_pixels(TerrainRenderer(road, 36.0), viewport, s)

    def is_outline(u):
        x, y = viewport.to_screen(*road.path.to_world(s, u))
        return np.abs(pixels[int(x), int(y)] - darken(PALETTES[road.get_theme(s)].barrier, 0.85)).max() < 30

    assert is_outline(face + outwards * 0.05)
    assert not is_outline(face - outwards * 0.06)


def test_darkness_is_gradual_and_only_downtown():
    road = build_highway()
    darkness_values = [compute_darkness(road, s) for s in range(-50, 7000)]
    assert all(road.get_theme(s) == "downtown" for s, darkness in enumerate(darkness_values, -50) if darkness)
    assert max(darkness_values) == 1
    assert np.abs(np.diff(darkness_values)).max() < 0.011


def test_night_terrain_is_darker_than_unlit_terrain(monkeypatch):
    road = build_highway(("downtown",))
    night = render_pixels(TerrainRenderer(road, 6.0), make_viewport(road, 700), 700)
    monkeypatch.setattr("arcade_racer.render.terrain.bake.bake_light_map", lambda *_: None)
    assert night.mean() < 0.85 * render_pixels(TerrainRenderer(road, 6.0), make_viewport(road, 700), 700).mean()


@pytest.mark.parametrize("theme", THEMES)
def test_single_theme_highway_has_no_border(theme):
    road = build_highway((theme,), 400, shoulder=0.5)
    assert {compute_darkness(road, s) for s in range(-100, 900, 10)} == {float(theme == "downtown")}
    assert get_dust_colour(road, 0) == get_dust_colour(road, 450)
    assert render_pixels(TerrainRenderer(road, 4.0), make_viewport(road, 400, scale=4.0), 400).min(axis=2).mean() > 30


def test_draw_bakes_nothing_after_bake_ahead(monkeypatch):
    road = build_highway()
    renderer = TerrainRenderer(road, 6.0)
    for _ in range(400):
        renderer.bake_ahead([(make_viewport(road, 3600), 3600)])
    monkeypatch.delattr(bake, "bake_area")
    render_pixels(renderer, make_viewport(road, 3630), 3630)


def test_long_drive_caches_bounded_chunks_and_sketches():
    def count_live_sketches():
        gc.collect()
        return sum(type(candidate) is ProjectedSketch for candidate in gc.get_objects())

    road = build_highway(("canyon",))
    renderer = TerrainRenderer(road, 12.0)
    initial_count = count_live_sketches()
    for s in range(0, 6000, 100):
        render_pixels(renderer, make_viewport(road, s, size=(16, 16), scale=12.0), s)
    assert len(renderer._chunks) <= renderer._chunks.maxsize < 30
    assert count_live_sketches() - initial_count < 150


def test_lru_cache_evicts_least_recently_used():
    lru_cache = LruCache(maxsize=4, getsizeof=len)
    for number in (10, 20, 10, 30):
        lru_cache.get_or_create(number, str)
    assert [lru_cache.get_or_create(number, lambda _: "") for number in (10, 20, 30)] == ["10", "", "30"]

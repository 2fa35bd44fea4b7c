"""Tests the terrain and fog of a highway of road segments, including changes to the segments during a run."""

from functools import cache

import numpy as np
import pygame
import pytest
from msgspec.structs import replace

from arcade_racer.export.offscreen_renderer import OffscreenRenderer
from arcade_racer.hud.frame_renderer import FrameRenderer
from arcade_racer.model.options import RunOptions
from arcade_racer.render.effects import weather
from arcade_racer.render.terrain import TerrainRenderer, bake, compute_darkness, stamps
from arcade_racer.render.terrain.draw_list import DrawList
from arcade_racer.render.terrain.highway import HighwayLand
from arcade_racer.road.segment import RoadSegment
from arcade_racer.session.session import Session
from tests.support.highway_terrain import build_highway, make_viewport, render_pixels

SCALE = 4.0
SEGMENT_NOTICE_M = 260
ROAD_SEGMENTS = (
    RoadSegment(-1000, "farmland", 4),
    RoadSegment(400, "farmland", 4, "fork"),
    RoadSegment(720, "canyon", 4, "oncoming"),
    RoadSegment(1200, "alpine", 4, "ice"),
    RoadSegment(1600, "farmland", 2, "bridge"),
    RoadSegment(2000, "farmland", 4, "works"),
    RoadSegment(2400, "downtown", 4, "tunnel"),
    RoadSegment(2800, "farmland", 4, "fog"),
    RoadSegment(3200, "downtown", 4),
    RoadSegment(3600, "canyon", 1),
    RoadSegment(4000, "downtown", 2, "bridge"),
    RoadSegment(4400, "downtown", 3, "tunnel"),
)
LATER_SEGMENT_INDICES = range(1, len(ROAD_SEGMENTS))


def build_road(road_segments=ROAD_SEGMENTS):
    """Return the test highway with `road_segments`."""
    return build_highway().with_road_segments(road_segments)


def render_at(terrain, s):
    """Return the RGB array of `terrain` in a small viewport centred on `s`."""
    return render_pixels(terrain, make_viewport(build_road(), s, size=(420, 240), scale=SCALE), s)


@cache
def run_briefly():
    """Return the road and the frame of a default highway run after 30 ticks."""
    session = Session(RunOptions(seconds=5))
    for _ in range(30):
        session.step()
    return session.world.road, session.get_frame()


@pytest.mark.parametrize("segment_index", LATER_SEGMENT_INDICES)
def test_adding_and_removing_segment_leaves_no_stale_terrain(segment_index):
    original = ROAD_SEGMENTS[:segment_index]
    extended = ROAD_SEGMENTS[: segment_index + 1]
    terrain = TerrainRenderer(build_road(original), SCALE)
    arc_lengths = [ROAD_SEGMENTS[segment_index].start - behind for behind in (130, 80, 20)]
    for road_segments in (original, extended, original):
        terrain.set_road_segments(road_segments)
        fresh = TerrainRenderer(build_road(road_segments), SCALE)
        for s in arc_lengths:
            assert np.array_equal(render_at(terrain, s), render_at(fresh, s))


def test_new_segment_keeps_visible_terrain_cached(monkeypatch):
    s = ROAD_SEGMENTS[2].start - SEGMENT_NOTICE_M
    terrain = TerrainRenderer(build_road(ROAD_SEGMENTS[:2]), 12.0)
    viewport = make_viewport(build_road(), s + 20, size=(1280, 720), scale=12.0)
    before = render_pixels(terrain, viewport, s)
    terrain.set_road_segments(ROAD_SEGMENTS[:3])
    monkeypatch.delattr(bake, "bake_area")
    assert np.array_equal(render_pixels(terrain, viewport, s), before)


def test_frame_pixels_do_not_depend_on_previous_frames():
    road, frame = run_briefly()
    first = RoadSegment(-1000, "canyon", 4)
    segment_sequences = (
        (),
        (first,),
        (first, RoadSegment(40, "downtown", 2, "tunnel")),
        (first, RoadSegment(40, "canyon", 4, "fork")),
        ROAD_SEGMENTS,
        (),
    )
    windows = [
        [replace(frame, tick=tick, road_segments=road_segments)] for tick, road_segments in enumerate(segment_sequences)
    ]
    offscreen_renderer = OffscreenRenderer(road, (320, 180))
    images = [offscreen_renderer.render_pixels(frames).tobytes() for frames in windows]
    assert images == [OffscreenRenderer(road, (320, 180)).render_pixels(frames).tobytes() for frames in windows]
    assert len(set(images[:-1])) == len(segment_sequences) - 1


@pytest.mark.parametrize("segment_index", LATER_SEGMENT_INDICES)
def test_no_strip_draws_outside_its_footprint(segment_index):
    road = build_road()
    viewport = make_viewport(road, ROAD_SEGMENTS[segment_index].start + 25, size=(420, 420), scale=SCALE)
    visible_area = pygame.Rect(viewport.left, viewport.top, viewport.width, viewport.height)
    for strip in HighwayLand(road, SCALE).find_strips(visible_area):
        draw_list = DrawList()
        strip.get_projected_sketch().add_to(draw_list, visible_area)
        shapes = [(x / 2, y / 2, 0) for layer in draw_list.layers for _, corners in layer for x, y in corners]
        shapes += [(x, y, stamps.get_prop_extent(prop) * SCALE) for (prop, _), x, y in draw_list.props]
        shapes += [(x, y, glow.radius_m * SCALE) for glow, (x, y) in draw_list.glows]
        for x, y, extent in shapes:
            for dx, dy in {(extent, 0), (-extent, 0), (0, extent), (0, -extent)}:
                assert strip.footprint.intersects(
                    pygame.Rect(visible_area.left + x + dx, visible_area.top + y + dy, 1, 1)
                )


def test_darkness_is_gradual_and_only_in_downtown_segments():
    road = build_road()
    darkness_values = [compute_darkness(road, s) for s in range(5000)]
    assert all(road.get_theme(s) == "downtown" for s, darkness in enumerate(darkness_values) if darkness)
    assert darkness_values[2430] == darkness_values[3400] == darkness_values[4400] == 1
    assert np.abs(np.diff(darkness_values)).max() < 0.07


def test_warm_renderer_preloads_every_theme_on_first_segment(monkeypatch):
    road, frame = run_briefly()
    late_calls = []
    rasterize = stamps.svg.rasterize_sprite
    renderer = FrameRenderer(road)
    renderer.warm_up(240)
    renderer.draw(pygame.Surface((320, 240), depth=32), [replace(frame, road_segments=ROAD_SEGMENTS[:1])])
    monkeypatch.setattr(
        stamps.svg, "rasterize_sprite", lambda *arguments: late_calls.append(arguments) or rasterize(*arguments)
    )
    terrain = TerrainRenderer(build_road(), SCALE)
    for road_segment in ROAD_SEGMENTS:
        render_at(terrain, road_segment.start + 200)
    assert len(late_calls) <= 4


def test_fog_fades_in_and_out_within_its_segment():
    densities = [weather.compute_fog_density(build_road(), s) for s in (2799, 2800, 2850, 2900, 3100, 3150, 3200)]
    assert densities == [0, 0, 0.5, 1, 1, 0.5, 0]


def test_fog_is_clear_near_car_and_never_opaque():
    road, frame = run_briefly()
    images = []
    surface = pygame.Surface((640, 360), depth=32)
    for feature in ("", "fog"):
        frames = [replace(frame, road_segments=(RoadSegment(-1000, "farmland", 4, feature),))]
        [(_, viewport)] = FrameRenderer(road).draw(surface, frames, hud=False)
        images.append(pygame.surfarray.array3d(surface).astype(int))
    clear, foggy = images
    car = frame.cars[frame.focus_car_id]
    x, y = viewport.to_screen(car.x, car.y)
    distances_m = np.hypot(np.arange(640)[:, None] - x, np.arange(360) - y) / viewport.scale
    near = distances_m < weather.CLEAR_RADIUS_M - 1
    far = distances_m > weather.DENSE_RADIUS_M
    assert np.abs(clear - foggy)[near].max() <= 1
    assert 0.1 < foggy[far][:, 1].std() / clear[far][:, 1].std() < 0.2

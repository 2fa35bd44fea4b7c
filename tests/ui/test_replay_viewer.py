"""Tests the replay viewer: seeking, playback controls, the timeline and following cars."""

import pygame
import pytest

from arcade_racer.hud.frame_renderer import FrameRenderer
from arcade_racer.render.camera import HIGHWAY_CAMERA, compute_viewport
from arcade_racer.render.scene import CarPose
from arcade_racer.replay.reader import Recording
from arcade_racer.ui.playback import Playback
from arcade_racer.ui.screens.replay_viewer import ReplayViewerScreen
from tests.support.keyboard import press_keys
from tests.support.paths import SCREENSHOT_RECORDINGS
from tests.support.town import mark_soak


@pytest.fixture(autouse=True)
def disabled_sprite_preload(monkeypatch):
    monkeypatch.setattr("arcade_racer.render.terrain.TerrainRenderer.preload_sprites", lambda _: None)


def open_viewer(app, path):
    """Close the current screen, show the recording `path` in the viewer, and return its `Playback`."""
    app.screen.on_close()
    app.show_screen(ReplayViewerScreen(app, Recording(path, pytest.fail), app.quit))
    return app.screen.playback


def render_screen(app):
    """Draw the current screen on a small surface, and return its RGB bytes."""
    surface = pygame.Surface((480, 270), depth=32)
    app.screen.draw(surface)
    return pygame.image.tobytes(surface, "RGB")


def send_mouse_event(app, event_type, position):
    """Post a left-button mouse event, and run a frame."""
    pygame.event.post(pygame.Event(event_type, pos=position, button=pygame.BUTTON_LEFT))
    app.run_frame(0)


@pytest.mark.parametrize("followed_car_id", [3, *mark_soak(None)])
def test_seeking_gives_same_pixels_as_playing(app, recording_path, followed_car_id):
    playback = open_viewer(app, recording_path)
    playback.followed_car_id = followed_car_id
    expected_images = {}
    while playback.tick < 620:
        playback.seek(playback.tick + 1)
        expected_images[playback.tick] = render_screen(app)
    for tick in (619, 241, 30, 482):
        playback.seek(tick)
        render_screen(app)  # the first image after a jump has low detail
        assert render_screen(app) == expected_images[tick]
    playback = open_viewer(app, recording_path)
    playback.followed_car_id = followed_car_id
    playback.seek(555)
    assert render_screen(app) == expected_images[555] != expected_images[554]


@pytest.mark.parametrize("name", ["day", "drift", "city-day"])
def test_low_detail_image_approximates_exact_one_and_does_not_affect_next(name):
    with Recording(SCREENSHOT_RECORDINGS / f"{name}.replay", pytest.fail) as recording:
        playback = Playback(recording)
        playback.seek(recording.tick_count - 1)

        def render_pixels(renderer, *, is_low_detail):
            surface = pygame.Surface((480, 270), depth=32)
            renderer.draw(surface, playback.get_frames(is_low_detail=is_low_detail), is_low_detail=is_low_detail)
            return pygame.surfarray.array3d(surface).astype(int)

        reused_renderer = FrameRenderer(recording.road)
        low_detail = render_pixels(reused_renderer, is_low_detail=True)
        subsequent = render_pixels(reused_renderer, is_low_detail=False)
        expected = render_pixels(FrameRenderer(recording.road), is_low_detail=False)
    assert (subsequent == expected).all()
    assert 0 < abs(low_detail - expected).mean() < 30


def test_seek_reads_only_required_chunks(recording_path):
    with Recording(recording_path, pytest.fail) as recording:
        recording.read_window(700, 180)
        assert recording._get_chunk.cache_info().misses == 1


def test_keys_pause_step_and_change_speed(app, recording_path):
    playback = open_viewer(app, recording_path)
    press_keys(app, "RIGHT", "SPACE")
    paused_tick = playback.tick
    assert paused_tick in (301, 302)
    press_keys(app, "PERIOD", "PERIOD", "PERIOD", "COMMA")
    assert (playback.tick, playback.is_paused) == (paused_tick + 2, True)
    press_keys(app, *["UP"] * 5, "SPACE")
    assert (playback.speed, playback.tick) == (8, paused_tick + 10)
    press_keys(app, "SPACE", *["DOWN"] * 9)
    assert playback.speed == 0.1
    press_keys(app, "END", "SPACE")
    assert playback.tick <= 1  # resuming at the end restarts


def test_mouse_drag_scrubs_timeline(app, recording_path):
    playback = open_viewer(app, recording_path)
    width, height = app.window.get_surface().size
    top = height - app.window.to_surface_position((0, height))[1]
    send_mouse_event(app, pygame.MOUSEBUTTONDOWN, (width * 0.52, top + height - 30))
    assert playback.tick == pytest.approx(390, abs=10)
    send_mouse_event(app, pygame.MOUSEMOTION, (width, 100))
    assert playback.tick == 779
    send_mouse_event(app, pygame.MOUSEBUTTONUP, (0, 100))
    send_mouse_event(app, pygame.MOUSEMOTION, (width / 2, top + height - 30))
    assert playback.tick == 0


def test_any_car_can_be_followed_by_cycling_or_clicking(app, recording_path, original_recording):
    playback = open_viewer(app, recording_path)
    playback.step_ticks(100)
    frame = original_recording.frames[100]
    followed_ids = []
    for _ in frame.cars:
        playback.follow_next_car(1)
        followed_ids.append(playback.get_frames()[-1].focus_car_id)
    assert sorted(followed_ids) == sorted(frame.cars)

    app.run_frame(0)
    player_pose = CarPose.interpolate(None, frame.cars[0], 1)
    surface_size = app.window.get_surface().size
    viewport = compute_viewport(HIGHWAY_CAMERA, playback.get_frames(), player_pose, 1, surface_size, shake=True)
    other_car = next(car for car in frame.cars.values() if car.spawn.id and viewport.is_visible(car.x, car.y))
    app.screen.on_mouse(pygame.MOUSEBUTTONDOWN, viewport.to_screen(other_car.x, other_car.y))
    assert playback.get_frames()[-1].focus_car_id == other_car.spawn.id


def test_timeline_markers_match_wreck_events(recording_path, original_recording):
    frames = original_recording.frames
    expected = [(frame.tick, "wreck") for frame in frames for event in frame.events if event.kind == "wreck"]
    with Recording(recording_path, pytest.fail) as recording:
        assert [marker for marker in recording.markers if marker[1] == "wreck"] == expected != []

"""Tests platform-specific window behaviour. Wayland is real; the Windows and macOS APIs are faked."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pygame
import pytest

from arcade_racer.core.assets import list_bundled_tracks
from arcade_racer.ui import window
from arcade_racer.ui.editor import EditorScreen
from tests.support.app_runs import start_run
from tests.support.desktop import TIMEOUT_S

# SystemParametersInfo's action codes, and its structs as DWORDs on a new installation.
GET_STICKY_KEYS = 0x3A
SET_STICKY_KEYS = 0x3B
GET_FILTER_KEYS = 0x32
SET_FILTER_KEYS = 0x33
DEFAULT_STICKY_KEYS = [8, 0x1FE]
DEFAULT_FILTER_KEYS = [24, 0x7E, 1000, 1000, 500, 0]


class FakeUser32:
    def __init__(self, scale_percent=100, sticky_keys=DEFAULT_STICKY_KEYS):
        self.GetDpiForSystem = lambda: 96 * scale_percent // 100
        self.settings = {GET_STICKY_KEYS: sticky_keys, GET_FILTER_KEYS: DEFAULT_FILTER_KEYS}

    def SystemParametersInfoW(self, action_code, size, setting, persist_flags):  # noqa: N802
        """Copy a stored struct into `setting`, or store `setting`, as `action_code` selects."""
        assert (size, persist_flags) == (setting[0], 0)
        if action_code in self.settings:
            setting[:] = self.settings[action_code]
        else:
            get_code = {SET_STICKY_KEYS: GET_STICKY_KEYS, SET_FILTER_KEYS: GET_FILTER_KEYS}[action_code]
            self.settings[get_code] = list(setting)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("weston"), reason="needs Weston, for Wayland")
def test_game_runs_on_wayland():
    with TemporaryDirectory() as runtime_directory:  # `tmp_path` is too long for a socket's path
        environment = os.environ | {"XDG_RUNTIME_DIR": runtime_directory, "WAYLAND_DISPLAY": "racer"}
        environment |= {"SDL_VIDEODRIVER": "wayland", "SDL_AUDIODRIVER": "dummy"}
        weston_command = ["weston", "--backend=headless-backend.so", "--socket=racer", "--shell=kiosk-shell.so"]
        with subprocess.Popen(weston_command, env=environment) as weston:
            try:
                deadline = time.monotonic() + TIMEOUT_S
                while not Path(runtime_directory, "racer").exists() and time.monotonic() < deadline:
                    time.sleep(0.02)
                game_command = [sys.executable, "-m", "arcade_racer", "play", "highway", "--seconds", "0.5"]
                subprocess.run(game_command, env=environment, check=True, timeout=TIMEOUT_S)
            finally:
                weston.terminate()


@pytest.mark.parametrize(("video_driver", "expected_hint"), [("x11", "0"), ("wayland", None), ("KMSDRM", None)])
def test_framebuffer_acceleration_is_disabled_only_on_x11(video_driver, expected_hint, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("pygame.display.get_driver", lambda: video_driver)
    window.Window(full_screen=False).close()
    assert os.environ.get("SDL_FRAMEBUFFER_ACCELERATION") == expected_hint


@pytest.mark.parametrize(
    ("desktop_size", "scale_percent", "expected_size"),
    [
        ((1920, 1080), 100, (1280, 720)),
        ((1920, 1080), 150, (1088, 612)),
        ((3840, 2160), 200, (1280, 720)),
        ((1366, 768), 100, (1161, 653)),
    ],
)
def test_initial_window_fits_desktop_at_any_scale(desktop_size, scale_percent, expected_size, monkeypatch):
    monkeypatch.setattr(window, "_load_user32", lambda: FakeUser32(scale_percent))
    monkeypatch.setattr("pygame.display.get_desktop_sizes", lambda: [desktop_size])
    assert window._compute_initial_size() == expected_size


@pytest.mark.parametrize(
    ("height_px", "density", "sharpness", "expected_height"),
    [(1440, 2, "auto", 720), (1440, 2, "sharp", 1440), (1440, 1, "auto", 1440), (1080, 2, "auto", 1080)],
)
def test_retina_window_is_drawn_at_point_size_by_default(app, height_px, density, sharpness, expected_height):
    surface = pygame.Surface((height_px * 16 // 9, height_px))
    size = surface.width // density, surface.height // density
    app.window._window = SimpleNamespace(size=size, get_surface=lambda: surface, destroy=app.window._window.destroy)
    app.update_settings(sharpness=sharpness)
    assert app.window.get_surface().height == expected_height
    assert app.window.to_surface_position(size) == app.window.get_surface().size


@pytest.mark.parametrize(
    ("initial_flags", "focused_flags"),
    [(0x1FE, 0x1FA), (0x1FF, 0x1FF), (0x1FA, 0x1FA)],
    ids=["Sticky Keys default", "Sticky Keys in use", "shortcut already disabled"],
)
def test_shift_shortcuts_are_disabled_only_while_window_has_focus(app, initial_flags, focused_flags):
    user32 = FakeUser32(sticky_keys=[8, initial_flags])
    app.window.shift_shortcuts._user32 = user32
    initial_settings = dict(user32.settings)

    def send_event(event_type):
        """Send a window event to the application, and return the resulting system settings."""
        app._handle_event(pygame.Event(event_type))
        return user32.settings

    focused_settings = {GET_STICKY_KEYS: [8, focused_flags], GET_FILTER_KEYS: [24, 0x7A, *DEFAULT_FILTER_KEYS[2:]]}
    assert send_event(pygame.WINDOWFOCUSGAINED) == focused_settings
    assert send_event(pygame.WINDOWFOCUSLOST) == initial_settings
    assert send_event(pygame.WINDOWFOCUSGAINED) == send_event(pygame.WINDOWFOCUSGAINED) == focused_settings
    app.window.close()
    assert user32.settings == initial_settings
    app.window.close = lambda: None


def test_macos_command_line_drop_event_is_ignored(app):
    def drop_track(target_window):
        path = list_bundled_tracks("circuits")["mesa-eight"]
        pygame.event.post(pygame.Event(pygame.DROPFILE, file=str(path), window=target_window))
        app.run_frame(0)

    play_screen = start_run(app, cars=2)
    drop_track(None)
    assert app.screen is play_screen
    drop_track(app.window._window)
    assert app.screen is not play_screen

    editor = EditorScreen(app, app.quit)
    app.show_screen(editor)
    editor.file_menu.open_path = pytest.fail
    drop_track(None)

"""The command line's handling of signals, failing output streams and unprintable file names."""

import errno
import io
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import override

import pygame
import pytest

from arcade_racer.cli import main
from arcade_racer.core import console
from arcade_racer.gfx.pixels import surface_to_pixels
from arcade_racer.replay.reader import Recording
from arcade_racer.storage import replay_library
from arcade_racer.tracks.circuits import list_bundled_circuits
from arcade_racer.tracks.towns.loader import list_bundled_towns
from arcade_racer.ui.app import App
from arcade_racer.ui.widgets.menu import draw_message
from tests.support.recordings import record_run

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals, devices or file names")
UNPRINTABLE_NAME = "caf\udce9\x1b[31m"


class FailingStream(io.StringIO):
    """A stream on which every write raises an OSError with `error_number`."""

    def __init__(self, error_number):
        self.error_number = error_number

    @override
    def write(self, _):
        raise OSError(self.error_number, os.strerror(self.error_number))


@pytest.fixture(autouse=True)
def headless_environment(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr("arcade_racer.ui.real_time_runner.freeze_gc", lambda: None)


@pytest.fixture
def send_signal():
    """Yield a function that raises a signal by name. If the game has no handler, the test fails but pytest survives."""
    numbers = signal.SIGHUP, signal.SIGTERM, signal.SIGQUIT
    saved_handlers = {number: signal.signal(number, lambda *_: pytest.fail("not handled")) for number in numbers}
    yield lambda name: signal.raise_signal(getattr(signal, name))
    for number, handler in saved_handlers.items():
        signal.signal(number, handler)


@linux_only
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGQUIT"])
def test_stop_signal_saves_score_and_recording_despite_closed_terminal(data_directory, monkeypatch, send_signal, name):
    def run_frame_and_hang_up(app, _):
        """Play for a second, then break stderr and raise the signal, as closing a terminal does."""
        for _ in range(15):
            app.screen.update(1 / 15)
        monkeypatch.setattr("sys.stderr", FailingStream(errno.EIO))
        send_signal(name)
        app.warn("nobody hears this")

    monkeypatch.setattr(App, "run_frame", run_frame_and_hang_up)
    assert main(["play", "highway", "--seed", "1"]) == 0
    [table] = json.loads((data_directory / "records.json").read_text())["tables"].values()
    assert len(table["scores"]) == 1
    with Recording(replay_library.list_recordings()[0], pytest.fail) as recording:
        assert recording.tick_count > 50


@linux_only
def test_repeated_signal_stops_export_and_leaves_no_temporary_file(tmp_path, monkeypatch, send_signal):
    def write_csv(*_):
        try:
            send_signal("SIGHUP")
        finally:
            send_signal("SIGHUP")
            cleanup_log.append(True)

    path = record_run(tmp_path / "run.replay", seconds=0.1).path
    cleanup_log = []
    monkeypatch.setattr("arcade_racer.export.outputs.write_csv", write_csv)
    assert main(["export", str(path), "-o", str(tmp_path / "run.csv")]) == 129
    assert (list(tmp_path.iterdir()), cleanup_log) == ([path], [True])


@linux_only
def test_ignored_sighup_stays_ignored(send_signal):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with console.handle_stop_signals(lambda _: pytest.fail("stopped")):
        send_signal("SIGHUP")


@linux_only
@pytest.mark.parametrize("command_line", ["--version", "simulate highway --seconds 0.1 --json"])
def test_full_disk_is_reported_once(command_line):
    command = [sys.executable, "-m", "arcade_racer", *command_line.split()]
    buffered_environment = os.environ | {"PYTHONUNBUFFERED": ""}
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=buffered_environment)
    assert result.returncode == 2
    assert result.stderr == "arcade-racer: standard output: cannot be written: No space left on device\n"


@pytest.mark.parametrize(
    ("platform", "error_number", "expected_exit_code"),
    [("linux", errno.EPIPE, 0), ("win32", errno.EINVAL, 0), ("linux", errno.EINVAL, 2)],
)
def test_closed_pipe_is_not_an_error(monkeypatch, platform, error_number, expected_exit_code):
    monkeypatch.setattr("arcade_racer.core.errors.sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr("sys.stdout", FailingStream(error_number))
    assert main(["track", "check", "highway"]) == expected_exit_code


def run_and_assert_printable(capsys, *argv):
    """Run the command line with `argv`, assert that all its output is printable, and return its exit code."""
    exit_code = main([str(argument) for argument in argv])
    output = "".join(capsys.readouterr())
    assert output.replace("\n", "").isprintable()
    assert "\\udc" not in output
    return exit_code


@linux_only
@pytest.mark.parametrize("mode", ["highway", "race", "city"])
def test_unprintable_track_and_recording_names_give_printable_output(tmp_path, capsys, mode):
    bundled_path = {"race": list_bundled_circuits()["clover-park"], "city": list_bundled_towns()["gridley"]}.get(mode)
    track, recording, image = (tmp_path / f"{UNPRINTABLE_NAME}.{suffix}" for suffix in ("toml", "replay", "png"))
    track.write_text(re.sub(r"(?m)^name.*", "", bundled_path.read_text(), count=1) if bundled_path else "[cars.x]")
    for argv in (
        ["simulate", mode, "--track", track, "--seconds", 0.1, "--cars", 2, "--record", recording, "--json"],
        ["track", "check", track, "--json", *(["-o", image] if bundled_path else [])],
        ["verify", recording],
    ):
        assert run_and_assert_printable(capsys, *argv) == 0


@linux_only
def test_errors_about_unprintable_names_are_printable(tmp_path, capsys):
    driver = tmp_path / f"{UNPRINTABLE_NAME}.py"
    track = tmp_path / f"{UNPRINTABLE_NAME}.toml"
    driver.write_text("class D:\n    def drive(self, view): raise ValueError(__file__)")
    track.write_text(
        "corners = [[0, 0, 20], [400, 2, 20], [400, -100, 20], [600, 0, 20], [-100, 3, 20], [-100, -100, 20]]"
    )
    for argv in (
        ["simulate", "race", "--cars", 1, "--driver", f"{driver}:D", "--record", tmp_path / "a.replay"],
        ["corners", "--driver", f"{driver}:D", "-o", tmp_path / "a.png"],
        ["track", "check", track, "-o", tmp_path / "a.png"],
        ["replay", UNPRINTABLE_NAME],
    ):
        assert run_and_assert_printable(capsys, *argv) == 2
    with pytest.raises(SystemExit):
        main(["bench", UNPRINTABLE_NAME])
    assert "\x1b" not in capsys.readouterr().err


def test_window_draws_warning_with_unprintable_characters_replaced(app):
    app.screen.draw = lambda surface: surface.fill("black")
    app.warn(UNPRINTABLE_NAME)
    app.run_frame(0)
    actual = app.window.get_surface()
    expected = pygame.Surface(actual.size, depth=32)
    draw_message(expected, "caf  [31m", app.screen.message_top)
    assert surface_to_pixels(actual).any()
    assert (surface_to_pixels(actual) == surface_to_pixels(expected)).all()


@pytest.mark.parametrize("command", [[], ["simulate"], ["track", "check"]])
def test_help_has_no_colour_codes_with_force_color(command, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    output = capsys.readouterr().out
    assert output.startswith("usage: arcade-racer ")
    assert not re.search(r"\[[\d;]+m", output)

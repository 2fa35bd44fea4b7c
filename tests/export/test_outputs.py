"""Tests of the `report`, `export` and `screenshot` commands, and of how they write their files."""

import csv
import errno
import io
import json
import os
import re
import subprocess
import sys

import imageio_ffmpeg
import pygame
import pytest
from msgspec.structs import replace

from arcade_racer.cli import main
from arcade_racer.core.atomic_files import write_atomically
from arcade_racer.export.csv_table import write_csv
from arcade_racer.export.video import write_video
from arcade_racer.gfx.palette import GOLD
from arcade_racer.replay.reader import Recording
from arcade_racer.replay.summary import ReasonHeatmap
from tests.support.recordings import record_run
from tests.support.scenario import ConstantSpeedDriver

RUN_WITHOUT_VIDEO_EXTRA_SCRIPT = """
import sys
sys.modules["imageio_ffmpeg"] = None
from arcade_racer.cli import main
sys.exit(main(sys.argv[1:]))
"""
EXIT_WHILE_WRITING_SCRIPT = """
import os, pathlib, sys
from arcade_racer.core.atomic_files import write_atomically
with write_atomically(pathlib.Path(sys.argv[1])) as temp_path:
    temp_path.touch()
    os._exit(0)
"""


def run_cli(*arguments):
    """Run the command line in this process, and return its exit code."""
    return main([str(argument) for argument in arguments])


def decode_video(path, *output_options):
    """Return the raw pixels of every frame of a video, and ffmpeg's log.

    `imageio_ffmpeg.read_frames` leaks its pipes if ffmpeg exits first, and the warning would fail the test.
    """
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", path, *output_options, "-f", "rawvideo", "-"]
    process = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=True)
    return process.stdout, process.stderr


def test_report_matches_run_summary(recording_path, original_recording, capsys):
    assert run_cli("report", recording_path, "--json") == 0
    assert json.loads(capsys.readouterr().out) == original_recording.summary
    assert run_cli("report", recording_path) == 0
    assert "player: 780 car-ticks" in capsys.readouterr().out


def test_report_chart_has_row_per_reason(recording_path, original_recording, tmp_path):
    assert run_cli("report", recording_path, "-o", tmp_path / "why.png") == 0
    chart = pygame.image.load(tmp_path / "why.png")
    gold_ys = {y for y in range(chart.height) for x in range(200, 1280, 2) if chart.get_at((x, y))[:3] == GOLD}
    band_count = sum(y - 1 not in gold_ys for y in gold_ys)
    assert band_count >= len(original_recording.summary["reasons"]) - 1


def test_heatmap_counts_reason_at_car_position(tmp_path):
    run = record_run(tmp_path / "one.replay", ConstantSpeedDriver(40, 4.2), cars=1, seconds=30)
    with Recording(run.path, pytest.fail) as recording:
        heatmap = ReasonHeatmap(recording.road)
    for frame in run.frames[120:]:
        heatmap.add_frame(frame)
    arc_lengths = [cell_index * heatmap.cell_length for cell_index, _ in heatmap.counts["steady"]]
    expected_range = run.frames[120].focus_s, run.frames[-1].focus_s
    assert (min(arc_lengths), max(arc_lengths)) == pytest.approx(expected_range, abs=8)
    assert {u for _, u in heatmap.counts["steady"]} <= {3, 4, 5}


def test_csv_has_row_per_car_per_tick(recording_path, original_recording, tmp_path):
    assert run_cli("export", recording_path, "-o", tmp_path / "run.csv", "--from", 3, "--to", 5, "--every", 30) == 0
    rows = list(csv.DictReader((tmp_path / "run.csv").read_text().splitlines()))
    expected = [(frame.tick, car) for frame in original_recording.frames[180:300:30] for car in frame.cars.values()]
    numeric_columns = (
        *("tick", "car", "x", "y", "heading", "vx", "vy", "level", "length", "width"),
        *("throttle", "brake", "steer"),
    )
    for row, (tick, car) in zip(rows, expected, strict=True):
        spec = car.spawn.spec
        controls = car.controls
        assert [float(row[column]) for column in numeric_columns] == [
            *(tick, car.spawn.id, car.x, car.y, car.heading, car.vx, car.vy, 0, spec.length, spec.width),
            *(controls.throttle, controls.brake, controls.steer),
        ]
        assert (row["role"], row["reason"], row["boost"]) == (
            car.spawn.role,
            car.reason,
            "1" if controls.boost else "0",
        )


@pytest.mark.parametrize(("reason", "expected_cell"), [("=1+1", "'=1+1"), ('a,"b"\nc', 'a,"b"\nc')])
def test_csv_escapes_reason(original_recording, reason, expected_cell):
    frame = original_recording.frames[0]
    file = io.StringIO(newline="")
    with Recording(original_recording.path, pytest.fail) as recording:
        write_csv([replace(frame, cars={0: replace(frame.cars[0], reason=reason)})], file, recording.road)
    file.seek(0)
    assert [row["reason"] for row in csv.DictReader(file)] == [expected_cell]


@pytest.mark.parametrize("file_name", ["-clip: one.gif", "clip.MP4"])
def test_video_starts_at_screenshot_and_moves(recording_path, tmp_path, file_name):
    video_path = tmp_path / file_name
    assert (
        run_cli("export", recording_path, "-o", video_path, "--from", 5, "--to", 6, "--every", 3, "--size", "320x180")
        == 0
    )
    assert run_cli("screenshot", recording_path, "--at", 5, "-o", tmp_path / "first.png", "--size", "320x180") == 0
    pixels, log = decode_video(video_path, "-pix_fmt", "rgb24")
    image_bytes = 320 * 180 * 3
    assert re.search(rb"Video: .* 320x180\b.* 20 fps", log.partition(b"Output #0")[0])
    assert len(pixels) == 20 * image_bytes
    screenshot = pygame.image.tobytes(pygame.image.load(tmp_path / "first.png"), "RGB")
    first_error, last_error = (
        sum(abs(expected - actual) for expected, actual in zip(screenshot, image, strict=True)) / len(screenshot)
        for image in (pixels[:image_bytes], pixels[-image_bytes:])
    )
    assert first_error < 12 < last_error


def test_missing_video_extra_prints_install_command(recording_path, tmp_path):
    # A new process is needed, because a lazy import that another test has resolved stays resolved.
    command = [
        sys.executable,
        "-c",
        RUN_WITHOUT_VIDEO_EXTRA_SCRIPT,
        "export",
        recording_path,
        "-o",
        tmp_path / "clip.gif",
    ]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.returncode == 2
    assert "-m pip install" in process.stderr
    assert not list(tmp_path.glob("*.gif"))


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["screenshot", "--at", "0:14.0", "-o", "old.png"], "past its end, at 13.00 s"),
        (["screenshot", "--at", 1, "-o", "a.jpg"], "must end in .png"),
        (["screenshot", "--at", 1, "-o", "no/a.png"], "there is no directory no"),
        (["export", "-o", "a.avi"], ".csv or .gif or .mp4"),
        (["export", "-o", "a.csv", "--from", 5, "--to", 2], "nothing from 5 s to 2 s"),
        (["export", "-o", "a.gif", "--every", 1], "--every 2"),
    ],
)
def test_bad_arguments_are_reported_and_change_no_file(
    recording_path, tmp_path, monkeypatch, capsys, arguments, expected_error
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.png").write_text("old")
    assert run_cli(*arguments, recording_path) == 2
    assert expected_error in capsys.readouterr().err
    assert {file.name for file in tmp_path.iterdir()} == {recording_path.name, "old.png"}
    assert (tmp_path / "old.png").read_text() == "old"


@pytest.mark.parametrize(("rgb", "yuv"), [((255, 0, 0), (63, 102, 240)), ((0, 255, 0), (173, 42, 26))])
def test_mp4_is_encoded_and_tagged_as_bt709(tmp_path, rgb, yuv):
    video_path = tmp_path / "flat.mp4"
    write_video([bytes(rgb) * 32 * 32], (32, 32), 60, video_path)
    pixels, log = decode_video(video_path)
    assert b"yuv420p(tv, bt709, " in log  # one name stands for the matrix, primaries and transfer alike
    assert (pixels[0], pixels[32 * 32], pixels[-1]) == pytest.approx(yuv, abs=2)


def test_closed_pipe_on_windows_reports_ffmpeg_error(tmp_path, monkeypatch):
    def iter_images():
        """Yield one image, and then fail as a write to a closed pipe does on Windows."""
        monkeypatch.setattr("arcade_racer.core.errors.sys", type("Windows", (), {"platform": "win32"}))
        yield bytes(3 * 32 * 32)
        raise OSError(errno.EINVAL, "Invalid argument")

    with pytest.raises(OSError, match="ffmpeg failed"):
        write_video(iter_images(), (32, 32), 60, tmp_path / "no" / "clip.mp4")


@pytest.mark.skipif(sys.platform == "win32", reason="on Windows, only its age shows that a temporary file is abandoned")
def test_atomic_write_removes_only_abandoned_temp_files(tmp_path):
    subprocess.run([sys.executable, "-c", EXIT_WHILE_WRITING_SCRIPT, tmp_path / "clip.mp4"], check=True)
    [abandoned_path] = tmp_path.iterdir()
    process_id, machine_id, _ = abandoned_path.name[1:].split("-")
    # One belongs to a running process on this machine, and one to another machine.
    live_names = [f".{os.getpid()}-{machine_id}-1.draft.mp4", f".{process_id}-0000beef-1.draft.mp4"]
    old_names = [".my.draft.txt", ".1-0000beef-1.draft.mp4"]
    for name in live_names + old_names:
        (tmp_path / name).touch()
    for name in old_names:
        os.utime(tmp_path / name, (0, 0))
    with write_atomically(tmp_path / "a.csv") as temp_path:
        temp_path.touch()
    assert {path.name for path in tmp_path.iterdir()} == {"a.csv", ".my.draft.txt", *live_names}

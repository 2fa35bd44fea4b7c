"""Resuming a recording, racing its ghost and comparing laps."""

import json
import shutil
from pathlib import Path

import pytest

from arcade_racer.cli import main
from arcade_racer.modes.registry import PLAYABLE_MODES
from arcade_racer.replay.reader import Recording
from arcade_racer.session.recorded_laps import load_best_lap
from arcade_racer.session.verify import verify_recording
from arcade_racer.storage import replay_library
from arcade_racer.ui.app import DroppedSource
from arcade_racer.ui.screens.loading import ProgressScreen
from arcade_racer.ui.screens.play import PlayScreen
from arcade_racer.ui.screens.replay_viewer import GhostRaceRequest, ReplayViewerScreen
from arcade_racer.ui.screens.results import ResultsScreen
from arcade_racer.ui.screens.title import TitleScreen
from tests.support.app_runs import drive_to_finish, run_for, start_run
from tests.support.keyboard import post_key_events, press_keys
from tests.support.racing import mark_soak_after

SLOW_DRIVER_SOURCE = (
    "from arcade_racer import Controls\nclass Slow:\n    def drive(self, view):\n        return Controls(0.3, 0, 0.2)\n"
)
CAR_COUNT_BY_MODE = {"race": 3, "battle": 3, "drift": 2, "city": 20, "getaway": 20}


def run_command(*argv):
    """Run the command line with each of `argv` converted to a string, and return its exit code."""
    return main([str(argument) for argument in argv])


def read_frames_and_hashes(path):
    with Recording(path, pytest.fail) as recording:
        return list(recording.iter_frames_and_hashes(0, recording.tick_count))


def extract_gameplay(frames_and_hashes):
    """Return each tick's controls, score, events and hash, omitting the aim points that only the overlay shows."""
    return [
        (frame.cars[frame.focus_car_id].controls, frame.status.points, frame.events, state_hash)
        for frame, state_hash in frames_and_hashes
    ]


def wait_until_loaded(app):
    """Run frames while a progress screen is shown, and return the class of the next screen."""
    while isinstance(app.screen, ProgressScreen):
        app.run_frame(0.01)
    return type(app.screen)


@pytest.fixture(scope="module")
def lap_paths(tmp_path_factory):
    """Record a fast lap and a slow lap of one circuit, and return both paths."""
    directory = tmp_path_factory.mktemp("laps")
    for difficulty in ("ace", "easy"):
        flags = "--track", "clover-park", "--laps", 1, "--cars", 1, "--difficulty", difficulty
        assert run_command("simulate", "race", *flags, "--record", directory / f"{difficulty}.replay") == 0
    return directory / "ace.replay", directory / "easy.replay"


@pytest.mark.parametrize(
    "mode", mark_soak_after(sorted(PLAYABLE_MODES, key=lambda mode: mode not in ("highway", "battle")), 2)
)
def test_resumed_run_diverges_only_with_new_driver_and_verifies(mode, tmp_path):
    original_path, same_driver_path, new_driver_path = (tmp_path / f"{name}.replay" for name in "abc")
    (tmp_path / "slow.py").write_text(SLOW_DRIVER_SOURCE)
    cars = ("--cars", CAR_COUNT_BY_MODE[mode]) if mode in CAR_COUNT_BY_MODE else ()
    assert run_command("simulate", mode, *cars, "--seconds", 7, "--record", original_path) == 0
    resume_argv = "simulate", "--from", original_path, "--at", 4.5, "--record"
    assert run_command(*resume_argv, same_driver_path) == 0
    assert run_command(*resume_argv, new_driver_path, "--driver", f"{tmp_path / 'slow.py'}:Slow") == 0
    original_frames = read_frames_and_hashes(original_path)
    resumed_frames = read_frames_and_hashes(new_driver_path)
    assert read_frames_and_hashes(same_driver_path) == original_frames
    assert extract_gameplay(resumed_frames[:270]) == extract_gameplay(original_frames[:270])
    assert extract_gameplay(resumed_frames[-1:]) != extract_gameplay(original_frames[-1:])
    assert run_command("verify", same_driver_path) == run_command("verify", new_driver_path) == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--from {0}", "go together"),
        ("--from {0} --at 999", "--at"),
        ("--from {0} --at 1 --seed 2", "--seed: means nothing"),
        ("--from {0} --at 1 --record {0}", "give another name"),
        ("--from tests/fixtures/recording-format-1.replay --at 0.5", "another build"),
        ("--ghost {0} --track mesa-eight", "not this track"),
        ("--ghost tests/fixtures/recording-format-2.replay", "no laps"),
        ("--daily 2027-03-14 --seed 1", "--seed: means nothing"),
    ],
)
def test_invalid_resume_ghost_or_daily_flags_are_rejected(lap_paths, flags, cause, capsys):
    assert run_command("simulate", *(flag.format(lap_paths[0]) for flag in flags.split())) == 2
    assert cause in capsys.readouterr().err


def test_takeover_key_resumes_replay_and_sets_no_record(app, lap_paths):
    app.show_screen(TitleScreen(app))
    app.navigate_to(DroppedSource(str(lap_paths[0])))
    assert press_keys(app, "RIGHT", "RIGHT") is ReplayViewerScreen
    tick = app.screen.playback.tick
    press_keys(app, "T")
    assert wait_until_loaded(app) is PlayScreen
    play_screen = app.screen
    assert abs(play_screen.runner.session.world.tick - tick) <= 2
    post_key_events("DOWN")
    assert run_for(app, 2)[0].brake == 1
    assert play_screen.record_tracker.is_eligible is False
    assert play_screen.record_tracker.ineligible_reason == "A resumed run sets no record"
    play_screen.finish_run()
    with Recording(play_screen.recording_path, pytest.fail) as recording:
        assert verify_recording(recording).difference is None


def test_dropped_recording_is_raced_as_ghost_and_compared(app):
    start_run(app, "time-trial")
    ghost_screen = drive_to_finish(app, "easy")
    ghost_screen.finish_run()
    app.navigate_to(DroppedSource(str(ghost_screen.recording_path)))
    assert press_keys(app, "G") is PlayScreen
    ghost = app.screen.runner.session.options.ghost
    assert ghost.time == load_best_lap(ghost_screen.recording_path, pytest.fail).lap.time
    play_screen = drive_to_finish(app, "ace")
    assert press_keys(app, "UP") is ResultsScreen
    play_screen.finish_run()
    assert any(frame.status.ghost for frame, _ in read_frames_and_hashes(play_screen.recording_path))
    ghost_lap, player_lap = app.screen.backdrop.session.game.get_outcome().compared_laps
    assert player_lap.time < ghost_lap.time == ghost.time


@pytest.mark.parametrize("source", ["command line", "replay viewer"])
def test_starting_and_restarting_ghost_race_does_not_prune_ghost(app, lap_paths, monkeypatch, source):
    monkeypatch.setattr(replay_library, "MAX_RECENT_REPLAYS", 1)
    directory = replay_library.get_category_directory("recent")
    directory.mkdir(parents=True)
    ghost_path = Path(shutil.copy(lap_paths[0], directory / "2020-01-01_00-00-00_race.replay"))
    unused_path = Path(shutil.copy(lap_paths[0], directory / "2020-01-02_00-00-00_race.replay"))
    if source == "command line":
        monkeypatch.setattr("arcade_racer.ui.launch.App", lambda *_, **__: app)
        monkeypatch.setattr(app, "run", lambda create_first_screen: create_first_screen(app))
        assert run_command("play", "--ghost", ghost_path) == 0
    else:
        app.navigate_to(GhostRaceRequest(ghost_path))
    app.screen.restart()
    assert ghost_path.exists()
    assert not unused_path.exists()


def test_compare_reports_gap_along_lap(lap_paths, tmp_path, capsys):
    assert run_command("compare", *lap_paths, "--json", "-o", tmp_path / "gaps.png") == 0
    report = json.loads(capsys.readouterr().out)
    fast_time, slow_time = report["laps"]
    gaps = [seconds for _, seconds in report["delta"]]
    assert (gaps[0], gaps[-1]) == (0, pytest.approx(slow_time - fast_time))
    assert 0.25 < gaps[len(gaps) // 2] / gaps[-1] < 0.75
    assert (tmp_path / "gaps.png").read_bytes().startswith(b"\x89PNG")

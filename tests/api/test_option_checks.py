"""Scenario code needs permission, and an option that cannot apply is refused with its cause."""

import math
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import arcade_racer.gym  # noqa: F401 - registers the environments
from arcade_racer import BadInputError, Run, simulate
from arcade_racer.cli import main
from arcade_racer.replay.reader import Recording
from arcade_racer.session.resimulate import ResumePoint
from arcade_racer.testing import assert_screenshot
from arcade_racer.ui.app import DroppedSource
from arcade_racer.ui.screens.title import TitleScreen
from tests.support.osm_maps import build_village
from tests.support.paths import FIXTURES

MARKER_PATH = Path("code-ran")
MARKING_DRIVER = f"""
from arcade_racer import Controls
open("{MARKER_PATH}", "w").close()

class Mine:
    def drive(self, view):
        return Controls(throttle=1)
"""
PLAYER_SCENARIO = 'seconds = 1\n[[cars]]\nrole = "player"\ns = 20\n'


@pytest.fixture(autouse=True)
def scenario_files(temporary_working_directory):
    Path("mine.py").write_text(MARKING_DRIVER)
    Path("code.toml").write_text(PLAYER_SCENARIO + '[[cars]]\ns = 50\ndriver = "mine.py:Mine"')
    Path("plain.toml").write_text(PLAYER_SCENARIO)
    Path("bend.toml").write_text("bend = { radius = 60, degrees = 90 }\n" + PLAYER_SCENARIO)


def record_scenario(mode, **options):
    """Simulate and record plain.toml in `mode`, and return the track that the recording stores."""
    simulate(mode, scenario="plain.toml", record="run.replay", **options)
    with Recording(Path("run.replay"), pytest.fail) as recording:
        return recording.header.track


@pytest.mark.parametrize("command", ["simulate", "play"])
def test_command_refuses_scenario_code_without_allow_code(capsys, command):
    assert main([command, "highway", "--scenario", "code.toml"]) == 2
    message = capsys.readouterr().err
    assert "code.toml: cars[2].driver" in message
    assert "add --allow-code" in message
    assert not MARKER_PATH.exists()


def test_command_runs_scenario_code_with_allow_code():
    assert main(["simulate", "highway", "--scenario", "code.toml", "--allow-code"]) == 0
    assert MARKER_PATH.exists()


@pytest.mark.parametrize(
    ("start_run", "name"), [(simulate, "highway"), (Run, "highway"), (gymnasium.make, "ArcadeRacer/Highway-v0")]
)
def test_api_runs_scenario_code_only_with_allow_code(start_run, name):
    with pytest.raises(BadInputError, match="allow_code=True"):
        start_run(name, scenario="code.toml")
    with pytest.raises(BadInputError, match="allow-code"):
        start_run(name, scenario="code.toml", allow_code="no")
    assert not MARKER_PATH.exists()
    start_run(name, scenario="code.toml", allow_code=True)
    assert MARKER_PATH.exists()


@pytest.mark.parametrize(
    ("options", "resume_exit_code"),
    [
        ({"scenario": "code.toml", "allow_code": True}, 2),
        ({"rivals": ["mine.py:Mine"]}, 2),
        ({"driver": "mine.py:Mine"}, 0),
    ],
)
def test_opening_recording_runs_no_driver_that_it_names(app, options, resume_exit_code):
    simulate("race", seconds=4, record="run.replay", **options)
    MARKER_PATH.unlink()
    assert main(["verify", "run.replay"]) == 0
    assert main(["report", "run.replay"]) == 0
    assert main(["simulate", "--ghost", "run.replay"]) == 2
    assert main(["simulate", "--from", "run.replay", "--at", "3.5"]) == resume_exit_code
    app.show_screen(TitleScreen(app))
    app.navigate_to(DroppedSource("code.toml"))
    app.navigate_to(DroppedSource("mine.py"))
    app.navigate_to(DroppedSource("run.replay"))
    app.navigate_to(ResumePoint(Path("run.replay"), 3.5))
    assert not MARKER_PATH.exists()


@pytest.mark.parametrize(
    ("mode", "option"),
    [
        ("city", "--night"),
        ("highway", "--endless"),
        ("race", "--scale=2"),
        ("city", "--side=left"),
        ("city", "--centre=47,2"),
        ("race", "--track=mesa-eight"),
    ],
)
def test_track_option_is_refused_with_scenario_bend(capsys, mode, option):
    assert main(["simulate", mode, "--scenario", "bend.toml", option]) == 2
    assert f"{option.partition('=')[0]}: bend.toml has a bend of its own" in capsys.readouterr().err


def test_town_options_apply_to_scenario_track():
    map_path = build_village().save(Path())
    default = record_scenario("city", track=map_path).town.layout
    changed = record_scenario("city", track=map_path, night=True, side="left", centre=(47.105, 2.3)).town.layout
    assert (default.night, default.side) == (False, "right")
    assert (changed.night, changed.side) == (True, "left")
    assert max(node.at[1] for node in changed.nodes.values()) < 0 < max(node.at[1] for node in default.nodes.values())


def test_endless_and_scale_apply_to_scenario_track():
    assert record_scenario("highway", endless=True).highway != record_scenario("highway").highway
    angles = np.linspace(0, math.tau, 100)
    np.savetxt("ring.csv", 100 * np.column_stack((np.cos(angles), np.sin(angles))), delimiter=",")
    with pytest.warns(UserWarning, match="no widths"):
        small, large = (record_scenario("race", track="ring.csv", scale=scale).build_road() for scale in (1, 2))
    assert large.path.length == pytest.approx(2 * small.path.length, rel=0.02)


@pytest.mark.parametrize("command", ["simulate", "play"])
@pytest.mark.parametrize("options", ["--at 0.8 --seconds 0.5", "--at 0.5 --seconds 0.5", "--at 1"])
@pytest.mark.parametrize("recorded_limit", [{"seconds": 1}, {"scenario": "plain.toml"}])
def test_time_limit_not_after_takeover_is_refused(capsys, command, options, recorded_limit):
    simulate("highway", record="run.replay", **recorded_limit)
    assert main([command, "--from", "run.replay", *options.split()]) == 2
    assert "counts from the start of the recording, so it must be after --at" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    [
        "simulate race --track a\0b",
        "simulate race --record a\0.replay",
        "verify a\0.replay",
        "track check gridley -o a\0.png",
        "tournament a\0.py:A",
    ],
)
def test_nul_in_argument_exits_2(capsys, command):
    assert main(command.split()) == 2
    assert "must not contain a NUL character" in capsys.readouterr().err


@pytest.mark.parametrize("character", ["\0", "\ud800"])
@pytest.mark.parametrize("option", ["track", "record", "car", "scenario", "ghost", "driver", "rivals"])
def test_invalid_character_in_api_path_raises_bad_input(option, character):
    with pytest.raises(BadInputError, match="character"):
        simulate("race", **{option: f"a{character}.py"})


def test_nul_in_environment_or_screenshot_path_raises_bad_input():
    with pytest.raises(BadInputError, match="must not contain a NUL character"):
        gymnasium.make("ArcadeRacer/Race-v0", track=["a\0"])
    with (
        gymnasium.make("ArcadeRacer/Highway-v0") as environment,
        pytest.raises(BadInputError, match="must not contain a NUL character"),
    ):
        environment.reset(options={"record": "a\0.replay"})
    with pytest.raises(BadInputError, match="source: must not contain a NUL character"):
        assert_screenshot("a\0.replay", "shot.png")
    with pytest.raises(BadInputError, match="expected: must not contain a NUL character"):
        assert_screenshot("a.replay", "a\0.png")


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_non_finite_number_is_refused(capsys, value):
    for option in ("seconds", "seed", "laps", "cars", "stage", "players", "scale", "daily", "night"):
        with pytest.raises(BadInputError, match=f"--{option}"):
            simulate("race", **{option: value})
    with pytest.raises(BadInputError, match="--centre"):
        simulate("city", centre=(value, 0))
    with Run("highway") as run, pytest.raises(BadInputError, match="ticks"):
        run.step(ticks=value)
    shutil.copy(FIXTURES / "recording-format-2.replay", "run.replay")
    for option in ("at", "size"):
        with pytest.raises(BadInputError, match=f"{option}: must be"):
            assert_screenshot("run.replay", "shot.png", **{option: value})
    for command in (
        "replay run.replay --at",
        "export run.replay --to",
        "corners --car-scale",
        "tournament --budget-ms",
    ):
        with pytest.raises(SystemExit, match="2"):
            main(f"{command}={value}".split())
        assert "must be a number" in capsys.readouterr().err

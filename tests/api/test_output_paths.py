"""No output replaces an input, and a recording that cannot be written is an error."""

import json
import shutil
from pathlib import Path

import gymnasium
import pytest

import arcade_racer.gym  # noqa: F401 - registers the environments
from arcade_racer import BadInputError, Run, simulate
from arcade_racer.cli import main
from arcade_racer.storage import replay_library
from arcade_racer.testing import assert_screenshot
from tests.support.paths import FIXTURES

OVERWRITE_ERROR = "would replace the input"
UNWRITABLE_PATH = "file/run.replay"


@pytest.fixture(autouse=True)
def input_files(temporary_working_directory):
    shutil.copy(FIXTURES / "recording-format-2-trial.replay", "lap.replay")
    shutil.copy(FIXTURES / "recording-format-2-trial.replay", "other.replay")
    shutil.copy(FIXTURES / "town-format-2.toml", "town.toml")
    shutil.copy(FIXTURES / "circuit-format-1.toml", "loop.toml")
    shutil.copy(FIXTURES / "car-format-1.svg", "kart.svg")
    Path("kart.toml").write_text('picture = "kart.svg"')
    Path("scene.toml").write_text('track = "loop.toml"\n[[cars]]\nrole = "player"')
    Path("mine.py").write_text("class Mine:\n    def drive(self, view): ...")
    Path("file").touch()


@pytest.mark.parametrize("create_link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(
    ("command", "input_name"),
    [
        ("simulate --ghost lap.replay --record out.replay", "lap.replay"),
        ("play --ghost lap.replay --record out.replay", "lap.replay"),
        ("simulate race --car kart.toml --record out.replay", "kart.svg"),
        ("simulate race --scenario scene.toml --record out.replay", "loop.toml"),
        ("play race --driver mine.py:Mine --record out.replay", "mine.py"),
        ("track check town.toml -o out.toml", "town.toml"),
        ("track check loop.toml -o out.png", "loop.toml"),
        ("export lap.replay -o out.csv", "lap.replay"),
        ("screenshot lap.replay --at 1 -o out.png", "lap.replay"),
        ("report lap.replay -o out.png", "lap.replay"),
        ("compare lap.replay other.replay -o out.png", "other.replay"),
        ("corners --driver mine.py:Mine -o out.png", "mine.py"),
    ],
)
def test_output_linked_to_input_is_refused(capsys, command, input_name, create_link):
    expected = Path(input_name).read_bytes()
    output_path = Path(command.split()[-1])
    create_link(output_path, input_name)
    assert main(command.split()) == 2
    assert f"{OVERWRITE_ERROR} {input_name}" in capsys.readouterr().err
    assert output_path.read_bytes() == expected


@pytest.mark.parametrize("spelling", ["{name}", "./{name}", "{cwd}/{name}", "missing/../{name}", "link/{name}"])
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("simulate --from run.replay --at 0.5 --record", "run.replay"),
        ("play --from run.replay --at 0.5 --record", "run.replay"),
        ("track check town.toml -o", "town.toml"),
    ],
)
def test_any_spelling_of_input_path_is_refused(capsys, command, name, spelling):
    simulate("race", seconds=1, cars=1, record="run.replay")
    Path("link").symlink_to(".")
    expected = Path(name).read_bytes()
    assert main([*command.split(), spelling.format(name=name, cwd=Path.cwd())]) == 2
    assert OVERWRITE_ERROR in capsys.readouterr().err
    assert Path(name).read_bytes() == expected


def test_record_through_missing_directory_keeps_unrelated_file():
    Path("notes.replay").write_text("notes")
    with pytest.raises(BadInputError, match="is not a recording"):
        simulate("race", seconds=1, record="missing/../notes.replay")
    assert Path("notes.replay").read_text() == "notes"


@pytest.mark.parametrize("start_run", [simulate, Run])
def test_api_refuses_to_record_over_ghost(start_run):
    with pytest.raises(BadInputError, match=OVERWRITE_ERROR):
        start_run("time-trial", ghost="lap.replay", record=Path("lap.replay").resolve())


def test_environment_reset_refuses_to_record_over_ghost():
    environment = gymnasium.make("ArcadeRacer/TimeTrial-v0", ghost="lap.replay", random_start=False, track="mesa-eight")
    with environment, pytest.raises(BadInputError, match=OVERWRITE_ERROR):
        environment.reset(options={"record": "lap.replay"})


@pytest.mark.parametrize("output_name", ["shot.png", "shot.actual.png", "shot.difference.png"])
def test_assert_screenshot_refuses_to_replace_source(output_name):
    Path(output_name).hardlink_to("lap.replay")
    with pytest.raises(BadInputError, match=OVERWRITE_ERROR):
        assert_screenshot("lap.replay", "shot.png", refresh=True)


def test_pruning_keeps_recording_that_is_resumed(monkeypatch):
    monkeypatch.setattr(replay_library, "MAX_RECENT_REPLAYS", 1)
    directory = replay_library.get_category_directory("recent")
    directory.mkdir(parents=True)
    resumed_path = Path(shutil.copy("lap.replay", directory / "2020-01-01_00-00-00_race.replay"))
    shutil.copy("lap.replay", directory / "2020-01-02_00-00-00_race.replay")
    replay_library.allocate_recent_path("race", [resumed_path])
    assert replay_library.list_recordings("recent") == [resumed_path]


def test_simulate_prints_summary_and_exits_2_when_recording_is_unwritable(capsys):
    assert main(["simulate", "highway", "--seconds", "1", "--json", "--record", UNWRITABLE_PATH]) == 2
    output = capsys.readouterr()
    assert json.loads(output.out)["ticks"] == 60
    assert output.err.count("Recording stopped") == 1


def test_resumed_simulation_exits_2_when_recording_is_unwritable(capsys):
    simulate("race", seconds=1, cars=1, record="run.replay")
    assert main(["simulate", "--from", "run.replay", "--at", "0.5", "--record", UNWRITABLE_PATH]) == 2
    assert "Recording stopped" in capsys.readouterr().err


def test_api_raises_when_recording_is_unwritable():
    with pytest.raises(BadInputError, match="Recording stopped"):
        simulate("highway", seconds=1, record=UNWRITABLE_PATH)
    with pytest.raises(BadInputError, match="Recording stopped"), Run("highway", record=UNWRITABLE_PATH) as run:
        run.step()


def test_write_error_does_not_mask_propagating_exception():
    run = Run("highway", record=UNWRITABLE_PATH)
    run.step()
    with pytest.warns(UserWarning, match="Recording stopped"), pytest.raises(KeyError), run:
        raise KeyError

"""The command line's summaries, flag validation and warnings."""

import json
from collections import defaultdict

import pytest

from arcade_racer.cli import main
from arcade_racer.ui.bench import create_boss_benchmark
from tests.support.manual import run_json_command


def test_json_summary_has_documented_fields(capsys):
    assert main(["simulate", "highway", "--seed", "4", "--seconds", "3", "--cars", "5", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert [summary[key] for key in ("mode", "seed", "ticks", "seconds")] == ["highway", 4, 180, 3.0]
    assert summary["cars"][0] == {
        "id": 0,
        "role": "player",
        "laps": 0,
        "best_lap": None,
        "finish_time": None,
        "recoveries": 0,
        "name": "You",
        "place": None,
        "lap_times": [],
        "contacts": 0,
        "fault": None,
    }
    assert 700 < summary["car_ticks"] == sum(summary["reasons"].values()) <= 900


def test_text_summary_has_mode_seed_and_duration(capsys):
    assert main(["simulate", "highway", "--seconds", "1", "--driver", "none"]) == 0
    assert "highway, seed 1: 1.0 s" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--seconds", "nan"),
        ("--seconds", "-1"),
        ("--cars", "-1"),
        ("--cars", "5001"),
        ("--seed", "x"),
        ("--stage", "0"),
        ("--driver", "me"),
    ],
)
def test_invalid_flag_exits_2_and_is_named(capsys, flag, value):
    assert main(["simulate", "highway", flag, value]) == 2
    message = capsys.readouterr().err
    assert f"{flag}: must be" in message
    assert f"not {value!r}" in message


@pytest.mark.parametrize("command", ["play", "simulate"])
@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("highway --stage 2 --endless", "--stage: endless waves have no stages"),
        ("highway --stage 6", "--stage: this highway has 5 stages, not 6"),
        ("highway --stage 1 --track old.toml", "--stage: old is a file of format 1"),
        ("race --stage 2", "--stage: is for the mode highway or getaway, not for race"),
        ("city --endless", "--endless: is for the mode highway, not for city"),
    ],
)
def test_invalid_stage_option_is_rejected_before_window_opens(
    capsys, monkeypatch, tmp_path, command, command_line, message
):
    monkeypatch.setattr("arcade_racer.ui.launch.App", None)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.toml").write_text("format = 1")
    assert main([command, *command_line.split()]) == 2
    assert message in capsys.readouterr().err


def test_staged_summary_extends_endless_summary_and_matches_report(capsys, tmp_path):
    path = str(tmp_path / "run.replay")
    driver_path = tmp_path / "crash.py"
    driver_path.write_text(
        "from arcade_racer import *\nclass C:\n    def drive(self, view): return Controls(1, 0, -(view.time > 3) / 3)"
    )
    endless = run_json_command(capsys, "simulate", "highway", "--endless", "--seconds", "0.1")
    staged = run_json_command(
        capsys, "simulate", "highway", "--stage", "2", "--seconds", "6", "--record", path, f"--driver={driver_path}:C"
    )
    assert endless["figures"].keys() < staged["figures"].keys()
    assert (endless["options"]["endless"], endless["damage_taken"], staged["figures"]["stage"]) == (True, {}, 2)
    assert staged["damage_taken"]["wall"] > 0
    assert run_json_command(capsys, "report", path) == staged


def test_boss_benchmark_has_boss_after_warm_up():
    session = create_boss_benchmark()
    for _ in range(60):
        session.step()
    assert session.get_frame().status.boss


def test_bench_reports_frame_times_and_simulation_speed(capsys, monkeypatch):
    monkeypatch.setattr("arcade_racer.render.terrain.TerrainRenderer.preload_sprites", lambda _: None)
    for name, value in {
        "MEASURED_TICKS": 5,
        "WARM_UP_TICKS": 1,
        "BIG_TOWN_CARS": 20,
        "SURFACE_SIZE": (320, 180),
    }.items():
        monkeypatch.setattr(f"arcade_racer.ui.bench.{name}", value)
    monkeypatch.setattr("time.process_time", lambda: 1.0)  # Windows' coarse clock may measure 0 s for so short a run
    assert main(["bench", "--json"]) == 0
    scene = json.loads(capsys.readouterr().out)["scenes"]["highway"]
    assert scene["cars"] == 30
    assert 0 < scene["frame_ms_median"] <= scene["frame_ms_p99"]
    assert scene["car_ticks_per_cpu_second"] > 0


def test_editor_and_player_arguments_are_passed_to_launch(monkeypatch):
    calls = []
    monkeypatch.setattr("arcade_racer.ui.launch.launch_editor", lambda track, *, debug: calls.append((track, debug)))
    monkeypatch.setattr("arcade_racer.ui.launch.launch_run", lambda config, **_: calls.append(config.options.players))
    for command_line in ("track edit", "track edit a.toml --debug", "play race", "play race --players 2"):
        assert main(command_line.split()) == 0
    assert calls == [(None, False), ("a.toml", True), 1, 2]


@pytest.mark.parametrize(
    ("command_line", "flag"),
    [
        ("simulate race --driver slot --driver racer", "--driver"),
        ("simulate race --seed 1 --see=2", "--seed"),
        ("track check a --json --json", "--json"),
    ],
)
def test_repeated_flag_warns_and_command_runs(capsys, monkeypatch, command_line, flag):
    monkeypatch.setattr("arcade_racer.cli.COMMANDS", defaultdict(lambda: lambda _: 7))
    assert main(command_line.split()) == 7
    assert [line.split(": ")[1] for line in capsys.readouterr().err.splitlines()] == [flag]


@pytest.mark.parametrize(
    ("command_line", "flag"),
    [
        ("simulate race --car comet --driver none", "--car"),
        ("play time-trial --difficulty ace", "--difficulty"),
        ("play --ghost a.replay --difficulty ace", "--difficulty"),
        ("simulate race --allow-code", "--allow-code"),
        ("--debug simulate race", "--debug"),
        ("--debug track list", "--debug"),
        ("corners --seed 0", "--seed"),
        ("export a.replay -o a.CSV --size 320x180 --every 2", "--size"),
        ("export a.replay -o a.wav --every 2", "--every"),
    ],
)
def test_flag_without_effect_exits_2(capsys, monkeypatch, command_line, flag):
    monkeypatch.setattr("arcade_racer.ui.launch.App", None)
    assert main(command_line.split()) == 2
    message = capsys.readouterr().err
    assert f": {flag}: " in message
    assert "has no effect" in message


@pytest.mark.parametrize(
    "command_line",
    [
        "--debug",
        "--debug track edit",
        "--debug play race",
        "corners --seed 0 --courses 1",
        "export a.replay -o a.gif --size 320x180 --every 2",
    ],
)
def test_command_flag_with_effect_is_accepted(capsys, monkeypatch, command_line):
    monkeypatch.setattr("arcade_racer.cli.COMMANDS", defaultdict(lambda: lambda _: 7))
    assert main(command_line.split()) == 7
    assert not capsys.readouterr().err


@pytest.mark.parametrize("flags", ["--car comet --driver none", "--difficulty ace", "--seed 007"])
def test_run_flag_with_effect_is_accepted(capsys, flags):
    assert main(["simulate", "time-trial", "--seconds", ".1", *flags.split()]) == 0
    assert not capsys.readouterr().err


def test_invalid_data_directory_fails_only_commands_that_use_it(capsys, monkeypatch):
    def raise_unknown_user(_):
        raise RuntimeError

    monkeypatch.setattr("pathlib.Path.expanduser", raise_unknown_user)  # Windows expands any user's name
    monkeypatch.setenv("ARCADE_RACER_HOME", "~nouser/x")
    assert main(["track", "check", "highway"]) == 0
    assert main([]) == 2
    assert "ARCADE_RACER_HOME=~nouser/x: ~nouser is no user's folder" in capsys.readouterr().err

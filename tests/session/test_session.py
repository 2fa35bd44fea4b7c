"""Stepping a `Session`, and the frames and summaries that it records."""

import json

import pytest

from arcade_racer.cli import main
from arcade_racer.model.controls import Controls, Reason
from arcade_racer.model.options import PROGRAM_DRIVER, RunOptions
from arcade_racer.modes.registry import PLAYABLE_MODES
from arcade_racer.replay.reader import Recording
from arcade_racer.session.session import Session
from tests.support.racing import generate_tile_track
from tests.support.recordings import record_run
from tests.support.scenario import FixedControlsDriver

SHORT_TRACK = generate_tile_track(2)


@pytest.mark.parametrize("mode", PLAYABLE_MODES)
def test_supplied_decisions_give_same_frames_as_assigned_driver(mode):
    options = RunOptions(mode, seconds=3.5, cars=1, driver=PROGRAM_DRIVER)
    driver = FixedControlsDriver(throttle=1, steer=0.1)
    manual_session = Session(options)
    driver_session = Session(options, [driver])
    while not driver_session.is_over:
        assert manual_session.observe_players().keys() == manual_session.observe_players().keys() <= {0}
        manual_session.step({index: driver.drive(view) for index, view in manual_session.observe_players().items()})
        driver_session.step()
        assert manual_session.get_frame() == driver_session.get_frame()
    assert manual_session.get_frame().cars[0].controls.throttle == 1


def test_each_player_controls_one_car_from_green_light():
    session = Session(RunOptions("race", cars=5, players=3, driver=PROGRAM_DRIVER), track=SHORT_TRACK)
    while not session.observe_players():
        session.step()
    assert (session.world.tick, [view.me.id for view in session.observe_players().values()]) == (180, [0, 1, 2])
    session.step({index: (Controls(throttle=index / 4, beacon=True), Reason("mine")) for index in range(3)})
    frame = session.get_frame()
    assert [frame.cars[car_id].controls for car_id in frame.player_car_ids] == [
        Controls(index / 4) for index in range(3)
    ]
    assert [frame.get_display_name(car_id) for car_id in frame.cars] == ["P1", "P2", "P3", "Viper", "Duke"]


@pytest.mark.parametrize("mode", PLAYABLE_MODES)
def test_frames_and_summary_round_trip_through_recording(mode, tmp_path, capsys):
    recorded = record_run(
        tmp_path / "run.replay", track=None, mode=mode, seconds=5, cars=30 if mode == "city" else None
    )
    with Recording(recorded.path, pytest.fail) as recording:
        assert list(recording.iter_frames()) == recorded.frames
    assert main(["report", str(recorded.path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == recorded.summary
    assert (recorded.summary["options"]["track"], recorded.summary["outcome"]) == (
        PLAYABLE_MODES[mode].default_track,
        None,
    )


@pytest.mark.parametrize(("cars", "outcome"), [(1, "won"), (6, "lost")])
def test_race_summary_has_outcome_and_car_results(tmp_path, cars, outcome):
    recorded = record_run(tmp_path / "run.replay", track=SHORT_TRACK, mode="race", laps=2, cars=cars, difficulty="easy")
    summary = recorded.summary
    contact_count = summary["events"].get("contact", 0)
    assert (summary["outcome"], summary["options"]["car"], summary["cars"][0]["name"]) == (outcome, "comet", "You")
    cars_by_finish_time = sorted(summary["cars"], key=lambda car: car["finish_time"])
    assert [car["place"] for car in cars_by_finish_time] == list(range(1, cars + 1))
    assert all(sum(car["lap_times"]) == pytest.approx(car["finish_time"], abs=0.02) for car in cars_by_finish_time)
    assert sum(car["contacts"] for car in cars_by_finish_time) == 2 * contact_count


def test_report_has_driver_error_without_directory(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(
        "from arcade_racer import Controls\nclass Mine:\n def drive(self, view): return Controls(1 / (view.time < 1))"
    )
    path = str(tmp_path / "run.replay")
    assert main(["simulate", "highway", "--driver", f"{tmp_path}/mine.py:Mine", "--record", path]) == 2
    assert main(["report", path, "--json"]) == 0
    output = capsys.readouterr().out
    player, other, *_ = json.loads(output)["cars"]
    assert (player["fault"], other["fault"]) == ("at tick 60 (1.00 s): ZeroDivisionError: division by zero", None)
    assert str(tmp_path) not in output

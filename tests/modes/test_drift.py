"""Tests of drift scoring, drift mode and the `corners` command."""

import json
import math

import pygame
import pytest
from msgspec.structs import replace

from arcade_racer.cli import main
from arcade_racer.hud.race.lab_chart import BOOST_COLOUR, HANDBRAKE_COLOUR
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.drift.game import DriftScore, compute_proximity
from arcade_racer.modes.race.grid import DRIFT_CAR, RACE_CARS
from arcade_racer.road.circuit.racing_line import compute_racing_lines
from arcade_racer.session.session import Session
from tests.support.racing import generate_tile_track, load_cached_circuit, run_race
from tests.support.scenario import CARS, FixedControlsDriver, ScenarioHarness

CIRCUIT = load_cached_circuit("lotus-garden").circuit
SHORT_TRACK = generate_tile_track(2)


def make_sliding_state(degrees=30, speed=25, u=-2.0, **changes):
    """Return a simulated car's state, modified to drift at a slip angle of `degrees` and by any `changes`."""
    scenario = ScenarioHarness(CIRCUIT)
    state = scenario[scenario.add_car("player", FixedControlsDriver(), 0, u, speed)]
    state = replace(state, drifting=True, heading=state.heading + math.radians(degrees))
    return replace(state, **changes)


def score_drift(state, tick_count=60):
    """Return the `DriftScore` after `tick_count` ticks in `state`, advancing 0.4 m in each."""
    score = DriftScore(CIRCUIT, 0.0)
    for tick in range(1, tick_count + 1):
        score.update(replace(state, progress=tick * 0.4))
    return score


def test_angle_speed_and_proximity_increase_points():
    line_u = compute_racing_lines(CIRCUIT).fastest.offsets[0]
    wall_u = CIRCUIT.get_barriers(0)[1]
    baseline = score_drift(make_sliding_state()).points
    assert compute_proximity(make_sliding_state(), CIRCUIT) == 0
    assert baseline == pytest.approx(10 * 24 * 30 / 50 * 25 / 30, abs=1)
    assert score_drift(make_sliding_state(degrees=45)).points == pytest.approx(1.5 * baseline, abs=2)
    assert score_drift(make_sliding_state(speed=35)).points == pytest.approx(1.4 * baseline, abs=2)
    assert score_drift(make_sliding_state(u=line_u)).points == pytest.approx(2 * baseline, abs=2)
    assert score_drift(make_sliding_state(u=wall_u - 3, off_road=False)).points > 1.4 * baseline


@pytest.mark.parametrize("change", [{"degrees": 8}, {"speed": 8}, {"off_road": True}, {"drifting": False}])
def test_state_below_drift_thresholds_scores_nothing(change):
    assert score_drift(make_sliding_state(**change)).points == 0


def test_chain_multiplies_survives_short_gap_and_is_banked():
    score = score_drift(make_sliding_state(), tick_count=250)
    straight_state = replace(make_sliding_state(degrees=0), progress=100)
    assert (score.multiplier, score.banked_points) == (3, 0)
    banked_per_tick = [score.update(straight_state) for _ in range(100)]
    assert not any(banked_per_tick[:85])
    assert sum(banked_per_tick) == score.banked_points == score.points > 0
    assert score.multiplier == 1


def test_circling_on_spot_scores_under_50_points():
    driver = FixedControlsDriver(throttle=1, steer=1, handbrake=True)
    session = run_race("dust-bowl", driver, timeout_s=30, mode="drift", cars=1)
    assert session.game.scores[0].points < 50


def test_wall_contact_halves_chain():
    session = Session(RunOptions("drift", cars=1, difficulty="ace"))
    score = session.game.scores[0]
    while score.points < 500:
        session.step()
    session.game.drivers[0] = FixedControlsDriver(throttle=1, steer=-0.4)
    while "wall" not in session.get_summary()["events"]:
        previous_points = score.points
        session.step()
    losses = [event.value for event in session.get_frame().events if event.kind == "chain_lost"]
    assert losses == [previous_points - previous_points // 2]
    assert (score.banked_points, score.points) == (0, previous_points // 2)


def test_continuous_contact_halves_chain_once_per_second_without_ending_it():
    score = score_drift(make_sliding_state(), tick_count=250)
    initial_points = score.points
    straight_state = replace(make_sliding_state(degrees=0), progress=100)
    for _ in range(70):
        score.apply_contact_penalty()
        score.update(straight_state)
    assert (score.points, score.multiplier, score.banked_points) == (initial_points // 4, 3, 0)


def test_player_and_rival_with_same_driver_score_equally():
    player, rival = (
        run_race(SHORT_TRACK, mode="drift", cars=1, laps=1, driver=driver_name).get_summary()["cars"][0]
        for driver_name in ("drifter", "none")
    )
    assert (player["role"], rival["role"]) == ("player", "drifter")
    assert player["points"] == rival["points"] > 0


def test_ranks_follow_points_and_scoring_stops_at_finish():
    session = run_race(SHORT_TRACK, mode="drift", cars=4, laps=1, driver="racer")
    points = [car["points"] for car in session.get_summary()["cars"]]
    assert points[0] == 0 < min(points[1:])
    assert list(session.game.compute_standings()) == sorted(range(4), key=lambda car_id: -points[car_id])
    for _ in range(300):
        session.step()
    assert [car["points"] for car in session.get_summary()["cars"]] == points


def test_race_includes_drifters_whose_lookaheads_are_in_frame():
    session = run_race(SHORT_TRACK, timeout_s=8, cars=8)
    assert [car["role"] for car in session.get_summary()["cars"]].count("drifter") == 2
    assert [lookahead.id for lookahead in session.get_frame().status.lookaheads if lookahead.far_sample_x] == [3, 7]


@pytest.mark.parametrize("spec", [RACE_CARS[DRIFT_CAR].spec, CARS["sports"]], ids=["swift", "highway"])
def test_drifting_refills_boost_on_any_road(spec, straight_scenario):
    def measure_boost_refill(driver):
        """Return the boost that an empty tank gains in 0.5 s with `driver`, after a handbrake turn."""
        entry_driver = FixedControlsDriver(handbrake=True, steer=driver.controls.steer)
        s = 300 * len(straight_scenario.drivers)
        car_id = straight_scenario.add_car("player", entry_driver, s, -7, 35, spec)
        straight_scenario.run_for(0.25)
        straight_scenario.world.cars[car_id].chassis.boost = 0.0
        straight_scenario.drivers[car_id] = driver
        straight_scenario.run_for(0.5)
        return straight_scenario[car_id].boost

    drifting_refill = measure_boost_refill(FixedControlsDriver(throttle=1, steer=0.6))
    assert drifting_refill > 3 * measure_boost_refill(FixedControlsDriver(throttle=1))


def test_drift_recording_verifies_and_report_matches_simulation(tmp_path, capsys):
    path = str(tmp_path / "run.replay")
    assert main(["simulate", "drift", "--seconds", "12", "--record", path, "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["reasons"]["drift"] > 100
    assert main(["report", path, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == summary
    assert main(["verify", path]) == 0


def test_corners_command_prints_cases_and_charts_handbrake_and_boost(tmp_path, capsys):
    assert main(["corners", "--courses", "1", "--seed", "3", "--json", "-o", str(tmp_path / "lab.png")]) == 0
    [case] = json.loads(capsys.readouterr().out)["cases"]
    assert list(case) == ["name", "finished", "worst_offset", "peak_drift_degrees", "time", "grip_time"]
    below_legend = pygame.surfarray.array3d(pygame.image.load(tmp_path / "lab.png"))[:, 120:]
    assert all((below_legend == colour).all(2).any() for colour in (HANDBRAKE_COLOUR, BOOST_COLOUR))
    assert main(["corners", "--courses", "1", "--seed", "3"]) == 0
    assert f"1 of 1 finished, within {case['worst_offset']:.2f} m" in capsys.readouterr().out

"""Tests of taxi mode: the clock and penalties, police pursuits, and recordings."""

import json
import math

import pygame
import pytest

from arcade_racer.ai.control import compute_pedals
from arcade_racer.cli import main
from arcade_racer.core.units import DT, seconds_to_ticks
from arcade_racer.model.controls import Controls, Reason, SpeedRequest
from arcade_racer.model.events import Event
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.town.fares import START_SECONDS
from arcade_racer.replay.reader import Recording
from arcade_racer.session.session import Session
from arcade_racer.tracks.towns.loader import load_town
from tests.support.recordings import record_run
from tests.support.scenario import FixedControlsDriver
from tests.support.town import ParkedDriver, RammingDriver, build_grid_town, make_police_session, mark_soak


class SpeedProfileDriver:
    """Drives straight ahead at the speed that `get_speed(time)` returns."""

    def __init__(self, get_speed):
        self._get_speed = get_speed

    def drive(self, view):
        request = SpeedRequest(self._get_speed(view.time), 0.0, "limit")
        return Controls(*compute_pedals(view.me, request)), Reason("limit")


def collect_player_events(session, end_time):
    """Step `session` until `end_time`, in seconds, or its end; return the (kind, time) of each of car 0's events."""
    events = []
    while session.world.tick < seconds_to_ticks(end_time) and not session.is_over:
        session.step()
        events += [(event.kind, session.world.tick * DT) for event in session.get_frame().events if event.car == 0]
    return events


def test_fares_pay_and_add_time():
    session = Session(RunOptions("city", "gridley", cars=20, difficulty="easy"))
    events = collect_player_events(session, START_SECONDS + 15)
    kinds = [kind for kind, _ in events if kind in ("pick_up", "drop_off")]
    assert kinds[:3] == ["pick_up", "drop_off", "pick_up"]
    assert not session.is_over
    assert session.game.score > 300


def test_crash_reduces_fare():
    session = Session(RunOptions("city", "gridley", cars=5))
    while not session.game.fares.has_passenger:
        session.step()
    initial_payout = session.game.fares.current_payout
    session.game.drivers[0] = FixedControlsDriver(throttle=1, steer=0.3)
    assert "tip_lost" in dict(collect_player_events(session, session.world.tick * DT + 3))
    assert session.game.fares.current_payout < initial_payout - 100


def test_only_wreck_caused_by_player_costs_time():
    session = Session(RunOptions("city", cars=12), [ParkedDriver()], build_grid_town())
    session.step()
    fares = session.game.fares
    player = session.world.get_state(0)
    initial_seconds = fares.seconds_left
    results = [fares.update(player, [Event("wreck", 5, 0, 0, other=attacker_id)]) for attacker_id in (0, 3)]
    assert [[event.kind for event in events] for events in results] == [["fined"], []]
    assert fares.seconds_left == pytest.approx(initial_seconds - 3 - 2 * DT)


def test_shift_without_fare_times_out():
    session = Session(RunOptions("city", cars=1), [ParkedDriver()], build_grid_town())
    assert collect_player_events(session, 60) == [("time_up", pytest.approx(START_SECONDS, abs=0.1))]
    assert session.is_over


def test_police_ignore_player_within_speed_limit():
    session = make_police_session(SpeedProfileDriver(lambda time: 13.0), (-500, -1.75, 0), (-420, 1.75, 180))
    assert collect_player_events(session, 10) == []


def test_speeding_behind_building_starts_no_pursuit():
    session = make_police_session(SpeedProfileDriver(lambda time: 25.0), (-90, -1.75, 0, 25.0), (1.75, 32, 90))
    assert collect_player_events(session, 2.4) == []


def test_speeding_in_view_starts_pursuit_and_slowing_ends_it():
    driver = SpeedProfileDriver(lambda time: 22.0 if time < 5 else 10.0)
    session = make_police_session(driver, (-560, -1.75, 0), (-480, -5.25, 0))
    event_times = dict(collect_player_events(session, 20))
    assert event_times["wanted"] < 5 < 5 + 4.5 < event_times["getaway"] < 14
    assert not session.world.get_state(1).controls.beacon
    assert session.game.score == 0


def test_leaving_police_view_ends_pursuit_at_any_speed():
    driver = FixedControlsDriver(throttle=1, boost=True)
    session = make_police_session(driver, (-560, -1.75, 0, 33.0), (-480, 5.25, 180))
    event_times = dict(collect_player_events(session, 24))
    assert event_times["wanted"] < event_times["getaway"]
    assert session.world.get_state(0).speed > 30
    assert session.game.score == 300


def test_police_warn_speeding_player_before_contact():
    session = make_police_session(SpeedProfileDriver(lambda time: 19.0), (-560, -1.75, 0, 19.0), (-530, -5.25, 0))
    warning_time = math.inf
    while not any(event.kind == "contact" for event in session.events):
        session.step()
        assert session.world.tick < seconds_to_ticks(25)
        police_controls = session.world.get_state(1).controls
        if police_controls.warning and police_controls.beacon:
            warning_time = min(warning_time, session.world.tick * DT)
    assert warning_time < session.world.tick * DT - 0.5


def test_ramming_police_starts_pursuit_and_blocked_player_is_caught():
    driver = SpeedProfileDriver(lambda time: 9.0 if time < 1.5 else 0.0)
    session = make_police_session(driver, (-490, 1.75, 0, 9.0), (-478, 1.75, 180))
    event_times = dict(collect_player_events(session, 12))
    assert event_times["wanted"] < event_times["caught"]
    assert session.is_over


def test_police_follow_streets_to_hidden_player():
    session = make_police_session(ParkedDriver(), (-1.75, 70, -90), (-90, -1.75, 0))
    session.game.drivers[1].pursuit._end_time = 30.0
    collect_player_events(session, 14)
    assert math.dist(*((car.x, car.y) for car in session.world.get_states([0, 1]))) < 9
    assert "wall" not in session.get_summary()["events"]


@pytest.fixture(scope="module", params=["ringwell", *mark_soak("gridley")])
def ramming_run(request, tmp_path_factory):
    """Record a run by night in which the player rams the traffic."""
    path = tmp_path_factory.mktemp("ramming") / "run.replay"
    town = load_town(request.param).with_night()
    seed = {"ringwell": 3, "gridley": 1}[request.param]  # with which a car collides and another reaches its goal
    return record_run(path, RammingDriver(99), town, mode="city", seed=seed, seconds=14, cars=90)


def test_run_with_collisions_is_stored_exactly_and_verifies(ramming_run):
    assert ramming_run.summary["events"]["contact"]
    with Recording(ramming_run.path, pytest.fail) as recording:
        assert list(recording.iter_frames()) == ramming_run.frames
        assert recording.road.layout.night
    assert main(["verify", str(ramming_run.path)]) == 0


@pytest.mark.parametrize(("displacement", "exit_code"), [(0.0, 0), (0.01, 1)])
def test_verify_fails_only_if_commuter_is_displaced(tmp_path, displacement, exit_code):
    def displace_commuter(session):
        if session.world.tick == 50:
            session.world.bicycles.motion[0, 7] += displacement

    path = tmp_path / "run.replay"
    record_run(path, track=load_town("gridley"), before_step=displace_commuter, mode="city", seconds=2, cars=10)
    assert main(["verify", str(path)]) == exit_code


def test_report_counts_and_maps_traffic_reasons(ramming_run, tmp_path, capsys):
    assert main(["report", str(ramming_run.path), "--json", "-o", str(tmp_path / "map.png")]) == 0
    reasons = json.loads(capsys.readouterr().out)["reasons"]
    assert reasons == ramming_run.summary["reasons"]
    assert reasons.keys() >= {"limit", "curve", "following", "signal", "yield", "end_of_path"}
    assert pygame.image.load(tmp_path / "map.png").height > 700


def test_car_count_above_town_capacity_is_rejected(capsys):
    assert main(["simulate", "city", "--cars", "4000"]) == 2
    assert "generated" in capsys.readouterr().err

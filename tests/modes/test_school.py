"""Tests of the drift school's lessons, grading, prompts and ghost."""

import math
from dataclasses import replace

import pytest

from arcade_racer.core.errors import BadInputError
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.drift import grading
from arcade_racer.modes.drift.lessons import LESSONS, build_lesson_course
from arcade_racer.modes.registry import LESSON_MODE
from arcade_racer.session.reference_runs import advance_reference_runs
from arcade_racer.session.session import Session
from tests.support.delayed_keyboard import (
    DelayedKeyboardDriver,
    make_careful_racing_policy,
    make_drifting_policy,
    make_prompt_following_policy,
)
from tests.support.racing import load_cached_circuit, mark_soak_after, run_race
from tests.support.scenario import FixedControlsDriver


def make_lesson_session(name, driver=None):
    """Return a new session of the lesson `name`, driven by `driver` or else by the reference driver."""
    return Session(RunOptions(LESSON_MODE), [driver] if driver else [], build_lesson_course(LESSONS[name]))


def play_lesson(name, driver=None, max_exercises=math.inf):
    """Play the lesson `name` until it ends or `max_exercises` are graded, and return its game."""
    session = make_lesson_session(name, driver)
    while not session.is_over and len(session.game.exercise_mistakes) < max_exercises:
        session.step()
    return session.game


def get_lesson_circuit(name):
    return build_lesson_course(LESSONS[name]).circuit


@pytest.mark.parametrize("name", LESSONS)
def test_reference_driver_passes_every_exercise_in_about_20_s(name):
    game = play_lesson(name)
    assert (game.track.warnings, game.track.circuit.has_bridges) == ((), False)
    assert game.has_passed
    assert not any(game.exercise_mistakes)
    assert 18 < game.finish_time < 22


@pytest.mark.parametrize("make_policy", mark_soak_after([make_drifting_policy, make_prompt_following_policy], 1))
@pytest.mark.parametrize("name", LESSONS)
def test_delayed_keyboard_passes_lesson_with_or_without_prompts(name, make_policy):
    game = play_lesson(name, DelayedKeyboardDriver(make_policy(get_lesson_circuit(name))))
    assert (game.main_mistake, game.get_status().get_result([0])) == (None, "won")


@pytest.mark.parametrize("name", mark_soak_after(list(LESSONS)[::-1], 2))
def test_throttle_only_and_grip_driving_both_fail_lesson(name):
    throttle_game = play_lesson(name, FixedControlsDriver(throttle=1))
    grip_policy = make_careful_racing_policy(get_lesson_circuit(name), throttle_game.world.cars[0].spec)
    grip_game = play_lesson(name, DelayedKeyboardDriver(grip_policy))
    assert (throttle_game.main_mistake, grip_game.main_mistake) == (grading.NO_TURN, grading.NO_HANDBRAKE)
    assert throttle_game.get_status().get_result([0]) == grip_game.get_status().get_result([0]) == "lost"
    assert grip_game.finish_time


def make_scripted_driver(*steps):
    """Return a keyboard driver for `steps`: (metres past the first bend's start, the keys to hold from there on)."""

    def choose_keys(view, pending_keys):
        reached = (keys for distance, keys in reversed(steps) if view.me.s + 8 >= 100 + distance)
        return set(next(reached, "throttle").split())

    return DelayedKeyboardDriver(choose_keys)


DRIFT_ENTRY_KEYS = "throttle left handbrake"
STEPS_BY_MISTAKE = {
    grading.TOO_EARLY: ((-32, DRIFT_ENTRY_KEYS), (-20, "throttle left"), (-10, "throttle")),
    grading.TOO_LATE: ((12, DRIFT_ENTRY_KEYS), (22, "throttle left"), (32, "throttle")),
    grading.LONG_HANDBRAKE: ((-5, DRIFT_ENTRY_KEYS),),
    grading.NO_STEERING_LOCK: ((-30, "throttle handbrake"), (-22, "throttle"), (-5, "throttle left")),
    grading.RAN_INSIDE: ((-5, DRIFT_ENTRY_KEYS), (5, "throttle left")),
    grading.THROTTLE_LIFTED: ((-5, "left handbrake"), (5, "")),
    grading.SLIDE_ENDED_EARLY: ((-5, DRIFT_ENTRY_KEYS), (7, "throttle")),
}


@pytest.mark.parametrize("mistake", STEPS_BY_MISTAKE, ids=lambda mistake: mistake.description)
def test_scripted_mistake_is_identified(mistake):
    driver = make_scripted_driver(*STEPS_BY_MISTAKE[mistake])
    assert play_lesson("hold", driver, max_exercises=1).exercise_mistakes == [mistake]


def test_slow_entry_is_graded_too_slow():
    def choose_keys(view, pending_keys):
        if 100 < view.me.s < 103:
            return set(DRIFT_ENTRY_KEYS.split())
        if view.me.speed > 20:
            return {"brake"}
        return {"throttle"} if view.me.speed < 9 else set()

    game = play_lesson("hold", DelayedKeyboardDriver(choose_keys), max_exercises=1)
    assert game.exercise_mistakes == [grading.TOO_SLOW]


def test_slide_through_gate_is_graded_still_sliding():
    drifting_policy = make_drifting_policy(get_lesson_circuit("straighten"))
    bend_end_s = LESSONS["straighten"].build_exercises()[0][0].end_s

    def choose_keys(view, pending_keys):
        if view.me.s > bend_end_s + 18:
            return {"throttle", "right", "handbrake"}
        return drifting_policy(view, pending_keys)

    game = play_lesson("straighten", DelayedKeyboardDriver(choose_keys), max_exercises=1)
    assert game.exercise_mistakes == [grading.STILL_SLIDING]


def test_stalled_car_ends_lesson():
    game = play_lesson("start", FixedControlsDriver(handbrake=True))
    assert game.main_mistake == grading.STOPPED
    assert game.world.tick < 300


def test_ghost_stays_just_ahead_of_slow_car():
    session = make_lesson_session("start", FixedControlsDriver(brake=0.25))
    advance_reference_runs(session)
    for _ in range(130):
        session.step()
    car = session.world.get_state(0)
    assert session.game.reference_outcomes[0].trace[130].s > car.s + 25
    assert 10 < session.get_frame().status.ghost.x - car.x < 20


def test_course_with_unknown_lesson_name_is_rejected():
    course = replace(build_lesson_course(LESSONS["start"]), name="nap")
    with pytest.raises(BadInputError, match="is not a lesson"):
        Session(RunOptions(LESSON_MODE), track=course)


@pytest.mark.parametrize("name", mark_soak_after(["lotus-garden", "moon-spiral"], 0))
def test_keyboard_policy_that_passes_lessons_beats_easy_rivals(name):
    driver = DelayedKeyboardDriver(make_drifting_policy(load_cached_circuit(name).circuit))
    session = run_race(name, driver, mode="drift", laps=2, difficulty="easy")
    assert session.game.rank_drivers()[0] == 0


@pytest.mark.soak
def test_easy_rivals_score_about_one_third_of_medium_rivals():
    def sum_rival_points(difficulty):
        sessions = (
            run_race(name, mode="drift", laps=2, difficulty=difficulty)
            for name in ("lotus-garden", "moon-spiral", "powder-pass")
        )
        scores = (score for session in sessions for car_id, score in session.game.scores.items() if car_id != 0)
        return sum(score.banked_points for score in scores)

    ratio = sum_rival_points("easy") / sum_rival_points("medium")
    print(ratio)
    assert 0.25 < ratio < 0.42

"""Each argument of the public API gives a usable result, or a BadInputError that names it."""

import math
from functools import cache
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from arcade_racer import BadInputError, Controls, Reason, Run
from arcade_racer.gym import controls, pixels, state
from arcade_racer.testing import assert_screenshot

MODES = ["race", "highway", "city"]
LINE_METHODS = ["point", "curvature", "edges", "walls", "lanes"]
NON_NUMBERS = [math.nan, np.float32("nan"), "3\0", None]
INFINITIES = [math.inf, -math.inf, 10**400]
UNPRINTABLE_INTEGER = 10**5000  # str() refuses it
SIZE = (160, 90)


@cache
def get_view(mode):
    """Return the player's cached first view in a two-car run of `mode`."""
    return Run(mode, cars=2).view


@pytest.mark.parametrize("method_name", [*LINE_METHODS, "limit"])
@pytest.mark.parametrize("mode", MODES)
def test_view_rejects_ahead_that_is_not_a_number(mode, method_name):
    for value in NON_NUMBERS:
        with pytest.raises(BadInputError) as caught:
            getattr(get_view(mode), method_name)(value)
        assert str(caught.value) == f"ahead: must be a number, not {value!r}"


@pytest.mark.parametrize("method_name", LINE_METHODS)
@pytest.mark.parametrize("mode", ["race", "highway"])
def test_endless_line_rejects_infinite_ahead(mode, method_name):
    view = get_view(mode)
    for value in [view.distance_to_goal, *INFINITIES]:
        with pytest.raises(BadInputError, match=rf"ahead: must be a finite number .*, not {str(value)[:9]}"):
            getattr(view, method_name)(value)
    assert view.limit(view.distance_to_goal) is None


@pytest.mark.parametrize("method_name", [*LINE_METHODS, "limit"])
def test_town_line_treats_infinite_ahead_as_beyond_its_end(method_name):
    method = getattr(get_view("city"), method_name)
    assert method(math.inf) == method(10**400) == method(1e6)
    assert method(-math.inf) == method(-1e6)


@pytest.mark.parametrize("method_name", LINE_METHODS)
@pytest.mark.parametrize("mode", MODES)
def test_huge_ahead_gives_finite_result(mode, method_name):
    for value in (1e18, -1e18, 1e300, -1e300, np.float32(3e38), np.int64(2**62)):
        assert np.isfinite(getattr(get_view(mode), method_name)(value)).all()


@pytest.mark.parametrize("mode", MODES)
def test_coordinates_must_be_finite(mode):
    view = get_view(mode)
    for value in [*NON_NUMBERS, *INFINITIES, 1.7e308]:
        with pytest.raises(BadInputError, match=r"^u: must be"):
            view.point(0, value)
        with pytest.raises(BadInputError, match=r"^x: must be"):
            view.me.to_local(value, 0)
        with pytest.raises(BadInputError, match=r"^y: must be"):
            view.me.to_local(0, value)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("ticks", lambda run, value: run.step(ticks=value)),
        ("steer", lambda run, value: run.step(Controls(steer=value))),
        ("fire", lambda run, value: run.step(Controls(fire=value))),
        ("name", lambda run, value: run.step((Controls(), Reason(value)))),
        ("aim", lambda run, value: run.step((Controls(), Reason("aiming", (value, 0))))),
        ("x", lambda run, value: run.move(value, 0, 0)),
        ("heading", lambda run, value: run.move(0, 0, value)),
        ("ticks", lambda run, value: run.move(0, 0, 0, value)),
        ("size", lambda run, value: run.screenshot((value, 90))),
        ("follow", lambda run, value: run.screenshot(SIZE, follow=value)),
        ("at", lambda run, value: assert_screenshot(run, "expected.png", at=value)),
        ("expected", lambda run, value: assert_screenshot(run, value)),
        ("source", lambda _, value: assert_screenshot(value, "expected.png")),
        ("action", lambda _, value: controls([0, 0, value])),
    ],
)
def test_invalid_argument_is_named_and_does_not_advance_the_run(name, call):
    run = Run("city", host=True, cars=0)
    for value in (math.nan, math.inf, -math.inf, UNPRINTABLE_INTEGER, "a\0.png"):
        with pytest.raises(BadInputError, match=rf"\b{name}\b"):
            call(run, value)
    assert run.time == 0


def test_move_uses_the_parsed_tick_count():
    run = Run("city", host=True, cars=0)
    run.move(*run.view.point(1), run.view.me.heading, ticks="3")
    assert run.time == pytest.approx(3 / 60)


def test_host_car_far_outside_the_town_can_be_observed():
    run = Run("city", host=True, cars=5, record="run.replay")
    with run:
        run.move(100_000, -100_000, 100_000)
        assert np.isfinite(state(run.view)).all()
        assert pixels(run.view).shape == (96, 96, 3)
        assert run.screenshot(SIZE, debug=True).shape == (90, 160, 3)


@pytest.mark.parametrize("name", ["pixels", "levels"])
@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf, -1, "8"])
def test_assert_screenshot_rejects_invalid_tolerance(name, value):
    with pytest.raises(BadInputError, match=f"{name}: must be .*, not '?{value}"):
        assert_screenshot(np.zeros((9, 9, 3), np.uint8), "expected.png", **{name: value})


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("hud", lambda run, value: assert_screenshot(run, "expected.png", hud=value)),
        ("debug", lambda run, value: assert_screenshot(run, "expected.png", debug=value)),
        ("refresh", lambda run, value: assert_screenshot(run, "expected.png", refresh=value)),
        ("hud", lambda run, value: run.screenshot(SIZE, hud=value)),
        ("debug", lambda run, value: run.screenshot(SIZE, debug=value)),
        ("host", lambda _, value: Run("city", host=value)),
        ("host", lambda _, value: gymnasium.make("ArcadeRacer/City-v0", host=value)),
    ],
)
def test_boolean_argument_rejects_other_types(name, call):
    run = Run("highway", cars=1)
    for value in (np.ones(2), np.zeros(0), "no", math.nan, UNPRINTABLE_INTEGER):
        with pytest.raises(BadInputError, match=f"^{name}: must be True or False, not "):
            call(run, value)
    assert not list(Path().glob("*.png"))


def test_boolean_argument_accepts_numpy_bool_and_zero():
    run = Run("highway", cars=1)
    assert_screenshot(run, "expected.png", size=SIZE, hud=False, refresh=np.True_)
    assert_screenshot(run, "expected.png", hud=0, pixels=0, levels=0)
    assert (run.screenshot(SIZE, hud=np.True_) != run.screenshot(SIZE, hud=np.False_)).any()


@pytest.mark.parametrize(
    "source", [np.full((9, 9, 3), math.nan), np.full((9, 9, 3), 256), np.zeros((9, 9)), np.zeros((0, 9, 3))]
)
def test_assert_screenshot_rejects_array_that_is_not_an_image(source):
    assert_screenshot(np.zeros((9, 9, 3), int), "expected.png", refresh=True)
    with pytest.raises(BadInputError, match="source: "):
        assert_screenshot(source, "expected.png")


def test_assert_screenshot_reports_unwritable_path():
    Path("file").touch()
    with pytest.raises(BadInputError, match="cannot be written"):
        assert_screenshot(np.zeros((9, 9, 3), np.uint8), "file/expected.png")

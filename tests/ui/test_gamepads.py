"""Tests driving, menus, hot-plugging and rumble with SDL's virtual gamepads."""

import pygame
import pytest
from msgspec.structs import replace

from arcade_racer.model.events import Event, EventKind
from arcade_racer.modes.registry import MODES
from arcade_racer.ui.input.gamepad import Gamepad
from arcade_racer.ui.input.rumble import RumbleSelector
from arcade_racer.ui.screens.options import OptionsScreen
from arcade_racer.ui.screens.pause import PauseScreen
from arcade_racer.ui.screens.play import PlayScreen
from arcade_racer.ui.screens.results import ResultsScreen
from arcade_racer.ui.screens.run_setup import RunSetupScreen
from arcade_racer.ui.screens.title import TitleScreen
from tests.support.app_runs import drive_to_finish, run_for, start_at_green_light, start_run
from tests.support.gamepads import UNKNOWN_JOYSTICK, VirtualGamepad, load_pygame_sdl
from tests.support.keyboard import choose_items, post_key_events, select_item


@pytest.fixture(autouse=True)
def title_screen(app):
    app.show_screen(TitleScreen(app))


def test_disconnecting_gamepad_pauses_and_reconnected_one_drives(app):
    gamepad = VirtualGamepad(app)
    play_screen = start_at_green_light(app, cars=2)
    gamepad.set_axis("righttrigger", 1)
    assert run_for(app, 0.5)[0].throttle == 1
    assert play_screen.runner.frames[-1].cars[0].reason == "gamepad"

    assert gamepad.disconnect() is PauseScreen
    paused_tick = play_screen.runner.session.world.tick
    gamepad = VirtualGamepad(app)
    assert (type(app.screen), play_screen.runner.session.world.tick) == (PauseScreen, paused_tick)
    assert gamepad.press_buttons("start") is PlayScreen
    assert run_for(app, 0.2)[0].throttle == 0  # the old gamepad's held trigger no longer counts
    gamepad.set_axis("righttrigger", 1)
    assert run_for(app, 0.2)[0].throttle == 1


def test_triggers_and_stick_are_analogue_beyond_dead_zone(app):
    app.update_settings(steering_assist=False)
    gamepad = VirtualGamepad(app)
    start_at_green_light(app, cars=2)

    def sample_controls(axis_name, value):
        """Move an axis to `value`, and return the player's controls once they have settled."""
        gamepad.set_axis(axis_name, value)
        return run_for(app, 0.15)[0]

    steer_values = [sample_controls("leftx", value).steer for value in (0.1, -0.1, -0.3, -0.6, -0.96, 1)]
    assert steer_values[:2] == [0, 0]
    assert 0 < steer_values[2] < 0.2 < steer_values[3] < 0.6
    assert steer_values[4:] == [1, -1]
    app.update_settings(dead_zone_percent=40)
    assert sample_controls("leftx", 0.3).steer == 0
    assert [sample_controls("righttrigger", value).throttle for value in (0.04, 0.5, 0.96)] == [0, 0.5, 1]
    assert sample_controls("lefttrigger", 0.5).brake == 0.5


def test_gamepad_operates_menus_and_hints_show_its_buttons(app):
    gamepad = VirtualGamepad(app)
    assert gamepad.press_buttons("dpdown", "dpdown", "dpdown", "a", "dpdown", "a") is RunSetupScreen
    gamepad.set_axis("leftx", 1)
    gamepad.set_axis("leftx", 0.7)
    gamepad.set_axis("leftx", 0)
    assert app.settings.track == "mesa-eight"
    assert app.screen.build_items()[-1].value == "B"
    assert gamepad.press_buttons("b", "b", "b", "b") is TitleScreen
    assert app.is_running
    assert gamepad.press_buttons("dpup", "a") is OptionsScreen
    assert ("Throttle", ["RT", "RB"]) in app.get_key_hints(MODES["race"])


def test_handbrake_button_neither_pauses_nor_dismisses_results(app):
    gamepad = VirtualGamepad(app)
    start_run(app, cars=2)
    assert gamepad.press_buttons("b", "a") is PlayScreen
    drive_to_finish(app, "ace")
    assert gamepad.press_buttons("b", "a") is ResultsScreen


def test_crash_rumbles_gamepad_only_if_enabled(app, monkeypatch):
    effects = []
    original_play_rumble = Gamepad.play_rumble

    def record_rumble(gamepad, *effect):
        effects.append(effect)
        original_play_rumble(gamepad, *effect)

    monkeypatch.setattr(Gamepad, "play_rumble", record_rumble)
    gamepad = VirtualGamepad(app)
    for is_enabled in (False, True):
        app.update_settings(rumble=is_enabled)
        play_screen = start_at_green_light(app, "time-trial")
        gamepad.set_axis("righttrigger", 1)
        while not any(event.kind == "wall" for frame in play_screen.runner.frames for event in frame.events):
            play_screen.update(1 / 15)
        max_intensity = max((effect[0] for effect in effects), default=0)
        assert (max_intensity > 0.5) == is_enabled
        play_screen.finish_run()


def test_blast_rumble_falls_with_distance_and_smash_rumbles_only_its_car(app):
    frame = app.screen.backdrop.frames[-1]
    player_id = frame.focus_car_id
    car = frame.cars[player_id]

    def get_intensity(kind, car_id, distance_m, value):
        """Return the player's low-frequency rumble for an event `distance_m` away."""
        event = Event(kind, car_id, car.x + distance_m, car.y, value=value)
        effect = RumbleSelector().select_effect([replace(frame, tick=1, events=(event,))], player_id, 0.0)
        return effect.low_frequency if effect else 0

    inside, near, far = (get_intensity(EventKind.BLAST, -1, distance_m, 4.0) for distance_m in (3, 12, 40))
    assert 1 == inside > near > far == 0
    assert get_intensity(EventKind.SMASH, player_id, 0, 14) > get_intensity(EventKind.SMASH, player_id, 0, 2) > 0
    assert get_intensity(EventKind.SMASH, player_id + 1, 0, 14) == 0


def test_unmapped_joystick_drives_and_its_axis_can_be_bound(app):
    joystick = VirtualGamepad(app, UNKNOWN_JOYSTICK)
    joystick.set_hat(pygame.HAT_DOWN)
    joystick.set_hat(pygame.HAT_CENTERED)
    assert app.screen.selected_index == 1
    choose_items(app, "Options", "Keys and buttons")
    app.screen.selected_index = 3
    joystick.press_buttons("a")
    joystick.set_axis("righty", -1)
    assert app.bindings.get_input_name("pad-1", "throttle") == "axis4-"
    start_at_green_light(app, cars=2)
    joystick.set_axis("leftx", -1)
    controls = run_for(app, 0.15)[0]
    assert controls.throttle == 1
    assert controls.steer > 0


@pytest.mark.parametrize(
    ("axis_name", "rest_value", "input_name", "buttons"),
    [("lefty", 1, "axis2-", "ab"), ("lefty", -1, "axis2+", "ab"), ("leftx", 1, "axis1-", "")],
)
def test_pedal_on_stick_axis_has_full_range_and_does_not_operate_menus(app, axis_name, rest_value, input_name, buttons):
    joystick = VirtualGamepad(app, UNKNOWN_JOYSTICK, buttons, **{axis_name: rest_value})
    for value in (0.9, -1, 1):
        joystick.set_axis(axis_name, value * rest_value)
        assert app.screen.selected_index == 0
    app.update_settings(bindings={"pad-1": {"throttle": input_name}}, dead_zone_percent=5, steering_assist=False)
    start_at_green_light(app, cars=2)
    for value, expected_throttle in ((1, 0), (0, 0.5), (-1, 1)):
        joystick.set_axis(axis_name, value * rest_value)
        controls = run_for(app, 0.1)[0]
        assert (controls.throttle, controls.steer) == (pytest.approx(expected_throttle, abs=0.02), 0)


def test_wheel_connected_at_full_lock_steers(app):
    wheel = VirtualGamepad(app, UNKNOWN_JOYSTICK, leftx=1)
    wheel.set_axis("leftx", 0.9)
    start_at_green_light(app, cars=2)
    wheel.set_axis("leftx", -1)
    assert run_for(app, 0.15)[0].steer > 0


def test_sdl_hints_enable_bluetooth_rumble_and_positional_buttons():
    hints = (b"JOYSTICK_HIDAPI_PS4_RUMBLE", b"JOYSTICK_HIDAPI_PS5_RUMBLE", b"GAMECONTROLLER_USE_BUTTON_LABELS")
    assert [load_pygame_sdl().SDL_GetHint(b"SDL_" + hint) for hint in hints] == [b"1", b"1", b"0"]


@pytest.mark.parametrize("player_index", [0, 1])
def test_reconnected_gamepad_returns_to_its_player(app, player_index):
    gamepads = [VirtualGamepad(app), VirtualGamepad(app)]
    start_at_green_light(app, cars=2, players=2)
    assert gamepads[player_index].disconnect() is PauseScreen
    gamepads[player_index] = VirtualGamepad(app)
    select_item(app, "Resume")
    gamepads[1 - player_index].press_buttons("a")
    gamepads[player_index].set_axis("righttrigger", 1)
    assert [controls.throttle for controls in run_for(app, 0.1)] == [player_index == 0, player_index == 1]
    post_key_events("UP" if player_index == 0 else "W")
    assert [controls.throttle for controls in run_for(app, 0.1)] == [1, 1]

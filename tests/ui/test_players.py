"""Tests local multiplayer: the lobby, input assignment, split-screen views and results."""

import pygame
import pytest

from arcade_racer.cli import main
from arcade_racer.hud.frame_renderer import FrameRenderer
from arcade_racer.model.frame import FRAME_HISTORY_TICKS
from arcade_racer.render.scene import DisplayOptions
from arcade_racer.replay.reader import Recording
from arcade_racer.session.verify import verify_recording
from arcade_racer.ui.input.human_driver import InputAssignment, assign_default_inputs
from arcade_racer.ui.screens.lobby import LobbyScreen
from arcade_racer.ui.screens.play import PlayScreen
from arcade_racer.ui.screens.results import ResultsScreen
from arcade_racer.ui.screens.title import TitleScreen
from tests.support.app_runs import drive_to_finish, run_for, start_at_green_light, start_run
from tests.support.gamepads import VirtualGamepad
from tests.support.keyboard import choose_items, post_key_events, press_keys, select_item


def open_lobby(app, mode_label, player_count):
    """Navigate from the title screen to a mode's lobby, and return the class of the current screen."""
    choose_items(app, "Free play", mode_label)
    return press_keys(select_item(app, "Players"), *["RIGHT"] * (player_count - 1), "RETURN")


def test_four_players_join_and_each_gets_separate_controls_and_view(app):
    app.show_screen(TitleScreen(app))
    first_gamepad = VirtualGamepad(app)
    second_gamepad = VirtualGamepad(app)
    assert open_lobby(app, "Battle", 4) is LobbyScreen
    second_gamepad.press_buttons("a", "dpright", "y", "dpup", "dpup", "dpright", "dpdown", "dpleft", "dpright", "a")
    press_keys(app, "UP", "W", "C", "W")
    first_gamepad.press_buttons("a")
    assert app.joined_inputs == [
        InputAssignment(1, None),
        InputAssignment(None, "player-2"),
        InputAssignment(None, "player-1"),
        InputAssignment(0, None),
    ]
    assert first_gamepad.press_buttons("start") is PlayScreen

    world = app.screen.runner.session.world
    rearmost_spawns = sorted(world.spawns_by_id.values(), key=lambda spawn: -spawn.s)[-4:]
    names_and_bodies = [(spawn.get_display_name(4), spawn.spec.body) for spawn in rearmost_spawns]
    assert names_and_bodies == [("BA", "rally"), ("P2", "gt"), ("P3", "gt"), ("P4", "gt")]
    run_for(app, 3.1)
    second_gamepad.set_axis("righttrigger", 1)
    first_gamepad.set_button("x", down=True)
    post_key_events("LEFT", "X", "S")
    player_controls = run_for(app, 0.3)[:4]
    actual = [(controls.throttle, controls.steer > 0.1, controls.brake, controls.fire) for controls in player_controls]
    assert actual == [(1, False, 0, False), (0, True, 0, False), (0, False, 1, True), (0, False, 0, True)]

    frames = app.screen.runner.frames
    views = FrameRenderer(world.road).draw(pygame.Surface((1280, 720), depth=32), frames)
    assert [area.topleft for area, _ in views] == [(0, 0), (643, 0), (0, 363), (643, 363)]
    for (_, viewport), car in zip(views, frames[-1].cars.values(), strict=False):
        assert viewport.to_screen(car.x, car.y) == pytest.approx((318, 178), abs=12)


def test_typing_name_does_not_trigger_lobby_actions(app):
    app.show_screen(TitleScreen(app))
    open_lobby(app, "Race", 2)
    press_keys(app, "W", "UP")
    for key_name in ("PERIOD", *"CARAX", "BACKSPACE"):
        text = {"PERIOD": ".", "BACKSPACE": ""}.get(key_name, key_name)
        post_key_events(key_name)
        pygame.event.post(pygame.Event(pygame.TEXTINPUT, text=text))
        post_key_events(key_name, down=False)
    assert press_keys(app, "RETURN") is LobbyScreen
    assert (app.settings.names[:2], len(app.joined_inputs)) == (("", "CARA"), 2)


def test_empty_lobby_starts_two_keyboard_players(app):
    app.show_screen(TitleScreen(app))
    open_lobby(app, "Highway", 2)
    assert press_keys(app, "RETURN") is PlayScreen
    post_key_events("W", "PERIOD")
    first, second = run_for(app, 0.3)[:2]
    assert (first.throttle, first.fire, second.throttle, second.fire) == (1, False, 0, True)


@pytest.mark.parametrize(
    ("player_count", "gamepad_count", "expected_indices"), [(2, 1, [0, 1]), (4, 2, [2, 3, 0, 1]), (3, 3, [0, 1, 2])]
)
def test_default_inputs_give_gamepads_first_to_players_without_keys(player_count, gamepad_count, expected_indices):
    assignments = assign_default_inputs(player_count, gamepad_count)
    assert [assignment.gamepad_index for assignment in assignments] == expected_indices


def test_two_keyboard_players_have_separate_keys_and_views(app):
    runner = start_at_green_light(app, cars=2, players=2).runner
    post_key_events("UP", "RSHIFT", "A")
    first, second = run_for(app, 1.5)
    assert (first.throttle, first.boost, second.throttle, second.boost) == (0, False, 1, True)
    assert first.steer == 1 > abs(second.steer)

    surface = pygame.Surface((1280, 720), depth=32)
    views = FrameRenderer(runner.session.world.road).draw(surface, runner.frames, display=DisplayOptions(shake=False))
    cars = runner.frames[-1].cars
    assert [area.left for area, _ in views] == [0, 643]
    first_viewport, second_viewport = (viewport for _, viewport in views)
    assert first_viewport.to_screen(cars[0].x, cars[0].y) == pytest.approx((318, 360), abs=2)
    assert second_viewport.is_visible(cars[1].x, cars[1].y, margin_m=-5)
    assert not second_viewport.is_visible(cars[0].x, cars[0].y)


@pytest.mark.parametrize("mode", ["race", "drift"])
def test_results_wait_for_both_players_and_replay_verifies_in_split_screen(app, mode):
    start_run(app, mode, cars=2, players=2)
    play_screen = drive_to_finish(app, "easy", "ace")
    assert press_keys(app, "UP") is ResultsScreen
    assert all(timer.finish_time for timer in play_screen.runner.session.game.lap_timers.values())
    assert app.screen.build_page().heading == "P2 WINS!"
    assert not app.records_file.path.exists()
    with Recording(play_screen.recording_path, pytest.fail) as recording:
        assert verify_recording(recording).difference is None
        frames = recording.read_window(300, FRAME_HISTORY_TICKS)
        views = FrameRenderer(recording.road).draw(pygame.Surface((320, 180)), frames)
        assert len(views) == 2


@pytest.mark.parametrize("arguments", [["city"], ["highway"], ["race", "--cars", "2"], ["race", "--driver", "racer"]])
def test_unsupported_player_count_is_rejected(arguments, capsys):
    assert main(["play", *arguments, "--players", "3"]) == 2
    assert "--players: " in capsys.readouterr().err

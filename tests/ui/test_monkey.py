"""Monkey tests: seeded random input must not crash. Navigation keys are the likeliest, so that screens change."""

import time
from collections import Counter
from random import Random

import pygame
import pytest

from arcade_racer.ui.input.device import KEY_NAMES
from arcade_racer.ui.input.gamepad import AXIS_NAMES, BUTTON_NAMES
from arcade_racer.ui.screens.play import PlayScreen
from arcade_racer.ui.screens.title import TitleScreen
from tests.support.desktop import GameProcess
from tests.support.gamepads import VirtualGamepad

COMMON_KEYS = ["Return"] * 4 + ["Down", "Up"] * 4 + ["Escape"] * 3 + ["Left", "Right"] * 2
RARE_KEYS = [*"abcdefghijklmnopqrstuvwxyz0123", "space", "Tab", "BackSpace", "Delete", "comma", "period", "Home", "End"]
RARE_KEYS += ["F3", "F11", "Shift_L", *(f"ctrl+{letter}" for letter in "zyscvno")]
COMMON_SCANCODES = [pygame.KSCAN_RETURN, pygame.KSCAN_DOWN, pygame.KSCAN_UP, pygame.KSCAN_ESCAPE, pygame.KSCAN_RIGHT]
MOUSE_ACTIONS = [("click", 1)] * 4 + [("click", 3), ("click", 4), ("mousedown", 1), ("mouseup", 1)]
DISABLE_QUIT_PRELUDE = "from arcade_racer.ui.app import App\nApp.quit = lambda app: None\n"


def end_game_early(game):
    """Make a circuit or taxi game end on its next tick. Other games are unaffected."""
    if hasattr(game, "lap_timers"):
        for timer in game.lap_timers.values():
            timer.finish_time = 0.01
    elif hasattr(game, "fares"):
        game.fares.seconds_left = 0


def post_random_event(rng):
    """Post a random key press and release, or a random mouse event."""
    if rng.random() < 0.6:
        scancode = rng.choice(rng.choice((COMMON_SCANCODES, COMMON_SCANCODES, sorted(KEY_NAMES))))
        for event_type in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.event.post(pygame.Event(event_type, scancode=scancode, key=0, mod=0, unicode=""))
    else:
        event_type = rng.choice((pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP, pygame.MOUSEMOTION))
        position = rng.randrange(-20, 660), rng.randrange(-20, 380)
        pygame.event.post(pygame.Event(event_type, pos=position, button=rng.choice((1, 1, 1, 3))))


@pytest.mark.soak
def test_random_input_and_resizes_in_real_window_do_not_crash(desktop_environment, tmp_path):
    rng = Random(1)
    screen_counts = Counter()
    window_size = (1280, 720)
    environment = desktop_environment | {"SDL_AUDIODRIVER": "dummy"}
    with GameProcess(environment, tmp_path, prelude=DISABLE_QUIT_PRELUDE) as game:
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            sample = rng.random()
            if sample < 0.01:
                window_size = rng.randint(300, 1600), rng.randint(200, 900)
                game.run_xdotool("windowsize", game.window_id, *window_size)
            elif sample < 0.35:
                action = rng.choice(MOUSE_ACTIONS)
                game.run_xdotool("mousemove", "--window", game.window_id, *map(rng.randrange, window_size), *action)
            else:
                command = rng.choice(("key",) * 8 + ("keydown", "keyup"))
                game.run_xdotool(command, rng.choice(rng.choice((COMMON_KEYS, RARE_KEYS))))
            screen_counts[game.read_state()["screen"]] += 1
        game.run_xdotool("windowsize", game.window_id, 1000, 600)
        game.wait_until(lambda state: state["size"] == [1000, 600])  # the game still responds
    print(screen_counts)
    expected_screens = {"TitleScreen", "PlayScreen", "PauseScreen", "RunSetupScreen", "OptionsScreen", "EditorScreen"}
    assert screen_counts.keys() >= expected_screens


@pytest.mark.parametrize(
    ("seed", "frame_count"), [(1, 150), *(pytest.param(seed, 1000, marks=pytest.mark.soak) for seed in range(2, 8))]
)
def test_bursts_of_random_events_within_one_frame_do_not_crash(app, seed, frame_count):
    rng = Random(seed)
    visited_screens = set()
    gamepads = []
    for frame_index in range(frame_count):
        if frame_index % 50 == 0:  # otherwise the editor, which asks before exiting, would get most frames
            app.screen.on_close()
            app.show_screen(TitleScreen(app))
            app.screen.select_item(rng.randrange(len(app.screen.build_items())))
        if isinstance(app.screen, PlayScreen) and rng.random() < 0.2:
            end_game_early(app.screen.runner.session.game)
        for _ in range(rng.choice((1, 1, 4))):
            post_random_event(rng)
        if rng.random() < 0.02:
            if len(gamepads) > 1:
                gamepads.pop(rng.randrange(len(gamepads))).disconnect()
            else:
                gamepads.append(VirtualGamepad(app))
        elif gamepads and rng.random() < 0.2:
            rng.choice(gamepads).press_buttons(rng.choice(BUTTON_NAMES))
            rng.choice(gamepads).set_axis(rng.choice(AXIS_NAMES), rng.choice((0, 0, 1, rng.random())))
        app.run_frame(rng.choice((0, 1 / 60, 0.5)))
        visited_screens.add(type(app.screen).__name__)
    print(visited_screens)
    assert len(visited_screens) >= 4

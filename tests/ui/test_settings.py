"""Tests key bindings, the rebinding screen, the options menu and mouse navigation."""

import pygame
import pytest

from arcade_racer.modes.registry import MODES
from arcade_racer.storage.saves import SaveFile, Settings
from arcade_racer.ui.input.bindings import ACTION_LABELS, COLUMNS, Bindings
from arcade_racer.ui.screens.options import OptionsScreen
from arcade_racer.ui.screens.pause import PauseScreen
from arcade_racer.ui.screens.play import PlayScreen
from arcade_racer.ui.screens.rebinding import RebindingScreen
from arcade_racer.ui.screens.run_setup import RunSetupScreen
from arcade_racer.ui.screens.title import TitleScreen
from tests.support.app_runs import run_for, start_at_green_light
from tests.support.keyboard import choose_items, click_item, get_item_index, post_key_events, press_keys, select_item


@pytest.fixture
def rebinding_screen(app):
    app.show_screen(TitleScreen(app))
    assert choose_items(app, "Options", "Keys and buttons") is RebindingScreen
    return app.screen


def test_default_bindings_have_no_conflicts():
    assert not any(Bindings({}).find_conflicts(column, action) for column in COLUMNS for action in ACTION_LABELS)


def test_saved_bindings_take_priority_over_default_missile_keys(app):
    app.update_settings(
        bindings={"keys-1": {"fire": "V"}, "pad-1": {"boost": "rightstick"}, "player-1": {"boost": "M"}}
    )
    assert not any(app.bindings.find_conflicts(column, action) for column in COLUMNS for action in ACTION_LABELS)
    assert app.bindings.get_input_names(COLUMNS, "special") == ["I", "dpup", "V"]
    assert ("Missile", ["I"]) in app.get_key_hints(MODES["highway"])
    app.show_screen(TitleScreen(app))
    choose_items(app, "Free play", "Highway", "Start")
    for key_name, expected_switches in (("V", (True, False)), ("I", (True, True))):
        post_key_events(key_name)
        controls = run_for(app, 0.1)[0]
        assert (controls.fire, controls.special) == expected_switches


def test_conflicting_missile_key_is_accepted_with_warning(app, rebinding_screen):
    press_keys(app, *["DOWN"] * list(ACTION_LABELS).index("special"), "RETURN", "X")
    assert rebinding_screen.get_warning() == "X is both Missile and Fire"


def test_rebound_key_is_saved_shown_in_hints_and_drives(app, rebinding_screen):
    press_keys(app, "RIGHT", "RETURN", "E")
    assert SaveFile("settings.json", Settings, pytest.fail).value.bindings == {"keys-2": {"throttle": "E"}}
    assert app.get_key_hints(MODES["race"])[0] == ("Drive", ["Arrows", "EASD"])
    start_at_green_light(app, cars=2)
    post_key_events("W")
    assert run_for(app, 0.1)[0].throttle == 0
    post_key_events("E")
    assert run_for(app, 0.1)[0].throttle == 1


def test_binding_warning_is_shown_until_resolved(app, rebinding_screen):
    assert rebinding_screen.get_warning() == ""
    press_keys(app, "RETURN", "X")
    assert rebinding_screen.get_warning() == "X is both Throttle and Fire"
    press_keys(app, "DELETE", "RIGHT", "DELETE")
    assert rebinding_screen.get_warning() == "Throttle has no key"
    press_keys(app, *["RIGHT"] * 4, "RETURN", "R")
    assert rebinding_screen.get_warning() == "R is both P1 Throttle and Restart"
    click_item(app, "Reset all")
    click_item(app, "Reset")
    assert (rebinding_screen.get_warning(), app.settings.bindings) == ("", {})


def test_escape_double_press_or_timeout_leaves_binding_unchanged(app, rebinding_screen):
    assert press_keys(app, "RETURN", "ESCAPE", "RETURN", "RETURN") is RebindingScreen
    rebinding_screen.update(6)
    assert press_keys(app, "E", "ESCAPE") is OptionsScreen
    assert app.settings.bindings == {}


def test_pause_and_restart_can_be_rebound_and_escape_still_pauses(app):
    app.update_settings(bindings={"keys-1": {"pause": "O", "restart": "", "boost": "R"}})
    play_screen = start_at_green_light(app, cars=2)
    screens = [press_keys(app, key_name) for key_name in ("P", "R", "O", "O", "ESCAPE", "R")]
    assert screens == [PlayScreen, PlayScreen, PauseScreen, PlayScreen, PauseScreen, PauseScreen]
    assert not play_screen.has_ended


def test_brake_overrides_automatic_throttle(app):
    app.update_settings(auto_throttle=True)
    start_at_green_light(app, cars=2)
    assert run_for(app, 0.1)[0].throttle == 1
    post_key_events("DOWN")
    assert (run_for(app, 0.1)[0].throttle, run_for(app, 0.1)[0].brake) == (0, 1)


def test_mouse_alone_changes_settings_selects_track_and_starts(app):
    app.show_screen(TitleScreen(app))
    assert click_item(app, "Options") is OptionsScreen
    click_item(app, "Music volume", step=-1)
    click_item(app, "HUD size")
    click_item(app, "Speed")
    assert (app.settings.music, app.display_options.hud_scale, app.display_options.mph) == (7, 1.1, True)
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(5, 5), button=pygame.BUTTON_RIGHT))
    click_item(app, "Free play")
    assert click_item(app, "Race") is RunSetupScreen
    thumbnail_area, _ = app.screen._thumbnails[2]
    app.screen.on_mouse(pygame.MOUSEBUTTONDOWN, thumbnail_area.center)
    assert click_item(app, "Start") is PlayScreen
    assert app.screen.runner.session.track.name == "Neon Blocks"


@pytest.mark.parametrize("mode_label", ["Drift", "Battle"])
def test_double_click_does_not_reach_next_screen(app, mode_label, monkeypatch):
    monkeypatch.setattr("arcade_racer.ui.app.DOUBLE_CLICK_S", 1000)  # independent of the machine's speed
    app.show_screen(TitleScreen(app))
    choose_items(app, "Free play")
    position = app.screen.click_targets[get_item_index(app, mode_label)].area.center
    for _ in range(2):
        pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=pygame.BUTTON_LEFT))
        app.run_frame(0)
    assert any(target.area.collidepoint(position) for target in app.screen.click_targets)
    assert (type(app.screen), app.settings) == (RunSetupScreen, Settings())


def test_quitting_from_pause_takes_two_presses(app):
    start_at_green_light(app, cars=2)
    press_keys(app, "ESCAPE", "Q")
    assert app.is_running
    press_keys(app, "Q")
    assert not app.is_running


def test_held_arrow_repeats_and_volume_stops_at_zero(app):
    app.show_screen(TitleScreen(app))
    choose_items(app, "Options")
    select_item(app, "Music volume")
    post_key_events("LEFT")
    for _ in range(15):
        app.run_frame(0.1)
    assert app.settings.music == 0


@pytest.mark.parametrize(("sharpness", "expected_height"), [("sharp", 2160), ("auto", 1080), ("fast", 720)])
def test_sharpness_sets_surface_height_in_4k_window(app, sharpness, expected_height):
    app.window._window.size = 3840, 2160
    pygame.event.pump()
    app.update_settings(sharpness=sharpness)
    assert app.window.get_surface().height == expected_height
    assert app.window.to_surface_position((1920, 1080)) == (expected_height * 16 / 9 / 2, expected_height / 2)

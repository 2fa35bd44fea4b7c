"""Tests of where each flow leads when its run is left."""

import pytest

from arcade_racer.modes.drift.lessons import LESSONS
from arcade_racer.ui.screens.pause import PauseScreen
from arcade_racer.ui.screens.title import ExtrasScreen, TitleScreen
from tests.support.keyboard import choose_items, press_keys

FIRST_LESSON = f"1. {next(iter(LESSONS.values())).title}"


@pytest.mark.parametrize(
    ("menu_path", "start_label", "setup_label"),
    [
        (["Career"], "Start", "Career map"),
        (["Daily run"], "Start", "Daily run"),
        (["Free play", "Drift"], "Start", "Choose a track"),
        (["Free play", "Championship"], "Start race 1 of 4", "Back to the cup"),
        (["Free play", "Drift school"], FIRST_LESSON, "Choose a lesson"),
        (["Free play", "Drift school", "Corner lab"], "Drive the corner", "Choose a corner"),
    ],
)
def test_leaving_run_retraces_menus_that_started_it(app, menu_path, start_label, setup_label):
    app.show_screen(TitleScreen(app))
    choose_items(app, *menu_path)
    setup_menu_class = type(app.screen)
    choose_items(app, start_label)
    assert press_keys(app, "ESCAPE") is PauseScreen
    choose_items(app, setup_label)
    assert type(app.screen) is setup_menu_class
    for expected_label in reversed(menu_path):
        press_keys(app, "ESCAPE")
        assert app.screen.build_items()[app.screen.selected_index].label == expected_label
    assert type(app.screen) is TitleScreen


def test_editor_opened_from_extras_exits_to_extras(app):
    app.show_screen(TitleScreen(app))
    choose_items(app, "Extras", "Track editor")
    assert type(app.screen).__name__ == "EditorScreen"
    assert press_keys(app, "ESCAPE") is ExtrasScreen

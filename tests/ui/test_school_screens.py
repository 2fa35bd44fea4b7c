"""Tests the drift school's screens: passing and failing lessons, and the repeating corner lab."""

import shutil

import pytest

from arcade_racer.modes.drift.corners import CORNER_SUITE, build_corner_course
from arcade_racer.replay.reader import Recording
from arcade_racer.session.verify import verify_recording
from arcade_racer.ui.flows.school import create_school_menu
from arcade_racer.ui.screens.lab import CornerLabScreen, CornerSuiteScreen, RetryScreen
from arcade_racer.ui.screens.play import PlayScreen
from arcade_racer.ui.screens.results import ResultsScreen
from arcade_racer.ui.screens.school import LessonResultsScreen, SchoolScreen
from arcade_racer.ui.screens.title import TitleScreen
from tests.support.delayed_keyboard import DelayedKeyboardDriver, make_drifting_policy
from tests.support.keyboard import choose_items, click_item, press_keys
from tests.support.paths import FIXTURES
from tests.support.scenario import FixedControlsDriver


@pytest.fixture(autouse=True)
def school_screen(app):
    app.show_screen(create_school_menu(TitleScreen(app)))


def drive_whole_run(app, driver=None):
    """Finish the run with `driver`, by default a good drifter, skip the input lockout, and return the play screen."""
    play_screen = app.screen
    session = play_screen.runner.session
    session.player_drivers[0] = driver or DelayedKeyboardDriver(make_drifting_policy(session.world.road))
    while app.screen is play_screen:
        play_screen.update(1 / 15)
    app.run_frame(0.8)
    return play_screen


def test_passed_lesson_is_saved_verifies_and_leads_to_next(app):
    assert press_keys(app, "RETURN") is PlayScreen
    play_screen = drive_whole_run(app)
    assert type(app.screen) is LessonResultsScreen
    assert app.school_file.value.passed == ("start",)
    with Recording(play_screen.recording_path, pytest.fail) as recording:
        assert verify_recording(recording).difference is None
    assert press_keys(app, "RETURN") is PlayScreen
    assert app.screen.runner.session.track.name == "hold"
    assert press_keys(app, "ESCAPE") is not PlayScreen
    assert choose_items(app, "Choose a lesson") is SchoolScreen


def test_failed_lesson_is_not_saved_and_enter_retries(app):
    assert click_item(app, "4. Swap sides") is PlayScreen
    drive_whole_run(app, FixedControlsDriver(handbrake=True))
    assert (app.screen.build_page().heading, app.school_file.value.passed) == ("NOT YET", ())
    assert press_keys(app, "RETURN") is PlayScreen
    assert app.screen.runner.session.track.name == "swap"


def test_format_1_school_file_selects_first_unpassed_lesson(app, data_directory):
    data_directory.mkdir(parents=True, exist_ok=True)
    shutil.copy(FIXTURES / "school-format-1.json", data_directory / "school.json")
    screen = create_school_menu(TitleScreen(app))
    assert [item.value for item in screen.build_items()[:5]] == ["Passed", "Passed", "", "", ""]
    assert screen.selected_index == 2


def test_corner_repeats_until_stopped_or_idle(app):
    assert choose_items(app, "Corner lab", "Drive it on repeat") is PlayScreen
    drive_whole_run(app)
    assert type(app.screen) is RetryScreen
    app.run_frame(0.8)
    drive_whole_run(app)
    assert press_keys(app, "ESCAPE") is ResultsScreen
    assert press_keys(app, "R") is PlayScreen
    drive_whole_run(app, FixedControlsDriver())
    assert type(app.screen) is ResultsScreen
    app.run_frame(0.8)
    assert choose_items(app, "Choose a corner") is CornerLabScreen
    assert press_keys(app, "ESCAPE") is SchoolScreen


def test_corner_suite_restarts_automatically(app, monkeypatch):
    monkeypatch.setattr(
        "arcade_racer.ui.screens.lab.iter_lab_corners",
        lambda: iter([build_corner_course("", CORNER_SUITE["r15-45-left"])]),
    )
    assert choose_items(app, "Corner lab", "Watch a daredevil") is CornerSuiteScreen
    first_screen = app.screen
    for _ in range(900):
        if app.screen is first_screen:
            first_screen.update(1 / 60)
    assert first_screen.cases[0].is_over
    assert type(app.screen) is CornerSuiteScreen
    assert app.screen is not first_screen

"""Navigates a `GameProcess` from the title screen through every mode, the editor and the replay viewer."""

from arcade_racer.core.units import seconds_to_ticks
from arcade_racer.ui.screens.school import ORDERED_LESSONS

FREE_PLAY = ("Free play", "FreePlayScreen")
SCHOOL = ("Drift school", "SchoolScreen")
START = ("Start", "PlayScreen")
RUN_SETUP = "RunSetupScreen"
# For each kind of run, the label of each menu item to click and the class name of the screen that follows.
MENU_PATHS = {
    "career": (("Career", "CareerMapScreen"), START),
    "daily": (("Daily run", "DailyRunScreen"), START),
    **{mode: (FREE_PLAY, (mode, RUN_SETUP), START) for mode in ("Highway", "Race", "Drift", "Taxi", "Getaway")},
    "time trial": (FREE_PLAY, ("Race", RUN_SETUP), ("Kind", RUN_SETUP), START),
    "cup": (FREE_PLAY, ("Championship", "ChampionshipScreen"), ("Start race 1 of 4", "PlayScreen")),
    "lesson": (FREE_PLAY, SCHOOL, (f"1. {ORDERED_LESSONS[0].title}", "PlayScreen")),
    "lab": (FREE_PLAY, SCHOOL, ("Corner lab", "CornerLabScreen"), ("Drive the corner", "PlayScreen")),
    "two players": (FREE_PLAY, ("Battle", RUN_SETUP), ("Players", RUN_SETUP), ("Start", "LobbyScreen"), START),
}


def visit_all_screens(game, seconds=0.3):
    """Drive each run in `MENU_PATHS` for `seconds`, open the other screens, and return to the title screen."""
    for name, steps in MENU_PATHS.items():
        for label, screen_name in steps:
            game.click_item(label, expected_screen=screen_name)
        player_count = 2 if name == "two players" else 1
        _drive_forwards(game, player_count, 0.3 if name == "lab" else seconds)
        if game.read_state()["screen"] == "PlayScreen":
            game.press_key("Escape", expected_screen="PauseScreen")
        game.click_item("Title screen", expected_screen="TitleScreen")

    game.click_item("Options", expected_screen="OptionsScreen")
    game.click_item("Back", expected_screen="TitleScreen")
    game.click_item("Extras", expected_screen="ExtrasScreen")
    for label, screen_name in (("Track editor", "EditorScreen"), ("High scores", "HighScoresScreen")):
        game.click_item(label, expected_screen=screen_name)
        game.press_key("Escape", expected_screen="ExtrasScreen")
    game.click_item("Replays", expected_screen="ReplayBrowserScreen")
    game.run_xdotool("key", *["Down"] * 5)  # selects a recording in a town
    game.press_key("Return", expected_screen="ReplayViewerScreen")
    game.wait_until(lambda state: state["tick"] > seconds_to_ticks(seconds / 2))
    for screen_name in ("ReplayBrowserScreen", "ExtrasScreen", "TitleScreen"):
        game.press_key("Escape", expected_screen=screen_name)


def _drive_forwards(game, player_count, duration_s):
    """Hold both players' throttle keys until the cars have moved for `duration_s` or the run ends."""
    game.run_xdotool("keydown", "Up", "keydown", "w")
    moving_state = game.wait_until(lambda state: state["throttle"] == 1 and min(state["speeds"][:player_count]) > 3)
    end_tick = moving_state["tick"] + seconds_to_ticks(duration_s)
    game.wait_until(lambda state: state["screen"] != "PlayScreen" or state["tick"] > end_tick)
    game.run_xdotool("keyup", "Up", "keyup", "w")

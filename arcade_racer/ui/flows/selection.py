"""Selects the flow for a menu entry, or for a run that is started without a menu."""

from collections.abc import Callable

from arcade_racer.modes.career.challenges import Challenge
from arcade_racer.modes.registry import CORNER_LAB_MODE, LESSON_MODE
from arcade_racer.ui.app import App
from arcade_racer.ui.flows.challenge import (
    ChallengeFlow,
    create_career_map,
    create_daily_run_menu,
    start_next_challenge,
)
from arcade_racer.ui.flows.championship import create_championship_menu
from arcade_racer.ui.flows.corner_lab import CornerLabFlow, create_corner_lab_menu
from arcade_racer.ui.flows.free_play import FreePlayFlow, create_run_setup_menu
from arcade_racer.ui.flows.school import SchoolFlow, create_school_menu
from arcade_racer.ui.screen import Screen
from arcade_racer.ui.screens.menu import MenuScreen
from arcade_racer.ui.screens.play import Flow
from arcade_racer.ui.screens.title import CAREER, CHAMPIONSHIP, CONTINUE, DAILY

# A mode that is in neither table belongs to free play.
MENU_FACTORIES_BY_ENTRY: dict[str, Callable[[MenuScreen], Screen]] = {
    CAREER: create_career_map,
    DAILY: create_daily_run_menu,
    CHAMPIONSHIP: create_championship_menu,
    LESSON_MODE: create_school_menu,
    CORNER_LAB_MODE: create_corner_lab_menu,
}
FLOW_FACTORIES_BY_MODE: dict[str, Callable[[App], Flow]] = {LESSON_MODE: SchoolFlow, CORNER_LAB_MODE: CornerLabFlow}


def start_flow(parent: MenuScreen, menu_entry: str) -> None:
    """Show the first screen of the flow for `menu_entry`, which was activated in the menu `parent`."""
    app = parent.app
    if menu_entry == CONTINUE:
        start_next_challenge(app)
    elif create_menu := MENU_FACTORIES_BY_ENTRY.get(menu_entry):
        app.show_screen(create_menu(parent))
    else:
        app.show_screen(create_run_setup_menu(parent, menu_entry))


def create_flow(app: App, mode_name: str, challenge: Challenge | None = None) -> Flow:
    """Return the flow for a run of `mode_name` that is started from the command line or from a recording."""
    if challenge:
        return ChallengeFlow(app, challenge)
    return FLOW_FACTORIES_BY_MODE.get(mode_name, FreePlayFlow)(app)

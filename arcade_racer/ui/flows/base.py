"""The navigation that all flows share: the pause, error, results and title screens."""

from typing import override

from arcade_racer.core.errors import BadInputError
from arcade_racer.ui.screen import Screen
from arcade_racer.ui.screens.pause import PauseScreen
from arcade_racer.ui.screens.play import Flow, PlayScreen
from arcade_racer.ui.screens.results import DriverErrorScreen, ResultsScreen
from arcade_racer.ui.screens.title import TitleScreen


class BaseFlow(Flow):
    """A flow with the standard screens. A subclass provides its setup menu."""

    @override
    def create_pause_screen(self, play_screen: PlayScreen) -> Screen:
        """Return the standard pause menu for the run of `play_screen`."""
        return PauseScreen(play_screen)

    @override
    def create_error_screen(self, play_screen: PlayScreen, error: BadInputError) -> Screen:
        """Return the screen that reports a user driver's `error`.

        Creating it finishes the run of `play_screen` and emits the error's message as a warning.
        """
        return DriverErrorScreen(play_screen, error)

    @override
    def create_results_screen(self, play_screen: PlayScreen) -> Screen:
        """Return the standard results screen for `play_screen`. Creating it saves the run's result."""
        return ResultsScreen(play_screen)

    @override
    def create_exit_screen(self) -> Screen:
        """Return a new title screen, which is shown when the player leaves the flow."""
        return TitleScreen(self.app)

"""Background jobs that take seconds, and the screen that shows their progress."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import override

import pygame

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.progress import ProgressCallback
from arcade_racer.ui.app import App
from arcade_racer.ui.screen import Screen
from arcade_racer.ui.widgets.menu import dim_surface, draw_progress_dialog

REDRAW_INTERVAL_S = 0.06  # drawing more often would slow the job down

_EXECUTOR = ThreadPoolExecutor(1)


class BackgroundJob[T]:
    def __init__(self, work: Callable[[ProgressCallback], T]) -> None:
        """Start `work` on the worker thread, passing it a callback for its progress."""
        self.step_name = ""
        self.fraction_done = 0.0
        self._is_cancelled = False
        self.future = _EXECUTOR.submit(work, self._on_progress)

    def cancel(self) -> None:
        """Cancel the job. If it is already running, it stops when it next reports progress."""
        self._is_cancelled = True
        self.future.cancel()

    def _on_progress(self, step_name: str, fraction_done: float) -> None:
        """Store the job's progress, or raise `CancelledError` in its thread if it was cancelled."""
        if self._is_cancelled:
            raise CancelledError
        self.step_name = step_name
        self.fraction_done = max(fraction_done, self.fraction_done)


class ProgressScreen[T](Screen):
    """A progress dialog over the previous screen, which is restored if the job is cancelled or its input is bad."""

    def __init__(
        self, app: App, heading: str, work: Callable[[ProgressCallback], T], on_done: Callable[[T], None]
    ) -> None:
        """Start `work` in the background; `on_done` receives its result on the main thread."""
        self._app = app
        self._heading = heading
        self._on_done = on_done
        self._previous_screen = app.screen
        self._job = BackgroundJob(work)
        self._backdrop = app.window.get_surface().copy()
        self._cancel_button = pygame.Rect()
        self.drop_mode_name = self._previous_screen.drop_mode_name
        dim_surface(self._backdrop)

    @override
    def on_event(self, event: pygame.Event) -> bool:
        """Consume drop events, so that only one job runs at a time."""
        return event.type in (pygame.DROPFILE, pygame.DROPTEXT)

    @override
    def on_key(self, key: int) -> None:
        """Cancel the job and return to the previous screen if `key` is Escape."""
        if key == pygame.KSCAN_ESCAPE:
            self._job.cancel()
            self._app.show_screen(self._previous_screen)

    @override
    def on_mouse(self, event_type: int, position: tuple[float, float]) -> None:
        """Cancel the job and return to the previous screen if the Cancel button is clicked."""
        if event_type == pygame.MOUSEBUTTONDOWN and self._cancel_button.collidepoint(position):
            self.on_key(pygame.KSCAN_ESCAPE)

    @override
    def update(self, elapsed_s: float) -> None:
        """Wait briefly for the job. Once it is done, restore the previous screen and call `on_done`."""
        if wait([self._job.future], REDRAW_INTERVAL_S).done:
            self._app.show_screen(self._previous_screen)
            try:
                self._on_done(self._job.future.result())
            except BadInputError as error:
                self._app.warn(str(error))

    @override
    def draw(self, surface: pygame.Surface) -> None:
        """Draw the job's progress dialog over the backdrop, and store the Cancel button's area."""
        pygame.transform.scale(self._backdrop, surface.size, surface)
        cancel_label = f"Cancel ({self._app.get_input_label('ESCAPE', 'b')})"
        self._cancel_button = draw_progress_dialog(
            surface, self._heading, self._job.step_name, self._job.fraction_done, cancel_label
        )

    @override
    def on_close(self) -> None:
        """Cancel the job, and close the previous screen."""
        self._job.cancel()
        self._previous_screen.on_close()

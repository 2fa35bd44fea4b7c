"""Simulates a whole run with no window, as fast as possible."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

from tqdm import tqdm

from arcade_racer.core.units import TICKS_PER_SECOND
from arcade_racer.model.options import RunOptions
from arcade_racer.scripting.user_driver import DriverError
from arcade_racer.session.headless_runner import HeadlessRunner
from arcade_racer.session.run_config import RunConfig
from arcade_racer.session.session import Session


def with_progress_bar[T](steps: Iterable[T], total: int | None, unit: str = "tick") -> Iterable[T]:
    """Wrap `steps` so that iterating shows a progress bar, if stderr is a terminal."""
    return tqdm(steps, total=total, unit=unit, disable=None, leave=False, delay=0.5)


def simulate(
    config: RunConfig,
    warn: Callable[[str], None],
    *,
    show_progress: bool = True,
    abort_if_stalled: bool | None = None,
) -> dict[str, Any]:
    """Run `config` to its end with no window, and return its summary. See `HeadlessRunner` for `abort_if_stalled`."""
    time_limit_s = config.options.seconds
    with HeadlessRunner(config, warn, abort_if_stalled=abort_if_stalled) as runner:
        seconds: Iterable[int] = itertools.takewhile(lambda _: not runner.over, itertools.count())
        if show_progress:
            seconds = with_progress_bar(seconds, math.ceil(time_limit_s) if time_limit_s else None, "s")
        for _ in seconds:
            runner.step(ticks=TICKS_PER_SECOND)
    return runner.summary()


def summarize_load_failure(options: RunOptions, error: DriverError) -> dict[str, Any]:
    """Return the zero-tick summary of a run whose user driver raised `error` while loading."""
    session = Session(options)
    session.begin_tick()
    if not any(options.external_drivers):
        session.driver_errors[session.game.focus_car_id] = error
    return session.get_summary() | {"fault": error.redacted_message}

"""Screenshot assertions, for the game's tests and for users' drivers and scenarios. See docs/python.md."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from arcade_racer.api.run import Run, emit_warning
from arcade_racer.core.arguments import (
    make_range_parser,
    parse_boolean_keyword,
    parse_finite_number,
    parse_keyword,
    parse_path,
    parse_size_keyword,
)
from arcade_racer.core.errors import BadInputError
from arcade_racer.core.files import require_not_input
from arcade_racer.core.units import seconds_to_ticks
from arcade_racer.export import outputs
from arcade_racer.export.offscreen_renderer import OffscreenRenderer
from arcade_racer.gfx.pixels import Pixels, load_pixels, save_pixels
from arcade_racer.model.options import MAX_SECONDS
from arcade_racer.replay.reader import Recording

__all__ = ["assert_screenshot"]

REFRESH_ENV_VAR = "ARCADE_RACER_REFRESH_SCREENSHOTS"
DEFAULT_SIZE = (640, 360)
DIFFERENCE_COLOUR = (255, 0, 255)


def assert_screenshot(  # noqa: PLR0913  the documented signature
    source: str | os.PathLike[str] | Run | Pixels,
    expected: str | os.PathLike[str],
    *,
    at: float | None = None,
    size: tuple[int, int] | None = None,
    follow: int | str | None = None,
    hud: bool = True,
    debug: bool = False,
    pixels: int = 10,
    levels: int = 8,
    refresh: bool = False,
) -> None:
    """Assert that at most `pixels` pixels of `source` differ from the PNG `expected` by over `levels` in any channel.

    `source` is a run, a recording's path or an image array. With `refresh`, a PNG that would fail is replaced. The
    default tolerances allow for another maths library rounding a sprite's position differently; any visible change is
    far above them. On failure, write NAME.actual.png beside `expected`, and NAME.difference.png if the sizes match.
    Raise BadInputError for an invalid argument.
    """
    __tracebackhide__ = True
    path = parse_path("expected", expected)
    max_pixel_count = _parse_tolerance("pixels", pixels)
    max_level_difference = _parse_tolerance("levels", levels)
    hud = parse_boolean_keyword("hud", hud)
    debug = parse_boolean_keyword("debug", debug)
    refresh = parse_boolean_keyword("refresh", refresh) or os.environ.get(REFRESH_ENV_VAR, "0") not in ("", "0")
    if path.suffix.lower() != ".png":
        raise BadInputError(f"{path}: the name must end in .png")
    actual_path = path.with_name(f"{path.stem}.actual.png")
    difference_path = path.with_name(f"{path.stem}.difference.png")
    input_paths = [parse_path("source", source)] if isinstance(source, str | os.PathLike) else []
    for output_path in path, actual_path, difference_path:
        require_not_input(output_path, input_paths)

    baseline = load_pixels(path) if path.exists() else None
    if size is None:
        size = DEFAULT_SIZE if baseline is None else (baseline.shape[1], baseline.shape[0])
    if isinstance(source, np.ndarray):
        actual = _parse_pixels(source)
    else:
        actual = _render_source(source, at, size, follow, hud=hud, debug=debug)
    for stale_path in actual_path, difference_path:
        with _report_write_error(stale_path):
            stale_path.unlink(missing_ok=True)

    if baseline is None:
        failure = f"{path} does not exist"
    elif baseline.shape != actual.shape:
        failure = f"{path} is {baseline.shape[1]}x{baseline.shape[0]}, not {actual.shape[1]}x{actual.shape[0]}"
    else:
        is_different = np.abs(baseline.astype(int) - actual).max(axis=2) > max_level_difference
        if is_different.sum() <= max_pixel_count:
            return
        failure = f"{is_different.sum():,} pixels differ from {path}; {difference_path} marks them"
        if not refresh:
            difference_image = np.where(is_different[:, :, None], DIFFERENCE_COLOUR, actual // 4)
            _save_png(difference_image.astype(np.uint8), difference_path)
    _save_png(actual, path if refresh else actual_path)
    if not refresh:
        raise AssertionError(f"{failure}. If {actual_path} is right, run again with {REFRESH_ENV_VAR}=1")


def _parse_tolerance(name: str, value: object) -> float:
    """Return the argument `name` as a finite, non-negative number. An infinite tolerance would accept any image.

    Raise BadInputError for any other `value`.
    """
    tolerance = parse_finite_number(name, value)
    if tolerance < 0:
        raise BadInputError(f"{name}: must be at least 0, not {tolerance:g}")
    return tolerance


def _parse_pixels(source: Pixels) -> Pixels:
    """Check that `source` is a height x width x 3 array of values from 0 to 255, and return it as uint8.

    Raise BadInputError if its shape, type or values are invalid.
    """
    if source.shape[2:] != (3,) or not source.size or source.dtype.kind not in "uif":
        raise BadInputError(f"source: must be height x width x 3 numbers, not {source.dtype} of shape {source.shape}")
    is_valid = (source >= 0) & (source <= 255)
    if not is_valid.all():
        raise BadInputError(f"source: its values must be from 0 to 255, not {source[~is_valid][0]}")
    return source.astype(np.uint8)


@contextmanager
def _report_write_error(path: Path) -> Iterator[None]:
    """Convert an OSError in the block to a BadInputError that names `path`."""
    try:
        yield
    except OSError as error:
        raise BadInputError(f"{path}: cannot be written: {error.strerror}") from None


def _render_source(
    source: str | os.PathLike[str] | Run,
    time_s: float | None,
    size: tuple[int, int],
    follow: int | str | None,
    *,
    hud: bool,
    debug: bool,
) -> Pixels:
    """Render a recording or a run at `time_s`, or at its last tick if that is None. A run is stepped to `time_s`.

    Raise BadInputError if the run is already past `time_s`, or ends before it.
    """
    if time_s is not None:
        time_s = parse_keyword("at", make_range_parser(float, 0, MAX_SECONDS), time_s)
    if not isinstance(source, Run):
        with Recording(parse_path("source", source), emit_warning) as recording:
            frames = outputs.read_frames_at(recording, recording.duration_s if time_s is None else time_s)
            renderer = OffscreenRenderer(recording.road, parse_size_keyword(size))
            return renderer.render_pixels(frames, follow, hud=hud, debug=debug)
    if time_s is not None:
        target_tick = seconds_to_ticks(time_s)
        remaining_ticks = target_tick + 1 - seconds_to_ticks(source.time)
        if remaining_ticks > 0 and not source.over:
            source.step(ticks=remaining_ticks)
        if not 0 <= seconds_to_ticks(source.time) - target_tick <= 1:
            raise BadInputError(f"at: the run {'ended' if source.over else 'is already'} at {source.time:.2f} s")
    return source.screenshot(size, follow, hud=hud, debug=debug)


def _save_png(image: Pixels, path: Path) -> None:
    """Write `image` atomically to `path`, creating its directory."""
    with _report_write_error(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with outputs.write_output_file(path, ".png", input_paths=()) as temp_path:  # `assert_screenshot` checked the inputs
        save_pixels(image, temp_path)

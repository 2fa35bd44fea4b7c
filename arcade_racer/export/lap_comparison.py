"""Compares the best laps of two recordings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.units import HUNDREDTHS_PER_SECOND
from arcade_racer.modes.race.comparison import compute_lap_gaps
from arcade_racer.session.recorded_laps import load_best_lap
lazy from arcade_racer.export.outputs import write_output_file
lazy from arcade_racer.gfx.pixels import save_png
lazy from arcade_racer.hud.race.gap_chart import render_gap_chart


def compare_best_laps(
    first_path: Path, second_path: Path, output_path: Path | None, warn: Callable[[str], None]
) -> dict[str, Any]:
    """Return the best lap times of two recordings on one circuit, and the gap between them along the lap.

    If `output_path` is given, write a PNG chart of the gap to it. Raise `BadInputError` if the circuits differ.
    """
    first_track, first_lap = load_best_lap(first_path, warn)
    second_track, second_lap = load_best_lap(second_path, warn)
    if first_track.circuit.fingerprint != second_track.circuit.fingerprint:
        qualifier = "another version of " if first_track.name == second_track.name else ""
        raise BadInputError(
            f"{second_path}: is on {qualifier}{second_track.name}, but {first_path} is on {first_track.name}"
        )
    gaps = compute_lap_gaps(first_track.circuit, first_lap, second_lap)
    if output_path:
        with write_output_file(output_path, ".png", input_paths=[first_path, second_path]) as temp_path:
            chart = render_gap_chart(
                first_track.circuit, gaps, (first_path.name, first_lap.time), (second_path.name, second_lap.time)
            )
            save_png(chart, temp_path)
    return {
        "laps": [first_lap.time / HUNDREDTHS_PER_SECOND, second_lap.time / HUNDREDTHS_PER_SECOND],
        "delta": gaps.round(3).tolist(),
    }

"""Prints the commands' results, as JSON or as human-readable text."""

import atexit
import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

lazy from tabulate import tabulate

from arcade_racer.core import console
from arcade_racer.core.units import format_count, format_lap_time, seconds_to_hundredths
from arcade_racer.modes.registry import MODES

RESULT_LABEL_BY_KEY = frozendict(
    {
        "score": "score",
        "fares": "fares",
        "distance": "metres",
        "stage": "stage",
        "wave": "wave",
        "lives": "cars left",
    }
)
COMPARISON_ROW_COUNT = 10

type JsonObject = Mapping[str, Any]


@contextmanager
def redirect_user_output() -> Iterator[None]:
    """Redirect stdout to stderr in the block and again at exit, so that a user driver cannot corrupt the results.

    A driver may print from a thread, a finalizer or an exit handler.
    """
    with redirect_stdout(sys.stderr):
        yield
    atexit.register(_redirect_stdout_to_stderr)  # the last handler registered runs first


def _redirect_stdout_to_stderr() -> None:
    """Replace `sys.stdout` with `sys.stderr`, without restoring it."""
    sys.stdout = sys.stderr


def print_result(result: JsonObject, *, as_json: bool, format_lines: Callable[[JsonObject], Iterator[str]]) -> None:
    """Print `result` to stdout: as one line of JSON, or else as the lines that `format_lines` yields."""
    if as_json:
        console.print_lines(json.dumps(result))
    else:
        console.print_lines(*format_lines(result))


def format_summary(summary: JsonObject) -> Iterator[str]:
    """Yield the text lines of a run's summary."""
    mode = summary["mode"]
    yield f"{mode}, seed {summary['seed']}: {summary['seconds']:.1f} s, {summary['car_ticks']:,} car-ticks"
    status_values = summary["figures"]
    results = {label: status_values[key] for key, label in RESULT_LABEL_BY_KEY.items() if key in status_values}
    if results:
        outcome = f"; {summary['outcome']}" if "stage" in results and summary["outcome"] else ""
        yield _format_counts("Result", results) + outcome
    if damage := summary["damage_taken"]:
        yield _format_counts("Damage taken", {cause: round(amount) for cause, amount in damage.items()})
    if mode in MODES and MODES[mode].track_type.has_laps and not summary["options"]["scenario"]:
        yield from _format_race_results(summary["cars"])
    yield _format_counts("Cars", Counter(car["role"] for car in summary["cars"]))
    yield _format_counts("Events", summary["events"])
    yield _format_counts("Reasons", summary["reasons"])


def format_report(summary: JsonObject) -> Iterator[str]:
    """Yield the text lines of a run's summary, followed by a table of reason counts for each role."""
    yield from format_summary(summary)
    for role, reason_counts in summary["reasons_by_role"].items():
        total = sum(reason_counts.values())
        yield ""
        yield f"{role}: {total:,} car-ticks"
        for reason, count in reason_counts.items():
            yield f"  {reason:<14}{count:>11,}{count / total:>8.1%}"


def format_lap_comparison(result: JsonObject) -> Iterator[str]:
    """Yield the text lines of `compare`: both lap times, and the gap at evenly spaced points of the lap."""
    first_time, second_time = map(_format_lap_seconds, result["laps"])
    yield f"Best laps: {first_time} and {second_time}."
    yield "How far the second is behind, along the lap:"
    gaps = result["delta"]
    for row_number in range(1, COMPARISON_ROW_COUNT + 1):
        metres, seconds = gaps[row_number * (len(gaps) - 1) // COMPARISON_ROW_COUNT]
        yield f"{metres:>8,.0f} m{seconds:>+9.2f} s"


def format_track_check(track: JsonObject) -> Iterator[str]:
    """Yield the text lines of `track check`: a description of the circuit, town or highway, then its warnings."""
    if track["closed"]:
        bridges = f", {format_count(track['bridges'], 'bridge')}" if track["bridges"] else ""
        size = f"{track['length']:,.0f} m, {track['direction']}, at scale {track['scale']:g}"
        yield f"{track['name']}: a closed circuit of {size}{bridges}."
    elif "junctions" in track:
        size = f"{track['length']:,.0f} m of road and {track['junctions']:,} junctions"
        yield f"{track['name']}: a town of {size}, for up to {track['most_cars']:,} cars."
        if "bounds" in track:
            yield f"It has {format_count(track['buildings'], 'building')}, and its traffic keeps {track['side']}."
    elif track["stages"]:
        yield f"{track['name']}: a highway of {format_count(track['stages'], 'stage')}."
    else:
        yield f"{track['name']}: an endless highway."
    for warning in track["warnings"]:
        yield f"Note: {warning}."


def format_track_list(result: JsonObject) -> Iterator[str]:
    """Yield one text line for each track of `track list`."""
    rows = []
    for track in result["tracks"]:
        length = f"{track['length']:,.0f} m" if track["closed"] else ""
        rows.append((track["track"], length, track.get("theme", ""), track["about"]))
    yield from _format_table(rows, ("left", "right", "left", "left"))


def format_corner_results(result: JsonObject) -> Iterator[str]:
    """Yield the text lines of `corners`: a table with a row for each course, then the totals."""
    cases = result["cases"]
    time_ratios = []
    rows = [("Case", "Off line", "Drift", "Time", "Grip", "Ratio")]
    for case in cases:
        time, grip_time = (f"{case[key]:.2f} s" if case[key] else "none" for key in ("time", "grip_time"))
        offset = f"{case['worst_offset']:.2f} m"
        angle = f"{case['peak_drift_degrees']:.0f} deg"
        ratio = ""
        if case["time"] and case["grip_time"]:
            time_ratios.append(case["time"] / case["grip_time"])
            ratio = f"{time_ratios[-1]:.3f}"
        rows.append((case["name"], offset, angle, time, grip_time, ratio))
    yield from _format_table(rows, ("left", "right", "right", "right", "right", "right"))
    finished_count = sum(case["finished"] for case in cases)
    max_offset = max(case["worst_offset"] for case in cases)
    mean = f"; on average {sum(time_ratios) / len(time_ratios):.3f} of the grip racer's time" if time_ratios else ""
    yield f"{finished_count} of {len(cases)} finished, within {max_offset:.2f} m of the line{mean}."


def format_tournament(result: JsonObject) -> Iterator[str]:
    """Yield the text lines of a tournament: the standings, each driver's first error, and the recordings' directory."""
    standings = result["standings"]
    race_count = len(result["races"])
    rows: list[Sequence[object]] = [("", "Driver", "Points", "Wins", "Finished", "Faults")]
    for rank, row in enumerate(standings, start=1):
        finished = f"{row['finished']}/{race_count}"
        rows.append((rank, row["driver"], row["points"], row["wins"], finished, len(row["faults"])))
    yield from _format_table(rows, ("right", "left", "right", "right", "right", "right"))
    for row in standings:
        if row["faults"]:
            yield f"{row['driver']}: {row['faults'][0]}"
    yield f"The recordings are in {result['folder']}"


def format_benchmark(result: JsonObject) -> Iterator[str]:
    """Yield one text line for each scene of `bench`."""
    for name, scene in result["scenes"].items():
        yield (
            f"{name}: {scene['cars']} cars; a frame takes {scene['frame_ms_median']} ms at the median and "
            f"{scene['frame_ms_p99']} ms at the 99th percentile; {scene['car_ticks_per_cpu_second']:,} car-ticks "
            "a CPU second"
        )


def _format_race_results(cars: list[JsonObject]) -> Iterator[str]:
    """Yield one text line for each of a summary's `cars`, ordered by points, then finish time, then laps."""
    for car in sorted(cars, key=lambda car: (-car.get("points", 0), car["finish_time"] or math.inf, -car["laps"])):
        finish_time = _format_lap_seconds(car["finish_time"] or 0.0)
        best_lap = _format_lap_seconds(car["best_lap"] or 0.0)
        points = f"  points {car['points']:,}" if "points" in car else ""
        note = ", out" if car["fault"] else ""
        yield (
            f"  car {car['id']:<3}{car['role']:<8}{finish_time:>9}  laps {car['laps']}  best {best_lap}"
            f"  recoveries {car['recoveries']}{points}  {car['name']}{note}"
        )


def _format_table(rows: Sequence[Sequence[object]], alignments: Sequence[str]) -> list[str]:
    """Return one line for each of `rows`, with each column aligned as `alignments` says: "left" or "right"."""
    return tabulate(rows, tablefmt="plain", colalign=alignments, disable_numparse=True).splitlines()


def _format_lap_seconds(seconds: float) -> str:
    """Format a time in seconds as a lap time."""
    return format_lap_time(seconds_to_hundredths(seconds))


def _format_counts(heading: str, counts: Mapping[str, int]) -> str:
    """Return "heading: name 1, name 2", or "heading: none" if `counts` is empty."""
    entries = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    return f"{heading}: {entries or 'none'}"

"""Formats the text output of the `verify` command."""

from collections.abc import Iterator

from arcade_racer.core.units import DT, format_count
from arcade_racer.modes.highway.migrations import has_stored_stages
from arcade_racer.session.verify import Verdict

MAX_VALUE_LENGTH = 40  # characters


def format_verdict(verdict: Verdict) -> Iterator[str]:
    """Yield the text lines of `verdict`: the result, whether the run is stock, and any differences in the build."""
    yield from _format_result(verdict)
    yield _format_stock_status(verdict)
    if verdict.build_differences:
        values = [f"{key} {recorded}, here {current}" for key, (recorded, current) in verdict.build_differences.items()]
        yield f"It was recorded on another build or platform ({'; '.join(values)})."


def _format_result(verdict: Verdict) -> Iterator[str]:
    """Yield the lines that say whether the recording is verified, differs, or cannot be checked."""
    difference = verdict.difference
    if verdict.is_verified is None:
        yield "This version cannot check it: it is from another version or platform. The recording still plays."
        if difference:
            seconds = difference.tick * DT
            yield f"This version's simulation diverges from it at {seconds:.2f} s, which is no sign of cheating."
    elif difference:
        yield f"Differs at tick {difference.tick} ({difference.tick * DT:.2f} s): {difference.description}."
    else:
        seconds = verdict.tick_count * DT
        yield f"Verified: all {verdict.tick_count:,} ticks ({seconds:.1f} s) follow from the controls alone."
        yield f"Its cars, rivals, events and score are those of {_describe_run(verdict)}."


def _format_stock_status(verdict: Verdict) -> str:
    """Return a sentence that says whether the run is stock, and if not, why."""
    if verdict.is_stock:
        return "This is a stock run."
    if verdict.is_verified is None:
        return "It does not count as a stock run, since it cannot be checked."
    if verdict.changes:
        return f"This is not a stock run: it used {'; '.join(verdict.changes)}."
    return "This is not a stock run: it does not verify."


def _describe_run(verdict: Verdict) -> str:
    """Return a phrase with the run's mode, track and options, such as "race on Clover Park: medium, seed 1"."""
    options = verdict.header.options
    track = verdict.header.track
    details = [options.difficulty, f"seed {options.seed}"]
    if options.laps is not None:
        details.append(format_count(options.laps, "lap"))
    if options.cars is not None:
        details.append(format_count(options.cars, "car"))
    if options.players > 1:
        details.append(format_count(options.players, "player"))
    if track.highway and (options.endless or not has_stored_stages(track.settings)):
        details.append("endless")
    elif track.highway:
        details.append(f"{'only' if options.one_stage else 'from'} stage {options.stage or 1}")
    elif options.stage:
        details.append(f"from job {options.stage}")
    if options.night:
        details.append("at night")
    if verdict.challenge_title:
        details.append(verdict.challenge_title)
    if options.twist:
        details.append(f"the twist {options.twist}")
    if options.kit:
        details.append(f"starting with {options.kit[:MAX_VALUE_LENGTH]}")
    if options.grid:
        details.append(f"from place {options.grid.index(0) + 1} of a cup's grid")
    return f"{options.mode} on {track.name}: {', '.join(details)}"

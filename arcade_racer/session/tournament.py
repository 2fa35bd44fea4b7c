"""Races user drivers against each other in equal cars. On each track, each starts once from every grid slot.

Entries are polled one at a time, so that none is slowed by another's use of the CPU.
"""

import itertools
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from msgspec import Struct, to_builtins

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.files import get_data_directory, read_bytes
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.race.grid import GREEN_LIGHT_TIME_S
from arcade_racer.modes.registry import load_run_circuit
from arcade_racer.replay.container import RECORDING_SUFFIX
from arcade_racer.road.circuit.circuit import GRID_SLOT_COUNT
from arcade_racer.scripting.script_loader import MAX_SCRIPT_BYTES
from arcade_racer.scripting.user_driver import get_driver_path
from arcade_racer.session import simulate
from arcade_racer.session.driver_process import DriverProcess
from arcade_racer.session.run_config import RunConfig

DEFAULT_TRACKS = ("clover-park", "mesa-eight", "harbour-lights")
DEFAULT_LAPS = 1
DEFAULT_BUDGET_MS = 10.0
MIN_AVERAGE_SPEED_MPS = 6.0  # sets each race's time limit


class TournamentStanding(Struct):
    """One driver's totals. The fields are JSON keys."""

    driver: str
    points: int = 0
    finished: int = 0  # number of races
    faults: list[str] = []
    wins: int = 0
    seconds: float = 0.0  # total time of the finished races


def run_tournament(
    drivers: Sequence[str], tracks: Sequence[str], laps: int, budget_ms: float, report: Callable[[str], None]
) -> dict[str, Any]:
    """Race `drivers` on each of `tracks`, and return the standings, the races and the recordings' directory.

    `budget_ms` is a driver's average time limit per tick, and `report` receives warnings and progress messages. Each
    driver runs in its own process and starts once from pole on each track, and every race is recorded. Raise
    BadInputError for more than `GRID_SLOT_COUNT` drivers or an unreadable driver file.
    """
    driver_count = len(drivers)
    if driver_count > GRID_SLOT_COUNT:
        raise BadInputError(f"a tournament takes at most {GRID_SLOT_COUNT} drivers, not {driver_count}")
    for name in drivers:
        read_bytes(get_driver_path(name), MAX_SCRIPT_BYTES)  # a mistyped path is an input error, not a driver error
    tracks_by_name = {name: load_run_circuit(RunOptions("race", name)) for name in tracks}
    output_directory = _create_output_directory()
    standings = [TournamentStanding(name) for name in drivers]
    races: list[dict[str, Any]] = []
    race_count = driver_count * len(tracks)
    schedule = itertools.product(tracks, range(driver_count))
    with ExitStack() as stack:
        processes = [stack.enter_context(closing(DriverProcess(name, budget_ms / 1000))) for name in drivers]
        for race_number, (track_name, pole_index) in enumerate(schedule, start=1):
            track = tracks_by_name[track_name]
            grid = [(pole_index + slot) % driver_count for slot in range(driver_count)]  # indices in `drivers`
            options = RunOptions(
                "race",
                track_name,
                seed=race_number,
                seconds=round(GREEN_LIGHT_TIME_S + laps * track.circuit.path.length / MIN_AVERAGE_SPEED_MPS),
                laps=laps,
                cars=driver_count,
                driver="none",
                rivals=tuple(drivers[index] for index in grid),
            )
            recording_path = output_directory / f"race-{race_number:02}{RECORDING_SUFFIX}"
            factories = [processes[index].start_race for index in grid]
            config = RunConfig(options, track, recording_path=recording_path, external_driver_factories=factories)
            summary = simulate.simulate(config, report, abort_if_stalled=True)
            finishers = _score_race([standings[index] for index in grid], summary["cars"], f"race {race_number}")
            races.append(
                {
                    "track": track.name,
                    "grid": list(options.rivals),
                    "order": finishers,
                    "recording": str(recording_path),
                }
            )
            winner = finishers[0] if finishers else "nobody"
            report(f"Race {race_number} of {race_count}, {track.name}: {winner} wins")
    standings.sort(key=lambda standing: (-standing.points, len(standing.faults), -standing.finished, standing.seconds))
    return {"standings": to_builtins(standings), "races": races, "folder": str(output_directory)}


def _score_race(standings: Sequence[TournamentStanding], cars: Sequence[dict[str, Any]], race_name: str) -> list[str]:
    """Add the results in a summary's `cars` to the parallel `standings`, and return the finishers' names in order.

    A finisher scores one point, plus one for each driver that it beats.
    """
    finishers = []
    for standing, car in sorted(zip(standings, cars, strict=True), key=lambda pair: pair[1]["place"]):
        if car["fault"]:
            standing.faults.append(f"{race_name}, {car['fault']}")
        elif car["finish_time"]:
            finishers.append(standing.driver)
            rank = len(finishers)
            standing.points += len(standings) + 1 - rank
            standing.finished += 1
            if rank == 1:
                standing.wins += 1
            standing.seconds = round(standing.seconds + car["finish_time"], 2)
    return finishers


def _create_output_directory() -> Path:
    """Create and return a unique, timestamped directory for one tournament's recordings.

    Raise BadInputError if it cannot be created.
    """
    parent = get_data_directory() / "tournaments"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        return Path(mkdtemp(prefix=f"{datetime.now():%Y-%m-%d_%H-%M-%S}_", dir=parent))
    except OSError as error:
        raise BadInputError(f"{parent}: cannot hold the recordings: {error.strerror}") from None

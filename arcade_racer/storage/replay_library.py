"""Lists, names, prunes and moves the recordings in the data directory: recent, best and kept."""

import itertools
import os
import re
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from arcade_racer.core.atomic_files import lock_directory, retry_on_lock_error, write_atomically
from arcade_racer.core.files import get_data_directory
from arcade_racer.core.units import seconds_to_ticks
from arcade_racer.replay.container import RECORDING_SUFFIX
from arcade_racer.replay.reader import read_tick_count

ReplayCategory = Literal["recent", "best", "kept"]

CATEGORIES: tuple[ReplayCategory, ...] = ("recent", "best", "kept")
MAX_RECENT_REPLAYS = 50
NEGLIGIBLE_TICK_COUNT = seconds_to_ticks(0.5)  # which would be shown as 0:00
TIMESTAMP_FORMAT = "%Y-%m-%d_%H-%M-%S"
TIMESTAMP_LENGTH = len("2026-03-14_15-09-26")
_GENERATED_NAME = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_[a-z-]+(_\d+)?" + re.escape(RECORDING_SUFFIX))


def get_category_directory(category: ReplayCategory) -> Path:
    """Return the directory of the recordings in `category`, without creating it."""
    return get_data_directory() / "recordings" / category


def get_category(path: Path) -> ReplayCategory | None:
    """Return the category whose directory contains `path`, or None for a file outside the library."""
    directory = path.resolve().parent
    return next((category for category in CATEGORIES if get_category_directory(category).resolve() == directory), None)


def get_run_time(path: Path) -> datetime:
    """Return when the run was made: the timestamp in its name, which survives copying, else its modification time."""
    return _parse_timestamp(path) or datetime.fromtimestamp(path.stat().st_mtime)


def _parse_timestamp(path: Path) -> datetime | None:
    """Return the timestamp at the start of the file name of `path`, or None if it has none."""
    with suppress(ValueError):
        return datetime.strptime(path.name[:TIMESTAMP_LENGTH], TIMESTAMP_FORMAT)
    return None


def list_recordings(*categories: ReplayCategory) -> list[Path]:
    """Return the paths, latest run first. The modification time orders runs that started in the same second."""
    dated = []
    for category in categories or CATEGORIES:
        for path in get_category_directory(category).glob(f"[!.]*{RECORDING_SUFFIX}"):
            with suppress(OSError):  # another process may have just pruned it
                dated.append((get_run_time(path), path.stat().st_mtime, path))
    return [path for _, _, path in sorted(dated, reverse=True)]


def has_significant_length(path: Path) -> bool:
    """Return whether the recording is longer than `NEGLIGIBLE_TICK_COUNT`, or cannot be read."""
    length = read_tick_count(path)
    return length is None or length > NEGLIGIBLE_TICK_COUNT


def allocate_recent_path(mode: str, input_paths: Iterable[Path] = ()) -> Path:
    """Delete the oldest recent recordings to stay within `MAX_RECENT_REPLAYS`, and return a path for a new one.

    Only files with a generated name are deleted, and never one of `input_paths`, which the new run reads.
    """
    protected_paths = {path.resolve() for path in input_paths}
    remaining_count = MAX_RECENT_REPLAYS - 1
    for path in (path for path in list_recordings("recent") if _GENERATED_NAME.fullmatch(path.name)):
        if remaining_count:
            if has_significant_length(path):  # so that repeated restarts evict no recording
                remaining_count -= 1
        elif path.resolve() not in protected_paths:
            with suppress(OSError):
                path.unlink()
                Path(f"{path}-journal").unlink()
    # The file is created seconds later, so a random suffix separates two processes that start together.
    return _find_unused_path("recent", f"{datetime.now():{TIMESTAMP_FORMAT}}_{mode}_{secrets.randbelow(10**6):06}")


def move_to_category(path: Path, category: ReplayCategory) -> Path:
    """Move a library recording to `category`, or copy an external one there. Return its path, or raise OSError."""
    old_category = get_category(path)
    if old_category == category:
        return path
    get_category_directory(category).mkdir(parents=True, exist_ok=True)
    with lock_directory(get_data_directory()):
        stem = path.stem
        if not (old_category or _parse_timestamp(path)):
            stem = f"{get_run_time(path):{TIMESTAMP_FORMAT}}_{stem}"
        new_path = _find_unused_path(category, stem)
        if old_category:
            return retry_on_lock_error(lambda: path.rename(new_path))
        with write_atomically(new_path) as temp_path:
            shutil.copyfile(path, temp_path)
    return new_path


def _find_unused_path(category: ReplayCategory, stem: str) -> Path:
    """Return an unused recording path for `stem` in `category`, appending _2, _3 and so on if necessary."""
    suffixes = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    paths = (get_category_directory(category) / f"{stem}{suffix}{RECORDING_SUFFIX}" for suffix in suffixes)
    return next(path for path in paths if not os.path.lexists(path))

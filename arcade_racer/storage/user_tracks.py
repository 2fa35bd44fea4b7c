"""The circuits and towns that the user has saved."""

import itertools
import os
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.files import get_data_directory, list_files, make_file_stem
from arcade_racer.core.text import replace_unprintable
from arcade_racer.tracks.circuits import MAX_TRACK_NAME_LENGTH, load_circuit
from arcade_racer.tracks.osm.import_cache import get_town_title, get_towns_directory

NAME_CACHE_SIZE = 512


def get_tracks_directory() -> Path:
    """Return the directory of the user's tracks, without creating it."""
    return get_data_directory() / "tracks"


def list_track_files() -> list[Path]:
    """Return every file in the tracks directory, including unfinished tracks."""
    return list_files(get_tracks_directory())


def list_user_circuits() -> dict[str, Path]:
    """Return the user's valid circuits by display name. Duplicate names get a number."""
    paths_by_name: dict[str, Path] = {}
    for path in list_track_files():
        with suppress(OSError):
            status = path.stat()
            if name := _load_circuit_name(path, (status.st_ino, status.st_mtime_ns, status.st_size)):
                paths_by_name[find_unused_name(name, paths_by_name)] = path
    return dict(sorted(paths_by_name.items(), key=lambda item: item[0].casefold()))


def get_track_path(name: str) -> Path:
    """Return the TOML file path for the user's track `name`, converted to a file stem. It may not exist."""
    return get_tracks_directory() / f"{make_file_stem(name)}.toml"


def list_user_towns() -> dict[str, Path]:
    """Return the town files in the data directory, by a display name derived from each file name."""
    paths_by_name: dict[str, Path] = {}
    for path in list_files(get_towns_directory()):
        if path.suffix.lower() == ".toml":
            title = replace_unprintable(get_town_title(path))[:MAX_TRACK_NAME_LENGTH]
            paths_by_name[find_unused_name(title, paths_by_name)] = path
    return paths_by_name


def find_unused_name(name: str, used_names: Container[str]) -> str:
    """Return `name`, with the lowest number appended that keeps it out of `used_names`."""
    return next(candidate for candidate in _iter_numbered_names(name) if candidate not in used_names)


def find_unsaved_name(name: str) -> str:
    """Return `name`, numbered if necessary so that no track file exists for it."""
    return next(candidate for candidate in _iter_numbered_names(name) if not os.path.lexists(get_track_path(candidate)))


def _iter_numbered_names(name: str) -> Iterator[str]:
    """Yield `name`, then "NAME 2", "NAME 3" and so on without end.

    A numbered name is truncated before its number to fit `MAX_TRACK_NAME_LENGTH`.
    """
    yield name
    for number in itertools.count(2):
        yield f"{name[: MAX_TRACK_NAME_LENGTH - len(str(number)) - 1]} {number}"


@lru_cache(NAME_CACHE_SIZE)
def _load_circuit_name(path: Path, _version: tuple[int, int, int]) -> str | None:
    """Return the name of the circuit in `path`, or None if it is invalid. `_version` only keys the cache."""
    try:
        return load_circuit(str(path)).name
    except BadInputError:
        return None

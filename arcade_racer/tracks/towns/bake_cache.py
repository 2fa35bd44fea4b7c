"""Caches baked towns on disk. A large town takes seconds to bake, and 50 ms to unpickle."""

import hashlib
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import shapely

from arcade_racer.core.atomic_files import write_atomically
from arcade_racer.core.files import get_data_directory, read_bytes
from arcade_racer.core.gc import pause_gc
from arcade_racer.road.town.town import Town
from arcade_racer.tracks.towns.loader import MAX_TOWN_BYTES, load_town

BAKER_PACKAGES = ("core", "geometry", "road", "tracks")


@pause_gc()
def load_cached_town(path: Path) -> Town:
    """Return the town in the file `path`, from the cache unless the file or the baking code has changed."""
    with suppress(OSError):
        checksum, _, pickled = _get_cache_path(path).read_bytes().partition(b"\n")
        if checksum == _compute_checksum(path, pickled):
            town: Town = pickle.loads(pickled)
            town.geometry.prepare()
            return town
    town = load_town(str(path))
    write_cache(path, town)
    return town


def write_cache(path: Path, town: Town) -> None:
    """Store `town` as the cached result of baking the file `path`. A failure to write is ignored."""
    pickled = pickle.dumps(town, pickle.HIGHEST_PROTOCOL)
    with suppress(OSError):
        _get_cache_path(path).parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(_get_cache_path(path)) as temp_path:
            temp_path.write_bytes(_compute_checksum(path, pickled) + b"\n" + pickled)


def _get_cache_path(path: Path) -> Path:
    """Return the path of the bake cache for the town file `path`: cache/STEM.baked in the data directory."""
    return get_data_directory() / "cache" / f"{path.stem}.baked"


def _compute_checksum(path: Path, pickled: bytes) -> bytes:
    """Return a hex SHA-256 of the baking code, the town file `path` and the `pickled` town."""
    return hashlib.sha256(_read_baker_inputs() + read_bytes(path, MAX_TOWN_BYTES) + pickled).hexdigest().encode()


def list_baker_sources() -> list[Path]:
    """Return the source files in which a change invalidates the cache."""
    package = Path(__file__).parents[2]
    return [source for name in BAKER_PACKAGES for source in sorted((package / name).rglob("*.py"))]


@cache
def _read_baker_inputs() -> bytes:
    """Return the source code and library versions on which baking depends, as one byte string."""
    sources = (source.read_bytes() for source in list_baker_sources())
    return b"".join((*sources, repr((np.__version__, shapely.geos_version)).encode()))

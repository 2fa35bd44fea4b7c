"""Determines which format a track's name or path refers to. Callers detect once, then pass the result to a loader."""

import os
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from arcade_racer.core.errors import BadInputError, suggest_choice
from arcade_racer.core.files import MAX_TOML_BYTES, read_text, read_toml
from arcade_racer.tracks.circuit_toml import CIRCUIT_KEYS
from arcade_racer.tracks.circuits import find_bundled_circuit, load_circuit
from arcade_racer.tracks.osm.reader import is_osm_file
from arcade_racer.tracks.towns.loader import MAX_TOWN_BYTES, is_bundled_town

BUNDLED_HIGHWAY_NAME = "highway"
TOWN_KEYS = frozenset(("nodes", "roads"))


class TrackFormat(Enum):
    HIGHWAY = auto()
    CIRCUIT = auto()
    TOWN = auto()
    OPENSTREETMAP = auto()
    OTHER = auto()  # a GPS log, drawing, tile map or share string, or no track: only the circuit loader can tell


class TrackSource(NamedTuple):
    """A bundled track's name, a path or a share string, with its detected format."""

    name: str
    format: TrackFormat


def detect_track(name: str) -> TrackSource:
    """Return `name` with its format, without loading the track. Raise BadInputError for an unreadable TOML file."""
    return TrackSource(name, _detect_format(name))


def is_track(source: TrackSource) -> bool:
    """Return whether `source` is a track of any format. This may load it, so it is only for choosing an error."""
    if source.format is not TrackFormat.OTHER:
        return True
    try:
        load_circuit(source.name)
    except BadInputError:
        return False
    return True


def _detect_format(name: str) -> TrackFormat:
    """Return the format of the bundled track or file `name`, or `TrackFormat.OTHER` if it is unrecognized.

    An existing TOML file is read and classified by its content.
    """
    if is_osm_file(Path(name)):
        return TrackFormat.OPENSTREETMAP
    if is_bundled_town(name):
        return TrackFormat.TOWN
    if name == BUNDLED_HIGHWAY_NAME:
        return TrackFormat.HIGHWAY
    if name.lower().endswith(".toml") and os.path.isfile(name):  # noqa: PTH113  a Path raises on a long name
        return _detect_toml_format(Path(name))
    return TrackFormat.CIRCUIT if find_bundled_circuit(name) else TrackFormat.OTHER


def _detect_toml_format(path: Path) -> TrackFormat:
    """Return the format of a TOML file from its keys. A highway has no town or circuit key, even a misspelt one."""
    # Only a town may be this large, and parsing it is slow.
    if path.stat().st_size > MAX_TOML_BYTES and "roads" in read_text(path, MAX_TOWN_BYTES):
        return TrackFormat.TOWN
    table = read_toml(path)
    if TOWN_KEYS & table.keys():
        return TrackFormat.TOWN
    if CIRCUIT_KEYS & table.keys():
        return TrackFormat.CIRCUIT
    if any(isinstance(value, dict) for value in table.values()):  # a circuit has no subtables
        return TrackFormat.HIGHWAY
    has_misspelt_key = any(suggest_choice(key, list(CIRCUIT_KEYS)).startswith("did you mean") for key in table)
    return TrackFormat.CIRCUIT if has_misspelt_key else TrackFormat.HIGHWAY

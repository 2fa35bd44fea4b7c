"""Tests restoring a recording's town when another platform or release bakes it differently."""

import math

import pytest
from msgspec.structs import replace

from arcade_racer.core.progress import ignore_progress
from arcade_racer.road.town.stored import StoredTown
from arcade_racer.road.town.town import Town
from arcade_racer.tracks.osm.importer import import_town
from tests.support.racing import PUBLIC_TRACKS_DIRECTORY
from tests.support.town import build_grid_town


def restore_with_moved_junction(town, offset_m):
    """Store `town`, move its first junction `offset_m` metres east, and return the town built from that."""
    stored = StoredTown.from_town(town)
    first, *others = stored.junctions
    moved = replace(first, position=(first.position[0] + offset_m, first.position[1]))
    return replace(stored, junctions=(moved, *others)).build_town(Town.bake)


def test_stored_lanes_are_used_only_when_difference_exceeds_rounding():
    assert restore_with_moved_junction(build_grid_town(), math.ulp(1000)).conflicts  # only a baked town has conflicts
    assert not restore_with_moved_junction(build_grid_town(), 0.01).conflicts


@pytest.mark.soak
@pytest.mark.skipif(not (PUBLIC_TRACKS_DIRECTORY / "osm").exists(), reason="needs the public maps")
def test_imported_town_restored_from_stored_lanes_keeps_its_flyovers():
    town = import_town(PUBLIC_TRACKS_DIRECTORY / "osm" / "monaco.osm.pbf", None, None, ignore_progress)
    restored = restore_with_moved_junction(town, 0.01)
    assert not restored.conflicts
    assert len(restored.geometry.flyovers) == len(town.geometry.flyovers)

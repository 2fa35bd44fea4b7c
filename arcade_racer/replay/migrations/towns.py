"""Builds the road of a recording whose town is of format 1, as it was when the run was driven.

A recording of format 1 stores only the town's layout, so its lanes and signals come from the frozen junction rules.
"""

from dataclasses import replace

from msgspec import structs

from arcade_racer.road.stored_track import Road, StoredTrack
from arcade_racer.tracks.towns.migrations import bake_layout


def build_recorded_road(track: StoredTrack) -> Road:
    """Return the road that the cars in the recording of `track` drove on."""
    if track.town is None or track.town.layout.format != 1:
        return track.build_road()
    town = track.town.build_town(bake_layout)
    if town.layout.credit:
        return town
    # The HUD showed street names only if such a town had a map credit. The layout keeps them.
    streets = tuple(replace(street, road=structs.replace(street.road, name="")) for street in town.streets)
    return replace(town, streets=streets)

"""Everything in the menus and the play screen that depends on the track's type, in one table."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import pygame

from arcade_racer.modes.highway.config import HighwayConfig
from arcade_racer.modes.track_types import CIRCUITS, HIGHWAYS, TOWNS, TrackType
from arcade_racer.road.town.town import Town
from arcade_racer.tracks.circuits import RaceTrack
from arcade_racer.ui.screens.track_pickers import CircuitPicker, HighwayPicker, TownPicker, TrackPicker
from arcade_racer.ui.widgets.thumbnails import render_circuit_thumbnail, render_highway_thumbnail, render_town_thumbnail


class TrackStyle(NamedTuple):
    """How the user interface presents one track type."""

    picker_class: type[TrackPicker]
    render_thumbnail: Callable[[Any, tuple[int, int], float], pygame.Surface]  # given the track, pixel size and zoom
    setup_label: str  # of the item that returns from a run to its setup menu
    has_key_card: bool = False  # whether the key hints are a card beside the HUD, instead of a strip
    name_implies_mode: bool = False
    max_visible_time_limit_s: float = math.inf  # a challenge's remaining time is hidden while it exceeds this


def _render_highway(track: HighwayConfig, size: tuple[int, int], zoom: float) -> pygame.Surface:
    """Render a thumbnail of a farmland highway, ignoring `track`."""
    return render_highway_thumbnail("farmland", size, zoom)


def _render_circuit(track: RaceTrack, size: tuple[int, int], zoom: float) -> pygame.Surface:
    """Render a thumbnail of the circuit of `track`, `size` pixels large."""
    return render_circuit_thumbnail(track.circuit, size, 10 * zoom)


def _render_town(town: Town, size: tuple[int, int], zoom: float) -> pygame.Surface:
    """Render a thumbnail of `town`, by night if its layout is set at night."""
    return render_town_thumbnail(town, size, zoom, is_night=town.layout.night)


TRACK_STYLES: dict[TrackType, TrackStyle] = {
    HIGHWAYS: TrackStyle(HighwayPicker, _render_highway, "Change the run", has_key_card=True, name_implies_mode=True),
    CIRCUITS: TrackStyle(CircuitPicker, _render_circuit, "Choose a track"),
    TOWNS: TrackStyle(TownPicker, _render_town, "Choose a town", max_visible_time_limit_s=30.0),  # it has its own clock
}

"""Lists the bundled tracks, and validates and describes any track."""

import difflib
import os
from pathlib import Path
from typing import Any

import numpy as np

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.files import collect_read_paths
from arcade_racer.core.gc import pause_gc
from arcade_racer.core.text import replace_surrogates
from arcade_racer.export.outputs import write_output_file
from arcade_racer.export.track_chart import render_circuit_chart, render_error_chart, render_town_chart
from arcade_racer.geometry import polyline
from arcade_racer.gfx.pixels import save_png
from arcade_racer.model.options import RunOptions
from arcade_racer.modes.highway.loader import load_highway_config
from arcade_racer.modes.town.spawn_points import SpawnPoints
from arcade_racer.modes.track_types import (
    CIRCUITS,
    HIGHWAYS,
    TOWNS,
    validate_map_options,
)
from arcade_racer.road.highway.generator import LAYOUT_PERIOD_M
from arcade_racer.road.town.layout import DrivingSide
from arcade_racer.road.town.scenery import build_footprints
from arcade_racer.road.town.town import Town
from arcade_racer.tracks.circuits import list_bundled_circuits, load_circuit
from arcade_racer.tracks.detect import TrackFormat, TrackSource, detect_track
from arcade_racer.tracks.osm.extract import LatLon, metres_to_degrees
from arcade_racer.tracks.osm.importer import export_town_geojson, read_street_lines
from arcade_racer.tracks.shaping.outline import TrackError
from arcade_racer.tracks.towns.loader import GENERATED, list_bundled_towns
from arcade_racer.tracks.towns.writer import serialize_town


def list_tracks() -> dict[str, Any]:
    """Return the JSON report of every bundled track."""
    names = "highway", *list_bundled_circuits(), *list_bundled_towns(), GENERATED
    return {"tracks": [{"track": name} | check_track(name, None) for name in names]}


def check_track(
    source: str,
    output_path: Path | None,
    scale: float | None = None,
    side: DrivingSide | None = None,
    centre: LatLon | None = None,
) -> dict[str, Any]:
    """Load the track that `source` names and return its JSON report, writing its map to any `output_path`.

    For a circuit that cannot be raced, write a chart of its errors and then raise `TrackError`.
    """
    options = RunOptions(side=side, centre=centre)
    track_source = detect_track(source)
    validate_map_options(track_source, options)
    if scale and track_source.format not in CIRCUITS.formats:
        raise BadInputError(f"{source}: has a size of its own; --scale is for a CSV of x and y, or an SVG")
    if track_source.format is TrackFormat.OTHER and _is_misspelt_town_name(source):
        track_source = TrackSource(source, TrackFormat.TOWN)  # the town loader suggests the correct name
    match track_source.format:
        case TrackFormat.HIGHWAY:
            return _check_highway(source, output_path)
        case TrackFormat.TOWN | TrackFormat.OPENSTREETMAP:
            return _check_town(track_source, output_path, options)
        case TrackFormat.CIRCUIT | TrackFormat.OTHER:
            return _check_circuit(source, output_path, scale)


def _check_highway(source: str, output_path: Path | None) -> dict[str, Any]:
    """Load the highway `source` and return its JSON report. It has no map, so an `output_path` is an error."""
    highway = load_highway_config(source)
    if output_path:
        raise BadInputError(f"{source}: a highway is generated from each run's seed, so it has no map to draw")
    stage_count = len(highway.run.route) if highway.has_stages else 0
    return {
        "name": highway.name,
        "length": LAYOUT_PERIOD_M,
        "closed": False,
        "scale": 1.0,
        "warnings": HIGHWAYS.list_warnings(highway),
        "about": f"{'Stages or endless waves' if stage_count else 'Endless'}, for the mode highway",
        "stages": stage_count,
    }


def _check_circuit(source: str, output_path: Path | None, scale: float | None) -> dict[str, Any]:
    """Load the circuit `source` and return its JSON report, writing its map to any `output_path`.

    On a `TrackError`, write a chart of the errors there instead, and re-raise it.
    """
    try:
        with collect_read_paths() as input_paths:
            track = load_circuit(source, scale)
    except TrackError as error:
        if output_path:
            message = replace_surrogates(str(error).replace(source, Path(source).name, 1))
            with write_output_file(output_path, ".png", input_paths=input_paths) as temp_path:
                save_png(render_error_chart(error.lines, error.markers, message), temp_path)
        raise
    if output_path:
        with write_output_file(output_path, ".png", input_paths=input_paths) as temp_path:
            save_png(render_circuit_chart(track), temp_path)
    return {
        "name": track.name,
        "length": round(track.circuit.path.length, 1),
        "closed": True,
        "scale": track.scale,
        "warnings": list(track.warnings),
        "about": track.description,
        "theme": track.circuit.layout.theme,
        "bridges": len(track.circuit.find_bridges()),
        "direction": "clockwise" if track.circuit.is_clockwise else "anticlockwise",
    }


def _is_misspelt_town_name(source: str) -> bool:
    """Return whether `source` is not a file, and the bundled track with the most similar name is a town."""
    town_names = list_bundled_towns()
    matches = difflib.get_close_matches(source.lower()[:40], [*list_bundled_circuits(), *town_names], n=1)
    return bool(matches) and matches[0] in town_names and not os.path.lexists(source)


@pause_gc()
def _check_town(source: TrackSource, output_path: Path | None, options: RunOptions) -> dict[str, Any]:
    """Load the town or map `source` and return its JSON report, writing the town to any `output_path`."""
    with collect_read_paths() as input_paths:
        town = TOWNS.load(source, options)
    if output_path:
        with write_output_file(output_path, ".png", ".toml", ".geojson", input_paths=input_paths) as temp_path:
            _write_town(town, source, temp_path)
    report = {
        "name": town.name,
        "length": round(sum(float(polyline.compute_arc_lengths(street.line)[-1]) for street in town.streets), 1),
        "closed": False,
        "scale": 1.0,
        "warnings": [*town.layout.notes, *town.warnings],
        "about": town.layout.about,
        "theme": "town",
        "junctions": len(town.junctions),
        "most_cars": SpawnPoints(town).max_cars,
        "side": town.layout.side,
        "buildings": len({id(building) for building, _ in build_footprints(town)}),
    }
    if town.layout.centre:
        bounds = metres_to_degrees(np.reshape(town.geometry.drivable.bounds, (2, 2)), town.layout.centre)
        report["bounds"] = bounds.round(6).ravel().tolist()
    return report


def _write_town(town: Town, source: TrackSource, output_path: Path) -> None:
    """Write `town` as TOML, a PNG chart or GeoJSON, according to the suffix of `output_path`.

    Raise `BadInputError` for GeoJSON if the town has no geographic centre.
    """
    suffix = output_path.suffix.lower()
    centre = town.layout.centre
    if suffix == ".toml":
        output_path.write_text(serialize_town(town.layout), encoding="utf-8")
    elif suffix == ".png":
        is_map = source.format is TrackFormat.OPENSTREETMAP
        source_streets = read_street_lines(Path(source.name), centre) if centre and is_map else ()
        save_png(render_town_chart(town, source_streets), output_path)
    elif centre:
        output_path.write_text(export_town_geojson(town, centre), encoding="utf-8")
    else:
        raise BadInputError(
            f"{Path(source.name)}: has no geographic position; give it `centre = [latitude, longitude]`"
        )

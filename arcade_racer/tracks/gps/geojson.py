"""Parses the lines and polygon outlines of a GeoJSON document into a trace."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.schema import TomlTable
from arcade_racer.tracks.gps.trace import Trace, check_count
from arcade_racer.tracks.gps.xml_formats import PIT_LANE_PATTERN

LABEL_KEYS = ("name", "Name", "raceway", "service")  # the properties that may identify a pit lane


class Feature(NamedTuple):
    coordinates: Any
    properties: TomlTable


def parse_geojson(document: TomlTable) -> Trace:
    """Return the lines of a decoded GeoJSON `document`, or only its raceways if any are tagged as such.

    Raise BadInputError if it has no line, or a position is invalid.
    """
    features = [
        feature
        for feature in _iter_features(document, {})
        if isinstance(feature.coordinates, list) and feature.coordinates
    ]
    if not features:
        raise BadInputError(
            "holds no line; a circuit in GeoJSON is made of LineStrings, or is the outline of a Polygon"
        )
    # An export from OpenStreetMap may also contain the roads, fences and buildings around the circuit.
    raceways = [
        feature
        for feature in features
        if feature.properties.get("highway") == "raceway" and feature.properties.get("area") != "yes"
    ]
    trace = Trace(is_in_degrees=True)
    for coordinates, properties in raceways or features:
        check_count(len(coordinates))
        name = properties.get("Name", properties.get("name"))
        labels = " ".join(str(properties.get(key)).replace("_", " ") for key in LABEL_KEYS)
        points = [_parse_position(number, position) for number, position in enumerate(coordinates, start=1)]
        trace.add_line(points, name if isinstance(name, str) else "", is_pit_lane=bool(PIT_LANE_PATTERN.search(labels)))
    return trace


def _parse_position(point_number: int, position: object) -> tuple[float, float]:
    """Return a GeoJSON `position` as a longitude and latitude. `point_number` is for the error message.

    Raise BadInputError unless it starts with two numbers, within 360 and 90 degrees of zero.
    """
    match position:
        case [int() | float() as east, int() | float() as north, *_] if abs(east) <= 360 and abs(north) <= 90:
            return east, north
    raise BadInputError(f"point {point_number} of a line is not [longitude, latitude] in degrees: {str(position)[:60]}")


def _iter_features(item: object, properties: TomlTable) -> Iterator[Feature]:
    """Yield each LineString and each Polygon's outer ring nested in `item`. A bare geometry gets `properties`."""
    match item:
        case {"features": list(parts)} | {"geometries": list(parts)}:
            for part in parts:
                yield from _iter_features(part, properties)
        case {"geometry": geometry, "properties": dict(feature_properties)}:
            osm_tags = feature_properties.get("tags")
            yield from _iter_features(geometry, osm_tags if isinstance(osm_tags, dict) else feature_properties)
        case {"geometry": geometry}:
            yield from _iter_features(geometry, {})
        case {"type": "LineString", "coordinates": line} | {"type": "Polygon", "coordinates": [line, *_]}:
            yield Feature(line, properties)
        case {"type": "MultiLineString" | "MultiPolygon" as multi_type, "coordinates": list(parts)}:
            for part in parts:
                yield from _iter_features({"type": multi_type.removeprefix("Multi"), "coordinates": part}, properties)

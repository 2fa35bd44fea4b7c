"""Loads a town by bundled name or from a file."""

import os
from functools import partial
from pathlib import Path

import msgspec
import shapely
from msgspec.structs import replace

from arcade_racer.core import assets
from arcade_racer.core.budget import limit_cost
from arcade_racer.core.errors import BadInputError, prefix_errors, suggest_choice
from arcade_racer.core.files import read_toml
from arcade_racer.core.gc import pause_gc
from arcade_racer.core.schema import convert_validated
from arcade_racer.road.town.costs import charge_scenery
from arcade_racer.road.town.layout import FORMAT_VERSION, TownLayout
from arcade_racer.road.town.self_intersections import join_self_crossings
from arcade_racer.road.town.town import Town
from arcade_racer.tracks.towns import migrations
from arcade_racer.tracks.towns.generator import GENERATED_TOWN_NAME, generate_town

MAX_TOWN_BYTES = 16_000_000
GENERATED = "generated"


def list_bundled_towns() -> dict[str, Path]:
    """Return the file of each bundled town, by name."""
    return assets.list_bundled_tracks("towns")


def is_bundled_town(name: str) -> bool:
    """Return whether `name` is that of a bundled town or the generated town."""
    return _normalize_name(name) in (GENERATED, *list_bundled_towns())


@pause_gc()
def load_town(source: str, seed: int = 1, cars: int = 0) -> Town:
    """Load and bake the town that `source` names: a bundled town, the generated town or a file.

    `seed` and the number of `cars` affect only the generated town. Raise BadInputError if `source` does not exist, has
    an unsupported format version, or is invalid.
    """
    if _normalize_name(source) == GENERATED:
        return generate_town(seed, cars)
    path = list_bundled_towns().get(_normalize_name(source))
    if path is None and not os.path.lexists(source):
        is_path = "." in source or "/" in source
        hint = "" if is_path else f"; {suggest_choice(source, [*list_bundled_towns(), GENERATED])}"
        raise BadInputError(f"{source[:200]}: no such file or bundled town{hint}")
    path = path or Path(source)
    table = migrations.add_format_version(read_toml(path, MAX_TOWN_BYTES))
    with prefix_errors(path):
        if type(version := table["format"]) is int and not 1 <= version <= FORMAT_VERSION:
            raise BadInputError(f"format: this release reads formats 1 to {FORMAT_VERSION}, not {version}")
        try:
            layout = msgspec.convert(table, TownLayout)
        except msgspec.ValidationError:
            # This gives better error messages, but is slow for thousands of buildings.
            layout = convert_validated(table, TownLayout)
        layout = replace(layout, name=layout.name or path.stem[:40])
        return migrations.convert_and_build(layout, partial(_build_town, file_size=path.stat().st_size))


def _build_town(layout: TownLayout, file_size: int) -> Town:
    """Bake and validate `layout`, within the cost limit for a file of `file_size` bytes."""
    with limit_cost(file_size):
        charge_scenery(layout)
        town = join_self_crossings(migrations.bake_layout(layout), migrations.bake_layout)
        hull = town.geometry.drivable.convex_hull
        for number, (x, y) in enumerate(layout.parks, start=1):
            if not hull.contains(shapely.Point(x, y)):
                raise BadInputError(f"parks[{number}]: ({x:g}, {y:g}) is outside the town")
        return town


def _normalize_name(source: str) -> str:
    """Return `source` in lower case with hyphens. The generated town's display name maps to `GENERATED`."""
    return GENERATED if source.lower() == GENERATED_TOWN_NAME.lower() else source.lower().replace(" ", "-")

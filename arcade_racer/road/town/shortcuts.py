"""Shortcuts: straight gravel tracks between two junctions, which traffic and routing ignore."""

import math

import shapely
from shapely.geometry.base import BaseGeometry

from arcade_racer.core.errors import BadInputError, suggest_choice
from arcade_racer.geometry.vector import Point
from arcade_racer.road.town import costs
from arcade_racer.road.town.layout import TownLayout

SHORTCUT_WIDTH_M = 7.5
MAX_SHORTCUT_LENGTH_M = 400.0

ShortcutEnds = tuple[Point, Point]


def build_shortcuts(layout: TownLayout, streets: BaseGeometry, flyovers: BaseGeometry) -> tuple[ShortcutEnds, ...]:
    """Return the end points of each shortcut in `layout`.

    Raises `BadInputError` unless each has a valid length, has both ends on `streets`, and avoids `flyovers`.
    """
    shortcuts = []
    for number, names in enumerate(layout.short_cuts, start=1):
        key = f"short_cuts[{number}]"
        for name in names:
            if name not in layout.nodes:
                raise BadInputError(
                    f"{key}: there is no node {name[:40]!r}; {suggest_choice(name[:40], list(layout.nodes))}"
                )
            if layout.nodes[name].roundabout or not shapely.contains_xy(streets, *layout.nodes[name].at):
                raise BadInputError(f"{key}: {name[:40]!r} is a roundabout, or on no street")
        ends = layout.nodes[names[0]].at, layout.nodes[names[1]].at
        length = math.dist(*ends)
        if not SHORTCUT_WIDTH_M <= length <= MAX_SHORTCUT_LENGTH_M:
            raise BadInputError(
                f"{key}: its nodes must be {SHORTCUT_WIDTH_M:g} to {MAX_SHORTCUT_LENGTH_M:g} m apart, not {length:g} m"
            )
        if make_shortcut_shape(ends).intersects(flyovers):
            raise BadInputError(f"{key}: it runs into a flyover")
        shortcuts.append(ends)
    costs.charge_shortcuts([make_shortcut_shape(ends) for ends in shortcuts])
    return tuple(shortcuts)


def make_shortcut_shape(ends: ShortcutEnds) -> BaseGeometry:
    """Return the rectangle that the shortcut between `ends` covers."""
    return shapely.LineString(ends).buffer(SHORTCUT_WIDTH_M / 2, cap_style="flat")


def find_shortcut_exit(shortcuts: tuple[ShortcutEnds, ...], point: Point, heading: float) -> Point | None:
    """Return the end that `heading` points to of the shortcut under `point`, or None if there is none."""
    for start, end in shortcuts:
        axis = complex(*end) - complex(*start)
        local_point = (complex(*point) - complex(*start)) / axis
        if 0 < local_point.real < 1 and abs(local_point.imag * axis) < SHORTCUT_WIDTH_M / 2:
            return end if axis.real * math.cos(heading) + axis.imag * math.sin(heading) > 0 else start
    return None

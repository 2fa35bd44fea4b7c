"""The interface of a drivable strip of road: a highway, a circuit or a route through a town.

A driver that uses only this interface works on all three.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from arcade_racer.geometry.vector import Point
from arcade_racer.road.terrain import RoadSurface

LANE_WIDTH_M = 3.5
BEND_SAMPLE_SPACING_M = 4
WALL_CLEARANCE_M = 0.1


class CentreLine(Protocol):
    """The part of `ReferenceLine` that drivers use: `s` is the arc length, and `u` the offset to the left."""

    @property
    def length(self) -> float:
        """The line's arc length, in metres."""
        ...

    @property
    def is_loop(self) -> bool:
        """Whether the line is closed."""
        ...

    def unwrap_s(self, s: float, near: float) -> float:
        """Return the equivalent of `s` that is nearest to `near` on a loop, or else `s` itself."""
        ...

    def to_world(self, s: float, u: float = ...) -> Point:
        """Return the world position at arc length `s`, offset by `u` metres to the left."""
        ...

    def to_frenet(self, position: Point, near: float) -> Point:
        """Return the (s, u) of the world `position`, searching from the arc length `near`."""
        ...

    def get_heading(self, s: float) -> float:
        """Return the line's heading at `s`, in radians."""
        ...

    def get_curvature(self, s: float) -> float:
        """Return the line's signed curvature at `s`, in 1/m, positive to the left."""
        ...


class Corridor(ABC):
    """A strip of road around the centre line `path`."""

    __slots__ = ()
    path: CentreLine

    @abstractmethod
    def get_edges(self, s: float) -> tuple[float, float]:
        """Return the `u` of the right and left edge of the drivable surface at arc length `s`."""

    @abstractmethod
    def get_barriers(self, s: float) -> tuple[float, float]:
        """Return the `u` of the face of the right and left wall at arc length `s`."""

    @abstractmethod
    def get_surface(self, s: float, u: float) -> RoadSurface:
        """Return the surface at the Frenet coordinates (`s`, `u`)."""

    @property
    def lane_width(self) -> float:
        """The width of one lane in metres, which is `LANE_WIDTH_M` by default."""
        return LANE_WIDTH_M

    def get_lane_centre(self, lane: int) -> float:
        """Return the `u` of the centre of lane index `lane`. Lane 0 is on the centre line."""
        return lane * self.lane_width

    def get_lane_at(self, u: float) -> int:
        """Return the index of the lane that contains the lateral offset `u`."""
        return round(u / self.lane_width)

    def get_lanes(self, s: float) -> range:
        """Return the usable lane indices at `s`, from right to left. On an unmarked road, as many as fit."""
        right, left = self.get_edges(s)
        right_lane = min(math.ceil(right / LANE_WIDTH_M + 0.4), 0)
        left_lane = max(math.floor(left / LANE_WIDTH_M - 0.4), 0)
        return range(right_lane, left_lane + 1)

    def get_distance_to_lane_end(self, lane: int, s: float) -> float:
        """Return the metres from `s` until `lane` ends, or infinity if its end is not near."""
        return math.inf if lane in self.get_lanes(s) else 0.0

    def find_bends(self, s: float, lookahead_distance: float) -> Sequence[tuple[float, float]]:
        """Return the (distance, radius) of each curved point within `lookahead_distance` metres after `s`."""
        curvatures = (
            (distance, self.path.get_curvature(s + distance))
            for distance in range(0, round(lookahead_distance), BEND_SAMPLE_SPACING_M)
        )
        return [(distance, 1 / abs(curvature)) for distance, curvature in curvatures if curvature]

    def is_drivable(self, point: Point, near: float) -> bool:
        """Return whether the world position `point`, close to the arc length `near`, is clear of the walls."""
        s, u = self.path.to_frenet(point, near)
        right, left = self.get_barriers(s)
        return right + WALL_CLEARANCE_M < u < left - WALL_CLEARANCE_M

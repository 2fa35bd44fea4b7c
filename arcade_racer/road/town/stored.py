"""A town as a recording stores it: its layout, and the lanes and signal plan that were baked from it.

Lines are stored to 5 cm, which is enough to draw a run but not to resimulate it; exact lines would double the size of a
short recording. So the layout is baked again on load, and the stored lanes are used only if the result differs.
"""

import math
from collections.abc import Callable
from typing import Annotated, Self

import msgspec
import numpy as np
import shapely
from msgspec import Meta, Struct, to_builtins

from arcade_racer.core.budget import BudgetError
from arcade_racer.core.errors import BadInputError
from arcade_racer.geometry import polyline
from arcade_racer.geometry.reference_line import ReferenceLine
from arcade_racer.geometry.vector import Floats
from arcade_racer.road.town import costs
from arcade_racer.road.town.approaches import MAX_ARMS
from arcade_racer.road.town.elements import Crosswalk, Junction, Lane
from arcade_racer.road.town.layout import MAX_COORDINATE_M, TownLayout, TownRoad
from arcade_racer.road.town.network import LaneNetwork
from arcade_racer.road.town.streets import SIDE_SIGNS, Street
from arcade_racer.road.town.town import Town

CM_PER_M = 100
TOLERANCE_M = 0.05
FLOAT_TOLERANCE = 1e-6  # in metres or radians: another platform's sines differ in the last digit
MAX_WIDTH_M = 50.0  # of a street with its pavements
LINES_PER_STREET = 4  # `line`, `centre_line` and one lane in each direction
MAX_TOTAL_LENGTH_M = 5e6  # of all the lines, which bounds the memory used to decode them

# A delta-encoded polyline in centimetres: x and y of the first vertex, then the differences to each next one.
EncodedLine = Annotated[tuple[Annotated[int, Meta(ge=-4_000_000, le=4_000_000)], ...], Meta(min_length=4)]


class StoredStreet(Struct, frozen=True, array_like=True):
    name: str
    start: str
    end: str
    road: TownRoad
    priority: float = msgspec.field(name="rank")
    is_ring: bool
    line: EncodedLine
    centre_line: EncodedLine = msgspec.field(name="middle")  # between the stop lines
    levels: tuple[tuple[float, float, int], ...] = ()


class StoredLane(Struct, frozen=True, array_like=True):
    line: EncodedLine
    speed_limit: float = msgspec.field(name="limit")
    exits: tuple[int, ...]
    junction: int
    arm: int
    street: int
    is_bridge: bool
    is_connector: bool
    is_kerbside: bool = msgspec.field(name="is_by_kerb")
    turn: int
    delay: float


class StoredTown(Struct, frozen=True):
    layout: TownLayout
    streets: tuple[StoredStreet, ...] = ()
    lanes: tuple[StoredLane, ...] = ()
    junctions: tuple[Junction, ...] = ()
    crosswalks: tuple[Crosswalk, ...] = ()

    @classmethod
    def from_town(cls, town: Town) -> Self:
        """Return the stored form of `town`, with its lines simplified and rounded."""
        streets = tuple(
            StoredStreet(
                street.name,
                street.start,
                street.end,
                street.road,
                street.priority,
                street.is_ring,
                _encode_line(street.line),
                _encode_line(centre_line),
                street.levels,
            )
            for street, centre_line in zip(town.streets, town.centre_lines, strict=True)
        )
        lanes = tuple(
            StoredLane(
                _encode_line(np.array(lane.path.samples)[:, :2]),
                lane.speed_limit,
                lane.exits,
                lane.junction,
                lane.arm,
                lane.street,
                lane.is_bridge,
                lane.is_connector,
                lane.is_kerbside,
                lane.turn,
                lane.delay,
            )
            for lane in town.lanes
        )
        return cls(town.layout, streets, lanes, town.junctions, town.crosswalks)

    def build_town(self, bake: Callable[[TownLayout], Town]) -> Town:
        """Return `bake(layout)` unless it differs from the stored lanes, and otherwise a town built from them.

        With no stored lanes, always return `bake(layout)`. Raise BadInputError if the stored lanes and junctions are
        inconsistent.
        """
        costs.charge_scenery(self.layout)
        if not self.lanes:
            return bake(self.layout)
        baked = self._try_bake(bake)
        if baked and self._is_equivalent(self.from_town(baked)):
            return baked
        if not self._has_valid_indices() or not self._has_valid_measurements():
            raise BadInputError("its lanes and junctions do not fit together")
        try:
            return Town.from_network(self.layout, self._build_network())
        except ArithmeticError, LookupError, ValueError, shapely.errors.ShapelyError:
            raise BadInputError("its lanes and junctions do not fit together") from None

    def _try_bake(self, bake: Callable[[TownLayout], Town]) -> Town | None:
        """Return the town baked from `layout`, or None if this release rejects the layout."""
        try:
            return bake(self.layout)
        except BudgetError:
            raise
        except BadInputError:
            return None

    def _has_valid_indices(self) -> bool:
        """Return whether every stored index and node name refers to an element that exists."""
        arms = [arm for junction in self.junctions for arm in junction.arms]
        arm_keys = {(junction.id, index) for junction in self.junctions for index in range(len(junction.arms))}
        lane_indices = {index for lane in self.lanes for index in lane.exits}
        lane_indices.update(index for arm in arms for index in (*arm.lanes_in, *arm.lanes_out))
        street_indices = {lane.street for lane in self.lanes} | {arm.street for arm in arms}
        street_ends = {node for street in self.streets for node in (street.start, street.end)}
        return (
            all(junction.id == index for index, junction in enumerate(self.junctions))
            and all(0 < len(junction.arms) <= MAX_ARMS for junction in self.junctions)
            and all((lane.junction, lane.arm) in arm_keys for lane in self.lanes)
            and all((crosswalk.junction, crosswalk.arm) in arm_keys for crosswalk in self.crosswalks)
            and all(0 <= index < len(self.lanes) for index in lane_indices)
            and all(0 <= index < len(self.streets) for index in street_indices)
            and street_ends <= {junction.name for junction in self.junctions}
        )

    def _has_valid_measurements(self) -> bool:
        """Return whether the stored positions, widths, speeds and signal times are in range."""
        arms = [arm for junction in self.junctions for arm in junction.arms]
        points = [junction.position for junction in self.junctions] + [arm.position for arm in arms]
        points += [point for crosswalk in self.crosswalks for point in (*crosswalk.ends, *crosswalk.walk_ends)]
        return (
            all(math.hypot(*point) < 2 * MAX_COORDINATE_M for point in points)
            and all(0 < arm.half_width < MAX_WIDTH_M for arm in arms)
            and all(0 < math.dist(*crosswalk.ends) < MAX_WIDTH_M for crosswalk in self.crosswalks)
            and all(lane.speed_limit > 0 for lane in self.lanes)
            and all(junction.phase_count > 0 and junction.green_seconds > 0 for junction in self.junctions)
            and all(junction.amber_seconds >= 0 and junction.all_red_seconds >= 0 for junction in self.junctions)
        )

    def _is_equivalent(self, other: Self) -> bool:
        """Return whether `other` has the same streets, lanes, junctions and crosswalks, within rounding error."""
        parts, other_parts = ((town.streets, town.lanes, town.junctions, town.crosswalks) for town in (self, other))
        return parts == other_parts or _is_close(to_builtins(parts), to_builtins(other_parts))

    def _build_network(self) -> LaneNetwork:
        """Decode the stored lanes into a network without bends or conflicts, which only drivers need.

        Charge the cost budget for them. Raise BadInputError if their total length exceeds `MAX_TOTAL_LENGTH_M`.
        """
        encoded_lines = [lane.line for lane in self.lanes]
        encoded_lines += [line for street in self.streets for line in (street.line, street.centre_line)]
        total_length = sum(abs(step) for line in encoded_lines for step in line[2:]) / CM_PER_M
        if total_length > MAX_TOTAL_LENGTH_M:
            raise BadInputError(
                f"its lanes are too long: {total_length:,.0f} m; the maximum is {MAX_TOTAL_LENGTH_M:,.0f} m"
            )
        costs.charge_lanes(len(encoded_lines) + len(self.junctions) + len(self.crosswalks), total_length)
        costs.charge_overlap([_decode_line(line) for line in encoded_lines], LINES_PER_STREET)
        for street in self.streets:
            costs.charge_levels(len(street.levels), total_length / len(encoded_lines))
        side = SIDE_SIGNS[self.layout.side]
        streets = tuple(
            Street(
                street.name,
                street.start,
                street.end,
                _decode_line(street.line),
                street.road,
                street.priority,
                street.is_ring,
                side,
                street.levels,
            )
            for street in self.streets
        )
        lanes = []
        for lane_id, stored in enumerate(self.lanes):
            spacing = polyline.SAMPLE_SPACING_M / 2 if stored.is_connector else polyline.SAMPLE_SPACING_M
            path = ReferenceLine.from_polyline(_decode_line(stored.line, spacing))
            lane = Lane(
                lane_id,
                path,
                path.length,
                bends=(),
                side=side,
                speed_limit=stored.speed_limit,
                exits=stored.exits,
                junction=stored.junction,
                arm=stored.arm,
                street=stored.street,
                is_bridge=stored.is_bridge,
                is_connector=stored.is_connector,
                is_kerbside=stored.is_kerbside,
                turn=stored.turn,
                delay=stored.delay,
            )
            lanes.append(lane)
        centre_lines = tuple(_decode_line(street.centre_line) for street in self.streets)
        return LaneNetwork(streets, centre_lines, tuple(lanes), self.junctions, self.crosswalks, {})


def _is_close(first: object, second: object) -> bool:
    """Compare two nested builtin values, treating floats within `FLOAT_TOLERANCE` as equal."""
    if isinstance(first, dict) and isinstance(second, dict):
        return _is_close([*first.items()], [*second.items()])
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_is_close, first, second, strict=False))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, abs_tol=FLOAT_TOLERANCE)
    return first == second


def _encode_line(line: Floats) -> tuple[int, ...]:
    """Simplify `line` to `TOLERANCE_M`, and return its vertices delta-encoded in centimetres."""
    simplified = shapely.simplify(shapely.linestrings(line), TOLERANCE_M, preserve_topology=False)
    vertices_cm = np.rint(shapely.get_coordinates(simplified) * CM_PER_M)
    return tuple(map(int, np.diff(vertices_cm, axis=0, prepend=0).flat))


def _decode_line(encoded: EncodedLine, spacing: float = polyline.SAMPLE_SPACING_M) -> Floats:
    """Return the polyline `encoded` in metres, resampled at `spacing`."""
    return polyline.resample(np.reshape(encoded, (-1, 2)).cumsum(axis=0) / CM_PER_M, spacing)

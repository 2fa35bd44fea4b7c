"""Finds overlapping asphalt, and resolves each overlap into a flyover or an error.

A *piece* is a street between its stop lines, or a junction. Piece indices list the streets first.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from arcade_racer.geometry import polyline
from arcade_racer.geometry.vector import Floats, Point
from arcade_racer.road.town import costs
from arcade_racer.road.town.streets import KERB_MARGIN_M, Street, TownError

WALL_HALF_THICKNESS_M = 0.5
RAMP_M = 5.0  # before and after a crossing, where a car is already on its level
SPAN_MARGIN_M = 12.0  # beyond the asphalt that is crossed
WALL_CLEARANCE_M = 0.8  # from the asphalt
MAX_JUNCTION_OVERLAP_M2 = 5.0  # of a street by a junction at which it ends


@dataclass(frozen=True, eq=False)
class Flyover:
    """A grade-separated crossing. One of its two sides is a single street: a bridge or a tunnel."""

    over: frozenset[int]  # piece indices
    under: frozenset[int]
    deck: BaseGeometry  # with its ramps and pavements
    underpass: BaseGeometry
    parapets: BaseGeometry  # centre lines of the deck's walls
    abutments: BaseGeometry  # centre lines of the underpass's walls

    @cached_property
    def _bounds(self) -> list[float]:
        """The bounding box of the deck and the underpass, as [min x, min y, max x, max y]."""
        return list(map(float, shapely.total_bounds([self.deck, self.underpass])))

    def is_near(self, point: Point) -> bool:
        """Return whether `point` is within `SPAN_MARGIN_M` of the flyover's bounding box."""
        west, south, east, north = self._bounds
        return (
            west - SPAN_MARGIN_M < point[0] < east + SPAN_MARGIN_M
            and south - SPAN_MARGIN_M < point[1] < north + SPAN_MARGIN_M
        )


class PieceOverlap(NamedTuple):
    """The intersection of the asphalt of two pieces."""

    first: int  # piece index, less than `second`
    second: int
    shape: BaseGeometry
    rise: int  # the level of `first` minus the level of `second`

    @property
    def position(self) -> Point:
        """The (x, y) centroid of the overlapping area."""
        return self.shape.centroid.x, self.shape.centroid.y


@dataclass(frozen=True, slots=True)
class RoadPieces:
    """All the pieces of a town, and queries by piece index."""

    streets: Sequence[Street]
    centre_lines: Sequence[Floats]
    nodes: Sequence[str]
    shapes: Sequence[BaseGeometry]  # the asphalt of each piece
    pavement: float  # width in metres
    cores: Sequence[BaseGeometry] = ()  # `compute_core` of each shape, if already computed

    def describe_piece(self, piece: int) -> str:
        """Return the name of the street or junction `piece`, for an error message."""
        return str(self.streets[piece]) if piece < len(self.streets) else f"node {self.get_node(piece)}"

    def get_node(self, piece: int) -> str:
        """Return the node name of the junction with index `piece`."""
        return self.nodes[piece - len(self.streets)]

    def get_level(self, piece: int, position: Point) -> int:
        """Return the level of `piece` at `position`. A junction has the level common to all its streets, or else 0."""
        if piece < len(self.streets):
            return self.streets[piece].get_level_at(position)
        node = self.get_node(piece)
        levels = {street.get_level_at(position) for street in self.streets if node in (street.start, street.end)}
        return levels.pop() if len(levels) == 1 else 0

    def has_end_at(self, street_index: int, piece: int) -> bool:
        """Return whether `piece` is a junction at either end of street `street_index`."""
        if piece < len(self.streets):
            return False
        street = self.streets[street_index]
        return self.get_node(piece) in (street.start, street.end)

    def find_overlaps(self) -> Iterator[PieceOverlap]:
        """Yield an overlap for each pair of pieces whose cores intersect."""
        cores = self.cores or [*map(compute_core, self.shapes)]
        tree = shapely.STRtree(cores)
        for first, first_core in enumerate(cores):
            for second in tree.query(first_core, predicate="intersects").tolist():
                if first < second and not (shape := first_core.intersection(cores[second])).is_empty:
                    lines = (self.centre_lines[piece] for piece in (first, second) if piece < len(self.centre_lines))
                    street_length = sum(map(len, lines)) * polyline.SAMPLE_SPACING_M
                    costs.charge_crossings(int(shapely.get_num_geometries(shape)), street_length)
                    position = shape.centroid.x, shape.centroid.y
                    rise = self.get_level(first, position) - self.get_level(second, position)
                    yield PieceOverlap(first, second, shape, rise)

    def make_overlap_error(self, overlap: PieceOverlap, advice: str) -> TownError:
        """Return an error that names both pieces of `overlap` and its position, followed by `advice`."""
        x, y = overlap.position
        first_name = self.describe_piece(overlap.first)
        second_name = self.describe_piece(overlap.second)
        return TownError(f"{first_name}: runs into {second_name} at ({x:.0f}, {y:.0f}){advice}")

    def build_paved_shape(self, piece: int) -> BaseGeometry:
        """Return the polygon of the asphalt and pavements of `piece`."""
        if piece < len(self.streets):
            return polyline.make_strip(self.centre_lines[piece], self.streets[piece].half_width + self.pavement)
        return self.shapes[piece].buffer(self.pavement, quad_segs=4)


def compute_core(asphalt: BaseGeometry) -> BaseGeometry:
    """Return the inner part of `asphalt`, which no other piece on the same level may overlap."""
    return asphalt.buffer(-KERB_MARGIN_M / 2)


def build_flyovers(pieces: RoadPieces) -> list[Flyover]:
    """Return the flyovers that resolve all overlaps of `pieces`. Raise `TownError` if one cannot be resolved."""
    flyovers, unresolved = resolve_overlaps(pieces, list(pieces.find_overlaps()))
    if not unresolved:
        return flyovers
    overlap = unresolved[0]
    if overlap.rise:
        raise pieces.make_overlap_error(overlap, ", too near a junction or another crossing for the bridge's ramps")
    raise pieces.make_overlap_error(
        overlap, "; move them apart, join them at a node, or separate their levels with a bridge or a tunnel"
    )


def resolve_overlaps(pieces: RoadPieces, overlaps: Sequence[PieceOverlap]) -> tuple[list[Flyover], list[PieceOverlap]]:
    """Return the flyovers that resolve `overlaps`, and the overlaps that no flyover can resolve."""
    # The key is a street index, and whether that street is the upper side.
    groups: defaultdict[tuple[int, bool], list[PieceOverlap]] = defaultdict(list)
    unresolved: list[PieceOverlap] = []
    street_count = len(pieces.streets)
    for overlap in overlaps:
        if overlap.first < street_count and pieces.has_end_at(overlap.first, overlap.second):
            if overlap.shape.area > MAX_JUNCTION_OVERLAP_M2:
                unresolved.append(overlap)
        elif not overlap.rise or overlap.first >= street_count:
            unresolved.append(overlap)
        elif overlap.second < street_count and not pieces.get_level(overlap.first, overlap.position):
            groups[overlap.second, overlap.rise < 0].append(overlap)
        else:
            groups[overlap.first, overlap.rise > 0].append(overlap)

    tree = shapely.STRtree(pieces.shapes)
    flyovers: list[Flyover] = []
    spanned_overlaps: list[tuple[Flyover, PieceOverlap]] = []
    for (street_index, is_above), group in groups.items():
        spans = shapely.union_all([overlap.shape.buffer(SPAN_MARGIN_M, quad_segs=4) for overlap in group])
        for span in shapely.get_parts(spans):
            flyover = _build_flyover(pieces, tree, street_index, span, is_above=is_above)
            flyovers.append(flyover)
            spanned_overlaps += [(flyover, overlap) for overlap in group if overlap.shape.intersects(span)]

    decks = shapely.union_all([flyover.deck for flyover in flyovers])
    underpasses = shapely.union_all([flyover.underpass for flyover in flyovers])
    shapely.prepare([decks, underpasses])
    for flyover, overlap in spanned_overlaps:
        over, under = (overlap.first, overlap.second) if overlap.rise > 0 else (overlap.second, overlap.first)
        is_resolved = (
            over in flyover.over
            and under in flyover.under
            and _has_complete_ramps(pieces, over, overlap, decks, underpasses)
            and _has_complete_ramps(pieces, under, overlap, underpasses, decks)
        )
        if not is_resolved:
            unresolved.append(overlap)
    return flyovers, unresolved


def _build_flyover(
    pieces: RoadPieces, tree: shapely.STRtree, street_index: int, span: BaseGeometry, *, is_above: bool
) -> Flyover:
    """Build the flyover between one street and all the pieces near `span` that it passes.

    The street passes over them if `is_above`, and otherwise under them. `tree` indexes `pieces.shapes`.
    """
    position = span.centroid.x, span.centroid.y
    street_level = pieces.get_level(street_index, position)
    level_sign = 1 if is_above else -1
    nearby_pieces = tree.query(span, "dwithin", RAMP_M + pieces.pavement).tolist()
    crossed_pieces = [
        piece
        for piece in sorted(nearby_pieces)
        if (street_level - pieces.get_level(piece, position)) * level_sign > 0
        if piece != street_index and not pieces.has_end_at(street_index, piece)
    ]
    street_shape = pieces.build_paved_shape(street_index)
    crossed_shape = shapely.union_all([pieces.build_paved_shape(piece) for piece in crossed_pieces])
    extent = street_shape.intersection(crossed_shape).intersection(span).buffer(RAMP_M, quad_segs=4)
    end_junctions = [pieces.shapes[piece] for piece in nearby_pieces if pieces.has_end_at(street_index, piece)]

    def build_walls(paved: BaseGeometry, side_pieces: Sequence[int], other_paved: BaseGeometry) -> BaseGeometry:
        """Return the edges of `paved` where it crosses `other_paved`, clear of the asphalt of `side_pieces`."""
        asphalt = shapely.union_all([*(pieces.shapes[piece] for piece in side_pieces), *end_junctions])
        crossing = other_paved.intersection(extent).buffer(2 * WALL_HALF_THICKNESS_M)
        return paved.buffer(WALL_HALF_THICKNESS_M).boundary.intersection(crossing) - asphalt.buffer(WALL_CLEARANCE_M)

    street_walls = build_walls(street_shape, [street_index], crossed_shape)
    crossed_walls = build_walls(crossed_shape, crossed_pieces, street_shape)
    street_side = frozenset((street_index,)), street_shape.intersection(extent), street_walls
    crossed_side = frozenset(crossed_pieces), crossed_shape.intersection(extent), crossed_walls
    over, deck, parapets = street_side if is_above else crossed_side
    under, underpass, abutments = crossed_side if is_above else street_side
    return Flyover(over, under, deck, underpass, parapets, abutments)


def _has_complete_ramps(
    pieces: RoadPieces, piece: int, overlap: PieceOverlap, zone: BaseGeometry, other_zone: BaseGeometry
) -> bool:
    """Return whether a car on `piece` enters `zone` before `other_zone`, from either direction towards `overlap`.

    The zones are all decks and all underpasses, in either order. The first one entered sets a car's level: see
    `Town.compute_levels`. A street may end first, but only at a junction on the same side of a flyover.
    """
    street_count = len(pieces.streets)
    if piece >= street_count:
        arms = [index for index in range(street_count) if pieces.has_end_at(index, piece)]
        return all(_has_complete_ramps(pieces, arm, overlap, zone, other_zone) for arm in arms)
    street = pieces.streets[piece]
    outer_lane_offset = abs(street.get_lane_offset(street.road.lanes - 1))
    for sign in (-1, 1):
        lane = polyline.offset_left(pieces.centre_lines[piece], sign * outer_lane_offset)
        is_in_zone = shapely.contains_xy(zone, lane)
        is_in_other = shapely.contains_xy(other_zone, lane)
        nearest = int(np.hypot(*(lane - overlap.position).T).argmin())
        for outward, node in ((slice(nearest, None), street.end), (slice(nearest, None, -1), street.start)):
            unambiguous = np.flatnonzero(~(is_in_zone[outward] & is_in_other[outward]))
            if not len(unambiguous):
                junction_shape = pieces.shapes[street_count + pieces.nodes.index(node)]
                if not zone.contains(junction_shape.intersection(other_zone)):
                    return False
            elif is_in_other[outward][unambiguous[0]] or (unambiguous[0] and not is_in_zone[outward][unambiguous[0]]):
                return False
    return True

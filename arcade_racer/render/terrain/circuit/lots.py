"""Chooses and reserves the lots that face the track, the most important first."""

from functools import partial
from itertools import product
from random import Random

from arcade_racer.render.terrain.circuit import venues
from arcade_racer.render.terrain.circuit.free_space import LotAllocator, TrackLot
from arcade_racer.render.terrain.circuit.samples import SIDES, CircuitSamples
from arcade_racer.render.terrain.circuit.styles import CIRCUIT_STYLES, VERGE_WIDTH_M
from arcade_racer.render.terrain.palettes import PALETTES
from arcade_racer.render.terrain.shapes import Box, make_bevelled_box
from arcade_racer.render.terrain.sketch import AreaPainter, Layer, Sketch
from arcade_racer.road.circuit.circuit import WALL_THICKNESS_M
from arcade_racer.road.terrain import Theme

LotSize = tuple[float, float]  # depth away from the track, and length along it

VENUE_SETBACK_M = 2.9  # from the back of the wall, which leaves space for boards
LANDMARK_SETBACK_M = VERGE_WIDTH_M + 0.8
SETBACK_TOLERANCE_M = 0.4
CLEARING_MARGIN_M = 1.4
PIT_SIZES = (
    (venues.PADDOCK_DEPTH_M, 72.0),
    (venues.PADDOCK_DEPTH_M, 48.0),
    (venues.GARAGES_DEPTH_M, 48.0),
    (venues.GARAGES_DEPTH_M, 32.0),
)
# Values of `s` to try, in order of preference.
PIT_POSITIONS_M = (-16.0, -36.0, 8.0, 32.0, -64.0, 64.0)
MAIN_STAND_POSITIONS_M = (-6.0, -38.0, 26.0, -70.0, 58.0)
STAND_SIZE = (11.5, 29.6)
SMALL_STAND_SIZE = (9.6, 20.0)
MARSHAL_POST_SIZE = (4.6, 5.4)
CORNER_STAND_PROBABILITY = 0.55
FRONTAGE_STEP_M = 8.0
COUNTRY_GAP_M = (14.0, 70.0)  # between lots, where the plots come up to the track
VENUE_FRACTION = 0.45  # of the frontage in the country; half as much downtown
VENUES: tuple[tuple[AreaPainter, LotSize], ...] = (
    (venues.draw_grandstand, SMALL_STAND_SIZE),
    (venues.draw_fan_zone, (11.0, 21.0)),
    (venues.draw_car_park, (14.5, 20.0)),
    (venues.draw_campsite, (15.0, 22.0)),
)


def allocate_lots(samples: CircuitSamples, allocator: LotAllocator) -> None:
    """Reserve lots in `allocator`: the pits, then grandstands and marshal posts, then the remaining frontage."""
    rng = Random(f"{samples.circuit.fingerprint} lots")
    try_reserve = partial(_try_reserve_lot, allocator)
    for size, s, side in product(PIT_SIZES, PIT_POSITIONS_M, SIDES):
        if try_reserve(venues.draw_pit_complex, size, s, side):
            break
    for s, side in product(MAIN_STAND_POSITIONS_M, SIDES):
        if not try_reserve(venues.draw_grandstand, STAND_SIZE, s, side):
            try_reserve(venues.draw_grandstand, SMALL_STAND_SIZE, s, side)
    for corner in samples.corners:
        if rng.random() < CORNER_STAND_PROBABILITY:
            s = corner.start + (corner.end - corner.start) * rng.uniform(0.4, 0.9)
            if not try_reserve(venues.draw_grandstand, STAND_SIZE, s, corner.outer_side):
                try_reserve(venues.draw_grandstand, SMALL_STAND_SIZE, s, corner.outer_side)
        if not try_reserve(venues.draw_marshal_post, MARSHAL_POST_SIZE, corner.start - 6, -corner.outer_side):
            try_reserve(venues.draw_marshal_post, MARSHAL_POST_SIZE, corner.start - 6, corner.outer_side)
    for side in SIDES:
        _fill_frontage(samples, allocator, side, rng)


def draw_lot(lot: TrackLot, theme: Theme, sketch: Sketch) -> None:
    """Draw `lot` on a clearing that covers the scenery plots below it."""
    clearing = CIRCUIT_STYLES[theme].verge if PALETTES[theme].is_night else PALETTES[theme].land
    sketch.fill_polygon(make_bevelled_box(lot.box.inset(-CLEARING_MARGIN_M), CLEARING_MARGIN_M), clearing, Layer.GROUND)
    lot.draw(sketch, lot.box)
    sketch.polygons[1:] = [(max(layer, Layer.LOT), colour, outline) for layer, colour, outline in sketch.polygons[1:]]


def _fill_frontage(samples: CircuitSamples, allocator: LotAllocator, side: int, rng: Random) -> None:
    """Reserve random venues and landmarks along one `side` of the whole lap, wherever they fit."""
    theme = samples.circuit.layout.theme
    is_downtown = PALETTES[theme].is_night
    s = 0.0
    while s < samples.circuit.path.length:
        if rng.random() < VENUE_FRACTION / (2 if is_downtown else 1):
            painter, size = rng.choice(VENUES[:-1] if is_downtown else VENUES)
            setback = VENUE_SETBACK_M
        else:
            painter = rng.choice(CIRCUIT_STYLES[theme].landmarks)
            size = rng.uniform(18, 22), rng.uniform(16, 20)
            setback = LANDMARK_SETBACK_M
        if _try_reserve_lot(allocator, painter, size, s + size[1] / 2, side, setback):
            s += size[1] + (2.0 if is_downtown else rng.uniform(*COUNTRY_GAP_M))
        else:
            s += FRONTAGE_STEP_M


def _try_reserve_lot(
    allocator: LotAllocator,
    painter: AreaPainter,
    size: LotSize,
    s: float,
    side: int,
    setback_m: float = VENUE_SETBACK_M,
) -> bool:
    """Try to reserve a lot of `size` that faces the track at `s`, and return whether it was reserved.

    Its front is `setback_m` behind the outermost point of the wall along it.
    """
    samples = allocator.samples
    depth, length = size
    rows = samples.get_rows(s - length / 2, s + length / 2)
    middle_row = samples.get_row(s)
    axes = samples.get_axes(middle_row, side)
    back_offsets = samples.wall_offsets[side][rows] + WALL_THICKNESS_M
    backs = samples.centres[rows] + samples.left_normals[rows] * side * back_offsets
    front = float(((backs - axes.origin) / axes.x_axis).real.max()) + setback_m
    lot = TrackLot(f"{middle_row} {side}", axes, Box(front, -length / 2, front + depth, length / 2), painter)
    return allocator.try_reserve(lot, setback_m - SETBACK_TOLERANCE_M)

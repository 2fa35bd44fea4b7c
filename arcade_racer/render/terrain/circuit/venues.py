"""Draws the pits, grandstands, campsites and car parks beside a circuit.

On a lot, `x` increases away from the track.
"""

import math
from itertools import pairwise

from arcade_racer.gfx.svg import Colour
from arcade_racer.render.terrain import buildings
from arcade_racer.render.terrain.circuit.styles import (
    BLUE,
    CONCRETE,
    ORANGE,
    PURPLE,
    TEAL,
    TEAM_COLOURS,
    VENUE_LIGHT,
    YELLOW,
)
from arcade_racer.render.terrain.palettes import PAINT_RED, PAINT_WHITE, darken, lighten, shade_slope
from arcade_racer.render.terrain.shapes import (
    Box,
    list_edges,
    make_bevelled_box,
    round_corners,
    sample_midpoints,
    subdivide_range,
)
from arcade_racer.render.terrain.sketch import Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants
from arcade_racer.render.terrain.themes.rooftops import MACHINES

TOWARDS_TRACK = math.pi
TIER_DEPTH_M = 1.15
BLOCK_LENGTH_M = 9.8  # two rows of fans and an aisle
AISLE_WIDTH_M = 1.1
FANS_LENGTH_M = 4.3  # the length of the sprite
ROOF_FRACTION = 0.36
CANOPY_PANEL_M = 2.0
STAND_OCCUPANCY = 0.93
BARE_EARTH: Colour = (222, 192, 146)
TARMAC: Colour = (112, 110, 138)

STAND_COLOURS = (PAINT_RED, BLUE, TEAL, ORANGE)
CROWDS = [Prop(f"crowd_{number}", 0.3, paint, 1.1) for number in (1, 2) for paint in (PAINT_RED, BLUE)]
PENNANTS = make_prop_variants("pennant", 0.9, TEAM_COLOURS[:4])
GAZEBOS = make_prop_variants("gazebo", 1.1, TEAM_COLOURS[:4])
TENTS = make_prop_variants("tent", 0.6, (ORANGE, TEAL, YELLOW))
CAMPERS = make_prop_variants("camper", 1.0, (TEAL, ORANGE))
PARASOLS = make_prop_variants("parasol", 0.9, (PAINT_RED, BLUE), (0.9,))
YELLOW_FLAG = Prop("pennant", 0.9, YELLOW)
MARSHAL = Prop("marshal", 0.35, ORANGE)
HOARDINGS = [
    Prop(f"hoarding_{word}", 0.8, paint)
    for word, paint in (
        ("turbo", PAINT_RED),
        ("nitro", YELLOW),
        ("apex", BLUE),
        ("grip", (120, 224, 96)),
        ("zoom", PURPLE),
    )
]

# Their far edges, from the front of the lot.
FAST_LANE_EDGE_M = 2.6
PIT_LANE_EDGE_M = 7.2
GARAGES_DEPTH_M = 15.5
PADDOCK_DEPTH_M = 29.0
GARAGE_WIDTH_M = 8.0
AWNING_M = 1.5
ROOF: Colour = (214, 218, 234)
GLASS: Colour = (84, 176, 232)
SPARE_TYRES = Prop("tyre_stack", 0.4, (92, 90, 116), 0.8)


def _draw_paving(sketch: Sketch, area: Box, colour: Colour) -> None:
    """Fill `area` with `colour`, inside a concrete border."""
    sketch.fill_box(area.inset(-0.7), darken(CONCRETE, 0.3))
    sketch.fill_box(area.inset(-0.55), CONCRETE)
    sketch.fill_box(area.inset(-0.1), colour)


def _add_lights(sketch: Sketch, area: Box) -> None:
    """Add a grid of glows that lights `area` at night."""
    for position in area.sample_grid(11, 9):
        sketch.add_glow(VENUE_LIGHT, position)


def draw_grandstand(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with tiers of spectators that face the track, and a canopy at the back."""
    rng = sketch.rng
    colour = rng.choice(STAND_COLOURS)
    fans = [Prop(f"fans_{number}", paint=colour) for number in (1, 2, 3)]
    _draw_paving(sketch, lot, CONCRETE)
    roof = lot.crop(1 - ROOF_FRACTION, 0, 1, 1)
    sketch.cast_shadow(lot.corners, 1.2)
    sketch.cast_shadow(roof.corners, 2.8)
    sketch.fill_box(lot, darken(CONCRETE, 0.85), Layer.RAISED)
    terrace = Box(lot.x0 + 0.4, lot.y0, roof.x0, lot.y1).inset(0.15)
    sketch.fill_box(Box(lot.x0 + 0.12, terrace.y0, terrace.x0 - 0.1, terrace.y1), colour, Layer.RAISED)
    blocks = list(pairwise(subdivide_range(terrace.y0, terrace.y1, BLOCK_LENGTH_M)))
    for tier, (x0, x1) in enumerate(pairwise(subdivide_range(terrace.x0, terrace.x1, TIER_DEPTH_M))):
        tier_colour = lighten(darken(CONCRETE, 0.2), tier * 0.1)
        sketch.fill_box(Box(x0, terrace.y0, x1 - 0.14, terrace.y1), tier_colour, Layer.RAISED)
        for y0, y1 in blocks:
            bench = Box(x0 + 0.4, y0 + AISLE_WIDTH_M / 2, x1 - 0.14, y1 - AISLE_WIDTH_M / 2)
            sketch.fill_box(bench, darken(colour, 0.5), Layer.RAISED)
            for y in sample_midpoints(bench.y0, bench.y1, FANS_LENGTH_M):
                if rng.random() < STAND_OCCUPANCY:
                    sketch.add_prop(rng.choice(fans), ((x0 + x1) / 2 - 0.05, y), TOWARDS_TRACK)
    _draw_canopy(sketch, roof.inset(0.13), colour)
    for y in subdivide_range(lot.y0 + 1, lot.y1 - 1, BLOCK_LENGTH_M):
        sketch.add_prop(rng.choice(PENNANTS), (lot.x1 - 0.6, y))
    _add_lights(sketch, terrace)


def _draw_canopy(sketch: Sketch, roof: Box, colour: Colour) -> None:
    """Draw a striped canopy over `roof`, folded along the middle of each stripe."""
    for index, (y0, y1) in enumerate(pairwise(subdivide_range(roof.y0, roof.y1, CANOPY_PANEL_M))):
        for half, facing in zip(Box(roof.x0, y0, roof.x1, y1).split_y(), (1, -1), strict=True):
            stripe_colour = PAINT_WHITE if index % 2 else colour
            sunlight = math.copysign(0.4, facing * sketch.shadow_direction[1])
            sketch.fill_box(half, shade_slope(stripe_colour, sunlight), Layer.RAISED)


def draw_marshal_post(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with a hut, two marshals and a yellow flag."""
    _draw_paving(sketch, lot, darken(CONCRETE, 0.1))
    buildings.draw_pitched_roof(sketch, lot.crop(0.36, 0.04, 1, 0.62), ORANGE, 1.4, hipped=True)
    for y_fraction in (0.3, 0.8):
        sketch.add_prop(MARSHAL, lot.get_point(0.14, y_fraction), TOWARDS_TRACK)
    sketch.add_prop(YELLOW_FLAG, lot.get_point(0.66, 0.84))
    _add_lights(sketch, lot)


def draw_fan_zone(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with a crowd at the front and stalls behind it."""
    rng = sketch.rng
    _draw_paving(sketch, lot, (214, 190, 160))
    sketch.add_prop_grid(CROWDS, lot.crop(0, 0, 0.26, 1), 2.5, jitter=0.2, probability=0.95)
    sketch.add_prop_grid(CROWDS + PARASOLS, lot.crop(0.3, 0, 0.6, 1), 3.2, jitter=0.4, probability=0.65)
    for position in lot.crop(0.62, 0, 1, 1).sample_grid(9, 4.2):
        sketch.add_prop(rng.choice(GAZEBOS), position, TOWARDS_TRACK)
    _add_lights(sketch, lot)


def draw_campsite(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with spectators at the front, then tents, then camper vans."""
    rng = sketch.rng
    sketch.fill_polygon(round_corners(make_bevelled_box(lot.inset(-0.6), 2.5), 1), BARE_EARTH)
    front = lot.crop(0.02, 0.12, 0.24, 0.88)
    sketch.add_prop_grid(CROWDS + PARASOLS + PENNANTS[:1], front, 3.0, jitter=0.3, probability=0.8)
    for position in lot.crop(0.26, 0.04, 0.5, 0.96).sample_grid(9, 3.8):
        sketch.add_prop(rng.choice(TENTS), position, TOWARDS_TRACK + rng.choice((-0.3, 0.2)))
    for position in lot.crop(0.52, 0.14, 0.98, 0.86).sample_grid(9, 3.9):
        sketch.add_prop(rng.choice(CAMPERS + buildings.PARKED_CARS[:2]), position, TOWARDS_TRACK)


def draw_car_park(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with two rows of parking bays."""
    _draw_paving(sketch, lot, TARMAC)
    for x0 in (lot.x0 + 0.2, lot.x1 - 5.0):
        buildings.draw_parking_row(sketch, Box(x0, lot.y0 + 0.4, x0 + 4.8, lot.y1 - 0.4))
    _add_lights(sketch, lot.crop(0.4, 0.2, 0.6, 0.8))


def draw_pit_complex(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with a pit lane, team garages, a control tower and, if it is deep enough, a paddock."""
    _draw_paving(sketch, lot, TARMAC)
    x0, y0, _, y1 = lot
    has_paddock = round(lot.width) >= PADDOCK_DEPTH_M
    sketch.fill_box(Box(x0 + FAST_LANE_EDGE_M, y0, x0 + PIT_LANE_EDGE_M, y1), darken(CONCRETE, 0.12))
    sketch.draw_line((x0 + FAST_LANE_EDGE_M, y0), (x0 + FAST_LANE_EDGE_M, y1), 0.2, PAINT_WHITE, Layer.MARKINGS)
    for y in sample_midpoints(y0, y1, 4):
        sketch.fill_box(
            Box.from_centre((x0 + FAST_LANE_EDGE_M / 2, y), 0.14, 1.6), lighten(TARMAC, 0.5), Layer.MARKINGS
        )
    garages = Box(x0 + PIT_LANE_EDGE_M, y0, x0 + GARAGES_DEPTH_M, y1)
    buildings.draw_flat_roof(sketch, garages, ROOF, 2.4)
    *bays, tower_span = pairwise(subdivide_range(y0, y1, GARAGE_WIDTH_M))
    for index, (start, end) in enumerate(bays):
        bay = Box(x0, start, lot.x1, end)
        colour = TEAM_COLOURS[index % len(TEAM_COLOURS)]
        _draw_pit_box(sketch, bay, colour)
        _draw_garage_roof(sketch, Box(garages.x0, start, garages.x1, end), colour)
        if has_paddock:
            _draw_paddock(sketch, bay._replace(x0=garages.x1 + 1.5), colour)
    _draw_control_tower(sketch, Box(garages.x0 - 0.6, tower_span[0], garages.x1 + 0.2, tower_span[1]))
    if has_paddock:
        sketch.add_prop_grid(
            CROWDS, Box(garages.x1 + 3, tower_span[0], lot.x1, tower_span[1]), 3.4, jitter=0.4, probability=0.6
        )
    _add_lights(sketch, lot)


def _draw_pit_box(sketch: Sketch, bay: Box, colour: Colour) -> None:
    """Draw a team's marked pit box in `bay`, with its crew, spare tyres and usually a car."""
    rng = sketch.rng
    box = Box(bay.x0 + FAST_LANE_EDGE_M + 0.5, bay.y0 + 1.2, bay.x0 + PIT_LANE_EDGE_M - 1.1, bay.y1 - 1.2)
    sketch.fill_box(box, YELLOW, Layer.MARKINGS)
    sketch.fill_box(box.inset(0.16), darken(CONCRETE, 0.22), Layer.MARKINGS)
    if rng.random() < 0.7:
        sketch.add_prop(Prop("pit_car", 0.35, colour), box.centre, math.pi / 2)
    for y_fraction in (0.2, 0.8):
        position = box.get_point(1.1, y_fraction + rng.uniform(-0.1, 0.1))
        sketch.add_prop(Prop("marshal", 0.35, colour), position, TOWARDS_TRACK)
    for x_fraction in (0.7, 1.0):
        sketch.add_prop(SPARE_TYRES, box.get_point(x_fraction, -0.16))


def _draw_garage_roof(sketch: Sketch, roof: Box, colour: Colour) -> None:
    """Draw one garage's team-coloured fascia, skylight and ventilation on `roof`."""
    fascia = Box(roof.x0 + 0.12, roof.y0 + 0.15, roof.x0 + AWNING_M + 0.5, roof.y1 - 0.15)
    sketch.fill_box(fascia.inset(-0.12), darken(colour, 0.7), Layer.RAISED)
    sketch.fill_box(fascia, colour, Layer.RAISED)
    sketch.fill_box(fascia.crop(0.4, 0.12, 0.6, 0.88), lighten(colour, 0.75), Layer.RAISED)
    sketch.draw_line((fascia.x1, roof.y1), (roof.x1 - 0.6, roof.y1), 0.14, darken(ROOF, 0.25), Layer.RAISED)
    skylight = roof.crop(0.4, 0.14, 0.78, 0.5)
    sketch.fill_box(skylight.inset(-0.14), darken(ROOF, 0.7), Layer.RAISED)
    for pane in skylight.split_y():
        sketch.fill_box(pane.inset(0.06), GLASS, Layer.RAISED)
    sketch.add_prop(sketch.rng.choice(MACHINES[::2]), roof.get_point(0.6, 0.75), TOWARDS_TRACK)


def _draw_control_tower(sketch: Sketch, walls: Box) -> None:
    """Draw a tower on `walls`, with sloping glass sides and a chequered roof."""
    sketch.cast_shadow(walls.corners, 3.0)
    sketch.fill_box(walls, darken(ROOF, 0.85), Layer.RAISED)
    foot = walls.inset(0.15)
    top = walls.inset(1.5)
    for (a, b), (d, c) in zip(list_edges(foot.corners), list_edges(top.corners), strict=True):
        sketch.fill_polygon((a, b, c, d), shade_slope(GLASS, sketch.compute_sunlight(a, b)), Layer.RAISED)
        sketch.draw_line(a, d, 0.16, PAINT_WHITE, Layer.RAISED)
    sketch.fill_box(top.inset(-0.12), darken(ROOF, 0.85), Layer.RAISED)
    for column, (x0, x1) in enumerate(pairwise(subdivide_range(top.x0, top.x1, 1.3))):
        for row, (y0, y1) in enumerate(pairwise(subdivide_range(top.y0, top.y1, 1.3))):
            colour = PAINT_WHITE if (row + column) % 2 else darken(ROOF, 0.85)
            sketch.fill_box(Box(x0, y0, x1, y1), colour, Layer.RAISED)


def _draw_paddock(sketch: Sketch, pitch: Box, colour: Colour) -> None:
    """Draw a team's transporter, gazebos and people in `pitch`."""
    sketch.add_prop(Prop("transporter", 1.3, colour), pitch.get_point(0.5, 0.24), 0.0)
    sketch.add_prop(Prop("gazebo", 1.1, colour), pitch.get_point(0.24, 0.68), TOWARDS_TRACK)
    sketch.add_prop(sketch.rng.choice(CROWDS), pitch.get_point(0.55, 0.7))
    rear_prop = sketch.rng.choice((Prop("gazebo", 1.1, colour), SPARE_TYRES))
    sketch.add_prop(rear_prop, pitch.get_point(0.84, 0.68), TOWARDS_TRACK)

"""Draws the downtown theme: city blocks at night, with lit pavements, side streets, car parks and plazas."""

import math

from arcade_racer.geometry.vector import Point
from arcade_racer.render.terrain import buildings
from arcade_racer.render.terrain.palettes import PAINT_WHITE, PALETTES, darken, lighten
from arcade_racer.render.terrain.section import RoadsideSite
from arcade_racer.render.terrain.shapes import Box, make_circle, round_corners, sample_midpoints, subdivide_range
from arcade_racer.render.terrain.sketch import Glow, Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants
from arcade_racer.render.terrain.themes import rooftops

PAVEMENT = (150, 148, 178)
STREET = (76, 76, 108)
LAWN = (84, 164, 112)
PLAZA = (206, 176, 164)
COURT = (204, 104, 92)
STREET_WIDTH_M = 6.0
LAMP_PERIOD_M = 20.0

STREET_LAMP = Prop("street_lamp", 0.5)
BOLLARD_LAMP = Prop("stake", 0.4, (255, 244, 200), 1.8)
TREES = make_prop_variants("tree", 1.2, ((72, 176, 124), (236, 140, 190)), (0.62, 0.85))
BENCH = Prop("bench", 0.25)
ROAD_GLOW = Glow(10.0, (140, 108, 6))
PATH_GLOW = Glow(6.0, (150, 112, 30))
BULB_GLOW = Glow(1.4, (255, 255, 160))
FLOODLIGHT_GLOW = Glow(8.0, (110, 120, 60))


def draw_verge(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw a pavement behind the barrier, with street lamps, trees and benches."""
    box = site.box
    sketch.fill_band(box, PAVEMENT)
    joint = darken(PAVEMENT, 0.14)
    for y in subdivide_range(box.y0, box.y1, 2.0)[:-1]:
        sketch.draw_line((box.x0, y + 0.1), (box.x1, y + 0.1), 0.06, joint)
    sketch.fill_band(Box(2.7, box.y0, 2.76, box.y1), joint)
    # The lamps of the two sides alternate, so that their light covers the road evenly.
    stagger = LAMP_PERIOD_M / 4 * (1 if site.is_left else -1)
    for y in sample_midpoints(box.y0, box.y1, LAMP_PERIOD_M):
        sketch.add_prop(STREET_LAMP, (-0.4, y + stagger), facing=math.pi)
        sketch.add_glow(ROAD_GLOW, (-3.6, y + stagger))
        sketch.add_glow(BULB_GLOW, (-1.8, y + stagger))
        sketch.fill_box(Box.from_centre((3.0, y - stagger), 2.0, 2.0), darken(LAWN, 0.3))
        sketch.add_prop(sketch.rng.choice(TREES[::2]), (3.0, y - stagger))
        sketch.add_prop(BENCH, (3.6, y), facing=math.pi / 2)


def draw_plot(site: RoadsideSite, sketch: Sketch) -> None:
    """Fill `site` with a side street and two random lots: buildings, a car park, a plaza or a ball court."""
    rng = sketch.rng
    street, block = site.box.split_y(STREET_WIDTH_M / site.box.length)
    _draw_side_street(sketch, street, has_crossing=site.row == 0)
    painters = [rooftops.draw_building] * 5 + [
        draw_two_buildings,
        draw_two_buildings,
        draw_car_park,
        draw_plaza,
        draw_ball_court,
    ]
    lots = block.inset(0.7).split_y(rng.uniform(0.42, 0.58))
    for lot, painter in zip(lots, rng.sample(painters, 2), strict=True):
        painter(sketch, lot.inset(0.5))


def _draw_side_street(sketch: Sketch, street: Box, *, has_crossing: bool) -> None:
    """Draw a street along x with a parked car, a lamp and, if `has_crossing`, a zebra crossing at its start."""
    sketch.fill_box(street, PAVEMENT)
    sketch.fill_box(street.crop(0, 0.07, 1, 0.93), STREET, Layer.ROAD)
    centre_y = street.centre[1]
    dash_xs = sample_midpoints(street.x0, street.x1, 4)
    for x in dash_xs[1:] if has_crossing else dash_xs:
        sketch.draw_line((x - 0.9, centre_y), (x + 0.9, centre_y), 0.12, PALETTES["downtown"].edge_line, Layer.MARKINGS)
    if has_crossing:
        for y in sample_midpoints(street.y0 + 0.6, street.y1 - 0.6, 1.0):
            sketch.draw_line((street.x0 + 0.5, y), (street.x0 + 3, y), 0.45, PAINT_WHITE, Layer.MARKINGS)
    parked_at = street.get_point(sketch.rng.uniform(0.3, 0.85), sketch.rng.choice((0.26, 0.74)))
    sketch.add_prop(sketch.rng.choice(buildings.PARKED_CARS), parked_at, facing=0.0)
    draw_lamp(sketch, street.get_point(0.55, 0.98), PATH_GLOW)


def draw_lamp(sketch: Sketch, position: Point, ground_glow: Glow) -> None:
    """Add a bollard lamp at `position`, with a bright bulb and `ground_glow` round it."""
    sketch.add_prop(BOLLARD_LAMP, position)
    sketch.add_glow(ground_glow, position)
    sketch.add_glow(BULB_GLOW, position)


def draw_two_buildings(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with two buildings side by side along x."""
    fraction = sketch.rng.uniform(0.42, 0.54)
    rooftops.draw_building(sketch, lot.crop(0, 0, fraction, 1))
    rooftops.draw_building(sketch, lot.crop(fraction + 0.04, 0, 1, 1))


def draw_car_park(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with three rows of parking bays and a floodlight."""
    sketch.fill_band(lot, lighten(STREET, 0.08))
    for x0, x1 in ((0.02, 0.25), (0.52, 0.75), (0.76, 0.99)):
        buildings.draw_parking_row(sketch, lot.crop(x0, 0.04, x1, 0.96))
    draw_lamp(sketch, lot.get_point(0.4, 0.5), FLOODLIGHT_GLOW)


def draw_plaza(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with a paved plaza that has a lit fountain, lamps and a tree in each corner."""
    sketch.fill_band(lot, PLAZA)
    for corner in lot.inset(3.2).corners:
        sketch.fill_polygon(round_corners(Box.from_centre(corner, 6, 5.4).corners), LAWN)
        sketch.add_prop(sketch.rng.choice(TREES), corner)
    for radius, colour in ((4.6, darken(PLAZA, 0.12)), (3.3, darken(PLAZA, 0.6)), (3.15, lighten(PLAZA, 0.6))):
        sketch.fill_polygon(make_circle(lot.centre, radius), colour)
    sketch.fill_emissive(make_circle(lot.centre, 2.7), rooftops.POOL_WATER, Layer.GROUND)
    for radius, fraction in ((1.7, 0.4), (1.4, 0.1), (0.7, 0.9)):
        sketch.fill_polygon(make_circle(lot.centre, radius, 16), lighten(rooftops.POOL_WATER, fraction))
    sketch.add_glow(rooftops.POOL_GLOW, lot.centre)
    for x_fraction in (0.12, 0.88):
        draw_lamp(sketch, lot.get_point(x_fraction, 0.5), PATH_GLOW)


def draw_ball_court(sketch: Sketch, lot: Box) -> None:
    """Fill `lot` with a floodlit basketball court."""
    sketch.fill_band(lot, darken(LAWN, 0.15))
    court = lot.inset(1.4)
    sketch.fill_box(court, PAINT_WHITE)
    sketch.fill_box(court.inset(0.16), COURT)
    for key in (court.crop(0, 0.33, 0.22, 0.67), court.crop(0.78, 0.33, 1, 0.67)):
        sketch.fill_box(key, PAINT_WHITE)
        sketch.fill_box(key.inset(0.16), (72, 124, 196))
        sketch.add_glow(FLOODLIGHT_GLOW, key.centre)
    sketch.fill_polygon(make_circle(court.centre, 1.9), PAINT_WHITE)
    sketch.fill_polygon(make_circle(court.centre, 1.74), COURT)
    sketch.draw_line(court.get_point(0.5, 0), court.get_point(0.5, 1), 0.14, PAINT_WHITE)

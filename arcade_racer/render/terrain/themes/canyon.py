"""Draws the canyon theme: mesas, dunes, camps, diners and a railway."""

import math

from arcade_racer.gfx.svg import mix_colours
from arcade_racer.render.terrain import buildings, landforms
from arcade_racer.render.terrain.palettes import PAINT_RED, PAINT_WHITE, PALETTES, darken, lighten
from arcade_racer.render.terrain.section import RoadsideSite
from arcade_racer.render.terrain.shapes import Box, round_corners, sample_midpoints, stroke_polyline, subdivide_range
from arcade_racer.render.terrain.sketch import Layer, Sketch
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants

SAND = PALETTES["canyon"].land
SAND_TONES = (mix_colours(SAND, (255, 220, 150), 0.35), mix_colours(SAND, (206, 112, 76), 0.2))
CREEK_BED = (250, 216, 164)
STRATA = (((184, 88, 72), (222, 132, 86)), ((202, 102, 70), (238, 162, 100)), ((214, 124, 82), (250, 196, 132)))
FORECOURT = (150, 126, 130)
BALLAST = (176, 132, 112)
TURQUOISE = (64, 190, 186)
RAILWAY_WIDTH_M = 5.0
TUNNEL_LENGTH_M = 18.0
HALF_GAUGE_M = 0.75
TRAIN_PROBABILITY = 0.4

ROCKS = make_prop_variants("rock", 1.2, ((206, 116, 84),), (0.55, 0.9, 1.4))
CACTI = make_prop_variants("cactus", 1.6, ((255, 255, 255),), (0.8, 1.1))
SHRUBS = [
    *make_prop_variants("agave", 0.6, ((92, 172, 140),), (0.7, 1.05)),
    *make_prop_variants("bush", 0.8, ((168, 164, 88),), (0.6, 0.85)),
]
LITTER = [Prop("pebbles", paint=SAND)] * 2 + [Prop("tuft", paint=(200, 160, 80)), Prop("ripple", paint=(206, 128, 80))]
SKULL = Prop("skull", 0.2)
WAGONS = [*make_prop_variants("boxcar", 1.6, ((176, 76, 68), (68, 136, 156))), Prop("tank_wagon", 1.6, (220, 214, 208))]
CAMPER = Prop("camper", 1.3, TURQUOISE)
PARASOL = Prop("parasol", 1.4, PAINT_RED)
BARRELS = make_prop_variants("barrel", 0.6, (PAINT_RED, TURQUOISE))
WATER_TOWER = Prop("silo", 4.0, (176, 120, 88), 0.9)
FAN = Prop("fan", 0.5, size=0.8)


def draw_verge(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw a strip of sand with pebbles and shrubs behind the barrier."""
    sketch.fill_band(Box(0, site.box.y0, 1.5, site.box.y1), SAND_TONES[1])
    sketch.scatter_props(LITTER, site.box.crop(0.45, 0, 1, 1), 12)
    sketch.scatter_props([*SHRUBS, ROCKS[0]], site.box.crop(0.55, 0, 0.9, 1), 6)


def draw_plot(site: RoadsideSite, sketch: Sketch) -> None:
    """Fill `site` with a mesa or two smaller random features. The first row on the left also has the railway."""
    rng = sketch.rng
    land = site.box
    landforms.draw_patches(sketch, land, SAND_TONES, 5)
    if site.is_left and site.row == 0:
        _draw_railway(site, sketch)
        land = land._replace(x0=land.x0 + RAILWAY_WIDTH_M)
        if site.is_first or site.is_last:
            draw_scrub(sketch, land.split_y()[1 if site.is_first else 0])
            return
    if rng.random() < (0.45 if site.row else 0.2):
        draw_mesa(sketch, land)
        return
    painters = [draw_scrub, draw_dunes, draw_creek, draw_butte, draw_butte, draw_camp]
    if site.row == 0 and not site.is_left:
        painters += [draw_diner, draw_diner]
    for half, painter in zip(land.split_y(), rng.sample(painters, 2), strict=True):
        painter(sketch, half)


def _draw_railway(site: RoadsideSite, sketch: Sketch) -> None:
    """Draw this site's part of the railway, which runs the length of the theme with a tunnel at each end."""
    box = site.box
    x = box.x0 + RAILWAY_WIDTH_M / 2
    start = box.y0 + TUNNEL_LENGTH_M / 2 if site.is_first else box.y0
    end = box.y1 - TUNNEL_LENGTH_M / 2 if site.is_last else box.y1
    sketch.fill_band(Box(x - 1.8, start, x + 1.8, end), BALLAST)
    for y in sample_midpoints(start, end, 1.1):
        sketch.draw_line((x - 1.25, y), (x + 1.25, y), 0.34, (112, 76, 68))
    for rail in (x - HALF_GAUGE_M, x + HALF_GAUGE_M):
        sketch.fill_band(Box(rail - 0.07, start, rail + 0.07, end), (226, 222, 230), Layer.MARKINGS)
    if site.is_first or site.is_last:
        hill = Box.from_centre((x + 4, start if site.is_first else end), 20, TUNNEL_LENGTH_M + 4)
        landforms.draw_crag(sketch, hill, STRATA[:2], 3.5)
    elif sketch.rng.random() < TRAIN_PROBABILITY:
        for y in sample_midpoints(box.y0 + 2, box.y1 - 2, 9):
            sketch.add_prop(sketch.rng.choice(WAGONS), (x, y), facing=math.pi / 2)


def draw_mesa(sketch: Sketch, land: Box) -> None:
    """Draw a three-tier mesa that fills `land`, with plants and rocks."""
    sketch.scatter_props(LITTER, land, 16)
    summit = landforms.draw_crag(sketch, land.inset(-1.5), STRATA, 5.5)
    sketch.scatter_props(SHRUBS + LITTER, summit, 4)
    for corner in land.inset(2).corners:
        sketch.scatter_props(ROCKS + CACTI + SHRUBS, Box.from_centre(corner, 4, 5), 3)


def draw_butte(sketch: Sketch, land: Box) -> None:
    """Draw a two-tier rock outcrop in `land`, with shrubs and rocks."""
    sketch.scatter_props(LITTER, land, 10)
    summit = landforms.draw_crag(sketch, land.inset(sketch.rng.uniform(0, 2.5)), STRATA[:2], 4.5)
    sketch.scatter_props(SHRUBS + LITTER, summit, 3)
    for corner in land.inset(2).corners:
        sketch.scatter_props(ROCKS + SHRUBS, Box.from_centre(corner, 3, 3), 2)


def draw_scrub(sketch: Sketch, land: Box) -> None:
    """Fill `land` with cacti, shrubs and rocks."""
    sketch.scatter_props(LITTER, land, 18)
    sketch.add_prop_grid(CACTI * 3 + SHRUBS + ROCKS, land, 4.2, jitter=1.2, probability=0.75)
    sketch.add_prop(SKULL, land.inset(2).pick_random_point(sketch.rng))


def draw_dunes(sketch: Sketch, land: Box) -> None:
    """Fill `land` with wavy sand dunes that run along x."""
    rng = sketch.rng
    fractions = subdivide_range(0, 1, 1 / 14)
    for y in sample_midpoints(land.y0, land.y1, 4.5):
        phase = rng.uniform(0, math.tau)
        start = land.x0 + rng.uniform(-1, 4)
        span = land.width * rng.uniform(0.7, 0.9)
        crest = [(start + span * fraction, y + math.sin(phase + fraction * 6)) for fraction in fractions]
        for depth, colour in ((-2.0, CREEK_BED), (1.3, mix_colours(SAND, (190, 96, 76), 0.38))):
            drop = math.copysign(1, sketch.shadow_direction[1]) * depth
            slope = [
                (x, y + drop * math.sin(fraction * math.pi)) for (x, y), fraction in zip(crest, fractions, strict=True)
            ]
            sketch.fill_polygon(crest + slope[::-1], colour)
    sketch.scatter_props(SHRUBS + LITTER + CACTI, land, 9)


def draw_creek(sketch: Sketch, land: Box) -> None:
    """Draw a dry creek bed that winds across `land` along x, with plants on its banks."""
    rng = sketch.rng
    phase = rng.uniform(0, math.tau)
    fractions = subdivide_range(0, 1, 1 / 8)
    centre_line = [land.get_point(fraction, 0.5 + 0.17 * math.sin(phase + fraction * 6)) for fraction in fractions]
    for width, colour in ((5.2, darken(SAND_TONES[1], 0.1)), (4.2, CREEK_BED), (1.4, lighten(CREEK_BED, 0.35))):
        sketch.fill_polygon(round_corners(stroke_polyline(centre_line, width), 1), colour)
    for x, y in centre_line:
        sketch.add_prop(LITTER[0], (x, y + rng.uniform(-1, 1)))
        for bank in (-1, 1):
            sketch.add_prop(rng.choice(SHRUBS + ROCKS[:2] + CACTI[:1]), (x, y + bank * rng.uniform(3, 6)))


def draw_camp(sketch: Sketch, land: Box) -> None:
    """Draw a fenced camp with a shed, a water tower, a camper van and barrels."""
    rng = sketch.rng
    sketch.scatter_props(LITTER, land, 12)
    buildings.draw_fence(sketch, land.inset(2))
    buildings.draw_pitched_roof(sketch, land.crop(0.52, 0.5, 0.84, 0.84), (140, 164, 176), 3.0)
    sketch.add_prop(WATER_TOWER, land.get_point(0.3, 0.7))
    sketch.add_prop(CAMPER, land.get_point(0.36, 0.28), facing=rng.choice((-0.3, 0.3)))
    sketch.add_prop_grid(BARRELS, land.crop(0.68, 0.2, 0.84, 0.34), 1.1, jitter=0.1, probability=0.7)


def draw_diner(sketch: Sketch, land: Box) -> None:
    """Draw a roadside diner with a car park, a striped awning and parasols."""
    lot = land.inset(1)
    sketch.fill_band(lot.inset(-0.4), CREEK_BED)
    sketch.fill_band(lot, FORECOURT)
    buildings.draw_parking_row(sketch, lot.crop(0.03, 0.05, 0.26, 0.95))
    walls = lot.crop(0.56, 0.28, 0.97, 0.96)
    deck = buildings.draw_flat_roof(sketch, walls, TURQUOISE, 3.0)
    for y_fraction in (0.25, 0.5):
        sketch.add_prop(FAN, deck.get_point(0.6, y_fraction), facing=0.0)
    stripes = sample_midpoints(walls.y0, walls.y1, 0.9)
    for index, y in enumerate(stripes):
        colour = PAINT_WHITE if index % 2 else PAINT_RED
        sketch.draw_line((walls.x0 - 1.8, y), (walls.x0, y), walls.length / len(stripes), colour, Layer.RAISED)
    for x_fraction in (0.56, 0.72, 0.88):
        sketch.add_prop(PARASOL, lot.get_point(x_fraction, 0.13))

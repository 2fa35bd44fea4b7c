"""Defines each theme's circuit style: the colours, props and landmarks that its palette does not cover."""

from collections.abc import Sequence
from typing import NamedTuple

from arcade_racer.gfx.svg import WHITE, Colour
from arcade_racer.render.terrain.palettes import PAINT_RED, PAINT_WHITE
from arcade_racer.render.terrain.sketch import AreaPainter, Glow
from arcade_racer.render.terrain.stamps import Prop, make_prop_variants
from arcade_racer.render.terrain.themes import alpine, canyon, downtown, farmland, rooftops
from arcade_racer.road.terrain import Theme

VERGE_WIDTH_M = 3.4  # behind the wall
BLUE: Colour = (56, 128, 228)
YELLOW: Colour = (255, 206, 60)
TEAL: Colour = (40, 180, 168)
ORANGE: Colour = (255, 138, 44)
PURPLE: Colour = (164, 92, 224)
CONCRETE: Colour = (198, 196, 212)
TEAM_COLOURS = (PAINT_RED, BLUE, YELLOW, TEAL, ORANGE, PURPLE)
VENUE_LIGHT = Glow(8.0, (104, 88, 20))


class CircuitStyle(NamedTuple):
    """The colours and scenery of a circuit's kerbs, walls, run-off and verges in one theme."""

    kerb: Colour  # its other stripes are white
    wall: tuple[Colour, Colour]
    run_off: tuple[Colour, Colour]  # in stripes
    litter: Sequence[Prop]  # on the run-off, and no more than a metre across
    gravel_trap: Colour
    verge: Colour
    hedge: Sequence[Prop]
    landmarks: Sequence[AreaPainter]  # for lots that face the track


CIRCUIT_STYLES: dict[Theme, CircuitStyle] = {
    "farmland": CircuitStyle(
        kerb=PAINT_RED,
        wall=(PAINT_WHITE, BLUE),
        run_off=((92, 172, 76), (80, 158, 74)),
        litter=[Prop("tuft", paint=(92, 172, 76), size=0.9)],
        gravel_trap=(226, 198, 142),
        verge=(132, 198, 88),
        hedge=[*farmland.BUSHES[::2] * 3, *farmland.FLOWERS],
        landmarks=(farmland.draw_farmyard, farmland.draw_pond, farmland.draw_pasture),
    ),
    "canyon": CircuitStyle(
        kerb=PAINT_RED,
        wall=((248, 236, 216), TEAL),
        run_off=((214, 142, 92), (206, 132, 88)),
        litter=[Prop("pebbles", paint=(214, 142, 92), size=0.55), Prop("tuft", paint=(200, 160, 80), size=0.8)],
        gravel_trap=(250, 216, 164),
        verge=(242, 184, 118),
        hedge=[*canyon.SHRUBS, canyon.ROCKS[0], *canyon.LITTER],
        landmarks=(canyon.draw_diner, canyon.draw_camp, canyon.draw_butte),
    ),
    "downtown": CircuitStyle(
        kerb=(240, 60, 96),
        wall=((228, 228, 244), PURPLE),
        run_off=((62, 148, 108), (52, 132, 102)),
        litter=[Prop("tuft", paint=(62, 148, 108), size=0.9)],
        gravel_trap=(204, 170, 132),
        verge=downtown.PAVEMENT,
        hedge=[rooftops.SHRUB, Prop("bush", 0.4, (236, 140, 190), 0.8)],
        landmarks=(
            *[rooftops.draw_building] * 5,
            *[downtown.draw_two_buildings] * 2,
            downtown.draw_plaza,
            downtown.draw_ball_court,
        ),
    ),
    "alpine": CircuitStyle(
        kerb=PAINT_RED,
        wall=(ORANGE, (176, 112, 76)),
        run_off=((214, 228, 248), (202, 218, 244)),
        litter=[Prop("pebbles", paint=alpine.SHADED_SNOW, size=0.5), Prop("tuft", paint=alpine.SHADED_SNOW, size=0.8)],
        gravel_trap=(158, 170, 202),
        verge=(248, 251, 255),
        hedge=[
            alpine.SAPLING,
            alpine.SAPLING,
            alpine.ROCKS[0],
            *make_prop_variants("snow_drift", 0.0, (WHITE,), (0.5,)),
        ],
        landmarks=(alpine.draw_chalet, alpine.draw_chalet, alpine.draw_lake),
    ),
}

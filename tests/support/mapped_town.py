"""A small format 2 town with each feature that a map import can produce. Only the west has buildings."""

from functools import cache

from arcade_racer.road.town.layout import Area, Building, Landmark, Node, TownLayout, TownRoad
from arcade_racer.road.town.town import Town

CREDIT = "© The mapmakers"
BRIDGE = (0.0, -70.0)  # over the river
TUNNEL = (60.0, 0.0)  # under High Street


def make_rectangle(x0, y0, x1, y1):
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


NODES = {
    "cross": Node((0, 0), "signals"),
    "west": Node((-75, 0)),
    "north": Node((0, 70), roundabout=12),
    "south": Node((0, -120)),
    "east": Node((220, 0)),
    "upper": Node((60, 70)),
    "lower": Node((60, -120)),
}
ROADS = (
    TownRoad(("west", "cross", "east"), "High Street"),
    TownRoad(("south", "cross", "north"), "Bridge Road", narrow=True, levels=((28, 72, 1),)),
    TownRoad(("north", "upper"), "東通り"),
    TownRoad(("upper", "lower"), "The Cut", levels=((35, 105, -1),)),
    TownRoad(("lower", "south"), "Quay Lane"),
)
BUILDINGS = (
    Building(make_rectangle(-48, 5, -5, 42), "flats", 18, (make_rectangle(-36, 19, -18, 30),)),
    *(Building(make_rectangle(x, -18, x + 6, -7.5), height=8) for x in range(-32, -8, 6)),
    Building(((-56, -10), (-56, -28), (-48, -28), (-48, -18), (-38, -18), (-38, -10))),
    Building(make_rectangle(7, 7, 24, 20), "shop", 7),
    Building(make_rectangle(-34, -40, -10, -30), "church", 14),
    Building(make_rectangle(10, 26, 44, 54), "works", 9),
    Building(make_rectangle(-66, 12, -65.4, 40), "shed", 3),
    Building(((-70, -30), (-60, -40), (-60, -30), (-70, -40)), "public"),  # crosses itself
)
AREAS = (
    Area(make_rectangle(-3000, -90, 3000, -48), "sand"),
    Area(make_rectangle(-3000, -84, 3000, -54), "water", (make_rectangle(-50, -74, -30, -64),)),
    Area(make_rectangle(4, -46, 56, -4), "park"),
    Area(make_rectangle(-120, 48, -8, 120), "woods"),
    Area(make_rectangle(-200, -200, 200, -126), "field"),
    Area(make_rectangle(26, 4, 56, 24), "paved"),
)
LAYOUT = TownLayout(
    NODES,
    ROADS,
    name="Mapleton",
    side="left",
    pavement=2.5,
    buildings=BUILDINGS,
    areas=AREAS,
    railways=(((-300, -100), (300, -100)),),
    landmarks=(Landmark("St Anne's", (-22, -35)), Landmark("寺", (-20, -5))),
    credit=CREDIT,
)


@cache
def build_mapped_town():
    return Town.bake(LAYOUT)

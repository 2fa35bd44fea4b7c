"""Selects and mutes the scenery of a highway of road segments, including that of bridges, tunnels and road works.

Scenery is muted so that only what is on the road has strong colour. A segment starts at a multiple of 40 m and can
change the terrain from 115 m before that, so only terrain from there on is baked again when segments change.
"""

from collections.abc import Callable
from functools import lru_cache

from arcade_racer.render.terrain.palettes import lighten, to_muted_colour
from arcade_racer.render.terrain.road_features import bridge, roadworks, tunnel
from arcade_racer.render.terrain.section import SECTION_LENGTH_M, HighwaySection, Landscape
from arcade_racer.render.terrain.shapes import Box
from arcade_racer.render.terrain.sketch import Layer, Sketch
from arcade_racer.render.terrain.stamps import PROP_CACHE_SIZE, Prop
from arcade_racer.render.terrain.themes import SCENERY_BY_THEME, ThemeScenery
from arcade_racer.road.highway.highway import SEGMENT_ALIGNMENT_M
from arcade_racer.road.segment import MAX_SIDE_LANES, RoadFeature, RoadSegment
from arcade_racer.road.terrain import Theme

SCENERY_BY_LANDSCAPE: dict[Landscape, ThemeScenery] = {
    **{theme: SCENERY_BY_THEME[theme] for theme in SCENERY_BY_THEME},
    "bridge": ThemeScenery(bridge.draw_verge, bridge.draw_plot, bridge.RIPPLES),
    "tunnel": ThemeScenery(tunnel.draw_verge, tunnel.draw_plot, ()),
}
ROAD_WORKS_SCENERY = ThemeScenery(roadworks.draw_verge, roadworks.draw_plot, ())
VEHICLE_PROP_NAMES = frozenset(("parked_car", "camper", "tractor"))  # would be mistaken for traffic
SHADOW_FADE_FRACTION = 0.2
ABUTMENT_M = 14.0  # how far a bridge's deck extends past the middle of its shore's section

SAMPLE_SEGMENT_LENGTH_M = 7 * SEGMENT_ALIGNMENT_M
_SAMPLES: tuple[tuple[Theme, RoadFeature], ...] = (
    *((theme, "fork") for theme in SCENERY_BY_THEME),
    ("farmland", "works"),
    ("farmland", "bridge"),
    ("downtown", "tunnel"),
    ("alpine", "ice"),
)
# A road with every theme and feature, which is sketched to preload their sprites.
SAMPLE_ROAD_SEGMENTS = tuple(
    RoadSegment(index * SAMPLE_SEGMENT_LENGTH_M, theme, MAX_SIDE_LANES, feature)
    for index, (theme, feature) in enumerate(_SAMPLES)
)


def select_scenery(section: HighwaySection, row: int) -> ThemeScenery:
    """Return the scenery for plot `row` of `section`: road works in row 0 where it has them, else its landscape's."""
    is_road_works = row == 0 and section.get_feature(0) == section.get_feature(SECTION_LENGTH_M) == "works"
    return ROAD_WORKS_SCENERY if is_road_works else SCENERY_BY_LANDSCAPE[section.get_landscape()]


def split_verge(section: HighwaySection, verge: Box) -> list[tuple[ThemeScenery, Box]]:
    """Return the parts of `verge` to draw in `section`, each with its scenery.

    A border section has no verge, except for the end of a bridge's deck or of a tunnel's wall.
    """
    if not section.is_border():
        return [(select_scenery(section, 0), verge)]
    landscapes = section.get_landscape(0), section.get_landscape(SECTION_LENGTH_M)
    extension = -tunnel.HEADWALL_SIZE_M[1] / 2 if "tunnel" in landscapes else ABUTMENT_M
    parts = verge._replace(y1=SECTION_LENGTH_M / 2 + extension), verge._replace(y0=SECTION_LENGTH_M / 2 - extension)
    return [
        (SCENERY_BY_LANDSCAPE[landscape], part)
        for landscape, part in zip(landscapes, parts, strict=True)
        if landscape in ("bridge", "tunnel")
    ]


def draw_muted(draw: Callable[[Sketch], None], sketch: Sketch) -> None:
    """Call `draw` on `sketch`, then mute its colours and remove its vehicle props.

    Strong colours, and anything that looks like a car, are reserved for what is on the road.
    """
    sketch.shadow_colour = lighten(sketch.shadow_colour, SHADOW_FADE_FRACTION)
    draw(sketch)
    lighting_layers = Layer.SHADOW, Layer.ROOF_SHADOW, Layer.LIT
    sketch.polygons = [
        (layer, colour if layer in lighting_layers else to_muted_colour(colour), outline)
        for layer, colour, outline in sketch.polygons
    ]
    sketch.props = [
        (_to_muted_prop(prop), position, facing)
        for prop, position, facing in sketch.props
        if prop.name not in VEHICLE_PROP_NAMES
    ]


@lru_cache(PROP_CACHE_SIZE)
def _to_muted_prop(prop: Prop) -> Prop:
    """Return a copy of `prop` with `is_muted` set."""
    return prop._replace(is_muted=True)

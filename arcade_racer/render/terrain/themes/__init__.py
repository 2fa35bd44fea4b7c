"""Lists each theme's painters for the verge beside the barrier, and for the rows of plots behind it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from arcade_racer.render.terrain.section import RoadsideSite
from arcade_racer.render.terrain.sketch import Sketch
from arcade_racer.render.terrain.stamps import Prop
from arcade_racer.render.terrain.themes import alpine, canyon, downtown, farmland
from arcade_racer.road.terrain import Theme


class ThemeScenery(NamedTuple):
    """A theme's roadside painters, and the props that it places along a river."""

    draw_verge: Callable[[RoadsideSite, Sketch], None]
    draw_plot: Callable[[RoadsideSite, Sketch], None]
    riverside_props: Sequence[Prop]


SCENERY_BY_THEME: dict[Theme, ThemeScenery] = {
    "farmland": ThemeScenery(
        farmland.draw_verge, farmland.draw_plot, farmland.TREES + farmland.BUSHES + farmland.FLOWERS
    ),
    "canyon": ThemeScenery(canyon.draw_verge, canyon.draw_plot, canyon.ROCKS + canyon.SHRUBS + canyon.CACTI),
    "downtown": ThemeScenery(downtown.draw_verge, downtown.draw_plot, downtown.TREES),
    "alpine": ThemeScenery(alpine.draw_verge, alpine.draw_plot, alpine.PINES + alpine.ROCKS),
}

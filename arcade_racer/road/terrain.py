"""Surfaces, themes and elevation levels, which all road types use."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

Theme = Literal["farmland", "canyon", "downtown", "alpine"]


class RoadSurface(Struct, frozen=True):
    grip: float  # fraction of the car's grip on asphalt
    drag: float  # m/s² for each m/s
    is_road: bool = False
    traction: float = 1.0  # fraction of the engine's force that reaches the ground


ASPHALT = RoadSurface(grip=1.0, drag=0.0, is_road=True)
ICE = RoadSurface(grip=0.55, drag=0.0, is_road=True)
GRAVEL = RoadSurface(grip=0.75, drag=0.2)
RUN_OFF = RoadSurface(grip=0.75, drag=0.8)  # about half speed, so that driving along the wall is never faster


class Level(IntEnum):
    """Elevation at a crossing. `OVER` and `UNDER` never collide with each other; both collide with `OPEN`."""

    UNDER = -1
    OPEN = 0
    OVER = 1


LEVELS_BY_VALUE = (Level.OPEN, Level.OVER, Level.UNDER)  # indexed by value; -1 is the last

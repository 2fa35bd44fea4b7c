"""The elements of a baked town: lanes, junctions, arms, crosswalks and conflicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from arcade_racer.geometry.reference_line import ReferenceLine
from arcade_racer.geometry.vector import Point
from arcade_racer.road.town.layout import JunctionControl

Light = Literal["green", "amber", "red"]

# The largest car for which junctions are built.
MAX_CAR_LENGTH_M = 5.2
MAX_CAR_WIDTH_M = 2.1

CROSSWALK_WIDTH_M = 3.0  # along the street
CORNERING_MPS2 = 3.6
BRAKING_MPS2 = 3.0  # the deceleration that traffic plans with, and so the one that the amber time must allow for


class LaneBend(NamedTuple):
    """A range of arc length on a lane, and the maximum speed (m/s) that its curvature allows."""

    start: float
    end: float
    speed: float


@dataclass(frozen=True, slots=True, eq=False)
class Lane:
    """A street's lane from one junction to the next, or a connector across a junction."""

    id: int
    path: ReferenceLine
    length: float
    speed_limit: float  # m/s
    bends: tuple[LaneBend, ...]  # only those that are slower than `speed_limit`
    exits: tuple[int, ...]  # ids of the successor lanes
    junction: int  # id of the junction that it leads to or crosses
    arm: int  # index of the arm by which it enters that junction
    street: int  # for a connector, the street that it leaves
    is_bridge: bool  # has a bridge or a tunnel anywhere along it
    is_connector: bool
    is_kerbside: bool = False
    turn: int = 0  # of a connector: 1 left, -1 right
    priority: float = 0.0  # the higher goes first
    delay: float = 0.0  # routing cost in seconds, added to its travel time at the speed limit
    side: int = 1  # 1 for right-hand traffic, -1 for left-hand

    def get_heading(self, s: float) -> float:
        """Return the heading in radians at arc length `s`, which is clamped to the lane."""
        if s < 0:
            return self.path.get_heading(0.0)
        return self.path.get_heading(s if s < self.length else self.length - 1e-6)


def list_predecessors(lanes: Sequence[Lane]) -> list[list[int]]:
    """Return, for each of `lanes`, the ids of the lanes that lead into it."""
    predecessors: list[list[int]] = [[] for _ in lanes]
    for lane in lanes:
        for exit_id in lane.exits:
            predecessors[exit_id].append(lane.id)
    return predecessors


@dataclass(frozen=True, slots=True, eq=False)
class Conflicts:
    """The conflicts of one movement (a connector or a crosswalk) with the others of its junction."""

    # For each movement that it crosses or joins: the `s` on this one at which a car has cleared that one.
    clearing_distances: Mapping[int, float]
    # Each connector from the same entry lane, and the `s` on that one at which the two have diverged.
    forks: tuple[tuple[int, float], ...] = ()
    # Each crosswalk that it passes over, and the `s` at which that begins.
    crosswalks: tuple[tuple[int, float], ...] = ()


class Crosswalk(Struct, frozen=True):
    id: int  # continues the sequence of lane ids
    junction: int
    arm: int
    ends: tuple[Point, Point]  # on the pavements
    walk_ends: tuple[Point, Point] = msgspec.field(name="strolls")  # for each end, a point further along its pavement


class Arm(Struct, frozen=True):
    """The end of one street at a junction."""

    street: int
    position: Point = msgspec.field(name="at")  # on the street's centre line, at the stop line
    heading: float  # into the junction
    half_width: float
    lanes_in: tuple[int, ...]  # lane ids, from the centre line to the kerb
    lanes_out: tuple[int, ...]
    phase: int  # of the signals
    gives_way: bool


class Junction(Struct, frozen=True):
    id: int
    name: str
    position: Point = msgspec.field(name="at")
    control: JunctionControl
    arms: tuple[Arm, ...]
    phase_count: int = msgspec.field(name="phases")
    green_seconds: float
    amber_seconds: float
    all_red_seconds: float
    cycle_offset_s: float = msgspec.field(name="head_start")  # position in the signal cycle at the start of a run

    def get_light(self, arm: int, time: float) -> Light:
        """Return the signal shown to the arm with index `arm` at `time` seconds.

        The signal plan is fixed, so drawing and traffic derive the same state from the time alone.
        """
        time_in_phase = self._get_time_in_phase(arm, time)
        if time_in_phase < self.green_seconds:
            return "green"
        return "amber" if time_in_phase < self.green_seconds + self.amber_seconds else "red"

    def get_red_time_left(self, arm: int, time: float) -> float:
        """Return the seconds from `time` until the light of `arm` turns green, or 0 if it is not red."""
        if self.get_light(arm, time) != "red":
            return 0
        return self.phase_count * self._phase_seconds - self._get_time_in_phase(arm, time)

    @property
    def _phase_seconds(self) -> float:
        """The duration of one signal phase: its green, amber and all-red times."""
        return self.green_seconds + self.amber_seconds + self.all_red_seconds

    def _get_time_in_phase(self, arm: int, time: float) -> float:
        """Return the seconds at `time` since the light of `arm` last turned green."""
        time_since_green = time + self.cycle_offset_s - self.arms[arm].phase * self._phase_seconds
        return time_since_green % (self.phase_count * self._phase_seconds)

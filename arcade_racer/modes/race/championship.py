"""Cups of four races: their tracks, points and starting order."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from arcade_racer.model.options import Difficulty, RunOptions
from arcade_racer.modes.race.grid import PLAYER_ID, RACE_CARS, RIVAL_STYLES

POINTS_BY_RANK = (10, 8, 6, 5, 4, 3, 2, 1)
CUP_DRIVER_IDS = (*RIVAL_STYLES, PLAYER_ID)
RACES_PER_CUP = 4
CUP_LAPS = 3


class Cup(Struct, frozen=True):
    """A named series of tracks that are played in one mode."""

    name: str
    tracks: tuple[str, ...]
    mode: str = "race"


CUPS = {
    "clover": Cup("Clover Cup", ("clover-park", "mesa-eight", "neon-blocks", "glacier-run")),
    "harbour": Cup("Harbour Cup", ("orchard-maze", "dust-bowl", "switchback-pass", "harbour-lights")),
    "midnight": Cup("Midnight Cup", ("rattlesnake", "ski-lift", "harvest-grand-prix", "midnight-knot")),
    "thunder": Cup("Thunder Cup", ("dust-bowl", "neon-blocks", "rattlesnake", "mesa-eight"), "battle"),
}


class CupProgress(Struct, frozen=True):
    """The saved state of one attempt at a cup."""

    difficulty: Difficulty
    car: str
    # The driver ids of each completed race, winner first.
    results: Annotated[tuple[tuple[int, ...], ...], Meta(max_length=RACES_PER_CUP)] = ()

    def __post_init__(self) -> None:
        """Raise ValueError if `car` is unknown, or a result does not list each driver exactly once."""
        if self.car not in RACE_CARS:
            raise ValueError(f"car must be one of {', '.join(RACE_CARS)}, not {self.car[:40]!r}")
        for order in self.results:
            if sorted(order) != sorted(CUP_DRIVER_IDS):
                raise ValueError(f"each result must be a permutation of {sorted(CUP_DRIVER_IDS)}, not {list(order)}")

    @property
    def is_over(self) -> bool:
        """Whether every race of the cup has a result."""
        return len(self.results) == RACES_PER_CUP

    def with_result(self, race_index: int, order: list[int]) -> CupProgress:
        """Return a copy whose last result is the finishing `order` (driver ids, winner first) of race `race_index`."""
        return replace(self, results=(*self.results[:race_index], tuple(order)))

    def get_points(self, driver_id: int) -> int:
        """Return the total cup points of `driver_id` over the completed races."""
        return sum(POINTS_BY_RANK[order.index(driver_id)] for order in self.results)

    def rank_drivers(self) -> list[int]:
        """Return the driver ids by descending points. Ties go to the best finishes, then to the latest race."""

        def get_sort_key(driver_id: int) -> tuple[int, list[int], list[int]]:
            """Return a key that sorts `driver_id` by points, then by best ranks, then by latest ranks."""
            ranks = [order.index(driver_id) for order in self.results]
            return -self.get_points(driver_id), sorted(ranks), ranks[::-1]

        return sorted(CUP_DRIVER_IDS, key=get_sort_key)

    def get_next_race_options(self, cup: Cup, driver: str) -> RunOptions:
        """Return the options of the next race of `cup`. The points leader starts last, or in race 1 the player."""
        return RunOptions(
            cup.mode,
            cup.tracks[len(self.results)],
            laps=CUP_LAPS,
            cars=len(CUP_DRIVER_IDS),
            car=self.car,
            driver=driver,
            grid=tuple(reversed(self.rank_drivers())) if self.results else CUP_DRIVER_IDS,
            difficulty=self.difficulty,
        )

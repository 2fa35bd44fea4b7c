"""A town's lanes as arrays, for vectorized lookups of many cars' positions."""

import math
from dataclasses import dataclass, fields
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcade_racer.geometry.vector import Floats
from arcade_racer.road.town.elements import BRAKING_MPS2, Lane, LaneBend
from arcade_racer.road.town.town import Town

IndexArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]

NO_BEND = LaneBend(math.inf, math.inf, math.inf)


@dataclass(frozen=True, slots=True)
class LaneTable:
    """Read-only arrays indexed by lane id, or by sample index. All the lanes' samples are concatenated.

    The critical bend is the one ahead for which a car must start to brake first.
    """

    side: int  # see `Lane.side`
    length: Floats
    speed_limit: Floats
    turn: IndexArray
    is_connector: BoolArray
    spacing: Floats  # metres between samples
    first_sample: IndexArray
    interval_count: IndexArray  # one less than the sample count
    lane_bends: Floats  # by lane; rows: the critical bend's start and speed
    samples: Floats  # by sample; rows: x, y and the unit tangent's x and y
    sample_bends: Floats  # by sample; rows: the critical bend's start and speed, and the current bend's speed

    @classmethod
    def from_town(cls, town: Town) -> Self:
        """Build the table of all of `town`'s lanes."""
        lanes = town.lanes
        sample_counts = np.array([len(lane.path.samples) for lane in lanes])
        first_sample = sample_counts.cumsum() - sample_counts
        sample_tuples = chain.from_iterable(lane.path.samples for lane in lanes)
        sample_values = np.fromiter(chain.from_iterable(sample_tuples), np.float64)
        samples = sample_values.reshape(-1, 4).T.copy()
        sample_bends = np.full((3, samples.shape[1]), math.inf)
        critical_bends = [
            _fill_sample_bends(lane, sample_bends[:, start:])
            for lane, start in zip(lanes, first_sample.tolist(), strict=True)
        ]
        table = cls(
            side=lanes[0].side,
            length=np.array([lane.length for lane in lanes]),
            speed_limit=np.array([lane.speed_limit for lane in lanes]),
            turn=np.array([lane.turn for lane in lanes]),
            is_connector=np.array([lane.is_connector for lane in lanes]),
            spacing=np.array([lane.path.spacing for lane in lanes]),
            first_sample=first_sample,
            interval_count=sample_counts - 1,
            lane_bends=np.array([(bend.start, bend.speed) for bend in critical_bends]).T.copy(),
            samples=samples,
            sample_bends=sample_bends,
        )
        for field in fields(table)[1:]:
            getattr(table, field.name).flags.writeable = False
        return table

    def locate_samples(self, lanes: IndexArray, s: Floats) -> tuple[IndexArray, Floats]:
        """Return the index of the sample at or before each (lane id, `s`), and the fraction towards the next sample.

        `s` is clamped to the lane.
        """
        interval_counts = self.interval_count[lanes]
        fractional_indices = s / self.spacing[lanes]
        fractional_indices = fractional_indices.clip(0.0, interval_counts - 1e-6)
        indices = fractional_indices.astype(np.intp)
        return self.first_sample[lanes] + indices, fractional_indices - indices

    def interpolate_poses(self, lanes: IndexArray, s: Floats) -> Floats:
        """Return rows of x, y, tangent x and tangent y, with a column for each (lane id, `s`). `s` is clamped."""
        indices, fractions = self.locate_samples(lanes, s)
        previous = self.samples.take(indices, axis=1)
        return previous + (self.samples.take(indices + 1, axis=1) - previous) * fractions


def _fill_sample_bends(lane: Lane, sample_bends: Floats) -> LaneBend:
    """Write `lane`'s bends to the leading columns of `sample_bends`, and return the critical bend from its start."""
    critical_bend = NO_BEND
    for bend in reversed(lane.bends):
        critical_bend = min(bend, critical_bend, key=_compute_squared_entry_speed)
        start_index = round(bend.start / lane.path.spacing)
        end_index = round(bend.end / lane.path.spacing)
        sample_bends[0, :start_index] = critical_bend.start
        sample_bends[1, :start_index] = critical_bend.speed
        sample_bends[2, start_index:end_index] = bend.speed
    return critical_bend


def _compute_squared_entry_speed(bend: LaneBend) -> float:
    """Return the square of the highest speed at the lane's start from which a car can brake in time for `bend`."""
    return bend.speed * bend.speed + 2 * BRAKING_MPS2 * bend.start

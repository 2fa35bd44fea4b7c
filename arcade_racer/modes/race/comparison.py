"""Computes the time gap between two laps of a circuit as a function of distance."""

import math

import numpy as np

from arcade_racer.core.units import DT, HUNDREDTHS_PER_SECOND
from arcade_racer.geometry.vector import Floats
from arcade_racer.model.columns import POSITION_STEPS_PER_M
from arcade_racer.model.options import BestLap
from arcade_racer.modes.race.time_trial import POSE_INTERVAL_TICKS
from arcade_racer.road.circuit.circuit import Circuit

SAMPLE_SPACING_M = 10.0


def interpolate_times(circuit: Circuit, lap: BestLap, distances: Floats) -> Floats:
    """Return the time, in seconds, at which `lap` first reached each of `distances`, in metres from the start line."""
    lap_length = circuit.path.length
    s = 0.0
    arc_lengths = []
    for x, y, _ in lap.poses:
        s = circuit.path.to_frenet((x / POSITION_STEPS_PER_M, y / POSITION_STEPS_PER_M), s)[0]
        arc_lengths.append(s)
    progress = np.maximum.accumulate([0.0, *arc_lengths, lap_length]).clip(max=lap_length)
    pose_times = lap.first_pose_time_s + np.arange(len(arc_lengths)) * POSE_INTERVAL_TICKS * DT
    progress, first_indices = np.unique(progress, return_index=True)
    times = np.array([0.0, *pose_times, 0.0])[first_indices]
    times[-1] = lap.time / HUNDREDTHS_PER_SECOND
    return np.asarray(np.interp(distances, progress, times))


def compute_lap_gaps(circuit: Circuit, first: BestLap, second: BestLap) -> Floats:
    """Return rows of (metres from the start line, seconds by which `second` is behind `first` there)."""
    distances = np.linspace(0, circuit.path.length, math.ceil(circuit.path.length / SAMPLE_SPACING_M) + 1)
    gaps = interpolate_times(circuit, second, distances) - interpolate_times(circuit, first, distances)
    return np.column_stack((distances, gaps))

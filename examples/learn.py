"""Learns to lap by random search, with numpy alone. It trains on twelve circuits, and is tested on the other three.

python examples/learn.py
python run.py play time-trial --track lotus-garden --driver examples/learn.py:Learned
"""

import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arcade_racer import Controls, View, simulate
from arcade_racer.gym import controls, state

WEIGHTS = Path("learned.npy")
TRAINING = [
    "clover-park", "mesa-eight", "neon-blocks", "glacier-run", "orchard-maze", "dust-bowl", "switchback-pass",
    "harbour-lights", "rattlesnake", "ski-lift", "midnight-knot", "harvest-grand-prix",
]  # fmt: skip
UNSEEN = ["lotus-garden", "moon-spiral", "powder-pass"]
CAR_AND_ROAD = 26  # the number of leading observations that the policy uses
TRIALS = 8
NOISE = 0.15
LEARNING_RATE = 0.08

Numbers = NDArray[np.floating]


def compute_action(weights: Numbers, observed: Numbers) -> Numbers:
    """Return (steer, pedal). Steering is linear in the observations, and the pedal in their absolute values."""
    features = observed[:CAR_AND_ROAD]
    action: Numbers = np.tanh([weights[0, :-1] @ features * 3, weights[1, :-1] @ np.abs(features) + weights[1, -1]])
    return action


class Learned:
    def __init__(self) -> None:
        self.weights = np.load(WEIGHTS)

    def drive(self, view: View) -> Controls:
        return controls(compute_action(self.weights, state(view)))


def train(cpu_seconds: float) -> Numbers:
    """Return the policy's weights after `cpu_seconds` of random search."""
    env = gymnasium.make("arcade_racer.gym:ArcadeRacer/TimeTrial-v0", track=TRAINING, seconds=12)

    def run_episode(weights: Numbers, seed: int) -> float:
        observed, _ = env.reset(seed=seed)
        total = 0.0
        is_over = False
        while not is_over:
            observed, reward, terminated, truncated, _ = env.step(compute_action(weights, observed))
            total += float(reward)
            is_over = terminated or truncated
        return total

    rng = np.random.default_rng(1)
    weights = np.zeros((2, CAR_AND_ROAD + 1))
    deadline = time.process_time() + cpu_seconds
    while time.process_time() < deadline:
        perturbations = rng.standard_normal((TRIALS, *weights.shape))
        seeds = rng.integers(10**6, size=TRIALS).tolist()
        pairs = zip(perturbations, seeds, strict=True)
        rewards = np.array(
            [[run_episode(weights + sign * NOISE * delta, seed) for sign in (1, -1)] for delta, seed in pairs]
        )
        gains = rewards[:, 0] - rewards[:, 1]
        weights += LEARNING_RATE * np.tensordot(gains / (gains.std() + 1e-6), perturbations, 1) / TRIALS**0.5
        print(f"{10 * rewards.mean():4.0f} m in 12 s", end="\r", flush=True)
    return weights


if __name__ == "__main__":
    np.save(WEIGHTS, train(float(sys.argv[1]) if sys.argv[1:] else 120.0))
    for track in UNSEEN:
        lap = simulate("time-trial", track=track, laps=1, driver=Learned())["cars"][0]["best_lap"]
        print(f"{track}: a lap in {lap} s" if lap else f"{track}: no lap")

"""The difficulty levels. They change only the driver: the car is the same, and nothing here reads the standings."""

import math
from functools import lru_cache
from random import Random
from typing import NamedTuple

from msgspec import Struct

from arcade_racer.model.cars import CarState

LATE_BRAKING_SECTION_M = 120.0
LATE_BRAKING_DELAY_S = 0.18


class Skill(Struct, frozen=True):
    """The abilities of a circuit driver at one difficulty level."""

    reaction_seconds: float  # to the start lights, and between choices of line
    # The fractions of the car's grip, brakes and top speed that the driver uses.
    cornering: float
    braking: float
    top_speed: float
    uses_boost: bool
    late_braking_probability: float  # for each corner
    drift_caution: float = 0.0  # when drifting for points: a further unused fraction of lateral acceleration


ACE = Skill(
    reaction_seconds=0.1,
    cornering=1.0,
    braking=0.88,
    top_speed=2.0,
    uses_boost=True,
    late_braking_probability=0.0,
)
SKILLS = {
    "ace": ACE,
    "hard": Skill(
        reaction_seconds=0.2,
        cornering=0.86,
        braking=0.65,
        top_speed=0.97,
        uses_boost=True,
        late_braking_probability=0.05,
    ),
    "medium": Skill(
        reaction_seconds=0.3,
        cornering=0.71,
        braking=0.5,
        top_speed=0.89,
        uses_boost=False,
        late_braking_probability=0.1,
    ),
    "easy": Skill(
        reaction_seconds=0.4,
        cornering=0.55,
        braking=0.32,
        top_speed=0.79,
        uses_boost=False,
        late_braking_probability=0.15,
        drift_caution=0.07,
    ),
}


class DriftErrors(NamedTuple):
    """The amounts by which a drifter falls short of an ace."""

    unused_lateral_fraction: float
    unused_braking_fraction: float
    overbraking_mps: float
    wander_m: float


# Per second by which a level reacts more slowly than an ace.
RACE_ERROR_RATES = DriftErrors(1.5, 2.55, 22.0, 3.0)  # on average it then laps like a racer of its level
SCORING_ERROR_RATES = DriftErrors(0.56, 1.4, 15.4, 3.0)  # smaller, since a cautious drift scores nothing


def compute_drift_errors(skill: Skill, *, for_points: bool) -> DriftErrors:
    """Return a drifter's errors, which grow with the reaction time of `skill` and are smaller if `for_points`."""
    extra_reaction_s = skill.reaction_seconds - ACE.reaction_seconds
    rates = SCORING_ERROR_RATES if for_points else RACE_ERROR_RATES
    errors = DriftErrors(*(rate * extra_reaction_s for rate in rates))
    if for_points:
        return errors._replace(unused_lateral_fraction=errors.unused_lateral_fraction + skill.drift_caution)
    return errors


def compute_late_braking_distance(skill: Skill, seed: str, me: CarState) -> float:
    """Return the metres by which the driver would miss a braking point at the position of `me`; usually 0.

    The random draw depends only on `seed` and the section of track, so other cars do not change it.
    """
    section_index = math.floor(me.s / LATE_BRAKING_SECTION_M)
    is_late = _sample_uniform(seed, section_index) < skill.late_braking_probability
    return LATE_BRAKING_DELAY_S * me.longitudinal_speed if is_late else 0.0


@lru_cache(maxsize=64)
def _sample_uniform(seed: str, section_index: int) -> float:
    """Return a pseudo-random number in [0, 1) that is determined by `seed` and `section_index`."""
    return Random(f"{seed} {section_index}").random()

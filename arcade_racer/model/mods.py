"""The contents of a user's car and scenario files. `RunOptions` embeds them, so a recording needs neither file."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arcade_racer.core.schema import convert_validated
from arcade_racer.core.stored_keys import get_values_by_key
from arcade_racer.core.units import Count
from arcade_racer.model.cars import CarSpec, Role

# FILE.py:Class. The file's path may contain the colon of a Windows drive.
USER_DRIVER_PATTERN = re.compile(r"(.+\.py)(?::([^:/\\]*))?", re.IGNORECASE)
MAX_SCENARIO_CARS = 100

Metres = Annotated[float, Meta(ge=-100_000, le=100_000)]
Degrees = Annotated[float, Meta(ge=-360, le=360)]
Switch = Literal["fire", "special", "smoke", "boost", "handbrake"]


class UserCar(Struct, frozen=True):
    """A user's car file."""

    file: str
    changes: dict[str, Any]  # overrides of the mode's default `CarSpec`, by key


class ScenarioCar(Struct, frozen=True, forbid_unknown_fields=True):
    """One `[[cars]]` table of a scenario file."""

    role: Role = "civilian"
    driver: str | None = None  # overrides the role's default driver
    car: str | None = None  # overrides the role's default car
    spec: dict[str, Any] = {}
    s: Metres | None = None
    u: Metres | None = None
    x: Metres | None = None
    y: Metres | None = None
    yaw: Degrees = 0.0  # to the left of the road's direction
    speed: Annotated[float, Meta(ge=0, le=100)] = 0.0
    weapons: dict[str, Count] = {}
    switches: tuple[Switch, ...] = ()  # held on by the `steady` driver
    goal: tuple[Metres, Metres] | None = None  # towns only


class ScenarioBend(Struct, frozen=True, forbid_unknown_fields=True):
    """The single bend of a road that is generated for a scenario."""

    radius: Annotated[float, Meta(ge=15, le=1000)]
    degrees: Annotated[float, Meta(ge=-180, le=180)]  # to the left


class Scenario(Struct, frozen=True, forbid_unknown_fields=True):
    """A user's scenario file."""

    cars: Annotated[tuple[ScenarioCar, ...], Meta(max_length=MAX_SCENARIO_CARS)]
    bend: ScenarioBend | None = None
    seconds: Annotated[float, Meta(gt=0, le=3600)] = 20.0
    file: str = ""


def is_user_driver(name: str) -> bool:
    """Return whether the driver name `name` has the form FILE.py or FILE.py:Class."""
    return USER_DRIVER_PATTERN.fullmatch(name) is not None


def apply_spec_changes(spec: CarSpec, changes: dict[str, Any]) -> CarSpec:
    """Return `spec` with the values in `changes`. Raise BadInputError for an unknown key or an invalid value."""
    return convert_validated(get_values_by_key(spec) | changes, CarSpec) if changes else spec

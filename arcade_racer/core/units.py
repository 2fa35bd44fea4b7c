"""Defines the tick rate, unit conversions, the valid ranges of settings, and number formats for display."""

from typing import Annotated

from msgspec import Meta

TICKS_PER_SECOND = 60
DT = 1 / TICKS_PER_SECOND
HUNDREDTHS_PER_SECOND = 100  # lap times are integers in hundredths, and 0 means that no time is set
PERCENT = 100
KMH_PER_MPS = 3.6
KM_PER_MILE = 1.609344

Speed = Annotated[float, Meta(ge=1, le=70)]  # any faster and a car could pass through another in one tick
Acceleration = Annotated[float, Meta(ge=1, le=100)]
Distance = Annotated[float, Meta(ge=0, le=1000)]
Duration = Annotated[float, Meta(gt=0, le=3600)]
Gain = Annotated[float, Meta(gt=0, le=20)]
Count = Annotated[int, Meta(ge=0, le=9999)]


def seconds_to_ticks(seconds: float) -> int:
    """Convert `seconds` to the nearest whole number of ticks."""
    return round(seconds * TICKS_PER_SECOND)


def seconds_to_hundredths(seconds: float) -> int:
    """Convert `seconds` to the nearest whole number of hundredths of a second."""
    return round(seconds * HUNDREDTHS_PER_SECOND)


def format_lap_time(hundredths: int) -> str:
    """Format a time in `hundredths` of a second as `1:02.50`, or as `-:--.--` if it is not positive."""
    minutes, remainder = divmod(hundredths, 60 * HUNDREDTHS_PER_SECOND)
    return f"{minutes}:{remainder / HUNDREDTHS_PER_SECOND:05.2f}" if hundredths > 0 else "-:--.--"


def format_ordinal(rank: int) -> str:
    """Format `rank`, from 1 to 20, as `1st`, `2nd` and so on."""
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(rank, "th")
    return f"{rank}{suffix}"


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, which is made plural unless `count` is 1."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"

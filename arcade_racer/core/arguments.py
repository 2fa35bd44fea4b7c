"""Validates numbers, sizes and paths from the public API and the command line. A text parser raises BadInputError."""

import math
import os
import re
import reprlib
from collections.abc import Callable
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any

lazy import numpy as np

from arcade_racer.core.errors import BadInputError, prefix_errors

MAX_MAGNITUDE = 1e300  # sums and rotations of numbers up to this cannot overflow
MIN_IMAGE_SIZE = (160, 90)
MAX_IMAGE_SIZE = (3840, 2160)


def parse_number(name: str, value: Any) -> float:
    """Convert the argument `value` of parameter `name` to a float. Infinity is accepted, but not NaN or text.

    An integer too large for a float becomes infinity. Raise BadInputError for NaN or a non-numeric value.
    """
    try:
        if not math.isnan(value):
            return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except TypeError, ValueError:
        pass
    raise BadInputError(f"{name}: must be a number, not {reprlib.repr(value)}")


def parse_finite_number(name: str, value: object) -> float:
    """Convert the argument `value` of parameter `name` to a float within ±`MAX_MAGNITUDE`, or raise BadInputError."""
    if type(value) is float and -MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:  # drivers call this many times a tick
        return value
    number = parse_number(name, value)
    if abs(number) > MAX_MAGNITUDE:
        raise BadInputError(f"{name}: must be a finite number within ±{MAX_MAGNITUDE}, not {reprlib.repr(value)}")
    return number


def format_argument(value: object) -> str:
    """Return `str(value)`, or an abbreviation for an integer of thousands of digits, for which `str` raises."""
    try:
        return str(value)
    except ValueError:
        return reprlib.repr(value)


def parse_path(name: str, value: Any) -> Path:
    """Convert the argument `value` of parameter `name` to a Path, or raise BadInputError."""
    rule = f"{name}: must be a valid file path"
    try:
        encoded = os.fsencode(value)
    except TypeError:
        raise BadInputError(f"{rule}, not {reprlib.repr(value)}") from None
    except UnicodeError:
        raise BadInputError(f"{rule}, but has a character that a path cannot contain: {value!r:.200}") from None
    if b"\0" in encoded:
        raise BadInputError(f"{name}: must not contain a NUL character: {os.fspath(value)!r:.200}")
    return Path(os.fsdecode(value))


def make_range_parser[Number: (int, float)](
    number_type: type[Number], minimum: float, maximum: float
) -> Callable[[str], Number]:
    """Return a text parser for a `number_type` from `minimum` to `maximum`, inclusive.

    The parser raises BadInputError for any other text.
    """

    def parse_in_range(text: str) -> Number:
        """Parse `text` as a number from `minimum` to `maximum`, or raise BadInputError."""
        with suppress(ValueError):
            value = number_type(text)
            if minimum <= value <= maximum:
                return value
        noun = "a whole number" if number_type is int else "a number"
        raise BadInputError(f"must be {noun} from {minimum:,} to {maximum:,}, not {text!r}")

    return parse_in_range


def parse_image_size(text: str) -> tuple[int, int]:
    """Parse "WxH" as (width, height) in pixels, from MIN_IMAGE_SIZE to MAX_IMAGE_SIZE.

    Raise BadInputError if `text` is malformed or out of range.
    """
    min_width, min_height = MIN_IMAGE_SIZE
    max_width, max_height = MAX_IMAGE_SIZE
    if match := re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", text):
        width, height = int(match[1]), int(match[2])
        if min_width <= width <= max_width and min_height <= height <= max_height:
            return width, height
    raise BadInputError(f"must be from {min_width}x{min_height} to {max_width}x{max_height}, not {text!r}")


def parse_keyword[T](name: str, parse: Callable[[str], T], value: object) -> T:
    """Parse the Python API's argument `value` with the text parser `parse`; a BadInputError mentions `name`."""
    with prefix_errors(name):
        return parse(format_argument(value))


def parse_boolean_keyword(name: str, value: object) -> bool:
    """Convert the Python API's argument `name` to a bool. It may be a Python or numpy bool, 0, 1 or None.

    None is False. Raise BadInputError for any other `value`.
    """
    if value is None or (isinstance(value, Integral | np.bool_) and value in (0, 1)):
        return bool(value)
    raise BadInputError(f"{name}: must be True or False, not {reprlib.repr(value)}")


def parse_size_keyword(size: object) -> tuple[int, int]:
    """Validate the Python API's argument `size`, a pair or "WxH", and return (width, height)."""
    if isinstance(size, tuple | list):
        size = "x".join(map(format_argument, size))
    return parse_keyword("size", parse_image_size, size)

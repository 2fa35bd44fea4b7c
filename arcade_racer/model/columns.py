"""Maps a struct's fields to the columns of a recording.

The struct is the schema: each field gives a column's key, type and default, and a `Quantized` annotation gives its
resolution. A column that a recording lacks is read as the default, so a released default must never change.
"""

from functools import cache
from typing import Annotated, Any, NamedTuple, TypeAliasType, get_origin

import numpy as np
from msgspec import NODEFAULT, Struct, structs

from arcade_racer.geometry.vector import Floats

POSITION_STEPS_PER_M = 100
HEADING_STEPS_PER_RADIAN = 1000
AIM_STEPS_PER_M = 4
MAX_COORDINATE_M = 1e8


class Quantized(NamedTuple):
    """`Annotated` metadata that gives a column's fixed-point encoding."""

    steps_per_unit: int = 1
    limit: float = 2.0**40  # a larger magnitude means that the recording is corrupt
    is_smooth: bool = False  # the value changes at a steady rate, so second differences compress best


Position = Annotated[float, Quantized(POSITION_STEPS_PER_M, MAX_COORDINATE_M, is_smooth=True)]
Heading = Annotated[float, Quantized(HEADING_STEPS_PER_RADIAN, 1e7)]
Offset = Annotated[float, Quantized(AIM_STEPS_PER_M, MAX_COORDINATE_M)]  # metres from a car, for the debug overlay
Percent = Annotated[int, Quantized(limit=100)]


class ColumnSpec(NamedTuple):
    """The schema of one column of a recording."""

    key: str  # as stored
    value_type: Any
    encoding: Quantized
    default: Any
    field_name: str = ""  # the Python attribute, if the column is a struct's field; never stored


def make_column(key: str, annotation: Any, default: object = NODEFAULT) -> ColumnSpec:
    """Return the spec of a column of the type `annotation`, resolving `type` aliases and `Annotated`.

    The outermost `Quantized` applies. Raise TypeError if `annotation` is a subscripted generic alias.
    """
    origin = get_origin(annotation)
    if isinstance(origin, TypeAliasType):
        raise TypeError(f"column {key}: the generic alias {annotation} is not supported")
    if isinstance(annotation, TypeAliasType):
        return make_column(key, annotation.__value__, default)
    if origin is not Annotated:
        return ColumnSpec(key, annotation, Quantized(), default)
    column = make_column(key, annotation.__origin__, default)
    for metadata in annotation.__metadata__:
        if isinstance(metadata, Quantized):
            column = column._replace(encoding=metadata)
    return column


@cache
def get_columns(struct_type: type[Struct]) -> tuple[ColumnSpec, ...]:
    """Return the column spec of each field of `struct_type`, in field order."""
    columns = []
    for field in structs.fields(struct_type):
        column = make_column(field.encode_name, field.type, field.default)
        columns.append(column._replace(field_name=field.name))
    return tuple(columns)


def quantize(value: float, steps_per_unit: int) -> float:
    """Round `value` to a multiple of 1 / `steps_per_unit`, so that a stored frame draws exactly like a live one."""
    return (value * steps_per_unit + 0.5) // 1 / steps_per_unit  # half the cost of `round`


def quantize_rows(rows: Floats, columns: tuple[ColumnSpec, ...]) -> Floats:
    """Return the 2D array `rows` with each column rounded to the resolution of its spec in `columns`."""
    steps_per_unit = [column.encoding.steps_per_unit for column in columns]
    return np.asarray(np.floor(rows * steps_per_unit + 0.5) / steps_per_unit)

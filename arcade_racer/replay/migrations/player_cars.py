"""Converts a header that stores the later players' cars as `second_car` and `more_cars` to one with `player_cars`."""

from msgspec.structs import asdict

from arcade_racer.model.options import RunOptions
from arcade_racer.replay.container import RecordingHeader, unpack_blob


class _StoredOptions(RunOptions, frozen=True):
    second_car: str | None = None
    more_cars: tuple[str, ...] = ()


class _StoredHeader(RecordingHeader, frozen=True):
    options: _StoredOptions


def migrate_header(blob: object, size_factor: float) -> RecordingHeader:
    """Decode a format 2 header `blob`, which may have either set of keys. `size_factor` scales the decoding limits."""
    stored = unpack_blob(blob, _StoredHeader, size_factor)
    values = asdict(stored.options)
    second_car = values.pop("second_car")
    more_cars = values.pop("more_cars")
    if second_car or more_cars:
        values["player_cars"] = (second_car or "", *more_cars)
    header_fields = asdict(stored)
    header_fields["options"] = RunOptions(**values)
    return RecordingHeader(**header_fields)

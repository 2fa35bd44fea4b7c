"""Chooses the decoder for a recording's format version. Every decoder returns the structs of the current format."""

from collections.abc import Callable
from typing import override

from arcade_racer.model.frame import Frame
from arcade_racer.model.options import RunOptions
from arcade_racer.replay.container import RecordingHeader, unpack_blob
from arcade_racer.replay.migrations import format1, player_cars
from arcade_racer.replay.packing import Chunk


class RecordingDecoder:
    """Decodes the blobs of the current format. `size_factor` scales the limits on a blob's decoded size."""

    def decode_header(self, blob: object, size_factor: float) -> RecordingHeader:
        """Decode the header `blob`, or raise CorruptRecordingError."""
        return player_cars.migrate_header(blob, size_factor)

    def decode_chunk(self, blob: object, header: RecordingHeader, size_factor: float) -> Chunk:
        """Decode a chunk `blob` of the recording that has `header`, or raise CorruptRecordingError."""
        return unpack_blob(blob, Chunk, size_factor)

    def complete_options(self, options: RunOptions, read_first_frame: Callable[[], Frame]) -> RunOptions:
        """Return the header's `options`, with those that the format omits inferred from `read_first_frame`."""
        return options


class _Format1Decoder(RecordingDecoder):
    @override
    def decode_header(self, blob: object, size_factor: float) -> RecordingHeader:
        """Decode a format 1 header `blob` as a current header, with limits scaled by `size_factor`."""
        return format1.migrate_header(blob, size_factor)

    @override
    def decode_chunk(self, blob: object, header: RecordingHeader, size_factor: float) -> Chunk:
        """Decode a format 1 chunk `blob` as a current chunk, for the mode in `header`."""
        return format1.migrate_chunk(blob, header.options.mode, size_factor)

    @override
    def complete_options(self, options: RunOptions, read_first_frame: Callable[[], Frame]) -> RunOptions:
        """Return `options` with the race options that format 1 omits, inferred from the first frame."""
        return format1.infer_race_options(read_first_frame(), options)


def create_decoder(format_version: int) -> RecordingDecoder:
    """Return the decoder for recordings of `format_version`."""
    return _Format1Decoder() if format_version == 1 else RecordingDecoder()

"""Decides whether a recording is the run that its header describes. See docs/recordings.md."""

from msgspec import Struct

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.units import DT
from arcade_racer.modes.registry import MODES, resolve_mode
from arcade_racer.replay.container import RecordingHeader, get_build_info
from arcade_racer.replay.reader import Recording
from arcade_racer.session.contradictions import find_contradiction
from arcade_racer.session.differences import Difference, find_first_difference
from arcade_racer.session.stock import compare_with_stock


class Verdict(Struct, frozen=True):
    """The result of verifying a recording."""

    header: RecordingHeader
    tick_count: int
    build_differences: dict[str, tuple[str, str]]  # by key: the recorded value and this build's
    is_verified: bool | None  # None if it is from another build and this build cannot reproduce it
    difference: Difference | None = None
    changes: tuple[str, ...] = ()  # from a stock run; empty if `is_verified` is None
    challenge_title: str | None = None  # of the career challenge or daily run that the header matches

    @property
    def is_stock(self) -> bool:
        """Whether the run is verified, and is one that the unmodified game offers."""
        return bool(self.is_verified) and not self.changes


def verify_recording(recording: Recording) -> Verdict:
    """Check `recording` by resimulating it, and compare its options and track with the stock runs.

    The verdict's `is_verified` is None if it cannot be resimulated, or is from another build and diverges. Raise
    BadInputError if it is from this build but of an unknown mode, or is corrupt and its readable part matches.
    """
    header = recording.header
    build_differences = _compare_with_current_build(header.build)
    if not header.can_be_resimulated or (build_differences and header.options.mode not in MODES):
        return Verdict(header, recording.tick_count, build_differences, is_verified=None)
    if header.options.mode not in MODES:
        raise BadInputError(f"{recording.path}: is of the mode {header.options.mode[:40]!r}, which this release lacks")

    difference = _find_header_difference(recording, is_same_build=not build_differences)
    if difference is None:
        difference = find_first_difference(recording)
        if difference and build_differences:
            return Verdict(header, recording.tick_count, build_differences, is_verified=None, difference=difference)
    if recording.corruption_message and not difference:
        raise BadInputError(f"{recording.path}: only its first {recording.tick_count * DT:.1f} s could be verified")

    comparison = compare_with_stock(header.options, header.track)
    return Verdict(
        header,
        recording.tick_count,
        build_differences,
        is_verified=difference is None,
        difference=difference,
        changes=comparison.changes,
        challenge_title=comparison.challenge_title,
    )


def _compare_with_current_build(recorded_build: dict[str, str]) -> dict[str, tuple[str, str]]:
    """Return (recorded value, current value) for each key of the build info that differs."""
    return {
        key: (recorded_build.get(key, "?"), value)
        for key, value in get_build_info().items()
        if recorded_build.get(key) != value
    }


def _find_header_difference(recording: Recording, *, is_same_build: bool) -> Difference | None:
    """Return a difference that needs no simulation, and that a change of build does not explain."""
    options = recording.header.options
    if options.host:
        return Difference(0, "a program moved the player's car, so the controls do not explain it")
    if contradiction := find_contradiction(recording):
        return contradiction
    if not is_same_build:  # another build may bundle different content under the same name
        return None
    track = recording.header.track
    track_type = resolve_mode(options).track_type
    if options.track is None or options.track not in track_type.list_bundled_names():
        return None
    if options.track == track.name:  # a run that is given a track object records its title as `options.track`
        return None
    if track_type.has_bundled_content(options.track, track, options):
        return None
    return Difference(0, f"it claims the bundled track {options.track}, but holds different content")

"""The corner lab's courses. Each is half of a circuit, so it is driven, drawn and recorded like any other track."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from arcade_racer.road.terrain import Theme
from arcade_racer.tracks.circuits import RaceTrack
from arcade_racer.tracks.shaping.outline import Outline, TrackError
from arcade_racer.tracks.shaping.shape import build_circuit

RADII_M = (15, 25, 40, 60, 100)
TURN_ANGLES_DEGREES = (45, 90, 135, 180)
TURN_SIGNS = {"left": 1, "right": -1}
APPROACH_M = 50.0
EXIT_M = 40.0
RUN_OUT_M = 60.0  # after the finish line
RETURN_RADIUS_M = 55.0
WIDTH_M = 20.0
SAMPLE_SPACING_M = 0.5
RANDOM_COURSE_CORNER_COUNT = 8
STRAIGHT_LENGTH_RANGE_M = (15.0, 70.0)

type CoursePiece = tuple[float, float]  # length in metres, and curvature


@dataclass(frozen=True, slots=True)
class CornerCourse(RaceTrack):
    """A circuit that is driven only from `s` = 0 to `finish_s`."""

    finish_s: float


def make_arc(radius: float, degrees: float) -> CoursePiece:
    """Return the length and curvature of an arc of `radius` metres. Positive `degrees` turn left."""
    return radius * math.radians(abs(degrees)), math.copysign(1 / radius, degrees)


CORNER_SUITE: dict[str, Sequence[CoursePiece]] = {
    **{
        f"r{radius}-{degrees}-{direction}": [make_arc(radius, degrees * turn_sign)]
        for (direction, turn_sign), radius, degrees in itertools.product(
            TURN_SIGNS.items(), RADII_M, TURN_ANGLES_DEGREES
        )
    },
    "s-bend": [make_arc(40, 90), make_arc(40, -90)],
    "chicane": [make_arc(25, 45), make_arc(25, -90), make_arc(25, 45)],
    "tightening": [make_arc(60, 45), make_arc(40, 45), make_arc(25, 45), make_arc(15, 45)],
}


def describe_corner(name: str) -> str:
    """Return the display title of the course `name`: "r40-90-left" becomes "40 m, 90° left"."""
    parts = name.removeprefix("r").split("-")
    return "{} m, {}° {}".format(*parts) if parts[-1] in TURN_SIGNS else name.replace("-", " ").capitalize()


def build_corner_course(
    name: str, pieces: Sequence[CoursePiece], width: float = WIDTH_M, theme: Theme = "canyon"
) -> CornerCourse:
    """Build a closed circuit whose timed part is `pieces`, between a straight approach and a straight exit.

    A return arc brings the total turn to 180°. Such a half lap, repeated twice, always closes.
    """
    timed_pieces = [(APPROACH_M, 0.0), *pieces, (EXIT_M, 0.0)]
    turn_angle = math.fsum(length * curvature for length, curvature in pieces)
    return_angle = math.pi
    if turn_angle:
        return_angle = (math.copysign(math.pi, turn_angle) - turn_angle + math.pi) % math.tau - math.pi
    return_arc = make_arc(RETURN_RADIUS_M, math.degrees(return_angle))
    lap_pieces = 2 * [*timed_pieces, (RUN_OUT_M, 0.0), return_arc, (RUN_OUT_M, 0.0)]
    arc_lengths = np.cumsum([0.0, *(length for length, _ in lap_pieces)])
    headings = np.cumsum([0.0, *(length * curvature for length, curvature in lap_pieces)])
    sample_count = 2 * round(arc_lengths[-1] / SAMPLE_SPACING_M / 2)
    spacing = arc_lengths[-1] / sample_count
    chord_headings = np.interp((np.arange(sample_count - 1) + 0.5) * spacing, arc_lengths, headings)
    x = np.cumsum([0.0, *(np.cos(chord_headings) * spacing)])
    y = np.cumsum([0.0, *(np.sin(chord_headings) * spacing)])
    half_widths = np.full(sample_count, width / 2)
    circuit, warnings = build_circuit(Outline(np.column_stack((x, y, half_widths)), theme=theme))
    finish_s = math.fsum(length for length, _ in timed_pieces)
    return CornerCourse(name, "", circuit, 1.0, tuple(warnings), finish_s=finish_s)


def generate_course(seed: int, course_number: int) -> CornerCourse:
    """Generate a course of random corners, retrying until it builds with no error or warning.

    Its sections then stay apart or cross cleanly, without being reshaped.
    """
    rng = Random(f"course {seed} {course_number}")
    while True:
        pieces: list[CoursePiece] = []
        for _ in range(RANDOM_COURSE_CORNER_COUNT):
            degrees = rng.uniform(min(TURN_ANGLES_DEGREES), max(TURN_ANGLES_DEGREES)) * rng.choice((-1, 1))
            pieces += [make_arc(rng.choice(RADII_M), degrees), (rng.uniform(*STRAIGHT_LENGTH_RANGE_M), 0.0)]
        try:
            course = build_corner_course(f"course-{course_number}", pieces[:-1])
        except TrackError:
            continue
        if not course.warnings:
            return course

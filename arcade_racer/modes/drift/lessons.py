"""The drift school's five lessons: their courses, exercises and pass criteria."""

from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from arcade_racer.geometry.scalar import sign
from arcade_racer.modes.drift.corners import APPROACH_M, CornerCourse, CoursePiece, build_corner_course, make_arc
from arcade_racer.road.terrain import Theme

WIDTH_M = 30.0
LEAD_IN_M = 50.0  # in addition to a corner course's approach
RUN_ON_M = 250.0  # in addition to its exit
BEND_GAP_M = 8.0  # between the bends of one exercise, for the car to change direction
GATE_DISTANCE_M = 40.0  # after a bend's end
GATE_HALF_WIDTH_M = 7.0


class LessonBend(NamedTuple):
    """The extent and direction of one bend of a lesson's course."""

    start_s: float
    end_s: float
    turn_sign: float  # 1 for left, -1 for right


type Exercise = tuple[LessonBend, ...]  # consecutive bends that are graded together


class Lesson(NamedTuple):
    """The text, course and pass criteria of one lesson."""

    name: str  # also the name of its course, and its key in the save file
    title: str
    advice: str
    goal: str
    theme: Theme
    radius: float
    turn_angles: tuple[tuple[float, ...], ...]  # the degrees of each exercise's bends, positive to the left
    straight_length: float  # after each exercise
    min_slide_fraction: float  # of each bend's length
    required_passes: int = 0  # the number of exercises to pass
    required_points: int = 0  # alternatively, the points to score in one chain
    has_gates: bool = False

    def build_pieces(self) -> list[CoursePiece]:
        """Return the straights and arcs of the lesson's course, in driving order."""
        pieces = [(LEAD_IN_M, 0.0)]
        for angles in self.turn_angles:
            for degrees in angles:
                pieces += [make_arc(self.radius, degrees), (BEND_GAP_M, 0.0)]
            pieces[-1] = self.straight_length, 0.0
        return [*pieces[:-1], (GATE_DISTANCE_M / 2, 0.0)]

    def build_exercises(self) -> list[Exercise]:
        """Return the course's bends, with their arc-length extents, grouped by exercise."""
        pieces = self.build_pieces()
        starts = accumulate((length for length, _ in pieces), initial=APPROACH_M)
        bends = (
            LessonBend(start_s, start_s + length, sign(curvature))
            for start_s, (length, curvature) in zip(starts, pieces, strict=False)
            if curvature
        )
        return [tuple(next(bends) for _ in angles) for angles in self.turn_angles]


_LESSON_TABLE = (
    Lesson(
        "start", "Start a slide", "Keep the throttle down. At the yellow line, steer in and tap the handbrake.",
        "Slide in 3 of 4 bends", "farmland", 45, ((-90,), (90,), (-90,), (90,)), 95, 0.3, required_passes=3,
    ),
    Lesson(
        "hold", "Hold it", "In a slide, tap the steering towards the bend. Held down, it turns you too far.",
        "Slide round 2 of 3 hairpins", "canyon", 40, ((180,), (-180,), (180,)), 90, 0.65, required_passes=2,
    ),
    Lesson(
        "straighten", "Straighten out", "Let go of the steering before the bend ends, and aim between the cones.",
        "Slide, then drive straight through 3 of 4 gates", "alpine", 42, ((-110,), (110,), (-110,), (110,)), 90, 0.5,
        required_passes=3, has_gates=True,
    ),
    Lesson(
        "swap", "Swap sides", "Where the road turns back, steer the other way and tap the handbrake again.",
        "Slide through both halves of 2 of 3 S-bends", "farmland", 34, ((-115, 115),) * 3, 45, 0.4,
        required_passes=2,
    ),
    Lesson(
        "chain", "Chain them", "Start each slide soon after the last, and the points multiply. A touch halves them.",
        "Score 2,500 in one chain", "downtown", 40, ((130,), (-160,), (150,), (-120,), (140,)), 20, 0.3,
        required_points=2500,
    ),
)  # fmt: skip
LESSONS = {lesson.name: lesson for lesson in _LESSON_TABLE}


@cache
def build_lesson_course(lesson: Lesson) -> CornerCourse:
    """Build the course of `lesson`. It continues `RUN_ON_M` past the finish, so that the return loop stays clear."""
    course = build_corner_course(lesson.name, [*lesson.build_pieces(), (RUN_ON_M, 0.0)], WIDTH_M, lesson.theme)
    return replace(course, finish_s=course.finish_s - RUN_ON_M)

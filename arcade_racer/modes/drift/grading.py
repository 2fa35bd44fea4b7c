"""Grades one exercise of a drift lesson from the car's states, and identifies the first mistake in it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from arcade_racer.core.units import DT
from arcade_racer.model.cars import CarState
from arcade_racer.modes.drift.game import MIN_DRIFT_SPEED_MPS, is_sliding
from arcade_racer.modes.drift.lessons import GATE_HALF_WIDTH_M, Exercise, Lesson, LessonBend

ENTRY_ZONE_M = 35.0  # inputs within this distance before a bend are attributed to it
EARLY_TOLERANCE_M = 14.0  # how far before a bend's start the slide may begin
LATE_TOLERANCE_M = 12.0  # how far after it
MIN_ENTRY_SPEED_MPS = MIN_DRIFT_SPEED_MPS + 8  # the handbrake removes this margin before the slide starts
MAX_HANDBRAKE_S = 0.9
MAX_SWAP_S = 1.2  # between the slides of consecutive bends
MIN_STEER = 0.1
MAX_NO_THROTTLE_FRACTION = 0.4  # of a bend's ticks
MAX_GATE_YAW = math.radians(15)


class DrivingMistake(NamedTuple):
    """What the player did wrong, and how to correct it, as shown on screen."""

    description: str
    advice: str


NO_TURN = DrivingMistake("You did not turn in", "Steer into the bend at the yellow line.")
NO_HANDBRAKE = DrivingMistake("You did not use the handbrake", "Tap it as you steer in. That is what starts a slide.")
NO_STEERING_LOCK = DrivingMistake(
    "The tail never came out", "Hold the steering into the bend while you tap the handbrake."
)
TOO_SLOW = DrivingMistake("Too slow to slide", "Keep the throttle down on the way to the bend.")
TOO_EARLY = DrivingMistake("You turned in too early", "Wait for the yellow line.")
TOO_LATE = DrivingMistake("You turned in too late", "Steer and tap the handbrake as you reach the yellow line.")
LONG_HANDBRAKE = DrivingMistake(
    "You held the handbrake too long", "One short tap is enough. Held down, it stops the car."
)
THROTTLE_LIFTED = DrivingMistake(
    "You came off the throttle", "Keep it down. The engine pulls a sliding car round the bend."
)
RAN_WIDE = DrivingMistake("You ran wide", "Steer into the bend for longer. More angle turns you harder.")
RAN_INSIDE = DrivingMistake("You turned too far", "Steer in short taps once the car is sliding.")
SLIDE_ENDED_EARLY = DrivingMistake("The slide ended too soon", "Keep tapping the steering towards the bend.")
STILL_SLIDING = DrivingMistake("You straightened out too late", "Let go of the steering before the bend ends.")
MISSED_GATE = DrivingMistake("You missed the gate", "End the slide when the car is heading for the cones.")
SLOW_SWAP = DrivingMistake(
    "You swapped sides too slowly", "Go straight from one slide to the next, with a tap of the handbrake."
)
CHAIN_BROKE = DrivingMistake("Your chain ran out", "Start the next slide before the orange bar empties.")
FEW_POINTS = DrivingMistake("Your slides were too small", "Stay sideways for the whole of each bend.")
STOPPED = DrivingMistake("You did not reach the finish", "Keep the throttle down, and follow the ghost.")


def find_mistake(lesson: Lesson, exercise: Exercise, trace: Sequence[CarState]) -> DrivingMistake | None:
    """Return the first mistake made in `exercise`, or None if it is passed.

    `trace` is the car's state after each tick, from the start of the lesson to the point at which `exercise` is graded.
    """
    slides = []
    for bend in exercise:
        states = [state for state in trace if bend.start_s - ENTRY_ZONE_M < state.progress < bend.end_s]
        slide = [state for state in states if is_sliding(state) and state.slip * bend.turn_sign > 0]
        slides.append(slide)
        slide_distance = math.fsum(state.ground_speed * DT for state in slide if state.progress > bend.start_s)
        first_off_road = next((state for state in states if state.off_road and state.progress > bend.start_s), None)
        if first_off_road or slide_distance < lesson.min_slide_fraction * (bend.end_s - bend.start_s):
            return _classify_failure(bend, states, slide, first_off_road)
    for slide, next_slide in pairwise(slides):
        swap_ticks = trace.index(next_slide[0]) - trace.index(slide[-1])
        if swap_ticks * DT > MAX_SWAP_S:
            return SLOW_SWAP
    if not lesson.has_gates:
        return None
    gate_state = trace[-1]
    if is_sliding(gate_state) or gate_state.yaw * exercise[-1].turn_sign > MAX_GATE_YAW:
        return STILL_SLIDING
    return MISSED_GATE if abs(gate_state.u) > GATE_HALF_WIDTH_M else None


def _classify_failure(
    bend: LessonBend, states: Sequence[CarState], slide: Sequence[CarState], first_off_road: CarState | None
) -> DrivingMistake:
    """Return the earliest mistake in the failed `bend`, since later mistakes follow from it.

    `states` covers the entry zone and the bend, and `slide` is the subset in which the car slid in the right direction.
    """
    handbrake_states = [state for state in states if state.controls.handbrake]
    if not states or max(state.ground_speed for state in handbrake_states or states) < MIN_ENTRY_SPEED_MPS:
        return TOO_SLOW
    is_handbrake_long = len(handbrake_states) * DT > MAX_HANDBRAKE_S
    if is_handbrake_long and min(state.ground_speed for state in handbrake_states) < MIN_ENTRY_SPEED_MPS:
        return LONG_HANDBRAKE
    if not any(state.controls.steer * bend.turn_sign > MIN_STEER for state in states):
        return NO_TURN
    if not slide:
        return NO_STEERING_LOCK if handbrake_states else NO_HANDBRAKE
    slide_start_s = slide[0].progress
    has_left_on_inside = first_off_road is not None and first_off_road.u * bend.turn_sign > 0
    if slide_start_s < bend.start_s - EARLY_TOLERANCE_M:
        return TOO_EARLY
    if slide_start_s > bend.start_s + LATE_TOLERANCE_M and not has_left_on_inside:
        return TOO_LATE
    if sum(not state.controls.throttle for state in states) > MAX_NO_THROTTLE_FRACTION * len(states):
        return THROTTLE_LIFTED
    if has_left_on_inside or min(state.ground_speed for state in slide) < MIN_ENTRY_SPEED_MPS:
        return RAN_INSIDE
    if first_off_road and first_off_road.progress <= slide[-1].progress + LATE_TOLERANCE_M:
        return RAN_WIDE
    return SLIDE_ENDED_EARLY

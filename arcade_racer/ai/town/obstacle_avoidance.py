"""Obstacle avoidance: simulates trajectories offset from a path, and tests them against cars and walls."""

import math
from collections.abc import Callable, Iterable, Sequence

import shapely
from msgspec import Struct

from arcade_racer.ai.longitudinal import CarFollowingParams, compute_approach_speed
from arcade_racer.ai.town.rules import STOP_TOLERANCE_M
from arcade_racer.geometry.scalar import clamp
from arcade_racer.geometry.vector import Point
from arcade_racer.model.cars import FULL_STEERING_SPEED_MPS, CarState
from arcade_racer.model.controls import SpeedRequest
from arcade_racer.road.town.town import Town

# Maps a distance along a path, and an offset to its left, to a world position.
type GuidePath = Callable[[float, float], Point]

STEP_COUNT = 10
CLEARANCE_M = 0.25
APPROACH_TOLERANCE_M = 0.02
MIN_PREDICTION_SPEED_MPS = 5.0
LOOKAHEAD_M = 2.4
LOOKAHEAD_S = 0.34


class Obstacle(Struct, frozen=True, gc=False):
    """An oriented rectangle round a car, which is predicted to move at a constant velocity."""

    car: CarState
    x: float
    y: float
    cos: float
    sin: float
    half_length: float
    half_width: float
    vx: float
    vy: float

    @classmethod
    def from_car(cls, car: CarState, lead: float = 0.0, *, is_moving: bool = False) -> Obstacle:
        """Return the rectangle of `car`, extended `lead` metres forwards. It is stationary unless `is_moving`."""
        cos, sin = math.cos(car.heading), math.sin(car.heading)
        x, y = car.x + cos * lead / 2, car.y + sin * lead / 2
        vx, vy = (car.vx, car.vy) if is_moving else (0.0, 0.0)
        return cls(car, x, y, cos, sin, (car.spec.length + lead) / 2, car.spec.width / 2, vx, vy)

    def compute_distance(self, x: float, y: float, seconds: float) -> float:
        """Return the distance from (`x`, `y`) to the rectangle as it will be in `seconds`; negative inside it."""
        dx, dy = x - self.x - self.vx * seconds, y - self.y - self.vy * seconds
        longitudinal = abs(dx * self.cos + dy * self.sin) - self.half_length
        lateral = abs(dy * self.cos - dx * self.sin) - self.half_width
        return math.hypot(longitudinal, lateral) if longitudinal > 0 and lateral > 0 else max(longitudinal, lateral)


class Trajectory(Struct, frozen=True):
    """The result of simulating a drive at one lateral `offset` from a guide path."""

    offset: float
    clear_distance: float  # metres; infinite if nothing is in the way
    blocker: CarState | None  # None with a finite `clear_distance` means a wall
    points: tuple[Point, ...]  # as far as it is clear, and one more


def compute_lookahead_distance(speed: float) -> float:
    """Return how far ahead, in metres, a town driver at `speed` (m/s) puts its aim point."""
    return LOOKAHEAD_M + LOOKAHEAD_S * abs(speed)


def compute_stopping_speed(me: CarState, distance: float, reason: str, params: CarFollowingParams) -> SpeedRequest:
    """Return the speed request that stops `me` in `distance` metres."""
    return compute_approach_speed(me, 0.0, distance if distance > STOP_TOLERANCE_M else 0.0, params, reason)


def simulate_trajectory(
    town: Town, me: CarState, guide: GuidePath, offset: float, obstacles: Sequence[Obstacle], length: float
) -> Trajectory:
    """Simulate `me` pursuing `guide`, `offset` metres to its left, for `length` metres or until it hits something.

    Against `obstacles` the car is two circles, at its centre and its nose. Against walls, it is its front corners.
    """
    spec = me.spec
    step_length = length / STEP_COUNT
    lookahead = compute_lookahead_distance(me.speed)
    max_curvature = spec.steer_rate / max(me.speed, FULL_STEERING_SPEED_MPS)
    prediction_speed = max(me.speed, MIN_PREDICTION_SPEED_MPS)
    x, y = me.x, me.y
    heading = me.heading
    nose_offset = (spec.length - spec.width * 0.7) / 2
    radius = spec.width / 2 + CLEARANCE_M
    # An obstacle that is already within the radius may be passed or left behind, but not approached.
    min_distances = [
        min(radius, _compute_current_distance(me, obstacle, nose_offset) - APPROACH_TOLERANCE_M)
        for obstacle in obstacles
    ]
    points: list[Point] = []
    corners: list[Point] = []
    blocker = None
    for index in range(STEP_COUNT):
        aim_x, aim_y = guide(index * step_length + lookahead, offset)
        bearing = (math.atan2(aim_y - y, aim_x - x) - heading + math.pi) % math.tau - math.pi
        aim_distance = max(math.hypot(aim_x - x, aim_y - y), 1.0)
        curvature = 2 * math.sin(clamp(bearing, -math.pi / 2, math.pi / 2)) / aim_distance
        turn = clamp(curvature, -max_curvature, max_curvature) * step_length
        x += step_length * math.cos(heading + turn / 2)
        y += step_length * math.sin(heading + turn / 2)
        heading += turn
        cos, sin = math.cos(heading), math.sin(heading)
        time = (index + 1) * step_length / prediction_speed
        points.append((x, y))
        corners += _compute_front_corners(x, y, cos, sin, spec.length / 2, spec.width / 2)
        for obstacle, min_distance in zip(obstacles, min_distances, strict=True):
            distance = obstacle.compute_distance(x, y, time)
            if distance < min_distance + nose_offset and (
                distance < min_distance
                or obstacle.compute_distance(x + nose_offset * cos, y + nose_offset * sin, time) < min_distance
            ):
                blocker = obstacle.car
        if blocker:
            break
    is_drivable = shapely.contains_xy(town.geometry.drivable, corners).tolist()
    if not all(is_drivable):
        clear_step_count = is_drivable.index(False) // 2
        return Trajectory(offset, clear_step_count * step_length, None, tuple(points[: clear_step_count + 1]))
    clear_distance = (len(points) - 1) * step_length if blocker else math.inf
    return Trajectory(offset, clear_distance, blocker, tuple(points))


def select_best_trajectory(trajectories: Iterable[Trajectory]) -> Trajectory:
    """Return the first of `trajectories` that is clear, or else the first with the greatest clear distance."""
    blocked = []
    for trajectory in trajectories:
        if trajectory.clear_distance == math.inf:
            return trajectory
        blocked.append(trajectory)
    return max(blocked, key=lambda trajectory: trajectory.clear_distance)


def _compute_current_distance(me: CarState, obstacle: Obstacle, nose_offset: float) -> float:
    """Return the distance to `obstacle` from the centre of `me` or the point `nose_offset` ahead, whichever is less."""
    x, y = me.x + nose_offset * math.cos(me.heading), me.y + nose_offset * math.sin(me.heading)
    return min(obstacle.compute_distance(x, y, 0.0), obstacle.compute_distance(me.x, me.y, 0.0))


def _compute_front_corners(
    x: float, y: float, cos: float, sin: float, half_length: float, half_width: float
) -> list[Point]:
    """Return the front left and right corners of a car centred at (`x`, `y`) with direction (`cos`, `sin`)."""
    x, y = x + half_length * cos, y + half_length * sin
    return [(x - half_width * sin, y + half_width * cos), (x + half_width * sin, y - half_width * cos)]

"""A model of a human player: on/off keys, each of which reaches the keyboard 200 ms after its stimulus.

A policy is a function `(view, pending_actions)` that returns the set of input actions to hold. `pending_actions` has
one set for each tick that has been decided but has not yet reached the keyboard.
"""

import math
from collections import deque

from msgspec.structs import replace

from arcade_racer.ai.control import compute_bearing
from arcade_racer.ai.racing.track_model import TrackModel
from arcade_racer.core.units import DT, seconds_to_ticks
from arcade_racer.geometry.scalar import clamp
from arcade_racer.road.circuit.racing_line import compute_racing_lines
from arcade_racer.ui.input.bindings import Bindings
from tests.support.keyboard import KeyboardDriver

DELAY_TICKS = seconds_to_ticks(0.2)
DECISION_INTERVAL_TICKS = 4


class DelayedKeyboardDriver:
    """Drives through the real keyboard input, with the actions of `policy` delayed by `DELAY_TICKS`."""

    def __init__(self, policy, *, assist=True):
        self._policy = policy
        self._keyboard = KeyboardDriver(steering_assist=assist)
        self._pending_actions = deque([set()] * DELAY_TICKS)
        self._held_actions = set()

    def drive(self, view):
        """Queue the policy's actions, press the keys of those queued 200 ms ago, and return the keyboard's decision."""
        pending = self._pending_actions
        is_decision_tick = round(view.time / DT) % DECISION_INTERVAL_TICKS == 0
        pending.append(self._policy(view, pending) if is_decision_tick else pending[-1])
        actions = pending.popleft()
        for action in actions ^ self._held_actions:
            self._keyboard.devices.keyboard.set_value(Bindings({}).get_input_name("keys-1", action), action in actions)
        self._held_actions = actions
        return self._keyboard.drive(view)


def make_careful_racing_policy(circuit, spec):
    """Return a policy that races well within the road and the car's limits, without boost, allowing for its delay."""
    cornering = (1 - spec.understeer) * spec.lateral_limit
    track = TrackModel(compute_racing_lines(circuit), cornering, 0.5 * spec.braking)

    def choose_actions(view, pending_actions):
        me = view.me
        turn_rate = min(spec.lateral_limit / max(me.speed, 1), spec.steer_rate)
        pending_turn = sum(map(_get_steer_direction, pending_actions)) * turn_rate * DT
        distance = me.speed * DELAY_TICKS * DT
        course = me.heading + pending_turn / 2
        x, y = me.x + distance * math.cos(course), me.y + distance * math.sin(course)
        predicted = replace(me, x=x, y=y, heading=me.heading + pending_turn)
        aim_s = me.s + distance + 5 + 0.35 * me.speed
        bearing = compute_bearing(predicted, circuit.path.to_world(aim_s, 0.7 * track.get_offset(aim_s, 0.0)))
        speed_limit = min(track.get_speed(me.s + factor * distance, 0.0) for factor in (0.5, 1.5))
        actions = set()
        if abs(bearing) > 0.05 + 0.04 * turn_rate:
            actions.add("left" if bearing > 0 else "right")
        if me.speed < speed_limit:
            actions.add("throttle")
        elif me.speed > speed_limit + 3:
            actions.add("brake")
        return actions

    return choose_actions


def make_drifting_policy(circuit, turn_in_delay_s=0.0):
    """Return a policy that follows the centre line at full throttle, and never boosts or brakes.

    It taps the handbrake into each bend, `turn_in_delay_s` late, and then taps the steering to hold the slide.
    """
    path = circuit.path

    def choose_actions(view, pending_actions):
        me = view.me
        if me.speed < 12 or me.off_road or abs(me.yaw - me.slip) > 1:
            return _steer_to_centre(path, me, pending_actions)
        speed = me.ground_speed
        s, u, lateral_speed, slip_degrees, steer = _predict_drift_state(path, me, pending_actions)
        curvature = path.get_curvature(s + speed * (0.3 - turn_in_delay_s))
        direction, steer_action = (1, "left") if curvature > 0 else (-1, "right")
        lateral_acceleration = speed * speed * abs(curvature) - direction * (1.5 * u + 3 * lateral_speed)
        min_curvature = min(abs(curvature), direction * path.get_curvature(s + speed * 0.38))
        if lateral_acceleration < 5 or min_curvature < 1 / 62:
            return {"throttle"} if abs(slip_degrees) > 10 else _steer_to_centre(path, me, pending_actions)
        if direction * slip_degrees < 11:
            return {"throttle", steer_action, "handbrake"}
        target_slip = min(max((lateral_acceleration - 18) * 2.8, 20), 45)
        needs_more_lock = direction * steer * 50 < target_slip + 0.5 * (target_slip - direction * slip_degrees)
        return {"throttle", steer_action} if needs_more_lock else {"throttle"}

    return choose_actions


def make_prompt_following_policy(circuit):
    """Return a policy with no drifting skill: it obeys a lesson's prompts, and follows the centre between bends."""

    def choose_actions(view, pending_actions):
        me = view.me
        prompt = view.mode_observation.status.prompt
        if me.off_road or me.speed < 12 or prompt.text.startswith(("Keep", "Wait")):
            return _steer_to_centre(circuit.path, me, pending_actions)
        prompted_actions = {"throttle", *prompt.actions}
        if all("handbrake" in actions for actions in pending_actions):
            return prompted_actions - {"handbrake"}
        return {"throttle"} if prompt.text.startswith("Tap") and view.time % 0.4 > 0.2 else prompted_actions

    return choose_actions


def _get_steer_direction(actions):
    """Return 1 if `actions` steers left, -1 if it steers right, and otherwise 0."""
    return int("left" in actions) - int("right" in actions)


def _predict_drift_state(path, me, pending_actions):
    """Return a practised player's estimate of (s, u, lateral speed, slip in degrees, steer) after `pending_actions`."""
    s, u = me.s, me.u
    lateral_speed = me.lateral_speed
    slip = math.degrees(me.slip)
    steer = me.controls.steer
    is_sliding = me.drifting
    for actions in pending_actions:
        direction = _get_steer_direction(actions)
        has_handbrake = "handbrake" in actions
        is_sliding = has_handbrake or (is_sliding and abs(slip) > 10)
        if direction * steer < 0:
            full_lock_time = 0.06
        elif is_sliding and not has_handbrake:
            full_lock_time = 0.47
        else:
            full_lock_time = 0.1
        max_change = DT / full_lock_time
        steer += clamp(direction - steer, -max_change, max_change)
        if is_sliding:
            slip += 3.7 * DT * (50 * steer - slip)
            lateral_acceleration = math.copysign(12 if has_handbrake else 18 + abs(slip) / 2.8, slip)
        else:
            slip = 0.0
            lateral_acceleration = 20 * steer
        lateral_speed += (lateral_acceleration - me.longitudinal_speed**2 * path.get_curvature(s)) * DT
        s += me.longitudinal_speed * DT
        u += lateral_speed * DT
    return s, u, lateral_speed, slip, steer


def _steer_to_centre(path, me, pending_actions):
    """Return the actions that drive at full throttle towards `path`, allowing for `pending_actions`."""
    turn_rate = min(me.spec.lateral_limit / max(me.speed, 1), me.spec.steer_rate)
    pending_turn = sum(map(_get_steer_direction, pending_actions)) * turn_rate * DT
    error = compute_bearing(me, path.to_world(me.s + 8 + 0.6 * abs(me.speed))) - pending_turn + me.slip
    if abs(error) > 0.07 + 0.04 * turn_rate:
        return {"throttle", "left" if error > 0 else "right"}
    return {"throttle"}

"""Reads a gamepad. One that SDL has no mapping for is read as a raw joystick with the most common layout."""

from collections.abc import Iterator
from contextlib import suppress

import pygame
from pygame._sdl2 import controller

from arcade_racer.ui.input.device import InputDevice

AXIS_NAMES = ("leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger")
BUTTON_NAMES = (
    "a", "b", "x", "y", "back", "guide", "start", "leftstick", "rightstick",
    "leftshoulder", "rightshoulder", "dpup", "dpdown", "dpleft", "dpright",
)  # fmt: skip
JOYSTICK_AXIS_NAMES = AXIS_NAMES[:2]
JOYSTICK_BUTTON_NAMES = ("a", "b", "x", "y", "leftshoulder", "rightshoulder", "back", "start")
MAX_AXIS_VALUE = 32767
MIN_PEDAL_REST_VALUE = 0.9  # an axis that rests further than this from its centre is a pedal


class Gamepad(InputDevice):
    def __init__(self, device_index: int) -> None:
        """Open SDL's joystick `device_index`. Raise `pygame.error` if it is disconnected or cannot be opened."""
        super().__init__()
        self._joystick = pygame.joystick.Joystick(device_index)
        self._controller = controller.Controller(device_index) if controller.is_controller(device_index) else None
        self.instance_id = self._joystick.get_instance_id()
        self.name = self._joystick.get_name()
        self._axis_rest_values: dict[int, int] = {}  # of a raw joystick: -1 or 1 for a pedal, 0 for a stick

    def iter_input_values(self, event: pygame.Event) -> Iterator[tuple[str, float]]:
        """Yield (input name, value from 0 to 1) for each input that `event` changes.

        SDL reports a mapped gamepad as both a controller and a joystick, so its joystick events are ignored.
        """
        if not self._controller:
            yield from self._iter_joystick_values(event)
        elif event.type == pygame.CONTROLLERAXISMOTION:
            yield from _split_axis(_get_input_name(AXIS_NAMES, event.axis, "axis"), event.value / MAX_AXIS_VALUE)
        elif event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            yield _get_input_name(BUTTON_NAMES, event.button, "button"), event.type == pygame.CONTROLLERBUTTONDOWN

    def play_rumble(self, low_frequency: float, high_frequency: float, duration_s: float) -> None:
        """Run the two rumble motors at these intensities, from 0 to 1, if the gamepad has them."""
        with suppress(pygame.error):
            self._joystick.rumble(low_frequency, high_frequency, round(duration_s * 1000))

    def close(self) -> None:
        """Release every input and close the device, ignoring any `pygame.error`."""
        self.release_all()
        with suppress(pygame.error):
            if self._controller:
                self._controller.quit()
            self._joystick.quit()

    def _iter_joystick_values(self, event: pygame.Event) -> Iterator[tuple[str, float]]:
        """Yield (input name, value from 0 to 1) for each input that a raw joystick's `event` changes."""
        if event.type == pygame.JOYAXISMOTION:
            if event.axis not in self._axis_rest_values:  # SDL's first event for an axis has its rest value
                is_pedal = self._is_pedal(event.axis, event.value)
                self._axis_rest_values[event.axis] = round(event.value) if is_pedal else 0
            rest_value = self._axis_rest_values[event.axis]
            known_names = () if rest_value else JOYSTICK_AXIS_NAMES  # named as a stick, a pedal would navigate menus
            name = _get_input_name(known_names, event.axis, "axis")
            yield from _split_axis(name, (event.value - rest_value) / (1 + abs(rest_value)))
        elif event.type in (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP):
            yield _get_input_name(JOYSTICK_BUTTON_NAMES, event.button, "button"), event.type == pygame.JOYBUTTONDOWN
        elif event.type == pygame.JOYHATMOTION:
            right, up = event.value
            yield from (("dpleft", right < 0), ("dpright", right > 0), ("dpup", up > 0), ("dpdown", up < 0))

    def _is_pedal(self, axis_index: int, rest_value: float) -> bool:
        """Return whether an axis that rests at `rest_value` is a pedal.

        A wheel may be left at full lock, so axis 0 is a pedal only on a device with no buttons, such as a pedal set.
        """
        return abs(rest_value) > MIN_PEDAL_REST_VALUE and (axis_index > 0 or not self._joystick.get_numbuttons())


def _get_input_name(known_names: tuple[str, ...], index: int, prefix: str) -> str:
    """Return `known_names[index]`, or if that is out of range a generic name such as "axis7"."""
    return known_names[index] if 0 <= index < len(known_names) else f"{prefix}{index + 1}"


def _split_axis(axis_name: str, value: float) -> Iterator[tuple[str, float]]:
    """Yield (input name, value from 0 to 1) for the negative and positive halves of an axis. A trigger has only one."""
    if axis_name.endswith("trigger"):
        yield axis_name, max(value, 0.0)
    else:
        yield f"{axis_name}-", min(max(-value, 0.0), 1.0)
        yield f"{axis_name}+", max(value, 0.0)

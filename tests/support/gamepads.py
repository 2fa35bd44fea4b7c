"""SDL's virtual gamepads, which go through SDL's own mapping and event queue as real ones do."""

import ctypes
import re
import sys
from pathlib import Path

import pygame
import pytest

from arcade_racer.ui.input.gamepad import AXIS_NAMES, BUTTON_NAMES, MAX_AXIS_VALUE

# SDL_JoystickType values.
UNKNOWN_JOYSTICK = 0
GAME_CONTROLLER = 1


def load_pygame_sdl():
    """Return the SDL library that pygame has loaded, through ctypes. Skip the test except on Linux and Windows."""
    if sys.platform not in ("linux", "win32"):
        pytest.skip("finds pygame's SDL on Linux and Windows only")
    if sys.platform == "win32":
        sdl = ctypes.CDLL("SDL2.dll")
    else:
        sdl = ctypes.CDLL(re.search(r"/.*libSDL2-2.*", Path("/proc/self/maps").read_text())[0])
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    sdl.SDL_JoystickFromInstanceID.restype = ctypes.c_void_p
    sdl.SDL_GetHint.restype = ctypes.c_char_p
    return sdl


class VirtualGamepad:
    """A connected virtual gamepad. Every public method runs a frame of the application after each input change."""

    def __init__(self, app, joystick_type=GAME_CONTROLLER, buttons=BUTTON_NAMES, **rest_values):
        """Connect a gamepad whose axes start at `rest_values`, by axis name. An unknown joystick also has a hat."""
        self._app = app
        self._sdl = load_pygame_sdl()
        hat_count = 1 if joystick_type == UNKNOWN_JOYSTICK else 0
        device_index = self._sdl.SDL_JoystickAttachVirtual(joystick_type, len(AXIS_NAMES), len(buttons), hat_count)
        self._instance_id = self._sdl.SDL_JoystickGetDeviceInstanceID(device_index)
        for name, value in rest_values.items():  # an axis can be set only while the joystick is open
            self._joystick = ctypes.c_void_p(self._sdl.SDL_JoystickOpen(device_index))
            self._write_axis(name, value)
            self._sdl.SDL_JoystickClose(self._joystick)
            pygame.event.clear(pygame.JOYAXISMOTION, pump=False)
        app.run_frame(0)
        self._joystick = ctypes.c_void_p(self._sdl.SDL_JoystickFromInstanceID(self._instance_id))
        assert self._joystick, f"the application did not open joystick {self._instance_id}"

    def set_axis(self, name, value):
        """Move the axis `name` to `value`, from -1 to 1 or for a trigger from 0 to 1, and run a frame."""
        self._write_axis(name, value)
        self._app.run_frame(1 / 60)

    def _write_axis(self, name, value):
        """Set the axis `name` in SDL without running a frame. A trigger's 0 to 1 is mapped to the full range."""
        if name.endswith("trigger"):
            value = 2 * value - 1
        raw_value = ctypes.c_int16(round(value * MAX_AXIS_VALUE))
        self._sdl.SDL_JoystickSetVirtualAxis(self._joystick, AXIS_NAMES.index(name), raw_value)

    def set_button(self, name, *, down):
        """Press or release the button `name`, and run a frame."""
        self._sdl.SDL_JoystickSetVirtualButton(self._joystick, BUTTON_NAMES.index(name), int(down))
        self._app.run_frame(1 / 60)

    def set_hat(self, direction):
        """Move the hat to `direction`, a `pygame.HAT_*` constant, and run a frame."""
        self._sdl.SDL_JoystickSetVirtualHat(self._joystick, 0, direction)
        self._app.run_frame(1 / 60)

    def press_buttons(self, *names):
        """Press and release each button in turn, and return the class of the current screen."""
        for name in names:
            self.set_button(name, down=True)
            self.set_button(name, down=False)
        return type(self._app.screen)

    def disconnect(self):
        """Detach the gamepad, run a frame, and return the class of the current screen."""
        device_indices = range(self._sdl.SDL_NumJoysticks())
        instance_ids = [self._sdl.SDL_JoystickGetDeviceInstanceID(index) for index in device_indices]
        self._sdl.SDL_JoystickDetachVirtual(instance_ids.index(self._instance_id))
        self._app.run_frame(1 / 60)
        return type(self._app.screen)

"""Runs the game in a subprocess with a real window under Xvfb, and operates it with xdotool."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

TIMEOUT_S = 40

# Runs the unmodified game, and writes its state as JSON to `sys.argv[1]` after each frame.
REPORTING_GAME_SCRIPT = """
import json, os, sys
from arcade_racer.ui.app import App
from arcade_racer.cli import main
from arcade_racer.modes.registry import MODES
import pygame

click_count = 0

def get_events(*arguments, original=pygame.event.get):
    global click_count
    events = original(*arguments)
    click_count += sum(event.type == pygame.MOUSEBUTTONUP for event in events)
    return events

def run_frame_and_report(app, elapsed_s, original=App.run_frame, path=sys.argv[1]):
    handled_click_count = click_count  # as of the previous frame, so this one is drawn after those clicks
    original(app, elapsed_s)
    state = {"screen": type(app.screen).__name__, "size": app.window.get_surface().size, "clicks": handled_click_count}
    state["key_hints"] = dict(app.get_key_hints(MODES["highway"]))
    if targets := getattr(app.screen, "click_targets", None):
        items = app.screen.build_items()
        targets = [target for target in targets if target.row_index < len(items)]
        state["items"] = {items[target.row_index].label: target.area.center for target in targets}
    if flow := getattr(app.screen, "flow", None):
        challenge = getattr(flow, "challenge", None)
        state["challenge"] = challenge and challenge.name
    if playback := getattr(app.screen, "playback", None):
        state["tick"] = playback.tick
    if runner := getattr(app.screen, "runner", None) or getattr(app.screen, "backdrop", None):
        frame = runner.frames[-1]
        car = frame.cars[frame.focus_car_id]
        state |= {"tick": frame.tick, "x": car.x, "ammo": car.ammo, "throttle": car.controls.throttle}
        state |= {"steer": car.controls.steer, "speeds": [abs(car.vx) + abs(car.vy) for car in frame.cars.values()][:2]}
    with open(path + ".new", "w") as file:
        json.dump(state, file)
    os.replace(path + ".new", path)

App.run_frame = run_frame_and_report
pygame.event.get = get_events
sys.exit(main(sys.argv[2:]))
"""


@contextmanager
def run_xvfb():
    """Start an Xvfb server, and yield the environment variables that select it, with no sound device."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            display = f":{server.stdout.readline().strip()}"
            yield os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "SDL_AUDIODRIVER": "missing"}
        finally:
            server.terminate()


class GameProcess:
    """The game in a subprocess. As a context manager, it waits for the window, focuses it, and kills it on exit."""

    def __init__(self, environment, directory, *arguments, prelude=""):
        """Run the Python source `prelude`, then the game with `arguments`; its state is written to `directory`."""
        self._environment = environment
        self._state_path = directory / "state.json"
        self._click_offset_px = 5
        command = [sys.executable, "-c", prelude + REPORTING_GAME_SCRIPT, str(self._state_path), *map(str, arguments)]
        self.process = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

    def __enter__(self):
        self.read_state()
        self.window_id = self.run_xdotool("search", "--sync", "--onlyvisible", "--pid", self.process.pid).split()[0]
        self.run_xdotool("windowfocus", "--sync", self.window_id)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def run_xdotool(self, *arguments):
        """Run xdotool on the game's desktop, and return its output."""
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(command, env=self._environment, text=True, timeout=TIMEOUT_S)

    def read_state(self):
        """Return the game's latest reported state, waiting for its first frame if necessary."""
        return self.wait_until(lambda state: True)

    def wait_until(self, condition):
        """Return the first reported state that satisfies `condition`. Fail if the game exits or `TIMEOUT_S` passes."""
        deadline = time.monotonic() + TIMEOUT_S
        state = None
        while time.monotonic() < deadline:
            assert self.process.poll() is None, self.process.stderr.read()
            if self._state_path.exists() and condition(state := json.loads(self._state_path.read_text())):
                return state
            time.sleep(0.02)
        raise AssertionError(f"condition not met within {TIMEOUT_S} s; last state: {state}")

    def press_key(self, key, expected_screen):
        """Press the X11 keysym `key`, and return the state once the screen's class is named `expected_screen`."""
        self.run_xdotool("key", key)
        return self.wait_until(lambda state: state["screen"] == expected_screen)

    def click_item(self, label, expected_screen):
        """Click the menu item `label`, and return the state once the click is handled and `expected_screen` shows."""
        initial_state = self.wait_until(lambda state: label in state.get("items", ()))
        x, y = initial_state["items"][label]
        self._click_offset_px = -self._click_offset_px  # otherwise two clicks at one position count as a double click
        self.run_xdotool("mousemove", "--window", self.window_id, x + self._click_offset_px, y, "click", 1)
        return self.wait_until(
            lambda state: state["clicks"] > initial_state["clicks"] and state["screen"] == expected_screen
        )

    def quit(self):
        """Press Q twice, and return the game's exit code and stderr."""
        self.run_xdotool("key", "q", "q")
        return self.process.wait(TIMEOUT_S), self.process.stderr.read()

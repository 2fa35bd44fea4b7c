"""Simulated keyboard and mouse input, for a driver without a window and for the application's menus."""

import pygame

from arcade_racer.storage.saves import Settings
from arcade_racer.ui.input.device import get_key_name
from arcade_racer.ui.input.devices import DeviceManager
from arcade_racer.ui.input.human_driver import HumanDriver


class KeyboardDriver(HumanDriver):
    """A human driver with a private keyboard and no window."""

    def __init__(self, **setting_values):
        settings = Settings(**setting_values)
        self.devices = DeviceManager(on_connect=print, on_disconnect=print)
        super().__init__(self.devices, lambda: settings)

    def set_key(self, scancode, *, down=True):
        """Press or release the key at `scancode`."""
        self.devices.keyboard.set_value(get_key_name(scancode), float(down))


def post_key_events(*key_names, down=True):
    """Post a key-down or key-up event for each of `key_names`, such as "UP", without running a frame."""
    event_type = pygame.KEYDOWN if down else pygame.KEYUP
    for name in key_names:
        pygame.event.post(pygame.Event(event_type, scancode=getattr(pygame, f"KSCAN_{name}"), key=0, mod=0))


def press_keys(app, *key_names):
    """Press and release each key, running a frame after each, and return the class of the current screen."""
    for name in key_names:
        post_key_events(name)
        post_key_events(name, down=False)
        app.run_frame(1 / 60)
    return type(app.screen)


def get_item_index(app, label):
    """Return the index of the item `label` in the current menu."""
    return [item.label for item in app.screen.build_items()].index(label)


def select_item(app, label):
    """Press Down until the current menu's item `label` is selected. Return `app`, for chaining with `press_keys`."""
    step_count = (get_item_index(app, label) - app.screen.selected_index) % len(app.screen.build_items())
    for _ in range(step_count):
        app.screen.on_key(pygame.KSCAN_DOWN)
    return app


def choose_items(app, *labels):
    """Select and confirm each of the menu items `labels` in turn, and return the class of the current screen."""
    for label in labels:
        press_keys(select_item(app, label), "RETURN")
    return type(app.screen)


def click_item(app, label, step=1):
    """Click the menu item `label`, or with a `step` of -1 its left arrow. Return the current screen's class."""
    app.run_frame(0)
    index = get_item_index(app, label)
    area = next(target.area for target in app.screen.click_targets if (target.row_index, target.step) == (index, step))
    position = area.center if step < 0 else (area.right - 20, area.centery)
    for event_type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        pygame.event.post(pygame.Event(event_type, pos=position, button=pygame.BUTTON_LEFT))
    app.run_frame(0)
    return type(app.screen)

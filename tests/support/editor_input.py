"""Operates the track editor by posting SDL events."""

import pygame

from arcade_racer.ui.editor import EditorScreen

RECTANGLE_CELLS = [(-4, -2), (4, -2), (4, 2), (-4, 2), (-4, -2)]


class EditorHarness:
    def __init__(self, app, document=None, *, is_drawn=False):
        """Show an editor for `document`. Drawing dominates the run time, so it is disabled unless `is_drawn`."""
        self.app = app
        self.has_exited = False
        self.screen = EditorScreen(app, self._on_exit, document)
        if not is_drawn:
            self.screen.draw = lambda surface: None
        app.show_screen(self.screen)
        app.run_frame(0.0)

    @property
    def design(self):
        return self.screen.workspace.design

    @property
    def defects(self):
        """The sorted (kind, cell) of each current defect."""
        return sorted((defect.kind, defect.cell) for defect in self.screen.check_track().defects)

    @property
    def dialog_heading(self):
        """The open dialog's heading, or None."""
        return self.screen.prompts.dialog and self.screen.prompts.dialog.heading

    def post_event(self, event_type, **attributes):
        """Post one event, and run a frame."""
        pygame.event.post(pygame.Event(event_type, **attributes))
        self.app.run_frame(1 / 60)

    def get_cell_position(self, cell):
        """Return the window position of the centre of `cell`, whose coordinates may be fractional."""
        left, top = self.app.window.to_surface_position((0, 0))
        viewport = self.screen.navigation.viewport
        x, y = (viewport.size[axis] / 2 + (cell[axis] - viewport.centre[axis]) * viewport.cell_px for axis in (0, 1))
        return round(x - left), round(y - top)

    def drag(self, cells, button=pygame.BUTTON_LEFT, *, release=True):
        """Press `button` on the first of `cells`, move through the rest, optionally release it, and run a frame."""
        pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=self.get_cell_position(cells[0]), button=button))
        for cell in cells[1:]:
            pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=self.get_cell_position(cell)))
        if release:
            pygame.event.post(pygame.Event(pygame.MOUSEBUTTONUP, pos=self.get_cell_position(cells[-1]), button=button))
        self.app.run_frame(1 / 60)

    def press_keys(self, *shortcuts):
        """Press and release each of `shortcuts`, such as "RETURN" or "Ctrl+S", then run one frame."""
        for shortcut in shortcuts:
            *modifier_names, key_name = shortcut.split("+")
            modifiers = pygame.KMOD_NONE
            if "Ctrl" in modifier_names:
                modifiers |= pygame.KMOD_LCTRL
            if "Shift" in modifier_names:
                modifiers |= pygame.KMOD_LSHIFT
            scancode = getattr(pygame, f"KSCAN_{key_name}")
            keycode = ord(key_name.lower()) if len(key_name) == 1 else 0
            for event_type in (pygame.KEYDOWN, pygame.KEYUP):
                pygame.event.post(pygame.Event(event_type, mod=modifiers, scancode=scancode, key=keycode))
        self.app.run_frame(1 / 60)

    def choose_option(self, label):
        """Choose the open dialog's option `label` with the keyboard."""
        dialog = self.screen.prompts.dialog
        index = [option.label for option in dialog.options].index(label)
        step_count = (index - dialog.selected_index) % len(dialog.options)
        self.press_keys(*["DOWN"] * step_count, "RETURN")

    def save_as(self, name):
        """Open the "Save as" dialog, type `name` and confirm."""
        self.press_keys("Ctrl+Shift+S")
        self.post_event(pygame.TEXTINPUT, text=name)
        self.press_keys("RETURN")

    def _on_exit(self):
        self.has_exited = True

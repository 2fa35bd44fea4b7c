"""Owns, updates and draws the editor's components. Commands act on this class, and `screen.py` adds input handling."""

from collections.abc import Callable
from typing import override

import pygame

from arcade_racer.core.text import replace_unprintable
from arcade_racer.ui.app import App
from arcade_racer.ui.editor.dialogs import Prompts
from arcade_racer.ui.editor.document import Document
from arcade_racer.ui.editor.drawing import StrokeEditor
from arcade_racer.ui.editor.file_menu import FileMenu
from arcade_racer.ui.editor.map_renderer import TileMapRenderer, draw_cursor, draw_defects
from arcade_racer.ui.editor.navigation import MapNavigator
from arcade_racer.ui.editor.toolbar import Toolbar
from arcade_racer.ui.editor.validation import TrackCheck, TrackValidator
from arcade_racer.ui.editor.widgets import draw_empty_map_hint, draw_note, draw_status_line, draw_toolbars
from arcade_racer.ui.editor.workspace import Workspace
from arcade_racer.ui.screen import Screen

FIX_TIPS_BY_DEFECT = {
    "open end": "Drag from one open end to the other",
    "branch": "Lead the side road back to the track, or erase it",
    "second loop": "Erase one loop, or open both and join them",
    "duplicate": "Draw over the cell",
    "unknown type": "Draw through the cell",
    "unknown orient": "Draw through the cell",
}
TOOL_TIPS = {
    "draw": "Drag off the road and back on to it to reroute",
    "erase": "Drag over road to erase it",
    "start": "Pick a straight for the start; pick it again to turn it round",
}


class EditorBase(Screen):
    message_top = 84  # below the top toolbar

    def __init__(self, app: App, on_exit: Callable[[], None], document: Document | None, toolbar: Toolbar) -> None:
        """Open `document`, or restore an unsaved draft in its stead."""
        self.app = app
        self._on_exit = on_exit
        self.toolbar = toolbar
        self.workspace = Workspace(self._warn)
        self.prompts = Prompts()
        self.validator = TrackValidator()
        self.drawing = StrokeEditor(self.workspace, self.prompts)
        self.navigation = MapNavigator(self.drawing)
        self.file_menu = FileMenu(self.workspace, self.prompts, self._warn, self.navigation.fit_to_track)
        self._map_renderer = TileMapRenderer()
        if self.workspace.open_or_restore(document):
            self.prompts.show_note("Your unsaved work is back")
        self.navigation.viewport = self.navigation.viewport._replace(size=app.window.get_surface().size)
        self.navigation.fit_to_track()

    def check_track(self) -> TrackCheck:
        """Return the lap, defects and length of the displayed design, including any stroke in progress."""
        return self.validator.check(self.drawing.design, allow_shaping=not self.drawing.stroke_tool)

    def request_exit(self) -> None:
        """Leave the editor, first asking what to do with any unsaved changes."""
        self.file_menu.confirm_unsaved_changes(self._on_exit, allow_draft=True)

    @override
    def on_focus_lost(self) -> None:
        """Stop panning, and commit any stroke in progress."""
        self.navigation.end_drag()

    @override
    def on_close(self) -> None:
        """End any stroke, and write unsaved changes to a draft."""
        self.navigation.end_drag()
        self.workspace.drafts.sync(self.workspace.document)

    @override
    def update(self, elapsed_s: float) -> None:
        """Advance the prompts, the map navigation and the stroke's draft timer by `elapsed_s`."""
        self.prompts.update(elapsed_s)
        self.navigation.update(elapsed_s)
        self.drawing.update(elapsed_s)

    @override
    def draw(self, surface: pygame.Surface) -> None:
        """Draw the map, cursor, defects, toolbars, status line, and any note or dialog.

        Resize the viewport to `surface` first.
        """
        self.navigation.viewport = self.navigation.viewport._replace(size=surface.size)
        viewport = self.navigation.viewport
        drawing = self.drawing
        toolbar = self.toolbar
        prompts = self.prompts
        check = self.check_track()
        highlighted_index = toolbar.hovered_index if toolbar.focused_index is None else toolbar.focused_index
        self._map_renderer.draw(surface, viewport, drawing.design, check.lap)
        if not drawing.design.tiles and not prompts.dialog:
            draw_empty_map_hint(surface, self._list_control_hints())
        if highlighted_index is None and (drawing.design.tiles or not self.navigation.mouse_position):
            tool = drawing.stroke_tool or drawing.tool
            draw_cursor(surface, viewport, drawing.cursor, tool, is_stroke_active=bool(drawing.stroke_tool))
        draw_defects(surface, viewport, check.defects)
        draw_toolbars(surface, [command.button for command in toolbar.get_commands()], highlighted_index)
        if drawing.design.tiles:
            draw_status_line(surface, _format_summary(check), self._get_tip(check), is_valid=not check.defects)
        if prompts.note:
            draw_note(surface, prompts.note, is_error=prompts.is_error)
        if prompts.dialog:
            prompts.dialog.draw(surface)

    def _list_control_hints(self) -> list[tuple[str, str]]:
        """Return the six (input label, effect) pairs shown on an empty map, for the active input device."""
        common = [
            (self.app.get_input_label("RETURN", "a"), "puts it down"),
            (self.app.get_input_label("TAB", "x"), "to the buttons"),
        ]
        if self.app.is_gamepad_active:
            return [("Stick", "moves the pen"), *common, ("Y", "erases"), ("LB RB", "zoom"), ("B", "goes back")]
        mouse_hints = [("Right-drag", "erases"), ("Wheel", "zooms"), ("Shift-drag", "pans")]
        return [*mouse_hints, ("Arrows", "move the pen"), *common]

    def _get_tip(self, check: TrackCheck) -> str:
        """Return the status line's advice for the current tool, or for the most relevant defect in `check`."""
        drawing = self.drawing
        if drawing.stroke_tool == "draw" and self.navigation.mouse_position is None:
            return f"Come back round to the start, or {self.app.get_input_label('RETURN', 'a')} lifts the pen"
        if not check.defects:
            return TOOL_TIPS[drawing.tool]
        cursor_defects = [defect for defect in check.defects if defect.cell == drawing.cursor]
        # Open ends come last, since other defects cause them.
        defect = min(cursor_defects or check.defects, key=lambda defect: defect.kind == "open end")
        if cursor_defects and not drawing.stroke_tool:
            return f"{defect.kind.capitalize()} at {defect.cell}: {defect.detail}"
        return TOOL_TIPS["start"] if drawing.tool == "start" else FIX_TIPS_BY_DEFECT.get(defect.kind, defect.detail)

    def _warn(self, message: str) -> None:
        """Show `message` as a warning, with unprintable characters, which a file name may contain, replaced."""
        self.app.warn(replace_unprintable(message))


def _format_summary(check: TrackCheck) -> str:
    """Return text such as "Lap 1.20 km" or "2 faults, 640 m"."""
    length = f"{check.length_m:,.0f} m" if check.length_m < 1000 else f"{check.length_m / 1000:.2f} km"
    defect_count = len(check.defects)
    if not defect_count:
        return f"Lap {length}"
    return f"{defect_count} {'faults' if defect_count > 1 else 'fault'}, {length}"

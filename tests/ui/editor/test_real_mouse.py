"""End-to-end test of the editor in a real window, with real mouse input and the X11 clipboard."""

import json
import subprocess
import sys

from arcade_racer.cli import main
from arcade_racer.tracks.circuits import load_circuit
from tests.support.desktop import TIMEOUT_S, GameProcess

CELL_PX = 48
WINDOW_CENTRE_PX = (640, 360)
CORNER_CELLS = [(-3, -2), (3, -2), (3, 0), (1, 0), (1, 2), (-3, 2), (-3, -2)]
SAVE_BUTTON_PX = (392, 40)
COPY_BUTTON_PX = (615, 40)

# Adds the editor's note, dialog and tile count to the state that the game reports.
EDITOR_STATE_PRELUDE = """
import json
from arcade_racer.ui.editor import EditorScreen

editor_state = {}
original_dump = json.dump
original_draw = EditorScreen.draw
json.dump = lambda state, file: original_dump(state | editor_state, file)

def draw_and_record_state(editor, surface):
    original_draw(editor, surface)
    tile_count = len(editor.workspace.design.tiles)
    editor_state.update(note=editor.prompts.note, has_dialog=bool(editor.prompts.dialog), tile_count=tile_count)

EditorScreen.draw = draw_and_record_state
"""
PRINT_CLIPBOARD_SCRIPT = """
import pygame
pygame.display.init()
window = pygame.Window(hidden=True)
print(pygame.scrap.get_text())
"""


def test_mouse_drawn_track_is_saved_copied_pasted_and_raced(desktop_environment, tmp_path, capsys):
    path = tmp_path / "drawn.toml"
    with GameProcess(desktop_environment, tmp_path, "track", "edit", path, prelude=EDITOR_STATE_PRELUDE) as game:

        def make_move_command(x, y):
            """Return the xdotool arguments that move the pointer to a window position."""
            return "mousemove", "--window", game.window_id, x, y

        centre_x, centre_y = WINDOW_CENTRE_PX
        first_move, *moves = (
            make_move_command(centre_x + x * CELL_PX, centre_y + z * CELL_PX) for x, z in CORNER_CELLS
        )
        game.run_xdotool(*first_move, "mousedown", 1, *(argument for move in moves for argument in move), "mouseup", 1)
        game.wait_until(lambda state: state["tile_count"] == 20)
        game.run_xdotool("key", "n")
        game.wait_until(lambda state: state["has_dialog"])
        game.run_xdotool("type", 'Sam\'s "best"')
        game.run_xdotool("key", "Return")
        game.run_xdotool(
            *make_move_command(*SAVE_BUTTON_PX), "click", 1, *make_move_command(*COPY_BUTTON_PX), "click", 1
        )
        game.wait_until(lambda state: "copied" in state["note"])
        command = [sys.executable, "-c", PRINT_CLIPBOARD_SCRIPT]
        output = subprocess.check_output(command, env=desktop_environment, text=True, timeout=TIMEOUT_S)
        clipboard_text = output.split()[-1]

        game.run_xdotool("key", "ctrl+n")
        game.wait_until(lambda state: state["tile_count"] == 0)
        game.run_xdotool("key", "ctrl+v")
        game.wait_until(lambda state: state["tile_count"] == 20)
        game.press_key("space", expected_screen="PlayScreen")
        game.run_xdotool("keydown", "Up")
        game.wait_until(lambda state: state["throttle"] == 1)
        game.run_xdotool("keyup", "Up")

    saved_track = load_circuit(str(path))
    assert saved_track.name == 'Sam\'s "best"'
    assert set(CORNER_CELLS) <= set(saved_track.circuit.layout.cells)
    assert load_circuit(clipboard_text).circuit.fingerprint == saved_track.circuit.fingerprint
    assert main(["simulate", "race", "--track", clipboard_text, "--laps", "1", "--cars", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["events"]["finish"] == 2

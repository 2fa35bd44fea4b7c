"""Tests opening and saving track files in the editor: formats, preserved content, names and conflicts."""

import json
import tomllib

import pytest

from arcade_racer.core.errors import BadInputError
from arcade_racer.storage.user_tracks import list_user_circuits
from arcade_racer.tracks.circuits import list_bundled_circuits, load_circuit
from arcade_racer.tracks.design import TrackDesign
from arcade_racer.tracks.tiles.share_string import decode_tiles, encode_tiles
from arcade_racer.tracks.tiles.tile_map import find_route
from arcade_racer.ui.editor import Document, open_for_editing
from tests.support.editor_input import RECTANGLE_CELLS, EditorHarness

TILES = open_for_editing("ski-lift").design.tiles
ENCODED_TILES = encode_tiles(TILES)
TOML_TEXT = f"""# For the club night
name = 'Hill "A"'  # not final
about = "Two \\"fast\\" bits"
width = 17.5
drift = true
tiles = "{ENCODED_TILES}"
"""


def load_lap_cells(path):
    """Return the cells of the circuit in the file `path`, in driving order."""
    return list(load_circuit(str(path)).circuit.layout.cells)


def edit_and_save(app, path, text):
    """Write `text` to `path`, reverse the lap and change the theme, and save. Return the new text and share string."""
    path.write_text(text, encoding="utf-8")
    editor = EditorHarness(app, open_for_editing(str(path)))
    editor.press_keys("R", "T", "Ctrl+S")
    assert load_lap_cells(path)[1:] == find_route(TILES)[:0:-1]
    return path.read_text(encoding="utf-8"), encode_tiles(editor.design.tiles)


def test_toml_save_preserves_comments_and_unedited_keys(app, tmp_path):
    text, encoded_tiles = edit_and_save(app, tmp_path / "hill.toml", TOML_TEXT)
    assert tomllib.loads(text) == tomllib.loads(TOML_TEXT) | {"tiles": encoded_tiles, "theme": "canyon"}
    assert "# For the club night" in text
    assert "# not final" in text


@pytest.mark.parametrize(
    "template",
    [
        'about = """\nname = "decoy"\n"""\nname = "Real"\nwidth = 9\ntheme = "{theme}"\ntiles = "{code}"\n',
        '  "tiles"\t=  "{code}"   # the map\n\n# Looks\ntheme="{theme}"\nname = \'Côte\'\nwidth = 1_2.50  # no newline',
    ],
    ids=["a key inside a string", "odd spacing and quoting"],
)
def test_toml_save_changes_only_edited_values(app, tmp_path, template):
    original_text = template.format(code=ENCODED_TILES, theme="farmland")
    text, encoded_tiles = edit_and_save(app, tmp_path / "odd.toml", original_text)
    assert text == template.format(code=encoded_tiles, theme="canyon")


def test_new_toml_file_round_trips_special_characters(tmp_path):
    design = TrackDesign(TILES, 'Hill "A" \\', about="\x1b\x7f\n\té", width=17.0, drift=True)
    Document(design).save_to(tmp_path / "new.toml")
    assert open_for_editing(str(tmp_path / "new.toml")).design == design
    assert (tmp_path / "new.toml").read_text(encoding="utf-8").startswith("format = 1\nname = ")


def test_json_save_preserves_format_and_extra_elements(app, tmp_path):
    rows = [[*cell, tile_type, orient, index] for index, (cell, tile_type, orient) in enumerate(TILES)]
    text, _ = edit_and_save(app, tmp_path / "map.json", json.dumps(rows))
    assert json.loads(text)[1:] == rows[1:]


@pytest.mark.parametrize("template", ["{}\n", "https://example.org/?map={}&laps=2\n"])
def test_share_string_or_link_save_preserves_format(app, tmp_path, template):
    text, encoded_tiles = edit_and_save(app, tmp_path / "map.txt", template.format(ENCODED_TILES))
    assert text == template.format(encoded_tiles)


def test_file_with_defects_opens_and_can_be_repaired(app, tmp_path):
    path = tmp_path / "gap.txt"
    path.write_text(encode_tiles(TILES[:2] + TILES[3:]))
    editor = EditorHarness(app, open_for_editing(str(path)))
    assert editor.defects == [("open end", (0, -3)), ("open end", (0, -1))]
    editor.drag([(0, -1), (0, -3)])
    editor.press_keys("Ctrl+S")
    assert load_lap_cells(path) == find_route(TILES)


@pytest.mark.parametrize("file_name", ["new/loop.toml", "loop.json", "loop"])
def test_nonexistent_path_is_created_on_save(app, tmp_path, file_name):
    editor = EditorHarness(app, open_for_editing(str(tmp_path / file_name)))
    editor.drag(RECTANGLE_CELLS)
    editor.press_keys("Ctrl+S")
    assert load_lap_cells(tmp_path / file_name) == find_route(editor.design.tiles)


def test_bundled_track_is_saved_as_copy(app):
    original_bytes = list_bundled_circuits()["ski-lift"].read_bytes()
    EditorHarness(app, open_for_editing("Ski Lift")).press_keys("R", "Ctrl+S", "RETURN")
    assert load_circuit(str(list_user_circuits()["Ski Lift copy"])).description == load_circuit("ski-lift").description
    assert list_bundled_circuits()["ski-lift"].read_bytes() == original_bytes


@pytest.mark.parametrize(
    ("file_name", "text", "expected_message"),
    [
        ("a.csv", "x,y\n0,0\n100,0\n100,100\n", "not a tile track"),
        ("a.json", '{"type": "LineString"}', "not a tile track"),
        ("a.toml", "corners = [[0, 0, 9]]", "not a tile track"),
        ("a.toml", "lanes = 3", "not a tile track"),
        ("a.toml", f'format = 2\ntiles = "{ENCODED_TILES}"', "format 1, not 2"),
        ("a.json", "[[0, 0]]", "entry 1"),
        ("new.csv", None, "cannot be saved as .csv"),
        ("x" * 300 + ".toml", None, "too long"),
    ],
    ids=range(8),
)
def test_uneditable_file_is_rejected(tmp_path, file_name, text, expected_message):
    if text:
        (tmp_path / file_name).write_text(text)
    with pytest.raises(BadInputError, match=expected_message):
        open_for_editing(str(tmp_path / file_name))


def test_bundled_track_without_tiles_is_rejected():
    name = next(name for name, path in list_bundled_circuits().items() if "corners = " in path.read_text())
    with pytest.raises(BadInputError, match=f"^{name}: is not a tile track"):
        open_for_editing(name)


def test_any_track_name_is_preserved_and_gets_safe_file_name(editor, data_directory):
    stems = {'a"\\n = [b]': "a-n-b", "../../up": "up", "CON": "con-track", "Köln 東京": "köln-東京", "?*": "track"}
    editor.drag(RECTANGLE_CELLS)
    for name in stems:
        editor.save_as(name)
    assert list_user_circuits() == {name: data_directory / "tracks" / f"{stem}.toml" for name, stem in stems.items()}


def test_saving_over_another_track_asks_for_confirmation(editor, data_directory):
    path = data_directory / "tracks" / "mine.toml"
    editor.drag(RECTANGLE_CELLS)
    editor.save_as("Mine")
    original_text = path.read_text()
    editor.press_keys("Ctrl+N")
    editor.drag(RECTANGLE_CELLS[:3])
    editor.save_as("MINE!")
    editor.choose_option("Keep both")
    assert path.read_text() == original_text
    assert open_for_editing(str(path.with_name("mine-2.toml"))).design == editor.design
    assert list(list_user_circuits()) == ["Mine"]  # the other track is not a closed loop
    editor.save_as("Mine")
    editor.choose_option("Replace it")
    assert tuple(decode_tiles(tomllib.loads(path.read_text())["tiles"])) == editor.design.tiles


def test_saving_over_externally_changed_file_asks_for_confirmation(app, tmp_path):
    path = tmp_path / "hill.toml"
    path.write_text(TOML_TEXT)
    editor = EditorHarness(app, open_for_editing(str(path)))
    path.write_text(TOML_TEXT + "# later")
    editor.press_keys("R", "Ctrl+S")
    assert editor.dialog_heading == "REPLACE?"
    assert path.read_text() == TOML_TEXT + "# later"


def test_failed_save_warns_and_does_not_exit(editor, data_directory, capsys):
    editor.drag(RECTANGLE_CELLS)
    (data_directory / "tracks").write_text("not a directory")
    editor.press_keys("ESCAPE", "RETURN", "RETURN")
    assert "Cannot save my-track.toml" in capsys.readouterr().err
    assert not editor.has_exited
    assert editor.screen.workspace.document.is_unsaved

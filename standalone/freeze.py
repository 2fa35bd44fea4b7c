"""Freezes the game with cx_Freeze, whose launcher contains an interpreter and so needs no shared Python library."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cx_Freeze import Executable, Freezer

from standalone import contents
from standalone.icon import encode_ico

ENTRY_SCRIPT = contents.ROOT / "standalone" / "start.py"


def freeze_game(build_directory: Path) -> None:
    """Replace `build_directory` with the executables, libraries and data of the game."""
    with TemporaryDirectory() as temp_directory:
        icon_path = Path(temp_directory, "icon.ico")
        icon_path.write_bytes(encode_ico())
        freezer = Freezer(
            _list_executables(icon_path),
            includes=contents.list_hidden_modules(),
            excludes=contents.list_excluded_modules(),
            include_files=contents.list_data_files(),
            bin_excludes=list(contents.SYSTEM_LIBRARIES),
            target_dir=build_directory,
            include_msvcr=True,
            silent=3,
        )
        freezer.freeze()
    contents.remove_unused_files(build_directory)


def _list_executables(icon_path: Path) -> list[Executable]:
    if sys.platform != "win32":
        return [Executable(ENTRY_SCRIPT, target_name=contents.COMMAND)]
    # A Windows program either always has a console or never has one, so there is one of each.
    return [
        Executable(ENTRY_SCRIPT, base="gui", target_name=contents.TITLE, icon=icon_path),
        Executable(ENTRY_SCRIPT, target_name=contents.COMMAND, icon=icon_path),
    ]

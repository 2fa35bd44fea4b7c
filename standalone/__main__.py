"""Freezes the game, and puts the icon and the notices beside the program."""

import argparse
import sys
from pathlib import Path

from standalone.contents import COMMAND, ROOT, TITLE
from standalone.freeze import freeze_game
from standalone.icon import encode_png
from standalone.notices import build_notices

ICON_PX = 256


def main() -> None:
    parser = argparse.ArgumentParser(prog="python run.py build", description="Make a folder that needs no Python.")
    add = parser.add_argument
    add("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR", help=f"where '{TITLE}' goes (default: dist)")
    output = parser.parse_args().output.resolve()
    build_directory = output / TITLE
    if build_directory.exists() and not any(build_directory.glob(f"{COMMAND}*")):  # freezing would empty it
        sys.exit(f"{build_directory} is not an earlier build. Move it, or choose another directory with -o.")
    print("Building.", file=sys.stderr)
    freeze_game(build_directory)
    if sys.platform != "win32":  # where a program cannot hold its own
        (build_directory / f"{COMMAND}.png").write_bytes(encode_png(ICON_PX))
    text, unknown = build_notices(build_directory)
    (build_directory / "NOTICES.txt").write_text(text, encoding="utf-8")
    if unknown:
        print(f"NOTICES.txt lacks {', '.join(unknown)}. Add them to standalone/native.toml.", file=sys.stderr)
    megabytes = sum(path.lstat().st_size for path in build_directory.rglob("*")) / 1e6
    program = f"{TITLE}.exe" if sys.platform == "win32" else COMMAND
    print(f"{build_directory} ({megabytes:.0f} MB) is ready to zip. To play, double-click {program} in it.")


main()

"""The licences of all that a build holds: Python, its libraries, the font, and the native libraries inside those."""

import platform
import re
import sys
import sysconfig
import tomllib
from importlib.metadata import Distribution, distribution
from pathlib import Path
from typing import Any

from standalone.contents import TITLE, list_dependencies

INTRODUCTION = f"""{TITLE} comes with the work of others, under the terms below.

Each native library is a file of its own in the folder lib, or part of one, and you may replace it with your own
build. The source of each is at the address given. The font is Kanit, under fontpkg-kanit.
"""
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice|lgpl)(?!.*\.(pyc?|html)$)", re.IGNORECASE)
SHARED_LIBRARY = re.compile(r".*\.(dll|dylib)|lib.*\.so(\..*)?", re.IGNORECASE)
RULE = "=" * 100
NATIVE = tomllib.loads(Path(__file__).with_name("native.toml").read_text(encoding="utf-8"))


def build_notices(build_directory: Path) -> tuple[str, list[str]]:
    """Return the licence notices for `build_directory`, and the names of shared libraries that have no notice."""
    sections = {f"Python {platform.python_version()}": f"https://www.python.org\n\n{_read_python_licence()}"}
    for library in (
        *list_dependencies(),
        distribution("cx_Freeze"),
        distribution("freeze-core"),
    ):  # whose launcher starts the program
        sections[f"{library.name} {library.version}"] = _format_package_notice(library)
    names = {
        path.name
        for path in build_directory.rglob("*")
        if path.suffix in (".so", ".pyd") or _is_shared_library(path.name)
    }
    unknown = set(filter(_is_shared_library, names))
    for title, native in NATIVE["libraries"].items():
        if files := {name for name in names if name.lower().removeprefix("lib").startswith(tuple(native["files"]))}:
            sections[title] = _format_native_notice(native)
            unknown -= files
    texts = (f"{RULE}\n{title}\n{RULE}\n{text.strip()}\n" for title, text in sections.items())
    return "\n".join((INTRODUCTION, *texts)), sorted(unknown)


def _is_shared_library(name: str) -> bool:
    """Return whether the file `name` is a native library, not an extension module that its package's licence covers."""
    return bool(SHARED_LIBRARY.fullmatch(name)) and ".cpython-" not in name


def _format_package_notice(library: Distribution) -> str:
    files = [Path(file.locate()) for file in library.files or () if LICENCE_FILE.match(file.name)]
    texts = dict.fromkeys(file.read_text(encoding="utf-8", errors="replace") for file in files)
    stated = library.metadata.get_all("License-Expression") or library.metadata.get_all("License") or []
    return "\n\n".join((f"https://pypi.org/project/{library.name}/{library.version}", *(texts or stated)))


def _format_native_notice(native: dict[str, Any]) -> str:
    blanks = NATIVE["blanks"] | native.get("blanks", {})
    terms = (NATIVE["terms"][name].format_map(blanks) for name in native.get("terms", ()))
    return "\n\n".join(part.strip() for part in (native["source"], native.get("notice", ""), *terms) if part)


def _read_python_licence() -> str:
    for directory in (sysconfig.get_path("stdlib"), sys.base_prefix):
        for file in Path(directory).glob("LICENSE*.txt"):
            return file.read_text(encoding="utf-8", errors="replace")
    return "Under the Python Software Foundation License: https://docs.python.org/3/license.html"

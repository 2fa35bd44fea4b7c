"""Compares generated lines with an expected listing in tests/stored."""

import difflib

import pytest

from tests.support.paths import ROOT


def read_sections(file_name):
    """Map each `[section]` of the listing `file_name` to its lines, without comments and blank lines."""
    sections = {}
    for line in (ROOT / "tests" / "stored" / file_name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = sections.setdefault(line[1:-1], [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


def assert_section_equals(file_name, section, actual_lines, instructions):
    """Fail with a diff and `instructions` unless `section` of the listing `file_name` equals `actual_lines`."""
    expected_lines = read_sections(file_name).get(section, [])
    if actual_lines != expected_lines:
        diff = "\n".join(difflib.unified_diff(expected_lines, actual_lines, "expected", "actual", n=1, lineterm=""))
        pytest.fail(f"[{section}] in tests/stored/{file_name} differs:\n{diff}\n\n{instructions}", pytrace=False)

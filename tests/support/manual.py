"""Helpers that read the documentation's examples, and that call the command line."""

import json
import re
import subprocess
import sys

from arcade_racer.cli import main
from tests.support.paths import ROOT


def read_page(page_name):
    """Return the text of docs/`page_name`.md."""
    return (ROOT / "docs" / f"{page_name}.md").read_text(encoding="utf-8")


def read_code_blocks(page_name, language):
    """Return the contents of the fenced code blocks in `language` on a documentation page."""
    return re.findall(rf"```{language}\n(.*?)```", read_page(page_name), re.DOTALL)


def run_python(*arguments):
    """Run the interpreter with `arguments` in a subprocess, and return the CompletedProcess with its output."""
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300)


def run_json_command(capsys, *argv, expected_exit_code=0):
    """Run the command line with `argv` and --json, assert its exit code, and return the parsed stdout."""
    capsys.readouterr()
    assert main([*argv, "--json"]) == expected_exit_code
    return json.loads(capsys.readouterr().out)


def run_verify_command(capsys, path, expected_exit_code=0):
    """Run `verify` on the recording at `path`, assert its exit code, and return its stdout."""
    capsys.readouterr()
    assert main(["verify", str(path)]) == expected_exit_code
    return capsys.readouterr().out


EXAMPLE_DRIVER_SOURCE = read_code_blocks("own-driver", "python")[0]
RAM_SCENARIO_TOML, KART_TOML = read_code_blocks("mods", "toml")
_example_globals = {}
exec(EXAMPLE_DRIVER_SOURCE, _example_globals)
ExampleDriver = _example_globals["Mine"]

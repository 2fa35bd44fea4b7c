"""Tests that the fuzzer reports the memory that one input needs, and not what earlier inputs left behind."""

import subprocess
import sys

import pytest

from tests.support.paths import ROOT

# Each input keeps `size` bytes, so the process's peak is the sum of all inputs so far.
SCRIPT = """
from random import Random
from tools.fuzz import MAX_MEMORY_BYTES, run_input

cache = []

def retain_bytes(size, rng):
    cache.append(b"x" * size)

if __name__ == "__main__":
    retain_bytes(MAX_MEMORY_BYTES, None)
    for size in (20_000_000, MAX_MEMORY_BYTES):
        print(run_input(retain_bytes, size, Random(0))[0])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the fuzzer needs a POSIX system")
def test_memory_limit_applies_to_each_input_in_a_fresh_process(tmp_path, monkeypatch):
    script_path = tmp_path / "retain.py"
    script_path.write_text(SCRIPT, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    # The shell forks, so that the script does not inherit the peak of the process that runs the tests.
    command = ["sh", "-c", '"$0" "$1"; exit $?', sys.executable, script_path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.splitlines()[-2:] == ["read", "memory limit exceeded"]

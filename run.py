"""Starts Arcade Racer, after installing whatever `.venv` lacks.

`python run.py test` runs the checks, `python run.py build` makes a directory that runs without Python, and
`python run.py update-constraints` pins the latest release of each library in `constraints.txt`.

This file uses only Python 3.8's syntax, so that an older interpreter reaches the version message.
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MIN_PYTHON_VERSION = (3, 15)
CONSTRAINTS = "constraints.txt"
CONSTRAINTS_HEADER = "# The exact versions that run.py installs. To refresh them: python run.py update-constraints\n"
CHECK_TIMEOUT_S = 600
CHECKS = {
    "ruff check": ("-m", "ruff", "check", "."),
    "ruff format": ("-m", "ruff", "format", "--check", "."),
    "mypy": ("-m", "mypy"),
    "import-linter": ("-c", "from importlinter.cli import lint_imports_command; lint_imports_command()"),
}
# worksteal keeps adjacent tests on one worker, where they reuse cached runs. pyproject.toml sets each test's timeout.
PYTEST = ("-m", "pytest", "-n", "auto", "--dist", "worksteal")
# For each extra: the stamp files that its installation satisfies, and its description in the progress message.
EXTRAS = {
    "": (("game",), ""),
    "video": (("game", "video"), " and a video encoder"),
    "build": (("game", "packer"), " and cx_Freeze"),
    "dev": (("game", "video", "packer", "tools"), " and test tools"),
}


def can_venv_import(module_name: str) -> bool:
    """Return whether `.venv` has a supported interpreter that imports `module_name`.

    After a Python upgrade that interpreter may be missing, too old, or a newer one with no site-packages.
    """
    code = f"import sys, {module_name}; sys.exit(sys.version_info < {MIN_PYTHON_VERSION})"
    try:
        return subprocess.run([PYTHON, "-I", "-c", code], capture_output=True).returncode == 0
    except OSError:
        return False


def create_venv() -> None:
    if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)], stdout=sys.stderr):
        sys.exit("Could not create .venv. On Debian and Ubuntu, install the package python3-venv.")


def install_project(extra: str, *pip_options: str) -> None:
    requirement = f".[{extra}]" if extra else "."
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", *pip_options, "--editable", requirement]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Could not install the libraries: see pip's message above, and check the network.")


def ensure_installed(extra: str) -> None:
    """Install the project with `extra`, unless `.venv` works and has it for this directory and these requirements."""
    fingerprint = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes() + (ROOT / CONSTRAINTS).read_bytes()
    stamp_names, description = EXTRAS[extra]
    stamps = [VENV / f"installed-{name}" for name in stamp_names]
    is_current = all(stamp.exists() and stamp.read_bytes() == fingerprint for stamp in stamps)
    if is_current and can_venv_import("arcade_racer"):
        return
    print(f"Installing the game's libraries{description} into {VENV}. This takes a minute, once.", file=sys.stderr)
    if not can_venv_import("pip"):
        create_venv()
    install_project(extra, "--constraint", CONSTRAINTS, "--build-constraint", CONSTRAINTS)
    # An editable install compiles nothing. Where Python may not write bytecode, every start would take twice as long.
    subprocess.call([PYTHON, "-m", "compileall", "-q", "arcade_racer"], cwd=ROOT, stdout=sys.stderr)
    for stamp in stamps:
        stamp.write_bytes(fingerprint)


def update_constraints() -> int:
    """Install the latest releases that `pyproject.toml` allows into a new `.venv`, and pin them."""
    create_venv()
    install_project("dev")
    # Unlike `pip freeze`, this format never contains a download address.
    command = [str(PYTHON), "-m", "pip", "list", "--format=freeze", "--exclude-editable", "--exclude=pip"]
    pins = subprocess.check_output(command, text=True)
    (ROOT / CONSTRAINTS).write_bytes((CONSTRAINTS_HEADER + pins).encode())
    print(f"Wrote {CONSTRAINTS}. Run `python run.py test` before you commit it.")
    return 0


def run_check(name: str) -> tuple[int, bytes]:
    """Return the exit code and the output of `CHECKS[name]`, which is killed after `CHECK_TIMEOUT_S`."""
    command = [str(PYTHON), *CHECKS[name]]
    try:
        result = subprocess.run(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=CHECK_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        return 1, f"{name}: timed out after {CHECK_TIMEOUT_S} s\n".encode()
    return result.returncode, result.stdout


def run_tests(pytest_arguments: list[str]) -> int:
    """Run pytest and the static checks concurrently, and print the checks' output last. Return the exit code."""
    with subprocess.Popen([PYTHON, *PYTEST, *pytest_arguments], cwd=ROOT) as pytest_process:
        results = [run_check(name) for name in CHECKS]
    exit_code = abs(pytest_process.returncode)
    for check_exit_code, output in results:
        sys.stdout.buffer.write(output)
        exit_code = max(exit_code, abs(check_exit_code))
    return exit_code


def run_module(module_name: str, arguments: list[str]) -> int:
    command = [str(PYTHON), "-m", module_name, *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # the game keeps this process id, so signals reach it
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    if sys.version_info < MIN_PYTHON_VERSION:
        required_version = ".".join(map(str, MIN_PYTHON_VERSION))
        sys.exit(
            f"Arcade Racer needs Python {required_version} or later; this is {sys.version.split()[0]}. "
            "Get it from https://www.python.org/downloads/ and run this command with it."
        )
    command = arguments[0] if arguments else None
    if arguments == ["update-constraints"]:
        return update_constraints()
    if command == "test":
        ensure_installed("dev")
        return run_tests(arguments[1:])
    if command == "build":
        ensure_installed("build")
        return run_module("standalone", arguments[1:])
    is_video_export = command == "export" and any(argument.lower().endswith((".gif", ".mp4")) for argument in arguments)
    ensure_installed("video" if is_video_export else "")
    return run_module("arcade_racer", arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

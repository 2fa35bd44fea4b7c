"""Entry point of the standalone build. It also replaces the interpreter when the game starts a subprocess."""

import ctypes
import io
import multiprocessing
import runpy
import sys

lazy from arcade_racer.cli import main

BANK_WORKER = "arcade_racer.audio.bank_worker"
ERROR_BOX = 0x10


def run_game() -> int:
    """Run the command line and return its exit code."""
    if sys.platform == "win32" and sys.stderr is None:  # after a double click, only a box can say what went wrong
        sys.stderr = captured_stderr = io.StringIO()
        try:
            code = main()
        except SystemExit as stop:
            code = int(stop.code or 0)
        if code and captured_stderr.getvalue():
            ctypes.windll.user32.MessageBoxW(
                None, captured_stderr.getvalue().splitlines()[-1], "Arcade Racer", ERROR_BOX
            )
        return code
    return main()


multiprocessing.freeze_support()  # a tournament's subprocess exits here
if sys.argv[1:] == ["-m", BANK_WORKER]:
    runpy.run_module(BANK_WORKER, run_name="__main__")
else:
    sys.exit(run_game())

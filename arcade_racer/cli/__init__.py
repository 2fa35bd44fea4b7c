"""The command line's entry point: parses the arguments, runs the command and returns the exit code."""

import io
import signal
import sys
from collections.abc import Sequence

from arcade_racer.cli.arguments import build_parser, escape_leading_dash, reject_ineffective_flags
from arcade_racer.cli.commands import COMMANDS
from arcade_racer.core import console
from arcade_racer.core.arguments import parse_path
from arcade_racer.core.errors import BadInputError

EXIT_BAD_INPUT = 2
EXIT_SIGNAL_BASE = 128  # plus the signal's number, as in a shell


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, which defaults to the process's arguments, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal's encoding may not cover a track's name
    if argv is None:
        argv = sys.argv[1:]
    try:
        with console.handle_stop_signals(console.raise_stop_signal):
            for number, argument in enumerate(argv, start=1):
                parse_path(f"argument {number}", argument)
            arguments = build_parser().parse_args([escape_leading_dash(argument) for argument in argv])
            reject_ineffective_flags(arguments)
            return COMMANDS[arguments.command](arguments) or 0
    except BadInputError as error:
        console.print_warning(str(error))
        return EXIT_BAD_INPUT
    except KeyboardInterrupt as interrupt:
        signal_number = interrupt.signal_number if isinstance(interrupt, console.StopSignal) else signal.SIGINT
        return EXIT_SIGNAL_BASE + signal_number

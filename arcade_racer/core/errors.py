"""The exceptions for invalid user input, and helpers that build their messages."""

import difflib
import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class BadInputError(Exception):
    """The user's input is invalid. The message is shown to them, and gives the file, the location and the cause."""


class UnreadableFileError(BadInputError):
    """The operating system could not read a file, whose content may still be valid."""


@contextmanager
def prefix_errors(source: object, *, skip_if_present: bool = False) -> Iterator[None]:
    """Prefix the message of any BadInputError raised inside the `with` block with `source`, usually a path.

    With `skip_if_present`, a message that already has that prefix is left unchanged.
    """
    try:
        yield
    except BadInputError as error:
        if not (skip_if_present and str(error).startswith(f"{source}: ")):
            error.args = (f"{source}: {error}",)
        raise


def suggest_choice(word: str, choices: list[str]) -> str:
    """Return a hint for the unknown `word`: the closest of `choices`, or all of them if none is close."""
    close_matches = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {close_matches[0]}?" if close_matches else f"use one of: {', '.join(choices)}"


def is_closed_pipe(error: OSError) -> bool:
    """Return whether `error` came from writing to a pipe whose reader has exited."""
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)

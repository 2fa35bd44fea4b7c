"""Removes private data from what a recording stores: directories in error messages, and a town's coordinates."""

import re
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from arcade_racer.model.options import remove_coordinates
from arcade_racer.road.stored_track import StoredTrack
from arcade_racer.road.town.layout import AMERICAS_MAX_LONGITUDE

PATH_PLACEHOLDER = "<path>"
AMERICAS_CENTRE = (0.0, -90.0)
ELSEWHERE_CENTRE = (0.0, 0.0)

_QUOTED = re.compile(r"""(?<!\w)(['"])(.*?)\1(?!\w)""")
_TOKEN_WITH_SEPARATOR = re.compile(r"""[^\s'"(\[=]*[/\\]+[^\s/\\:,)]\S*""")
_UNIT_OR_FRACTION = re.compile(r"(\w{1,3}|[\d.]+)/(\w{1,3}|[\d.]+)[.,:;)]?")  # as in km/h, and/or and 1/60
_WORD_PAIR = re.compile(r"(\w+)/\w+[.,:;)]?")  # as in left/right
_ABSOLUTE_PATH = re.compile(r"(?<!\w)[/\\]\w[^/\\]*[/\\]")
_FILE_NAME = re.compile(r"[^\s/\\]+\.[A-Za-z]\w{0,7}(?=[.,:;)\]]?(\s|$))")
_DIRECTORY_PREFIX = re.compile(r".*[/\\]")


def redact_track(track: StoredTrack) -> StoredTrack:
    """Reduce a real town's `centre` to the one fact that rendering needs: whether it is in the Americas."""
    if track.town is None or track.town.layout.centre is None:
        return track
    layout = track.town.layout
    _, longitude = track.town.layout.centre
    redacted = replace(
        layout,
        centre=ELSEWHERE_CENTRE if longitude > AMERICAS_MAX_LONGITUDE else AMERICAS_CENTRE,
        name=remove_coordinates(layout.name),
        about=remove_coordinates(layout.about),
        notes=tuple(map(remove_coordinates, layout.notes)),
    )
    return replace(track, name=remove_coordinates(track.name), town=replace(track.town, layout=redacted))


def redact_paths(message: str) -> str:
    """Replace each path in `message` with its file name, or with `PATH_PLACEHOLDER` if it may be a directory."""
    lines = (_QUOTED.sub(_redact_quoted_path, line) for line in message.split("\n"))
    return "\n".join(map(_redact_unquoted_paths, lines))


def redact_reason_name(name: str) -> str:
    """Redact any absolute path in a reason's `name`. A relative one such as `brake/turn` is a driver's label."""
    return redact_paths(name)[: len(name)] if _ABSOLUTE_PATH.search(name) else name


def _redact_quoted_path(match: re.Match[str]) -> str:
    """Return the quoted string in `match`, reduced to a file name or `PATH_PLACEHOLDER` if it is a path."""
    quote, text = match.groups()
    if not _find_path_tokens(text):
        return match[0]
    name = PureWindowsPath(text).name
    is_file = _FILE_NAME.fullmatch(name) and not Path(text).is_dir()
    return f"{quote}{name if is_file else PATH_PLACEHOLDER}{quote}"


def _redact_unquoted_paths(line: str) -> str:
    """Reduce the unquoted paths in `line` to a file name or `PATH_PLACEHOLDER`.

    A directory name may contain spaces, so everything up to the line's last separator counts as one path.
    """
    start = next((token.start() for token in _find_path_tokens(line) if not _is_word_pair(token[0])), None)
    prefix = _DIRECTORY_PREFIX.match(line)
    if start is None or prefix is None:
        return line
    name = _FILE_NAME.match(line, prefix.end())
    if name and not Path(line[start : name.end()]).is_dir():
        return line[:start] + line[name.start() :]
    return line[:start] + PATH_PLACEHOLDER


def _is_word_pair(token: str) -> bool:
    """Return whether `token` is two words such as `left/right`, of which the first is not an existing directory."""
    pair = _WORD_PAIR.fullmatch(token)
    return pair is not None and not Path(pair[1]).is_dir()


def _find_path_tokens(text: str) -> list[re.Match[str]]:
    """Return the tokens in `text` that contain a path separator, except units and fractions such as `km/h`."""
    tokens = _TOKEN_WITH_SEPARATOR.finditer(text)
    return [token for token in tokens if not _UNIT_OR_FRACTION.fullmatch(token[0])]

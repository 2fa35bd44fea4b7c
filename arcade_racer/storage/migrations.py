"""Converts saves of earlier formats at load. No other module knows that those formats existed.

A step edits the parsed JSON before it is validated, so it must leave entries of an unexpected type as they are.
Its output is frozen: it spells out keys instead of calling the code that builds today's.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import urlencode

from arcade_racer.core.schema import TomlTable

_FORMAT_1_RECORD_KEY = re.compile(
    r"(?P<mode>[a-z-]+)/(?P<track>.*?)(?: \((?P<cars>\d+) cars\))?(?: \((?P<laps>\d+) laps\))?"
    r"/(?P<difficulty>easy|medium|hard|ace)(?P<stages>/stages)?",
    re.DOTALL,
)
_RULES_1_LAP_STEM = re.compile(r"(?P<unversioned_stem>[0-9a-f]{8}-[a-z]+)-v1-[0-9a-f]+")


def _convert_format_1_settings(settings: TomlTable) -> None:
    """Remove `duel_mode`, and merge `second_car` and `more_cars` into `player_cars`."""
    settings.pop("duel_mode", None)
    more_cars = settings.pop("more_cars") if isinstance(settings.get("more_cars"), list) else []
    second_car = settings.pop("second_car", "")
    if second_car != "" or more_cars:
        settings["player_cars"] = [second_car, *more_cars]


def _add_rules_to_record_keys(records: TomlTable) -> None:
    """Convert the keys of `tables` and `best_places` in `records`, in place, to keys that include the rules.

    Append the matching suffix to each table's title. Malformed sections are left unchanged.
    """
    tables = records.get("tables")
    if isinstance(tables, dict):
        for key, table in tables.items():
            if isinstance(table, dict) and isinstance(table.get("title"), str):
                table["title"] += _get_title_suffix(key)
    for section in ("tables", "best_places"):
        if isinstance(entries := records.get(section), dict):
            records[section] = {_convert_record_key(key): entry for key, entry in entries.items()}


def _get_title_suffix(key: str) -> str:
    """Return what a format 1 highway `key` says and its table's title does not."""
    match = _FORMAT_1_RECORD_KEY.fullmatch(key)
    if not match or match["mode"] != "highway":
        return ""
    suffix = ", stages" if match["stages"] else ", endless"
    return f"{suffix}, edited" if match["track"].endswith(" (changed)") else suffix


def _convert_record_key(key: str) -> str:
    """Return the format 2 key for `key`, with rules version 0, since it may hold results of several rules.

    Format 1 keys omit the kit, the car, the twist and most of a track's content, and two releases with different rules
    wrote them.
    """
    match = _FORMAT_1_RECORD_KEY.fullmatch(key)
    if not match:
        return key
    options = {name: match[name] for name in ("cars", "difficulty", "laps") if match[name]}
    if match["mode"] == "highway" and not match["stages"]:
        options["endless"] = "true"
    return f"{match['mode']}/v0/{match['track']}/{urlencode(sorted(options.items()))}"


# For each kind of save, the steps from format 1 to 2, from 2 to 3, and so on.
_STEPS: Mapping[str, tuple[Callable[[TomlTable], None], ...]] = {
    "settings": (_convert_format_1_settings,),
    "records": (_add_rules_to_record_keys,),
}


def get_current_format(save_name: str) -> int:
    """Return the current format version of the save `save_name`: its migration count plus 1."""
    return len(_STEPS.get(save_name, ())) + 1


def migrate_save(save_name: str, document: TomlTable, version: int) -> None:
    """Convert `document` in place from format `version` to the current format of `save_name`."""
    for step in _STEPS.get(save_name, ())[version - 1 :]:
        step(document)
    document["format"] = get_current_format(save_name)


def find_source_path(path: Path) -> Path:
    """Return the file to read for the save at `path`: itself, or until it exists a lap file with no rules version."""
    match = _RULES_1_LAP_STEM.fullmatch(path.stem)
    if match and not path.exists():
        return path.with_stem(match["unversioned_stem"])
    return path

"""Removes the invalid entries from a parsed save, at any depth, and keeps the rest."""

from typing import Annotated, Any, get_args, get_origin

import msgspec
from msgspec import Struct

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.schema import TomlTable, convert_validated

# In these lists an item's index has a meaning, so removing one must not shift the next.
TRUNCATED_LIST_KEYS = ("results", "poses")  # cut at the first invalid item
PER_PLAYER_LIST_KEYS = ("names", "player_cars")  # an invalid item becomes ""


def recover_save[Saved: Struct](document: TomlTable, save_type: type[Saved]) -> tuple[Saved, list[str]]:
    """Return the valid entries of `document` as a `save_type`, and the location of each entry that was removed."""
    removed_locations: list[str] = []
    if not _is_valid(document, save_type):
        document = _recover_struct(document, save_type, "", removed_locations)
    return convert_validated(document, save_type), removed_locations


def _is_valid(value: object, annotation: Any) -> bool:
    """Return whether `value` converts to the type `annotation` without a BadInputError."""
    try:
        convert_validated(value, annotation)
    except BadInputError:
        return False
    return True


def _recover_entry(value: Any, annotation: Any, location: str, removed_locations: list[str]) -> Any:
    """Return `value` without its invalid parts, or `msgspec.UNSET` if no valid value remains."""
    if _is_valid(value, annotation):
        return value
    inner_locations: list[str] = []
    value = _recover_container(value, annotation, location, inner_locations)
    if _is_valid(value, annotation):
        removed_locations.extend(inner_locations)
        return value
    removed_locations.append(location)
    return msgspec.UNSET


def _recover_container(value: Any, annotation: Any, location: str, removed_locations: list[str]) -> Any:
    """Return the list or dict `value` without the entries that are invalid for `annotation`.

    Truncate a list to its maximum length, and append each removal, under `location`, to `removed_locations`. Any other
    `value` is returned unchanged.
    """
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated and isinstance(value, list):
        max_length = arguments[1].max_length
        if max_length is not None and len(value) > max_length:
            removed_locations.append(f"{location}[{max_length + 1}] onwards")
            value = value[:max_length]
    if origin is Annotated or type(None) in arguments:
        return _recover_container(value, arguments[0], location, removed_locations)
    if origin is tuple and isinstance(value, list):
        return _recover_list(value, arguments[0], location, removed_locations)
    if origin is dict and isinstance(value, dict):
        entries = {
            key: _recover_entry(entry, arguments[1], f"{location}.{key}", removed_locations)
            for key, entry in value.items()
        }
        return {key: entry for key, entry in entries.items() if entry is not msgspec.UNSET}
    if origin is None and issubclass(annotation, Struct) and isinstance(value, dict):
        return _recover_struct(value, annotation, f"{location}.", removed_locations)
    return value


def _recover_list(items: list[Any], item_type: Any, location: str, removed_locations: list[str]) -> list[Any]:
    """Return the recoverable `items`, and append the location of each removal to `removed_locations`.

    A list in `TRUNCATED_LIST_KEYS` ends before its first invalid item. In `PER_PLAYER_LIST_KEYS`, an invalid item
    becomes "", so that later players keep their indices.
    """
    key = location.rpartition(".")[2]
    recovered_items: list[Any] = []
    for number, item in enumerate(items, start=1):
        if key in TRUNCATED_LIST_KEYS and not _is_valid(item, item_type):
            removed_locations.append(f"{location}[{number}] onwards")
            break
        recovered_item = _recover_entry(item, item_type, f"{location}[{number}]", removed_locations)
        if recovered_item is not msgspec.UNSET:
            recovered_items.append(recovered_item)
        elif location in PER_PLAYER_LIST_KEYS:
            recovered_items.append("")
    return recovered_items


def _recover_struct(
    document: TomlTable, struct_type: type[Struct], prefix: str, removed_locations: list[str]
) -> TomlTable:
    """Return a copy of `document` without the keys that are unknown or invalid for `struct_type`.

    A list in `TRUNCATED_LIST_KEYS` is truncated until the struct is valid. Each removal is appended to
    `removed_locations`, starting with `prefix`.
    """
    field_types = {field.encode_name: field.type for field in msgspec.structs.fields(struct_type)}
    recovered: TomlTable = {}
    for key, value in document.items():
        if key not in field_types:
            removed_locations.append(prefix + key)
            continue
        entry = _recover_entry(value, field_types[key], prefix + key, removed_locations)
        if entry is not msgspec.UNSET:
            recovered[key] = entry
        elif key in TRUNCATED_LIST_KEYS:
            recovered[key] = []
    for key in TRUNCATED_LIST_KEYS:  # a struct's own check may reject an item of the right type
        if key in recovered and not _is_valid(recovered, struct_type):
            items = recovered[key]
            length = 0
            while length < len(items) and _is_valid(recovered | {key: items[: length + 1]}, struct_type):
                length += 1
            recovered[key] = items[:length]
            removed_locations.append(f"{prefix}{key}[{length + 1}] onwards")
    return recovered

"""Accesses a struct's fields by stored key, which `msgspec.field(name=...)` keeps fixed when a field is renamed."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from msgspec import Struct, structs


@cache
def get_field_names(struct_type: type[Struct]) -> Mapping[str, str]:
    """Map each stored key to the Python name of its field, in field order."""
    return frozendict(zip(struct_type.__struct_encode_fields__, struct_type.__struct_fields__, strict=True))


def get_by_key(struct: Struct, key: str) -> Any:
    """Return the value of the field that is stored as `key`. Raises KeyError if there is none."""
    return getattr(struct, get_field_names(type(struct))[key])


def get_values_by_key(struct: Struct) -> dict[str, Any]:
    """Map each stored key to its field's value, in field order. Nested structs are not converted."""
    return dict(zip(struct.__struct_encode_fields__, structs.astuple(struct), strict=True))


def replace_by_key[T: Struct](struct: T, changes: Mapping[str, object]) -> T:
    """Return a copy of `struct` with `changes`, which maps stored keys to new values."""
    field_names = get_field_names(type(struct))
    return structs.replace(struct, **{field_names[key]: value for key, value in changes.items()})

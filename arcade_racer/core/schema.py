"""Validates decoded TOML, JSON or MessagePack against a type, with errors that name the key and the cause."""

import math
from typing import Any

import msgspec
from msgspec import inspect

from arcade_racer.core.errors import BadInputError, suggest_choice

TomlTable = dict[str, Any]


def find_invalid_value(value: object, key: str = "") -> str | None:
    """Return an error message for the first NUL character, NaN or infinity in decoded data, or None if there is none.

    The message starts with the key path of the invalid value, prefixed by `key`.
    """
    invalid = _locate_invalid_value(value)
    if invalid is None:
        return None
    key_path, cause = invalid
    return f"{(key + key_path).removeprefix('.')[:200]}: {cause}"


def _locate_invalid_value(value: object) -> tuple[str, str] | None:
    """Return the key path and the cause of the first NUL character, NaN or infinity nested in `value`, or None."""
    if isinstance(value, float) and not math.isfinite(value):
        return "", f"must be a number, not {value}"
    if isinstance(value, str) and "\0" in value:
        return "", "must not contain a NUL character"
    if isinstance(value, list | tuple):
        for number, item in enumerate(value, start=1):
            if invalid := _locate_invalid_value(item):
                return f"[{number}]{invalid[0]}", invalid[1]
    elif isinstance(value, dict):
        for name, item in value.items():
            if invalid := _locate_invalid_value(name):
                return f".{name!r}", invalid[1]
            if invalid := _locate_invalid_value(item):
                return f".{name}{invalid[0]}", invalid[1]
    return None


def convert_validated[T](value: object, target_type: type[T]) -> T:
    """Convert the decoded `value` to `target_type`, or raise BadInputError with the invalid key and the cause."""
    try:
        _validate_value(value, inspect.type_info(target_type), "")
        return msgspec.convert(value, target_type)
    except msgspec.ValidationError as error:
        cause, _, location = str(error).partition(" - at `$.")
        raise BadInputError(f"{location.rstrip('`')}: {cause}" if location else cause) from None


def _validate_value(value: object, schema: inspect.Type, key_prefix: str) -> None:
    """Raise ValidationError for the first key or value that violates `schema`.

    msgspec would find it too, but omits a table's keys from its message and suggests no correction. `key_prefix` is the
    key path of `value`, with a trailing dot.
    """
    key = key_prefix[:-1]
    if isinstance(schema, inspect.UnionType) and value is not None:
        _validate_union(value, schema, key_prefix)
    elif isinstance(schema, inspect.StructType) and isinstance(value, dict):
        _validate_struct(value, schema, key_prefix)
    elif isinstance(schema, inspect.DictType) and isinstance(value, dict):
        for name, item in value.items():
            _validate_value(item, schema.value_type, f"{key_prefix}{name}.")
    elif cause := _describe_mismatch(value, schema):
        raise msgspec.ValidationError(f"{key}: {cause}")
    elif isinstance(schema, inspect.VarTupleType) and isinstance(value, list):
        for number, item in enumerate(value, start=1):
            _validate_value(item, schema.item_type, f"{key}[{number}].")
    elif isinstance(schema, inspect.TupleType) and isinstance(value, list):
        if len(value) != len(schema.item_types):
            raise msgspec.ValidationError(f"{key}: needs {len(schema.item_types)} values, not {len(value)}")
        for item, item_schema in zip(value, schema.item_types, strict=True):
            _validate_value(item, item_schema, key_prefix)


def _validate_union(value: object, schema: inspect.UnionType, key_prefix: str) -> None:
    """Validate `value` against the one member of `schema` that can apply. An ambiguous union is left to msgspec."""
    members = [member for member in schema.types if not isinstance(member, inspect.NoneType)]
    matching = [member for member in members if isinstance(member, inspect.TupleType) == isinstance(value, list)]
    if len(members) == 1 or len(matching) == 1:
        _validate_value(value, (matching or members)[0], key_prefix)


def _validate_struct(table: TomlTable, schema: inspect.StructType, key_prefix: str) -> None:
    """Raise ValidationError for the first unknown key, invalid value or missing required key of `table`."""
    field_schemas = {field.encode_name: field.type for field in schema.fields}
    for name, item in table.items():
        if name not in field_schemas:
            suggestion = suggest_choice(name, list(field_schemas))
            raise msgspec.ValidationError(f"{key_prefix}{name}: unknown key; {suggestion}")
        _validate_value(item, field_schemas[name], f"{key_prefix}{name}.")
    for field in schema.fields:
        if field.required and field.encode_name not in table:
            raise msgspec.ValidationError(f"{key_prefix}{field.encode_name}: is missing")


def _describe_mismatch(value: object, schema: inspect.Type) -> str | None:
    """Return why `value` has the wrong type or range for `schema`, or None. Nested items are not checked."""
    value_text = repr(value)[:60]
    match schema:
        case inspect.LiteralType(values=choices) if value not in choices:
            return f"{value_text} is not a choice; {suggest_choice(str(value), [str(choice) for choice in choices])}"
        case inspect.IntType() if type(value) is not int:
            return f"must be a whole number, not {value_text}"
        case inspect.FloatType() if type(value) is not int and not (type(value) is float and math.isfinite(value)):
            return f"must be a number, not {value_text}"
        case inspect.IntType() | inspect.FloatType() if isinstance(value, int | float):
            bound = _describe_violated_bound(value, schema)
            return f"must be {bound}, not {value_text}" if bound else None
        case inspect.StrType() if not isinstance(value, str):
            return f"must be text in quotes, not {value_text}"
        case inspect.BoolType() if type(value) is not bool:
            return f"must be true or false, not {value_text}"
        case inspect.VarTupleType() | inspect.TupleType() if not isinstance(value, list | tuple):
            return f"must be a list in square brackets, not {value_text}"
        case inspect.VarTupleType(min_length=1) | inspect.StrType(min_length=1) if not value:
            return "must not be empty"
        case inspect.StructType() | inspect.DictType():
            return f"must be a table, not {value_text}"
    return None


def _describe_violated_bound(value: float, schema: inspect.IntType | inspect.FloatType) -> str | None:
    """Return the bound of `schema` that `value` violates, such as `at least 1`, or None if it is in range."""
    if schema.gt is not None and value <= schema.gt:
        return f"above {schema.gt}"
    if schema.ge is not None and value < schema.ge:
        return f"at least {schema.ge}"
    if schema.le is not None and value > schema.le:
        return f"at most {schema.le}"
    return None

"""Encodes values of any of a frame's types as named integer columns, and decodes them.

| Type | Is stored as |
|---|---|
| A number or a boolean | One quantized column. It is omitted if every value is the default |
| A string, or an enum of strings | A column of indices into the chunk's `strings`, omitted likewise |
| A struct | Each field, as `name.key` |
| A tagged struct | A column of tags, and each subclass's fields as `tag.key` |
| A tuple, or an optional value | The column `name#` gives the row that owns each item; the items follow as `name` |

Items are sorted by their `id`, or else by their index in the tuple, so that each one's values are contiguous.
"""

import enum
from collections.abc import Iterator, Sequence
from operator import attrgetter, itemgetter
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

import msgspec
import numpy as np
from msgspec import NODEFAULT, Struct
from numpy.typing import NDArray

from arcade_racer.core.stored_keys import get_field_names
from arcade_racer.geometry.vector import Floats
from arcade_racer.model.columns import ColumnSpec, Quantized, get_columns, make_column
from arcade_racer.replay.container import CorruptRecordingError

ESCAPE = -128
MAX_DELTA_ORDER = 2
MAX_VALUE_BITS = 62
MAX_ROWS = 2_000_000
MAX_CHUNK_TICKS = 600
OWNER_ROW_COLUMN = ColumnSpec("", int, Quantized(limit=MAX_ROWS, is_smooth=True), NODEFAULT)

Integers = NDArray[np.int64]


class PackedColumn(Struct, frozen=True, array_like=True):
    """Delta-encoded integers. Values that change smoothly take one byte a row."""

    delta_order: int  # how many times differences were taken
    small: bytes  # a signed byte a row, where ESCAPE stands for the next item of `large`
    large: list[int]

    @classmethod
    def encode(cls, values: Integers, delta_order: int = 1) -> PackedColumn:
        """Pack `values` after taking successive differences `delta_order` times."""
        for _ in range(delta_order):
            values = np.diff(values, prepend=0)
        is_large = np.abs(values) >= -ESCAPE
        small = np.where(is_large, ESCAPE, values).astype(np.int8)
        return cls(delta_order, small.tobytes(), values[is_large].tolist())

    def decode(self, row_count: int) -> Integers:
        """Return the original values. Raise CorruptRecordingError unless there are `row_count` valid ones."""
        if len(self.small) != row_count or row_count > MAX_ROWS:
            raise CorruptRecordingError(f"a column has {len(self.small):,} rows; expected {min(row_count, MAX_ROWS):,}")
        if not 0 <= self.delta_order <= MAX_DELTA_ORDER:
            raise CorruptRecordingError(f"a column has a delta order of {self.delta_order}")
        small = np.frombuffer(self.small, np.int8)
        values = small.astype(np.int64)
        escape_rows = np.flatnonzero(small == ESCAPE)
        max_magnitude = max(max(self.large, default=0), -min(self.large, default=0))
        if len(escape_rows) != len(self.large) or max_magnitude >> MAX_VALUE_BITS:
            raise CorruptRecordingError("a column's escaped values are missing or out of range")
        values[escape_rows] = self.large
        for _ in range(self.delta_order):
            values.cumsum(out=values)
        return values


class ColumnStore(Struct):
    """A chunk's packed columns by name, and the string table that its text columns index."""

    packed: dict[str, PackedColumn] = {}
    strings: list[str] = msgspec.field(name="words", default=[])

    def put_values(self, name: str, field: ColumnSpec, values: Sequence[Any]) -> None:
        """Encode `values`, one a row, of the type that `field` describes, into the columns for `name`."""
        value_type = field.value_type
        if item_column := get_item_column(field):
            if get_origin(value_type) is not tuple:
                values = [() if value is None else (value,) for value in values]
            self._put_items(name, item_column, values)
        elif variants := get_variants(value_type):
            self.put_values(name, make_column(name, str), [type(value).__struct_config__.tag for value in values])
            for tag, variant in variants.items():
                self._put_structs(tag, variant, [value for value in values if type(value) is variant])
        elif _is_subclass(value_type, Struct):
            self._put_structs(name, value_type, values)
        elif not _is_text_type(value_type):
            self.put_numbers(name, field, np.array(values, np.float64))
        elif any(value != field.default for value in values):
            self.strings += [str(value) for value in dict.fromkeys(values) if value not in self.strings]
            string_indices = {string: index for index, string in enumerate(self.strings)}
            self.packed[name] = PackedColumn.encode(np.array([string_indices[value] for value in values], np.int64))

    def get_values(self, name: str, field: ColumnSpec, row_count: int) -> list[Any]:
        """Decode the `row_count` values that `put_values` stored as `name`. A missing column reads as its default."""
        value_type = field.value_type
        if item_column := get_item_column(field):
            groups = self._get_items(name, item_column, row_count)
            if get_origin(value_type) is tuple:
                return list(map(tuple, groups))
            return [group[0] if group else None for group in groups]
        if variants := get_variants(value_type):
            tags = self._get_strings(name, row_count, variants)
            structs_by_tag = {tag: self._get_structs(tag, variants[tag], tags.count(tag)) for tag in set(tags)}
            return [next(structs_by_tag[tag]) for tag in tags]
        if _is_subclass(value_type, Struct):
            return list(self._get_structs(name, value_type, row_count))
        if not row_count or (name not in self.packed and field.default is not NODEFAULT):
            return [field.default] * row_count
        if _is_text_type(value_type):
            choices = value_type if _is_subclass(value_type, enum.Enum) else get_args(value_type) or self.strings
            choices_by_string = {str(choice): choice for choice in choices}
            return [choices_by_string[string] for string in self._get_strings(name, row_count, choices_by_string)]
        numbers = np.empty(row_count)
        self.read_numbers(name, field, numbers)
        return list(map(value_type, numbers.tolist()))

    def put_numbers(self, name: str, field: ColumnSpec, values: Floats, repeats: Integers | int = 1) -> None:
        """Quantize `values` and store each `repeats` times in the column `name`, unless all equal the default."""
        if field.default is NODEFAULT or (values != field.default).any():
            quantized = np.rint(values * field.encoding.steps_per_unit).astype(np.int64).repeat(repeats)
            self.packed[name] = PackedColumn.encode(quantized, 2 if field.encoding.is_smooth else 1)

    def read_numbers(self, name: str, field: ColumnSpec, out: NDArray[Any]) -> None:
        """Dequantize the column `name` into `out`. A town's columns are long, so each copy would slow a seek.

        A missing column is filled with the default of `field`. Raise CorruptRecordingError if it has no default, or a
        value exceeds the limit of its encoding.
        """
        if name not in self.packed and field.default is not NODEFAULT:
            out.fill(field.default)
            return
        quantized = self._decode_column(name, len(out))
        steps_per_unit = field.encoding.steps_per_unit
        if len(out) and max(int(quantized.max()), -int(quantized.min())) / steps_per_unit > field.encoding.limit:
            raise CorruptRecordingError(f"{name} is out of range")
        if steps_per_unit == 1:
            out[:] = quantized
        else:
            np.divide(quantized, steps_per_unit, out=out, casting="unsafe")

    def count_rows(self, name: str) -> int:
        """Return the number of rows in the column `name`, or 0 if it is not stored."""
        return len(self.packed[name].small) if name in self.packed else 0

    def _put_items(self, name: str, item_column: ColumnSpec, groups: Sequence[Sequence[Any]]) -> None:
        """Store the items of `groups`, one group a row, as `name`, and each item's row as `name#`."""
        item_type = item_column.value_type
        id_name = get_field_names(item_type).get("id") if _is_subclass(item_type, Struct) else None
        keyed_items = [
            (getattr(item, id_name) if id_name else index, row, item)
            for row, group in enumerate(groups)
            for index, item in enumerate(group)
        ]
        if keyed_items:
            _, owner_rows, items = zip(*sorted(keyed_items, key=itemgetter(0)), strict=True)
            self.put_values(f"{name}#", OWNER_ROW_COLUMN, owner_rows)
            self.put_values(name, item_column, items)

    def _get_items(self, name: str, item_column: ColumnSpec, row_count: int) -> list[list[Any]]:
        """Decode the items stored as `name`, grouped by the row that owns them.

        Raise CorruptRecordingError if an item's row is outside `row_count`.
        """
        owner_rows = self.get_values(f"{name}#", OWNER_ROW_COLUMN, self.count_rows(f"{name}#"))
        if owner_rows and not 0 <= min(owner_rows) <= max(owner_rows) < row_count:
            raise CorruptRecordingError(f"{name} has an item outside its {row_count} rows")
        groups: list[list[Any]] = [[] for _ in range(row_count)]
        for row, item in zip(owner_rows, self.get_values(name, item_column, len(owner_rows)), strict=True):
            groups[row].append(item)
        return groups

    def _put_structs(self, name: str, struct_type: type[Struct], values: Sequence[Any]) -> None:
        """Store each field of the structs in `values` as `name.key`."""
        for field in get_columns(struct_type) if values else ():
            self.put_values(f"{name}.{field.key}", field, list(map(attrgetter(field.field_name), values)))

    def _get_structs(self, name: str, struct_type: type[Struct], row_count: int) -> Iterator[Any]:
        """Rebuild `row_count` instances of `struct_type` from the columns `name.key`."""
        fields = [self.get_values(f"{name}.{field.key}", field, row_count) for field in get_columns(struct_type)]
        return map(struct_type, *fields, strict=False) if fields else iter([struct_type()] * row_count)

    def _get_strings(self, name: str, row_count: int, allowed: dict[str, Any]) -> list[str]:
        """Decode the text column `name`. Raise CorruptRecordingError for a string that is not a key of `allowed`."""
        indices = self._decode_column(name, row_count).tolist()
        for index in set(indices):
            if not 0 <= index < len(self.strings) or self.strings[index] not in allowed:
                raise CorruptRecordingError(f"{name} has a value that this release does not know")
        return [self.strings[index] for index in indices]

    def _decode_column(self, name: str, row_count: int) -> Integers:
        """Return the column `name` as `row_count` quantized integers.

        Raise CorruptRecordingError if the column is missing.
        """
        if name not in self.packed:
            raise CorruptRecordingError(f"{name} is missing")
        return self.packed[name].decode(row_count)


def get_item_column(field: ColumnSpec) -> ColumnSpec | None:
    """Return the column of a tuple's items or of an optional's value, and None for any other type."""
    if get_origin(field.value_type) not in (tuple, Union, UnionType):
        return None
    return make_column(field.key, get_args(field.value_type)[0])


def get_variants(value_type: Any) -> dict[str, Any]:
    """Map each tag to its class, for a tagged struct and all its subclasses. Any other type gives an empty dict."""
    if not (_is_subclass(value_type, Struct) and value_type.__struct_config__.tag):
        return {}
    variants = {value_type.__struct_config__.tag: value_type}
    for subclass in value_type.__subclasses__():
        variants |= get_variants(subclass)
    return variants


def _is_subclass(annotation: Any, base: type) -> bool:
    """Return whether `annotation` is a class derived from `base`. Unlike `issubclass`, this accepts any annotation."""
    return isinstance(annotation, type) and issubclass(annotation, base)


def _is_text_type(annotation: Any) -> bool:
    """Return whether `annotation` is `str`, a string enum or a `Literal`."""
    return _is_subclass(annotation, str) or get_origin(annotation) is Literal

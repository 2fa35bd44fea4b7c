"""Tests that a field whose Python name differs from its stored key is read and written by the key."""

from typing import Annotated

import pytest
from msgspec import Meta, Struct, field

from arcade_racer.core.errors import BadInputError
from arcade_racer.core.schema import convert_validated
from arcade_racer.model.columns import Quantized, get_columns, make_column
from arcade_racer.replay.columns import ColumnStore

type Centimetres = Annotated[float, Quantized(100)]
type Distance = Centimetres
type Pair[T] = tuple[T, T]


class Original(Struct):
    id: int
    left: int = 0


class Renamed(Struct):
    item_id: int = field(name="id")
    remaining: int = field(default=0, name="left")


def test_columns_of_renamed_fields_are_identical():
    original = ColumnStore()
    original.put_values("items", make_column("items", tuple[Original, ...]), [(Original(2, 434), Original(1, 7))])
    renamed = ColumnStore()
    renamed.put_values("items", make_column("items", tuple[Renamed, ...]), [(Renamed(2, 434), Renamed(1, 7))])
    assert renamed == original
    assert original.get_values("items", make_column("items", tuple[Renamed, ...]), 1) == [
        (Renamed(1, 7), Renamed(2, 434))
    ]


def test_convert_reads_stored_keys():
    assert convert_validated({"id": 1, "left": 434}, Renamed) == Renamed(1, 434)


@pytest.mark.parametrize(
    ("table", "message"),
    [({}, "^id: is missing"), ({"id": 1, "remaining": 2}, "^remaining: unknown key; use one of: id, left")],
)
def test_convert_errors_name_stored_keys(table, message):
    with pytest.raises(BadInputError, match=message):
        convert_validated(table, Renamed)


def test_type_aliases_keep_their_resolution():
    class Aliased(Struct):
        direct: Centimetres
        nested: Distance
        constrained: Annotated[Distance, Meta(ge=0)]
        optional: Distance | None
        repeated: tuple[Distance, ...]

    values = [Aliased(1.25, 2.25, 3.25, 4.25, (5.25,))]
    columns = ColumnStore()
    columns.put_values("row", make_column("row", Aliased), values)
    assert columns.get_values("row", make_column("row", Aliased), 1) == values


def test_generic_type_alias_raises_type_error():
    class Aliased(Struct):
        ends: Pair[Centimetres]

    with pytest.raises(TypeError, match="column ends: the generic alias"):
        get_columns(Aliased)

"""Counts the values in MessagePack without decoding it: one byte can decode to a Python object of 70 bytes."""

# By a value's first byte. Arrays and maps have only their own header here, since their items follow as values.
_FIXED_SIZES = (
    dict.fromkeys(range(256), 1)
    | {0xA0 + length: 1 + length for length in range(32)}
    | {0xCA: 5, 0xCB: 9, 0xCC: 2, 0xCD: 3, 0xCE: 5, 0xCF: 9, 0xD0: 2, 0xD1: 3, 0xD2: 5, 0xD3: 9}
    | {0xC4: 2, 0xC5: 3, 0xC6: 5, 0xC7: 3, 0xC8: 4, 0xC9: 6, 0xD9: 2, 0xDA: 3, 0xDB: 5}
    | {0xD4: 3, 0xD5: 4, 0xD6: 6, 0xD7: 10, 0xD8: 18, 0xDC: 3, 0xDD: 5, 0xDE: 3, 0xDF: 5}
)
# The bytes of the field that gives the length of a binary, an extension or a string.
_LENGTH_FIELD_SIZES = {0xC4: 1, 0xC5: 2, 0xC6: 4, 0xC7: 1, 0xC8: 2, 0xC9: 4, 0xD9: 1, 0xDA: 2, 0xDB: 4}
_ARRAY_32 = 0xDD
_ARRAY_16 = 0xDC
_ITEM_COUNT_FIELD_SIZES = {_ARRAY_16: 2, _ARRAY_32: 4}


def has_more_values(encoded: bytes, max_count: float) -> bool:
    """Return whether the MessagePack in `encoded` has more than `max_count` values, or arrays that claim to."""
    if len(encoded) <= max_count:
        return False
    offset = 0
    value_count = 0
    claimed_count = 0  # the decoder allocates an array before it reads the items
    while offset < len(encoded):
        first_byte = encoded[offset]
        value_count += 1
        if field_size := _ITEM_COUNT_FIELD_SIZES.get(first_byte):
            claimed_count += int.from_bytes(encoded[offset + 1 : offset + 1 + field_size])
        elif field_size := _LENGTH_FIELD_SIZES.get(first_byte):
            offset += int.from_bytes(encoded[offset + 1 : offset + 1 + field_size])
        if value_count > max_count or claimed_count > max_count:
            return True
        offset += _FIXED_SIZES[first_byte]
    return False

"""From decoded records to arrays, with no Python step for each number.

In MessagePack a float is always a marker and eight bytes, so records that hold only floats all
have one length. One call encodes a list of them, and numpy reads the columns from the bytes.
"""

from typing import Any

import msgspec
import numpy as np

from ..dataset import Floats


class Box(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    x: float
    y: float
    width: float
    height: float


class Result(msgspec.Struct, gc=False):
    image_id: float
    category_id: float
    bbox: Box
    score: float


FLOAT = np.dtype([("marker", "u1"), ("value", ">f8")])
BOX = np.dtype([("array", "u1"), ("bbox", FLOAT, 4)])
RESULT = np.dtype(
    [
        ("map_and_first_key", "S10"),
        ("image_id", FLOAT),
        ("second_key", "S12"),
        ("category_id", FLOAT),
        ("third_key_and_array", "S6"),
        ("bbox", FLOAT, 4),
        ("last_key", "S6"),
        ("score", FLOAT),
    ]
)


def unpacked(records: list[Any], form: np.dtype[Any], *names: str) -> list[Floats]:
    packed = msgspec.msgpack.encode(records)
    rows = np.frombuffer(packed, form, offset=len(packed) - len(records) * form.itemsize)
    return [rows[name]["value"].astype(float) for name in names]

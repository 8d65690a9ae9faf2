"""From decoded values to arrays, with no Python step for each number.

In MessagePack a float is always a marker and eight bytes, so records that hold only floats all
have one length. One call encodes a list of them, and numpy reads the columns from the bytes.
"""

from functools import cache
from typing import Any

import msgspec
import numpy as np

from ...dataset import Floats

FLOAT = np.dtype([("marker", "u1"), ("value", ">f8")])
BOX = np.dtype([("marker", "u1"), ("sides", FLOAT, 4)])


class Box(msgspec.Struct, array_like=True, forbid_unknown_fields=True, frozen=True, gc=False):
    x: float
    y: float
    width: float
    height: float


def packed(values: list[Any], form: np.dtype[Any]) -> Any:
    content = msgspec.msgpack.encode(values)
    return np.frombuffer(content, form, offset=len(content) - len(values) * form.itemsize)


def unpacked(column: Any) -> Floats:
    values: Floats = (column["sides"] if column.dtype == BOX else column)["value"].astype(float)
    return values


def float_array(floats: list[float]) -> Floats:
    return unpacked(packed(floats, FLOAT))


def float_rows(rows: list[Any], width: int) -> Floats:
    """Of lists, or records written as lists, that each hold this many floats."""
    marker = len(msgspec.msgpack.encode([None] * width)) - width
    form = np.dtype([("marker", f"V{marker}"), ("floats", FLOAT, (width,))])
    return unpacked(packed(rows, form)["floats"])


def box_array(boxes: list[Box]) -> Floats:
    return unpacked(packed(boxes, BOX))


def field_arrays(records: list[Any], kind: type[msgspec.Struct]) -> dict[str, Floats]:
    """Of records whose fields are floats, but for a `bbox`."""
    rows = packed(records, form_of(kind))
    return {name: unpacked(rows[name]) for name in kind.__struct_fields__}


@cache
def form_of(kind: type[msgspec.Struct]) -> np.dtype[Any]:
    """A marker, and then each field's name, with a marker of its own, and its value."""
    fields: list[tuple[str, Any]] = [("marker", "u1")]
    for name in kind.__struct_fields__:
        fields += [
            (f"name of {name}", f"S{1 + len(name)}"),
            (name, BOX if name == "bbox" else FLOAT),
        ]
    return np.dtype(fields)

"""Oriented boxes, however a reader found them, as four corners each."""

from typing import Any

import numpy as np

from ...dataset import Flags, Floats
from ...errors import InputError
from ...geometry.checks import as_numbers
from ...geometry.quadrilaterals.reading import corners_from_centre, extents
from ..options import ANGLES, Side, option
from ..table import Table

OWN_ANGLES = "rbox"  # Ultralytics' key, whose angles are in radians and clockwise
MANY = 10  # angles, to show their unit


def with_corners(table: Table, side: Side) -> Table:
    """`shape` comes as rows of 8 or 5 numbers, or as each record's values for the shapes' keys."""
    assert table.shape is not None and side.iou_type.shapes is not None
    rows = np.zeros((len(table.shape), 8))
    if table.shape.dtype == object:
        found = [numbers_of(values, side.iou_type.shapes.keys) for values in table.shape.tolist()]
        for row, (_, values) in enumerate(found):
            if values is None:
                raise InputError(
                    f"{table.locate(row)}: it has no oriented box: give poly (x1 y1 ... x4 y4) or "
                    "rbox (cx, cy, w, h, radians), or score upright boxes with the iou_type bbox"
                )
            rows[row, : len(values)] = values
        is_centred = np.array([each is not None and len(each) == 5 for _, each in found], bool)
        is_open = is_centred & np.array([key != OWN_ANGLES for key, _ in found], bool)
    else:
        rows[:, : table.shape.shape[1]] = table.shape
        is_centred = is_open = np.full(len(rows), table.shape.shape[1] == 5)

    corners = rows.reshape(-1, 4, 2)
    with np.errstate(all="ignore"):  # what is not finite is refused later, with its record
        if is_centred.any():
            refuse_meaningless_sides(table, rows, is_centred)
            if is_open.any():
                rows[is_open, 4] = in_radians(rows[is_open, 4], table, is_open, side)
            corners[is_centred] = corners_from_centre(rows[is_centred, :5])
        table.shape, table.box = corners, extents(corners)
    table.layout = "normalised-xywh" if table.is_normalised else "xywh"
    table.has_box = np.zeros(len(rows), dtype=bool)  # so that no area comes from it (Q3)
    return table


def numbers_of(values: tuple[Any, ...], keys: tuple[str, ...]) -> tuple[str, Floats | None]:
    """The first key that holds an oriented box, and its numbers."""
    for key, value in zip(keys, values, strict=True):
        numbers = None if value is None else as_numbers(value)
        if numbers is not None and numbers.shape in ((8,), (5,), (4, 2), (1, 8)):
            return key, numbers.ravel()
    return "", None


def refuse_meaningless_sides(table: Table, rows: Floats, is_centred: Flags) -> None:
    if table.is_normalised:
        raise InputError(
            f"{table.locate(int(is_centred.argmax()))}: a normalised width has no one meaning at "
            "an angle: give the box in pixels, or give its four corners"
        )
    if (is_negative := is_centred & (rows[:, 2:4] < 0).any(axis=1)).any():
        where = table.locate(int(is_negative.argmax()))
        raise InputError(f"{where}: its width or height is negative: correct or remove it")


def in_radians(angles: Floats, table: Table, is_open: Flags, side: Side) -> Floats:
    """Turning clockwise in the image, as Q1 does."""
    where = table.locate(int(is_open.argmax()))
    if side.angles is None:
        raise InputError(
            f"{where}: nothing says how its angle is measured: set {option('angles')} to one of "
            f"{', '.join(ANGLES)}. Ultralytics and MMRotate use the first"
        )
    unit, direction = side.angles.split("-")
    is_small = bool((np.abs(angles) <= 2 * np.pi + 0.01).all())
    seems = "radians" if is_small else "degrees"
    is_telling = not is_small or np.count_nonzero(angles % 1) >= MANY
    if seems != unit and is_telling and np.isfinite(angles).all() and not side.is_as_given:
        raise InputError(
            f"{table.source}: its angles, from {angles.min():g} to {angles.max():g}, look like "
            f"{seems}: if so, set {option('angles')} to {seems}-{direction}; or to score them as "
            f"{unit}, add {option('as_given')}"
        )
    radians = np.radians(angles) if unit == "degrees" else angles
    return radians if direction == "clockwise" else -radians

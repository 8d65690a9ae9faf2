"""Oriented boxes, however a reader found them, as four corners each."""

from typing import Any

import numpy as np

from ...dataset import Floats
from ...errors import InputError
from ...geometry.checks import as_numbers
from ...geometry.quadrilaterals.reading import corners_from_centre, extents
from ..options import ANGLES, Side, option
from ..table import Locate, Table, numbers

FORMS = ((8,), (5,), (4, 2), (1, 8))
OWN_ANGLES = {"rbox": "radians-clockwise"}  # Ultralytics' key
MANY = 10  # angles, to show their unit


def with_corners(table: Table, side: Side) -> Table:
    """`shape` comes as rows of 8 or 5 numbers, or as each record's values for the shapes' keys."""
    assert table.shape is not None and side.iou_type.shapes is not None
    key, rows = "", table.shape
    if rows.dtype == object:
        key, rows = numbers_of(rows.tolist(), side.iou_type.shapes.keys, table.locate)
    with np.errstate(all="ignore"):  # what is not finite is refused later, with its record
        if rows.shape[1] == 5 and len(rows):
            refuse_meaningless_sides(table, rows)
            radians = in_radians(rows[:, 4], side.angles or OWN_ANGLES.get(key), table, side)
            rows = corners_from_centre(np.column_stack([rows[:, :4], radians]))
        table.shape = np.array(rows).reshape(-1, 4, 2)
        table.box = extents(table.shape)
    table.layout = "normalised-xywh" if table.is_normalised else "xywh"
    table.has_box = np.zeros(len(rows), dtype=bool)  # so that no area comes from it (Q3)
    return table


def numbers_of(records: list[Any], keys: tuple[str, ...], locate: Locate) -> tuple[str, Floats]:
    """The first record shows which key holds an oriented box, and in what form."""
    if not records:
        return "", np.zeros((0, 8))
    for at, key in enumerate(keys):
        first = as_numbers(records[0][at])
        if first is not None and first.shape in FORMS:
            return key, numbers([each[at] for each in records], key, locate, (first.size,))
    raise InputError(
        f"{locate(0)}: it has no oriented box: give poly (x1 y1 ... x4 y4) or rbox (cx, cy, w, h, "
        f"radians), or to score upright boxes, set {option('iou_type')} to bbox"
    )


def refuse_meaningless_sides(table: Table, rows: Floats) -> None:
    if table.is_normalised:
        raise InputError(
            f"{table.locate(0)}: a normalised width has no one meaning at an angle: give the box "
            "in pixels, or give its four corners"
        )
    if (is_negative := (rows[:, 2:4] < 0).any(axis=1)).any():
        where = table.locate(int(is_negative.argmax()))
        raise InputError(f"{where}: its width or height is negative: correct or remove it")


def in_radians(angles: Floats, stated: str | None, table: Table, side: Side) -> Floats:
    """Turning clockwise in the image, as Q1 does."""
    if stated is None:
        raise InputError(
            f"{table.locate(0)}: nothing says how its angle is measured: set {option('angles')} to "
            f"one of {', '.join(ANGLES)}. Ultralytics and MMRotate use the first"
        )
    unit, direction = stated.split("-")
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

"""The checks that every reader's columns pass, and boxes as x, y, width, height."""

import numpy as np

from ...dataset import Flags, Floats
from ...errors import InputError
from ..options import Side, option, plain_layout
from ..table import Table

LARGEST_COORDINATE = 1e100  # so that no area, nor any sum of areas, overflows
LARGEST_NORMALISED = 10.0  # a box may stick far out of its image


def refuse(table: Table, is_wrong: Flags, values: Floats, message: str) -> None:
    """Names the first wrong row, if there is one; its value stands for {} in the message."""
    if np.count_nonzero(is_wrong):
        rows = np.flatnonzero(is_wrong.reshape(len(values), -1).any(axis=1))
        others = f" ({len(rows) - 1} more like it)" * (len(rows) > 1)
        cause = message.format(values[rows[0]].tolist())
        raise InputError(f"{table.locate(int(rows[0]))}: {cause}{others}")


def checked_boxes(table: Table, side: Side) -> Floats:
    box = table.box
    if not len(box):
        return box
    limit = LARGEST_NORMALISED if table.is_normalised else LARGEST_COORDINATE
    if np.count_nonzero((box >= -limit) & (box <= limit)) < box.size:
        refuse(table, ~np.isfinite(box), box, "the box {} is not finite: correct or remove it")
        refuse(
            table,
            np.abs(box) > limit,
            box,
            f"the box {{}} is past 0..1, where {table.layout} boxes lie: set {side.layout_option}"
            if table.is_normalised
            else f"the box {{}} is past the limit of {limit:g}: correct or remove it",
        )
    if table.score is not None:
        message = "the score is {}, not a finite number: correct or remove it"
        refuse(table, ~np.isfinite(table.score), table.score, message)
    if table.area is not None:
        message = "the area {} is negative or infinite: correct it, or leave it out"
        refuse(table, (table.area < 0) | (table.area == np.inf), table.area, message)

    converted = as_corner_and_size(box, plain_layout(table.layout))
    message = (
        f"the box {{}} has a negative size as {table.layout}: correct it, or if that is not "
        f"its layout, set {side.layout_option}"
        + f" or {option('confidence')}"
        * (table.confidence is not None)
    )
    refuse(table, np.minimum(converted[:, 2], converted[:, 3]) < 0, box, message)
    return converted


def as_corner_and_size(box: Floats, layout: str) -> Floats:
    if layout == "xywh":
        return box
    converted = box[:, [1, 0, 3, 2]] if layout == "yxyx" else box.copy()
    if layout == "cxcywh":
        converted[:, :2] -= box[:, 2:] / 2
    else:
        converted[:, 2:] -= converted[:, :2]
    return converted

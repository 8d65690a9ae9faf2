"""Quadrilaterals as one checked column: for each record, four corners of x and y."""

from dataclasses import replace

import numpy as np

from ...dataset import Flags, Floats
from ..checks import Records, refuse_first

LARGEST_COORDINATE = 1e50  # so that no product of two areas overflows
HALVES = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def corners_from_centre(rows: Floats) -> Floats:
    """Q1: from x, y, width, height, and radians that turn the x axis towards the y axis."""
    x, y, width, height, angle = rows.T[:, :, None]
    u, v, cos, sin = HALVES[:, 0] * width, HALVES[:, 1] * height, np.cos(angle), np.sin(angle)
    return np.stack([x + (u * cos - v * sin), y + (u * sin + v * cos)], axis=-1)


def turns(corners: Floats, first: int, second: int, third: int) -> Floats:
    """Above 0 if the third corner lies on one side of the line through the others."""
    along, to = (corners[:, each] - corners[:, first] for each in (second, third))
    turn: Floats = along[:, 0] * to[:, 1] - along[:, 1] * to[:, 0]
    return turn


def sides_cross(corners: Floats, a: int, b: int, c: int, d: int) -> Flags:
    straddles_ab = turns(corners, a, b, c) * turns(corners, a, b, d) < 0
    return straddles_ab & (turns(corners, c, d, a) * turns(corners, c, d, b) < 0)


def areas(corners: Floats) -> Floats:
    return np.abs(turns(corners, 0, 1, 2) + turns(corners, 0, 2, 3)) / 2


def extents(corners: Floats) -> Floats:
    """The upright box around each, as x, y, width, height."""
    a, b, c, d = corners.swapaxes(0, 1)
    least = np.minimum(np.minimum(a, b), np.minimum(c, d))
    return np.hstack([least, np.maximum(np.maximum(a, b), np.maximum(c, d)) - least])


def read_quadrilaterals(records: Records, image_sizes: Floats) -> Records:
    """The readers have already turned every form into corners, in the units of the boxes."""
    corners, rows = records.shape, np.arange(len(records))
    assert corners is not None
    refuse_first(
        ~(np.abs(corners) <= LARGEST_COORDINATE).all(axis=(1, 2)),
        rows,
        f"a corner is not finite, or is past {LARGEST_COORDINATE:g}: correct or remove it",
    )
    refuse_first(
        sides_cross(corners, 0, 1, 2, 3) | sides_cross(corners, 1, 2, 3, 0),
        rows,
        "two of its sides cross: list the four corners in order around the shape",
    )
    area = np.where(np.isnan(records.area), areas(corners), records.area)  # Q3
    return replace(records, box=extents(corners), area=area)

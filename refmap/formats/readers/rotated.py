"""Rotated boxes. Every reader that meets one comes here, since no upright box stands for it."""

from typing import NoReturn

import numpy as np

from ...dataset import Floats
from ...errors import InputError
from ..options import option

RECORD_KEYS = ("rbox", "poly", "xyxyxyxy")  # of Ultralytics and of supervision
TOLERANCE = 0.05  # of a quadrilateral's extent


def refuse_rotated(where: str, evidence: str, if_not: str = "") -> NoReturn:
    raise InputError(
        f"{where}: the boxes are rotated (oriented, OBB), since {evidence}, and the upright boxes "
        f"around them would give another number: set {option('iou_type')} to obb{if_not}"
    )


def are_rotated_boxes(corners: Floats) -> bool:
    """Of rows × 4 corners × (x, y). Scaling to 0..1 makes a rotated rectangle a parallelogram."""
    extent = np.ptp(corners, axis=1)
    skew = np.abs(corners[:, 0] + corners[:, 2] - corners[:, 1] - corners[:, 3])
    is_parallelogram = (skew <= TOLERANCE * extent).all(axis=1)
    first_side = np.abs(corners[:, 1] - corners[:, 0])
    is_tilted = (first_side > extent / 100).all(axis=1)
    return bool(is_parallelogram.mean() >= 0.5 and (is_parallelogram & is_tilted).any())

"""How far float32 can move a box, and so its overlaps and its area."""

import numpy as np
from numpy.typing import NDArray

from refmap.dataset import Detections, Flags, Floats, Objects
from refmap.engine.protocol import Protocol
from refmap.geometry import iou_type_named
from refmap.protocols import PROTOCOLS

FLOAT32_ERROR = 2.0**-23  # relative


def is_in_whole_pixels(protocol: Protocol) -> bool:
    """VOC's boxes, and masks. Anything else a sound evaluator may divide by the image's size."""
    settings = protocol.settings
    iou_type = iou_type_named(settings.iou_type)
    is_under_voc = PROTOCOLS[settings.protocol].follows("V1") and not iou_type.is_oriented
    return is_under_voc or iou_type.counts_pixels


def slack(protocol: Protocol, rows: Objects | Detections, is_scaled: bool) -> Floats:
    """A bound on how far rounding each box to float32 can move its overlaps, or scale its area."""
    lengths, errors = sides(protocol, rows.box), corner_errors(rows.box, is_scaled)
    shares = np.divide(errors, lengths, out=np.zeros_like(errors), where=lengths > 0)
    is_rounded = not iou_type_named(protocol.settings.iou_type).counts_pixels
    total: Floats = 2 * shares.sum(axis=1) * is_rounded
    return total


def sides(protocol: Protocol, boxes: Floats) -> Floats:
    return boxes[:, 2:] + (protocol.settings.coordinates == "pixel")


def corner_errors(boxes: Floats, is_scaled: bool = False) -> Floats:
    """Across and down, the most that float32 moves a corner. Once scaled, none is exact."""
    start, side = boxes[:, :2], boxes[:, 2:]
    is_exact = fits_float32(start) & fits_float32(side) & fits_float32(start + side)
    return np.where(is_exact & (not is_scaled), 0.0, FLOAT32_ERROR * (np.abs(start) + side))


def in_float32(values: Floats) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def fits_float32(values: Floats) -> Flags:
    fits: Flags = in_float32(values) == values
    return fits

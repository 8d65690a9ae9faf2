"""Declared variants: changes to a rule, made on purpose. The result is then no protocol's number.

Make one with `dataclasses.replace`, as in `replace(voc.VOC2010, iou=continuous_iou)`.
"""

from . import coco, voc
from .records import Detection, Object
from .shared import Curve, Outcome


def continuous_iou(detection: Detection, obj: Object) -> float:
    """V1 with every + 1 left out."""
    return voc.box_iou(detection, obj, extra_pixel=0)


def mask_area(detection: Detection) -> float:
    """M3 without its use of the box: a detection's area is always its count of pixels."""
    pixel_count: int = detection.shape.area
    return pixel_count


def trapezoid_ap(curve: Curve) -> float:
    """The area under the raw curve, joined by straight lines from recall 0 and precision 1."""
    total, precision_before = 0.0, 1.0
    for point in curve.points:
        if point.outcome is Outcome.TRUE_POSITIVE:
            total += (precision_before + point.precision) / 2
        precision_before = point.precision
    return total / curve.object_count


INTERPOLATIONS = {
    "11-point": voc.eleven_point_ap,
    "101-point": coco.hundred_and_one_point_ap,
    "all-point": voc.all_point_ap,
    "trapezoid": trapezoid_ap,
}
